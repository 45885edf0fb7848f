package toolkit

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpurepl/gpurepl/internal/testkit/cudatest"
)

// isolate makes an empty directory the only toolkit.
func isolate(t *testing.T) string {
	home := filepath.Join(t.TempDir(), "cuda [13] home")
	for _, name := range []string{"CUDA_PATH", "CONDA_PREFIX", "PATH"} {
		t.Setenv(name, "")
	}
	t.Setenv("CUDA_HOME", home)
	saved := systemRoots
	systemRoots = nil
	t.Cleanup(func() { systemRoots = saved })
	return home
}

func TestFind(t *testing.T) {
	for file, find := range map[string]func() (string, error){
		"include/cuda.h":                 func() (string, error) { return Header("cuda.h") },
		"bin/ptxas":                      func() (string, error) { return Program("ptxas") },
		"nvvm/libdevice/libdevice.10.bc": Libdevice,
	} {
		home := isolate(t)
		_, err := find()
		if _, ok := errors.AsType[*NotFoundError](err); !ok || !strings.Contains(err.Error(), home) {
			t.Errorf("missing %s: got %v, want an error that names %s", file, err, home)
		}
		want := plant(t, home, file)
		if got, err := find(); got != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}

func plant(t *testing.T, home, file string) string {
	path := filepath.Join(home, file)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte("text"), 0o755)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestLibraryErrors(t *testing.T) {
	home := isolate(t)
	if _, err := openLibrary("libAbsent", "libabsent.so.1"); err == nil || !strings.Contains(err.Error(), "CUDA_HOME") {
		t.Errorf("missing library: got %v", err)
	}
	plant(t, home, "lib64/libabsent.so.1")
	if _, err := openLibrary("libAbsent", "libabsent.so.1"); err == nil || !strings.Contains(err.Error(), "does not load") {
		t.Errorf("damaged library: got %v", err)
	}
}

func TestCompileCUDA(t *testing.T) {
	if _, _, err := NVRTC(); err != nil {
		cudatest.MissingTool(t, err)
	}
	const src = "\ufeffextern \"C\" __global__ void fill(int *p) {\r\n int unused; p[threadIdx.x] = VALUE;\r\n}"
	ptx, log, err := Source{"my fill.cu", src, []string{"-DVALUE=4321", "--gpu-architecture=compute_80"}}.PTX(Target{SM: 90})
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{".target sm_80", ".entry fill", "4321"} {
		if !strings.Contains(ptx, want) {
			t.Errorf("no %q in\n%s", want, ptx)
		}
	}
	if !strings.Contains(log, "unused") {
		t.Errorf("no warning in the log %q", log)
	}
	for _, c := range []struct{ src, option, want string }{
		{src, "-DOTHER", "my fill.cu(2)"},
		{src, "--nonsense", "--nonsense"},
		{"\n\x00", "-DOTHER", "my fill.cu:2"},
	} {
		_, _, err := Source{"my fill.cu", c.src, []string{c.option}}.PTX(Target{SM: 90})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
