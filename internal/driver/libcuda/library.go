// Package libcuda is driver.Driver over NVIDIA's library, called through purego.
//
// CUDA's current context belongs to a thread and goroutines move between threads, so each call
// locks its thread and sets the context first. The library dereferences handles unchecked, so each
// one is looked up among those that it has returned.
package libcuda

import (
	"math"
	"runtime"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/system/dynlib"
)

// A proc is the index of a function of the library.
type proc int

// A Library is the loaded driver.
type Library struct {
	path    string
	addr    [procCount]uintptr // zero where the library lacks the symbol
	objects objects
	pinned  pinned
	primary primary
}

var _ driver.Driver = (*Library)(nil)

func bind(lib *dynlib.Library) *Library {
	l := &Library{path: lib.Path}
	for p, names := range procs {
		l.addr[p], _ = lib.Symbol(names.symbol) // enter reports a missing one
	}
	return l
}

// A refusal is a reason not to make a call, or nil.
type refusal *driver.Error

func refuse(code driver.Result, format string, args ...any) refusal {
	return driver.Fail("", code, format, args...)
}

// admit returns the first reason not to call p in ctx.
func (l *Library) admit(p proc, ctx driver.Context, checks ...refusal) error {
	failure := l.live(kindContext, uintptr(ctx))
	if l.addr[p] == 0 {
		failure = refuse(driver.CUDA_ERROR_NOT_SUPPORTED, "%s has no function %s; update the NVIDIA driver",
			l.path, procs[p].symbol)
	}
	for i := 0; failure == nil && i < len(checks); i++ {
		failure = checks[i]
	}
	if failure != nil {
		failure.Call = procs[p].name
		return (*driver.Error)(failure)
	}
	return nil
}

// enter prepares a call of p in ctx. Unless it fails, the caller must unlock the thread.
func (l *Library) enter(p proc, ctx driver.Context, checks ...refusal) error {
	if err := l.admit(p, ctx, checks...); err != nil {
		return err
	}
	runtime.LockOSThread()
	if l.addr[cuCtxSetCurrent] == 0 {
		return nil
	}
	// Without a context, the call itself tells whether it needed one.
	if r, _, _ := purego.SyscallN(l.addr[cuCtxSetCurrent], uintptr(ctx)); !succeeded(r) && ctx != 0 {
		runtime.UnlockOSThread()
		return l.result(p, r)
	}
	return nil
}

// succeeded looks only at the 32 bits of the register that hold a CUresult.
func succeeded(r uintptr) bool { return int32(r) == 0 }

// result turns what p returned into an error.
func (l *Library) result(p proc, r uintptr) error {
	if succeeded(r) {
		return nil
	}
	return l.failure(p, r)
}

func (l *Library) failure(p proc, r uintptr) *driver.Error {
	e := driver.Fail(procs[p].name, driver.Result(r), "")
	if text, ok := l.errorText(cuGetErrorString, e.Code); ok {
		e.Description = text
	}
	return e
}

func (l *Library) errorText(p proc, code driver.Result) (text string, ok bool) {
	if l.addr[p] == 0 {
		return "", false
	}
	var c *byte
	r, _, _ := purego.SyscallN(l.addr[p], uintptr(code), uintptr(unsafe.Pointer(&c)))
	return dynlib.GoString(c), succeeded(r)
}

func (l *Library) askAbout(p proc, code driver.Result) (string, error) {
	if text, ok := l.errorText(p, code); ok {
		return text, nil
	}
	return "", l.failure(p, uintptr(driver.CUDA_ERROR_INVALID_VALUE))
}

func (l *Library) GetErrorName(code driver.Result) (string, error) {
	return l.askAbout(cuGetErrorName, code)
}

func (l *Library) GetErrorString(code driver.Result) (string, error) {
	return l.askAbout(cuGetErrorString, code)
}

// An intLimits is the part of Go's int that a C type holds.
type intLimits struct{ low, high int }

var (
	intRange  = intLimits{math.MinInt32, math.MaxInt32}
	uintRange = intLimits{0, math.MaxUint32}
	sizeRange = intLimits{0, math.MaxInt}
)

func (r intLimits) check(name string, values ...int) refusal {
	for _, v := range values {
		if v < r.low || v > r.high {
			return refuse(driver.CUDA_ERROR_INVALID_VALUE, "%s cannot be %d", name, v)
		}
	}
	return nil
}
