package libcuda

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/testkit/cudatest"
)

// fake builds a library whose cuInit returns init.
func fake(t testing.TB, version int, init driver.Result, count int) string {
	cc, err := exec.LookPath("cc")
	if err != nil {
		cudatest.MissingTool(t, err)
	}
	path := filepath.Join(t.TempDir(), "libcuda.so.1")
	out, err := exec.Command(cc, "-shared", "-fPIC", "-nostdlib", "-o", path, "testdata/fake.c",
		fmt.Sprint("-DVERSION=", version), fmt.Sprint("-DINIT=", int(init)),
		fmt.Sprint("-DCOUNT=", count)).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return path
}

func wantUnavailable(t *testing.T, words string, places ...string) {
	t.Helper()
	_, err := open(places)
	if why, ok := errors.AsType[*driver.UnavailableError](err); !ok ||
		!strings.Contains(why.Reason, words) || why.Advice == "" {
		t.Errorf("got %#v, want %q", err, words)
	}
}

func TestMissingAndDamagedLibraries(t *testing.T) {
	damaged := filepath.Join(t.TempDir(), "libcuda.so.1")
	wantUnavailable(t, "no CUDA driver for")
	wantUnavailable(t, "no NVIDIA driver is installed", "libabsent.so.1", damaged)
	if err := os.WriteFile(damaged, []byte("text"), 0o644); err != nil {
		t.Fatal(err)
	}
	wantUnavailable(t, "does not load: "+damaged, "libabsent.so.1", damaged)
}

func TestDriversThatGiveNoGPU(t *testing.T) {
	t.Setenv("CUDA_VISIBLE_DEVICES", "7")
	empty := fake(t, 12000, driver.CUDA_ERROR_NO_DEVICE, 0)
	wantUnavailable(t, `CUDA_VISIBLE_DEVICES="7" hides every GPU`, empty)
	if err := os.Unsetenv("CUDA_VISIBLE_DEVICES"); err != nil {
		t.Fatal(err)
	}
	wantUnavailable(t, "finds no GPU", empty)
	wantUnavailable(t, "finds no GPU", fake(t, 12000, 0, 0))
	wantUnavailable(t, "stub library", fake(t, 0, driver.CUDA_ERROR_STUB_LIBRARY, 0), empty)
	wantUnavailable(t, "too old: it supports CUDA 11.8, and 12.0 is needed", fake(t, 11080, 0, 1))
	wantUnavailable(t, "different releases", fake(t, 13000, driver.CUDA_ERROR_SYSTEM_DRIVER_MISMATCH, 1))
	wantUnavailable(t, "cuInit: CUDA_ERROR_UNKNOWN (the fake's words)", fake(t, 13000, driver.CUDA_ERROR_UNKNOWN, 1))
}

// Under WSL, a stub or a Linux driver on the loader's path must not hide the real one.
func TestALaterPlaceThatWorksIsTaken(t *testing.T) {
	working := fake(t, 12000, 0, 2)
	l, err := open([]string{fake(t, 0, driver.CUDA_ERROR_STUB_LIBRARY, 0), working})
	if err != nil || l.Path() != working {
		t.Fatalf("got %v, %v", l, err)
	}
	// A symbol that is missing is an error only when it is called.
	_, _, err = l.FuncGetParamInfo(0, 0, 0)
	if driver.CodeOf(err) != driver.CUDA_ERROR_NOT_SUPPORTED ||
		!strings.Contains(err.Error(), "no function cuFuncGetParamInfo") {
		t.Errorf("got %v", err)
	}
}

// fakeLaunch returns a launch with the arguments that the fake expects, all but the shared bytes.
func fakeLaunch(t testing.TB) func(sharedBytes int) error {
	l, err := open([]string{fake(t, 12000, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	ctx, _ := l.DevicePrimaryCtxRetain(0)
	f, _ := l.ModuleGetFunction(ctx, 0, "f")
	params := []byte{9, 39: 0}
	return func(sharedBytes int) error {
		return l.LaunchKernel(ctx, f, [3]int{2, 3, 4}, [3]int{5, 6, 7}, sharedBytes, 1, params)
	}
}

func TestLaunchPassesEveryArgument(t *testing.T) {
	launch := fakeLaunch(t)
	if right, wrong := launch(8), launch(0); right != nil || driver.CodeOf(wrong) != driver.CUDA_ERROR_INVALID_VALUE {
		t.Errorf("the expected arguments give %v, and others %v", right, wrong)
	}
}

// BenchmarkBinding measures what this package adds to a launch.
func BenchmarkBinding(b *testing.B) {
	launch := fakeLaunch(b)
	b.ReportAllocs()
	for b.Loop() {
		if err := launch(8); err != nil {
			b.Fatal(err)
		}
	}
}
