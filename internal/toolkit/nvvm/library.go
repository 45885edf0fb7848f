package nvvm

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/gpurepl/gpurepl/internal/system/dynlib"
	"github.com/gpurepl/gpurepl/internal/toolkit"
)

// A result is an nvvmResult.
type result int32

const (
	success       result = 0
	invalidOption result = 7
)

// library holds the functions of nvvm.h that are used, and the math library's bitcode.
type library struct {
	bitcodePath string
	bitcode     []byte

	errorString      func(result) string
	create, destroy  func(prog *uintptr) result
	add, addLazily   func(prog uintptr, module *byte, size uintptr, name string) result
	run              func(prog uintptr, n int32, options *unsafe.Pointer) result
	logSize, ptxSize func(prog uintptr, size *uintptr) result
	log, ptx         func(prog uintptr, text *byte) result
}

var load = sync.OnceValues(func() (*library, error) {
	shared, err := toolkit.OpenNVVM()
	if err != nil {
		return nil, err
	}
	l := new(library)
	if l.bitcodePath, err = toolkit.Libdevice(); err != nil {
		return nil, err
	}
	if l.bitcode, err = os.ReadFile(l.bitcodePath); err != nil {
		return nil, err
	}
	for name, fn := range map[string]any{
		"nvvmGetErrorString": &l.errorString, "nvvmCompileProgram": &l.run,
		"nvvmCreateProgram": &l.create, "nvvmDestroyProgram": &l.destroy,
		"nvvmAddModuleToProgram": &l.add, "nvvmLazyAddModuleToProgram": &l.addLazily,
		"nvvmGetProgramLogSize": &l.logSize, "nvvmGetProgramLog": &l.log,
		"nvvmGetCompiledResultSize": &l.ptxSize, "nvvmGetCompiledResult": &l.ptx,
	} {
		addr, err := shared.Symbol(name)
		if err != nil {
			return nil, err
		}
		purego.RegisterFunc(fn, addr)
	}
	return l, nil
})

// olderArchitectures are tried in turn for a GPU that is newer than the toolkit. It runs their PTX.
var olderArchitectures = []int{90, 80, 75}

// compileFor is compile for the newest architecture that serves a GPU.
func (l *library) compileFor(module string, gpu int) (string, error) {
	for _, sm := range append([]int{gpu}, olderArchitectures...) {
		if sm > gpu {
			continue
		}
		if text, err := l.compile(module, sm); !errors.Is(err, errArchitecture) {
			return text, err
		}
	}
	return "", fmt.Errorf("the CUDA toolkit of %s is too new for the GPU, which is sm_%d: "+
		"set CUDA_HOME to an older toolkit", l.bitcodePath, gpu)
}

var errArchitecture = errors.New("libNVVM does not know the architecture")

// compile links a module of NVVM IR with what it uses of the math library.
func (l *library) compile(module string, sm int) (string, error) {
	var prog uintptr
	if r := l.create(&prog); r != success {
		return "", fmt.Errorf("libNVVM: %s", l.errorString(r))
	}
	defer l.destroy(&prog)

	r := l.add(prog, unsafe.StringData(module), uintptr(len(module)), "externs")
	if r == success {
		r = l.addLazily(prog, unsafe.SliceData(l.bitcode), uintptr(len(l.bitcode)), "libdevice")
	}
	if r == success {
		option := dynlib.CString(fmt.Sprint("-arch=compute_", sm))
		r = l.run(prog, 1, &option)
		runtime.KeepAlive(option)
	}
	if r == invalidOption {
		return "", errArchitecture
	}
	if r != success {
		log := fetch(prog, l.logSize, l.log)
		return "", fmt.Errorf("libNVVM cannot compile %s: %s: %s", l.bitcodePath, l.errorString(r), log)
	}
	return fetch(prog, l.ptxSize, l.ptx), nil
}

func fetch(prog uintptr, size func(uintptr, *uintptr) result, get func(uintptr, *byte) result) string {
	var n uintptr
	size(prog, &n)
	text := make([]byte, n+1)
	get(prog, &text[0])
	return dynlib.GoString(&text[0])
}
