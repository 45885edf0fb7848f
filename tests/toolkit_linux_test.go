package tests

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpurepl/gpurepl/internal/testkit/cudatest"
	"github.com/gpurepl/gpurepl/internal/toolkit"
)

// TestToolkitsOfAnotherAge gives a toolkit of release 13 to stand-ins for drivers and GPUs.
func TestToolkitsOfAnotherAge(t *testing.T) {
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
	script, _ := filepath.Abs("testdata/toolkit")
	for _, c := range []struct{ name, defines, want string }{
		{"an older driver", "-DRELEASE=12080 -DNEWEST_PTX=87 -DSM=90", "<nil>"},
		{"a newer GPU", "-DRELEASE=14000 -DNEWEST_PTX=100 -DSM=140", "<nil>"},
		{"an older GPU", "-DRELEASE=13000 -DNEWEST_PTX=90 -DSM=70", "sm_70: set CUDA_HOME to an older toolkit"},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := t.TempDir()
			args := append(strings.Fields(c.defines), "-shared", "-fPIC", "-o", filepath.Join(dir, "libcuda.so.1"))
			if out, err := exec.Command("cc",
				append(args, "testdata/toolkit/libcuda.c")...).CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			t.Setenv("LD_LIBRARY_PATH", dir)
			got := gpurepl(t, "run", "--device=cuda", "--libdevice=nvidia", filepath.Join(script, "main.go"))
			if got.status != 0 || strings.Count(got.stdout, c.want+"\n") != 2 {
				t.Errorf("%v--- want both lines to end in %q", got, c.want)
			}
		})
	}
}
