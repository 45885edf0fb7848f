// Package toolkit finds the parts of NVIDIA's CUDA toolkit and compiles CUDA C with NVRTC.
//
// Go kernels need none of it. It serves CUDA C sources, NVIDIA's math library, and the tests that
// compare our work with NVIDIA's tools.
package toolkit

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/gpurepl/gpurepl/internal/system/dynlib"
)

// A NotFoundError says where a part of the toolkit was looked for.
type NotFoundError struct {
	What   string
	Looked []string
}

func (e *NotFoundError) Error() string {
	return fmt.Sprintf("%s not found (looked in %s); install the CUDA toolkit, or set CUDA_HOME to where it is",
		e.What, strings.Join(e.Looked, ", "))
}

// systemRoots holds the places where NVIDIA's installers and Linux distributions put the toolkit.
var systemRoots = []string{"/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda"}

// roots returns the directories that may hold a toolkit, the most deliberate choice first.
func roots() []string {
	dirs := []string{os.Getenv("CUDA_HOME"), os.Getenv("CUDA_PATH"), os.Getenv("CONDA_PREFIX")}
	if nvcc, err := exec.LookPath("nvcc"); err == nil {
		if target, err := filepath.EvalSymlinks(nvcc); err == nil {
			dirs = append(dirs, filepath.Dir(filepath.Dir(target)))
		}
	}
	if runtime.GOOS != "windows" {
		dirs = append(dirs, systemRoots...)
	}
	var list []string
	for _, dir := range dirs {
		if abs, err := filepath.Abs(dir); dir != "" && err == nil && !slices.Contains(list, abs) {
			list = append(list, abs)
		}
	}
	return list
}

// target is the toolkit's directory for this processor.
var target = map[string]string{"amd64": "targets/x86_64-linux", "arm64": "targets/sbsa-linux"}[runtime.GOARCH]

// find returns the first of the named files in one of these subdirectories of a root.
func find(what string, names []string, subdirs ...string) (string, *NotFoundError) {
	dirs := roots()
	for _, root := range dirs {
		for _, subdir := range subdirs {
			for _, name := range names {
				path := filepath.Join(root, subdir, name)
				if info, err := os.Stat(path); err == nil && !info.IsDir() {
					return path, nil
				}
			}
		}
	}
	return "", &NotFoundError{what, dirs}
}

func findFile(name string, subdirs ...string) (string, error) {
	path, missing := find(name, []string{name}, subdirs...)
	if missing != nil {
		return "", missing
	}
	return path, nil
}

// Header returns the path of a header, such as "cuda.h".
func Header(name string) (string, error) { return findFile(name, "include", target+"/include") }

// Libdevice returns the path of the bitcode of NVIDIA's math library.
func Libdevice() (string, error) {
	return findFile("libdevice.10.bc", "nvvm/libdevice", "lib/nvidia-cuda-toolkit/libdevice")
}

// Program returns the path of a program, such as "ptxas".
func Program(name string) (string, error) {
	path, missing := find(name, []string{name, name + ".exe"}, "bin")
	if missing == nil {
		return path, nil
	}
	if path, err := exec.LookPath(name); err == nil {
		return path, nil
	}
	missing.Looked = append(missing.Looked, "PATH")
	return "", missing
}

// OpenNVVM loads libNVVM, which compiles bitcode to PTX.
func OpenNVVM() (*dynlib.Library, error) {
	return openLibrary("libNVVM", "libnvvm.so.4", "nvvm64_40_0.dll")
}

// openLibrary loads the first of the named libraries that a toolkit or the system's loader has.
func openLibrary(what string, names ...string) (*dynlib.Library, error) {
	path, missing := find(what, names, "lib64", "lib", target+"/lib", "nvvm/lib64", "bin", "bin/x64", "nvvm/bin", "nvvm/bin/x64")
	if missing == nil {
		lib, err := dynlib.Open(path)
		if err != nil {
			return nil, fmt.Errorf("%s does not load: %w", what, err)
		}
		return lib, nil
	}
	for _, name := range names {
		if lib, err := dynlib.Open(name); err == nil {
			return lib, nil
		}
	}
	missing.Looked = append(missing.Looked, "the system's library path")
	return nil, missing
}
