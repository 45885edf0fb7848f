package libcuda

import (
	"cmp"
	"errors"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/system/dynlib"
)

// The default and the largest size of a log.
const (
	logBytes    = 64 << 10
	maxLogBytes = 64 << 20
)

// A jit holds options as C takes them, and the buffers of the logs.
type jit struct {
	keys         []driver.JITOption
	values       []uintptr
	info, errors []byte
	pinner       runtime.Pinner
}

// plainJIT returns the options alone, for an input of a link.
func plainJIT(options driver.JITOptions) *jit {
	j := new(jit)
	for option, value := range options {
		if option != driver.CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES && option != driver.CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES {
			j.set(option, uintptr(value))
		}
	}
	return j
}

// loggingJIT adds the logs and the timer to the options. The caller must unpin the result.
func loggingJIT(options driver.JITOptions) *jit {
	j := plainJIT(options)
	buffer := func(address, size driver.JITOption) []byte {
		n := min(cmp.Or(options[size], logBytes), maxLogBytes)
		b := make([]byte, n+1) // the last byte stays zero
		j.pinner.Pin(&b[0])
		j.set(address, uintptr(unsafe.Pointer(&b[0])))
		j.set(size, uintptr(n))
		return b
	}
	j.info = buffer(driver.CU_JIT_INFO_LOG_BUFFER, driver.CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES)
	j.errors = buffer(driver.CU_JIT_ERROR_LOG_BUFFER, driver.CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES)
	j.set(driver.CU_JIT_WALL_TIME, 0)
	j.pinner.Pin(&j.keys[0])
	j.pinner.Pin(&j.values[0])
	return j
}

func (j *jit) set(option driver.JITOption, value uintptr) {
	j.keys, j.values = append(j.keys, option), append(j.values, value)
}

func (j *jit) count() uintptr             { return uintptr(len(j.keys)) }
func (j *jit) keyArray() unsafe.Pointer   { return unsafe.Pointer(unsafe.SliceData(j.keys)) }
func (j *jit) valueArray() unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(j.values)) }

// logged returns the logs, and the result of p with the error log as its cause.
func (l *Library) logged(j *jit, p proc, r uintptr) (driver.JITLog, error) {
	log := driver.JITLog{
		Info:         strings.TrimSpace(dynlib.GoString(&j.info[0])),
		Error:        strings.TrimSpace(dynlib.GoString(&j.errors[0])),
		Milliseconds: math.Float32frombits(uint32(j.values[len(j.values)-1])),
	}
	if succeeded(r) {
		return log, nil
	}
	e := l.failure(p, r)
	if log.Error != "" {
		e.Cause = errors.New(log.Error)
	}
	return log, e
}

// terminated returns a copy of an image that is followed by the zero byte that ends PTX.
func terminated(image []byte) unsafe.Pointer {
	return unsafe.Pointer(&slices.Concat(image, []byte{0})[0])
}

// compilerThread returns the way to the one thread that compiles and links. It is a
// precaution: with these calls spread over threads, a link after a failed one has hung (driver 580).
var compilerThread = sync.OnceValue(func() chan<- func() {
	calls := make(chan func())
	go func() {
		runtime.LockOSThread()
		for call := range calls {
			call()
		}
	}()
	return calls
})

// compile makes a call of p on the compiler's thread.
func (l *Library) compile(p proc, ctx driver.Context, options driver.JITOptions, call func() error) error {
	if err := options.Check(procs[p].name); err != nil {
		return err
	}
	done := make(chan error)
	compilerThread() <- func() {
		err := l.enter(p, ctx)
		if err == nil {
			err = call()
			runtime.UnlockOSThread()
		}
		done <- err
	}
	return <-done
}

func (l *Library) ModuleLoadDataEx(
	ctx driver.Context, image []byte, options driver.JITOptions,
) (module driver.Module, log driver.JITLog, err error) {
	const p = cuModuleLoadDataEx
	if err = checkImage(p, image); err != nil {
		return 0, log, err
	}
	err = l.compile(p, ctx, options, func() (err error) {
		j := loggingJIT(options)
		defer j.pinner.Unpin()
		r, _, _ := purego.SyscallN(l.addr[p], uintptr(unsafe.Pointer(&module)), uintptr(terminated(image)),
			j.count(), uintptr(j.keyArray()), uintptr(j.valueArray()))
		if succeeded(r) {
			l.objects.add(&node{object: object{kindModule, uintptr(module)}}, contextObject(ctx))
		}
		log, err = l.logged(j, p, r)
		return err
	})
	return module, log, err
}

