package hsa

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/gpurepl/gpurepl/internal/testkit/hsatest"
)

// TestCommand drives the gpurepl binary on the real runtime.
func TestCommand(t *testing.T) {
	onGPU, saxpy := hsatest.Emulated(t), hsatest.CodeObject(t, hsatest.Saxpy)
	noRuntime := []string{"GPUREPL_HSA_LIBRARY=/nowhere/libhsa.so"}
	gpurepl := hsatest.Program(t, "cmd/gpurepl")
	for _, c := range []struct {
		name  string
		env   []string
		args  []string
		input string
		exit  int
		want  []string
	}{
		{name: "saxpy", env: onGPU, args: []string{"run", "scripts/hsa-saxpy", saxpy},
			want: []string{"[0 3 6 9 12 15 18 21 ... 2976 2979 2982 2985 2988 2991 2994 2997]\nsum 1498500\n"}},
		{name: "saxpy for another ISA", env: onGPU, args: []string{"run", "scripts/hsa-saxpy", hsatest.CodeObject(t, hsatest.Saxpy, "-mcpu=gfx906")},
			exit: 1, want: []string{"the code object is for amdgcn-amd-amdhsa--gfx906"}},
		{name: "agents", env: onGPU, args: []string{"run", "scripts/hsa-agents"},
			want: []string{"gpu gfx90a (Stand-in GPU), node 1", "HSA_PROFILE_BASE"}},
		{name: "no agents", env: noRuntime, args: []string{"run", "scripts/hsa-agents"},
			want: []string{"no HSA agents: the HSA runtime is not installed: tried /nowhere/libhsa.so"}},
		{name: "a script's types and callbacks", env: onGPU, args: []string{"run", "stdlib/hsa/testdata/values.go", hsatest.CodeObject(t, hsatest.Kernels)},
			want: []string{"[{0 0} {-3 1.5}]\nHSA_DEVICE_TYPE_CPU\nHSA_DEVICE_TYPE_GPU\nrecovered: stop\nhandled 5\n[42]\n"}},
		{name: "prompt", env: onGPU, input: "g, _ := hsa.GPU()\na, _ := hsa.ToDevice(g.DefaultPool(), []int{4, 5})\na\nrt.HSA_PROFILE_FULL\n",
			want: []string{"[4 5]", "HSA_PROFILE_FULL"}},
		{name: "values at the prompt", env: onGPU,
			input: "g, _ := hsa.GPU()\ng.DefaultPool()\ng.NewQueue(64)\nhsa.NewSignal(3)\nhsa.Items(8, 2).Workgroup(4).GroupMemory(16)\ng.LoadFile(`" + saxpy + "`)\n",
			want: []string{"hsa.Pool(node 1, 64 MiB, coarse-grained)", "hsa.Queue(node 1, 64 packets)", "hsa.Signal(3)",
				"hsa.Items(8, 2).Workgroup(4).GroupMemory(16)", "hsa.Executable(saxpy)"}},
		{name: "devices", env: onGPU, args: []string{"devices"}, want: []string{"gfx90a"}},
		{name: "doctor", env: onGPU, args: []string{"doctor"}, want: []string{"gfx90a", "libhsa-runtime64.so.1"}},
		{name: "doctor without a runtime", env: noRuntime, args: []string{"doctor"}, want: []string{"/nowhere/libhsa.so (not found)"}},
		{name: "devices as JSON", env: onGPU, args: []string{"devices", "--json"}, want: []string{"amdgcn-amd-amdhsa--gfx90a"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
			defer cancel()
			cmd := exec.CommandContext(ctx, gpurepl, c.args...)
			cmd.Dir, cmd.Env, cmd.Stdin = hsatest.Path("."), append(os.Environ(), c.env...), strings.NewReader(c.input)
			out, _ := cmd.CombinedOutput()
			equal(t, cmd.ProcessState.ExitCode(), c.exit)
			for _, want := range c.want {
				if !strings.Contains(string(out), want) {
					t.Errorf("the output lacks %q:\n%s", want, out)
				}
			}
		})
	}
}
