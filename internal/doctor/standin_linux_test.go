package doctor

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpurepl/gpurepl/internal/testkit/cudatest"
	"github.com/gpurepl/gpurepl/internal/toolkit"
)

// The driver is opened once a process, so the stand-in needs a child.
const childVariable = "DOCTOR_TEST_CHILD"

func TestMain(m *testing.M) {
	if os.Getenv(childVariable) == "" {
		os.Exit(m.Run())
	}
	devices, _, _ := Devices()
	fmt.Print(Diagnose(), Table(devices))
}

func TestABusyGPUAndAnOldDriver(t *testing.T) {
	_, release, err := toolkit.NVRTC()
	if err == nil && !strings.HasPrefix(release, "13.") {
		err = fmt.Errorf("the toolkit is of release %s, not 13", release)
	}
	if err == nil {
		_, err = exec.LookPath("cc")
	}
	if err != nil {
		cudatest.MissingTool(t, err)
	}
	dir := t.TempDir()
	cc := exec.Command("cc", "-shared", "-fPIC", "-o", filepath.Join(dir, "libcuda.so.1"), "testdata/libcuda.c")
	if out, err := cc.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for device, wanted := range map[string][]string{
		"auto": {
			"a kernel did not run on cuda:0: cuDevicePrimaryCtxRetain: CUDA_ERROR_DEVICE_UNAVAILABLE", "exclusive mode",
			"a kernel ran on cuda:1", "Kernels will run on cuda:1 (Free)", "; not usable: cuDevicePrimary", "* cuda:1",
			"on cuda:0, the CUDA toolkit " + release + " is newer than the driver, which supports CUDA 12.2",
			"on cuda:1, the CUDA toolkit " + release + " compiles for sm_75 and later, and the GPU is sm_70",
		},
		"cuda:0": {"Kernels will not run without --device: cuda:0 does not work"},
	} {
		child := exec.Command(os.Args[0])
		child.Env = append(os.Environ(), childVariable+"=1", "LD_LIBRARY_PATH="+dir, "GPUREPL_DEVICE="+device)
		out, err := child.CombinedOutput()
		for _, want := range wanted {
			if err != nil || !strings.Contains(string(out), want) {
				t.Fatalf("%v: no %q in\n%s", err, want, out)
			}
		}
	}
}
