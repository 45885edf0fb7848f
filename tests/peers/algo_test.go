package peers

import (
	"fmt"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gpurepl/gpurepl/internal/testkit/drivertest"
)

const small, large = "65536", "67108864"

// median returns NaN for what was not measured.
func (s samples) median(unit string) float64 {
	if values := slices.Sorted(slices.Values(s[unit])); len(values) > 0 {
		return values[len(values)/2]
	}
	return math.NaN()
}

// scripts returns a function that makes the command to run a script of testdata, and that directory.
func scripts(b *testing.B) (run func(name string, args ...string) *exec.Cmd, dir string) {
	drivertest.NeedGPU(b)
	dir = b.TempDir()
	check(b, os.CopyFS(dir, programs))
	gpurepl := binary(b, dir)
	dir = filepath.Join(dir, "testdata")
	return func(name string, args ...string) *exec.Cmd {
		cmd := command(append([]string{gpurepl, "run", "--device=cuda", filepath.Join(dir, name)}, args...))
		cmd.Env = append(os.Environ(), "CUDA_CACHE_DISABLE=1") // for the times of first calls
		return cmd
	}, dir
}

// BenchmarkAlgo prints a row for each algorithm and size, and reports how the large size compares with the faster peer.
func BenchmarkAlgo(b *testing.B) {
	script, dir := scripts(b)
	ours, cupy, torch := samples{}, samples{}, samples{}
	ours.measure(b, script("algo.go", small, large))
	ours.measure(b, script("cg.go"))
	for name, peer := range map[string]samples{"cupy": cupy, "torch": torch} {
		if !installed(name) {
			b.Skip(name, "is not installed")
		}
		peer.measure(b, command([]string{"python3", filepath.Join(dir, "with_peers.py"), name, small, large}))
	}
	if got, want := ours.median("cg/residual"), cupy.median("cg/residual"); !(math.Abs(got-want) < 1e-3*want) {
		b.Errorf("conjugate gradient's residual is %v, and CuPy's is %v", got, want)
	}
	fmt.Printf("\n%-28s %10s %10s %10s\n", "", "gpurepl", "CuPy", "torch")
	for _, unit := range slices.Sorted(maps.Keys(ours)) {
		fmt.Printf("%-28s %10.1f %10.1f %10.1f\n", unit, ours.median(unit), cupy.median(unit), torch.median(unit))
	}
	jobs := strings.Fields("sum scan filter sort sort-by-key top-k reduce-by-key histogram")
	var logs, worst float64
	for _, job := range jobs {
		unit := job + "/" + large + "-us"
		ratio := ours.median(unit) / min(cupy.median(unit), torch.median(unit))
		logs, worst = logs+math.Log(ratio), max(worst, ratio)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(math.Exp(logs/float64(len(jobs))), "x-faster-peer")
	b.ReportMetric(worst, "worst-x-faster-peer")
}

// BenchmarkTensors reports the time of kernels that use tensors, over that of their flat forms.
func BenchmarkTensors(b *testing.B) {
	script, _ := scripts(b)
	s := samples{}
	s.measure(b, script("tensors.go"))
	b.ReportMetric(0, "ns/op")
	for unit := range s {
		if name, ok := strings.CutSuffix(unit, "/flat-us"); ok {
			b.ReportMetric(s.median(name+"/tensors-us")/s.median(unit), name+"-x-flat")
		}
	}
}
