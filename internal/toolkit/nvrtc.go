package toolkit

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/gpurepl/gpurepl/internal/system/dynlib"
)

// nvrtc holds the functions of nvrtc.h that are used. Most return an nvrtcResult, 0 for success.
type nvrtc struct {
	path          string
	major, minor  int
	architectures []int // that it compiles for, sorted

	errorString     func(result int32) string
	create          func(prog *uintptr, src, name string, headers int32, texts, names uintptr) int32
	compile         func(prog uintptr, n int32, options *unsafe.Pointer) int32
	destroy         func(prog *uintptr) int32
	log, ptx, cubin output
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
	return string(text)
}

func (o output) text(prog uintptr) string { return strings.TrimRight(o.of(prog), "\x00") }

var loadNVRTC = sync.OnceValues(func() (*nvrtc, error) {
	lib, err := openLibrary("NVRTC", "libnvrtc.so.13", "libnvrtc.so.12", "nvrtc64_130_0.dll", "nvrtc64_120_0.dll")
	if err != nil {
		return nil, err
	}
	n := &nvrtc{path: lib.Path}
	var (
		version                               func(major, minor *int32) int32
		countArchitectures, listArchitectures func(*int32) int32
	)
	for name, fn := range map[string]any{
		"nvrtcVersion": &version, "nvrtcGetErrorString": &n.errorString,
		"nvrtcGetNumSupportedArchs": &countArchitectures, "nvrtcGetSupportedArchs": &listArchitectures,
		"nvrtcGetCUBINSize": &n.cubin.size, "nvrtcGetCUBIN": &n.cubin.get,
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
	var major, minor, count int32
	if version(&major, &minor) != 0 || countArchitectures(&count) != 0 || count < 1 {
		return nil, fmt.Errorf("%s does not tell its release and its architectures", lib.Path)
	}
	n.major, n.minor = int(major), int(minor)
	architectures := make([]int32, count)
	listArchitectures(&architectures[0])
	for _, sm := range architectures {
		n.architectures = append(n.architectures, int(sm))
	}
	if runtime.GOOS == "linux" && filepath.IsAbs(lib.Path) {
		// NVRTC opens its companion by a bare name, which fails off the loader's path unless that
		// is already loaded. If it is missing, the first compilation says so.
		_, _ = dynlib.Open(filepath.Join(filepath.Dir(lib.Path), "libnvrtc-builtins.so."+n.release()))
	}
	return n, nil
})

func (n *nvrtc) release() string { return fmt.Sprintf("%d.%d", n.major, n.minor) }

// NVRTC returns the path and the release of the library that compiles a Source.
func NVRTC() (path, release string, err error) {
	n, err := loadNVRTC()
	if err != nil {
		return "", "", err
	}
	return n.path, n.release(), nil
}

// A Source is CUDA C and NVRTC's options for it, such as "-DN=4". The toolkit's headers can be included.
type Source struct {
	Filename, Text string
	Options        []string
}

// PTX compiles the source for the target's GPU, or for the newest that the toolkit knows, unless an option names an
// architecture. The log holds the warnings; the messages of a failure are in the error.
func (s Source) PTX(t Target) (ptx, log string, err error) {
	return s.compile(t, "compute_", func(n *nvrtc, prog uintptr) string { return n.ptx.text(prog) })
}

// Cubin is like PTX, for machine code.
func (s Source) Cubin(t Target) (cubin []byte, err error) {
	code, _, err := s.compile(t, "sm_", func(n *nvrtc, prog uintptr) string { return n.cubin.of(prog) })
	return []byte(code), err
}

// optionsFor returns the options with an architecture of the given kind.
func (s Source) optionsFor(n *nvrtc, t Target, kind string) ([]string, error) {
	options := slices.Clone(s.Options)
	given := slices.IndexFunc(options, func(o string) bool {
		return strings.HasPrefix(o, "-arch") || strings.HasPrefix(o, "--gpu-architecture")
	})
	if given >= 0 {
		options[given] = strings.Replace(options[given], "compute_", kind, 1)
		return options, nil
	}
	sm, err := t.architecture(n.release(), n.architectures)
	return append(options, fmt.Sprint("--gpu-architecture=", kind, sm)), err
}

func (s Source) compile(t Target, kind string, result func(*nvrtc, uintptr) string) (code, log string, err error) {
	n, err := loadNVRTC()
	if err != nil {
		return "", "", fmt.Errorf("cannot compile CUDA C: %w", err)
	}
	options, err := s.optionsFor(n, t, kind)
	if err != nil {
		return "", "", err
	}
	if before, _, found := strings.Cut(s.Text, "\x00"); found {
		line := 1 + strings.Count(before, "\n")
		return "", "", fmt.Errorf("%s:%d: the source has a zero byte; it must be UTF-8 text", s.Filename, line)
	}
	var prog uintptr
	if r := n.create(&prog, strings.TrimPrefix(s.Text, "\ufeff"), s.Filename, 0, 0, 0); r != 0 {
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
	log = strings.TrimSpace(n.log.text(prog))
	switch {
	case r == 0:
		return result(n, prog), log, nil
	case log == "":
		return "", "", fmt.Errorf("nvrtcCompileProgram: %s", n.errorString(r))
	default:
		return "", log, errors.New(log)
	}
}