func (l *Library) LinkCreate(ctx driver.Context, options driver.JITOptions) (link driver.LinkState, err error) {
	err = l.compile(cuLinkCreate, ctx, options, func() error {
		j := loggingJIT(options)
		r, _, _ := purego.SyscallN(l.addr[cuLinkCreate], j.count(), uintptr(j.keyArray()),
			uintptr(j.valueArray()), uintptr(unsafe.Pointer(&link)))
		if succeeded(r) {
			l.objects.add(&node{object: object{kindLinkState, uintptr(link)}, jit: j, release: j.pinner.Unpin},
				contextObject(ctx))
		} else {
			j.pinner.Unpin()
		}
		return l.result(cuLinkCreate, r)
	})
	return link, err
}

// onLink makes a call of p on a link, and returns the link's logs.
func (l *Library) onLink(
	p proc, ctx driver.Context, link driver.LinkState, options driver.JITOptions, call func(*jit) uintptr,
) (log driver.JITLog, err error) {
	err = l.compile(p, ctx, options, func() (err error) {
		n := l.objects.find(object{kindLinkState, uintptr(link)})
		if n == nil {
			return driver.Fail(procs[p].name, driver.CUDA_ERROR_INVALID_HANDLE,
				"link %#x does not exist, or was destroyed", uintptr(link))
		}
		log, err = l.logged(n.jit, p, call(plainJIT(options)))
		if p == cuLinkDestroy && err == nil {
			l.objects.remove(n)
		}
		return err
	})
	return log, err
}

func (l *Library) LinkDestroy(ctx driver.Context, link driver.LinkState) error {
	_, err := l.onLink(cuLinkDestroy, ctx, link, nil, func(*jit) uintptr {
		r, _, _ := purego.SyscallN(l.addr[cuLinkDestroy], uintptr(link))
		return r
	})
	return err
}

func (l *Library) LinkAddData(
	ctx driver.Context, link driver.LinkState, kind driver.JITInputType,
	data []byte, name string, options driver.JITOptions,
) (driver.JITLog, error) {
	if err := checkImage(cuLinkAddData, data); err != nil {
		return driver.JITLog{}, err
	}
	size := len(data)
	if kind == driver.CU_JIT_INPUT_PTX {
		size++
	}
	return l.onLink(cuLinkAddData, ctx, link, options, func(j *jit) uintptr {
		r, _, _ := purego.SyscallN(l.addr[cuLinkAddData], uintptr(link), uintptr(kind),
			uintptr(terminated(data)), uintptr(size),
			uintptr(dynlib.CString(name)), j.count(), uintptr(j.keyArray()), uintptr(j.valueArray()))
		return r
	})
}

func (l *Library) LinkAddFile(
	ctx driver.Context, link driver.LinkState, kind driver.JITInputType, path string, options driver.JITOptions,
) (driver.JITLog, error) {
	return l.onLink(cuLinkAddFile, ctx, link, options, func(j *jit) uintptr {
		r, _, _ := purego.SyscallN(l.addr[cuLinkAddFile], uintptr(link), uintptr(kind), uintptr(dynlib.CString(path)),
			j.count(), uintptr(j.keyArray()), uintptr(j.valueArray()))
		return r
	})
}

func (l *Library) LinkComplete(ctx driver.Context, link driver.LinkState) (image []byte, log driver.JITLog, err error) {
	log, err = l.onLink(cuLinkComplete, ctx, link, nil, func(*jit) uintptr {
		var cubin *byte
		var size uintptr
		r, _, _ := purego.SyscallN(l.addr[cuLinkComplete], uintptr(link),
			uintptr(unsafe.Pointer(&cubin)), uintptr(unsafe.Pointer(&size)))
		if succeeded(r) {
			image = slices.Clone(unsafe.Slice(cubin, size)) // the link owns the original
		}
		return r
	})
	return image, log, err
}
