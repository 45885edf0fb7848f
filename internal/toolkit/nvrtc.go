package toolkit

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/gpurepl/gpurepl/internal/system/dynlib"
)

// nvrtc holds the functions of nvrtc.h that are used. Most return an nvrtcResult, 0 for success.
type nvrtc struct {
	path        string
	version     func(major, minor *int32) int32
	errorString func(result int32) string
	create      func(prog *uintptr, src, name string, headers int32, texts, names uintptr) int32
	compile     func(prog uintptr, n int32, options *unsafe.Pointer) int32
	destroy     func(prog *uintptr) int32
	log, ptx    output
}

// An output is a pair of functions that fetch one text of a program.
type output struct {
	size func(prog uintptr, size *uintptr) int32
	get  func(prog uintptr, text *byte) int32
}

func (o output) of(prog uintptr) string {
	var size uintptr
	if o.size(prog, &size) != 0 || size == 0 {
		return ""
	}
	text := make([]byte, size)
	if o.get(prog, &text[0]) != 0 {
		return ""
	}
	return strings.TrimRight(string(text), "\x00")
}

var loadNVRTC = sync.OnceValues(func() (*nvrtc, error) {
	lib, err := openLibrary("NVRTC", "libnvrtc.so.13", "libnvrtc.so.12", "nvrtc64_130_0.dll", "nvrtc64_120_0.dll")
	if err != nil {
		return nil, err
	}
	n := &nvrtc{path: lib.Path}
	for name, fn := range map[string]any{
		"nvrtcVersion": &n.version, "nvrtcGetErrorString": &n.errorString,
		"nvrtcCreateProgram": &n.create, "nvrtcCompileProgram": &n.compile, "nvrtcDestroyProgram": &n.destroy,
		"nvrtcGetProgramLogSize": &n.log.size, "nvrtcGetProgramLog": &n.log.get,
		"nvrtcGetPTXSize": &n.ptx.size, "nvrtcGetPTX": &n.ptx.get,
	} {
		addr, err := lib.Symbol(name)
		if err != nil {
			return nil, err
		}
		purego.RegisterFunc(fn, addr)
	}
	if runtime.GOOS == "linux" && filepath.IsAbs(lib.Path) {
		// NVRTC opens its companion by a bare name, which fails off the loader's path unless that
		// is already loaded. If it is missing, the first compilation says so.
		_, _ = dynlib.Open(filepath.Join(filepath.Dir(lib.Path), "libnvrtc-builtins.so."+n.release()))
	}
	return n, nil
})

func (n *nvrtc) release() string {
	var major, minor int32
	n.version(&major, &minor)
	return fmt.Sprintf("%d.%d", major, minor)
}

// NVRTC returns the path and the release of the library that CompileCUDA uses.
func NVRTC() (path, release string, err error) {
	n, err := loadNVRTC()
	if err != nil {
		return "", "", err
	}
	return n.path, n.release(), nil
}

// CompileCUDA compiles CUDA C to PTX. The options are NVRTC's, such as
// "--gpu-architecture=compute_90". The toolkit's headers can be included.
// The log holds the warnings; the messages of a failure are in the error.
func CompileCUDA(filename, src string, options []string) (ptx, log string, err error) {
	n, err := loadNVRTC()
	if err != nil {
		return "", "", fmt.Errorf("cannot compile CUDA C: %w", err)
	}
	if before, _, found := strings.Cut(src, "\x00"); found {
		return "", "", fmt.Errorf("%s:%d: the source has a zero byte; it must be UTF-8 text", filename, 1+strings.Count(before, "\n"))
	}
	var prog uintptr
	if r := n.create(&prog, strings.TrimPrefix(src, "\ufeff"), filename, 0, 0, 0); r != 0 {
		return "", "", fmt.Errorf("nvrtcCreateProgram: %s", n.errorString(r))
	}
	defer n.destroy(&prog)

	var argv []unsafe.Pointer
	for _, option := range options {
		argv = append(argv, dynlib.CString(option))
	}
	if header, err := Header("cuda_fp16.h"); err == nil {
		dir := filepath.Dir(header)
		argv = append(argv, dynlib.CString("-I"+dir), dynlib.CString("-I"+filepath.Join(dir, "cccl")))
	}
	r := n.compile(prog, int32(len(argv)), unsafe.SliceData(argv))
	runtime.KeepAlive(argv)
	log = strings.TrimSpace(n.log.of(prog))
	switch {
	case r == 0:
		return n.ptx.of(prog), log, nil
	case log == "":
		return "", "", fmt.Errorf("nvrtcCompileProgram: %s", n.errorString(r))
	default:
		return "", log, errors.New(log)
	}
}
