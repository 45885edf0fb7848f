package peers

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/gpurepl/gpurepl/internal/testkit/cudatest"
	"github.com/gpurepl/gpurepl/internal/toolkit"
)

// BenchmarkGraph replays chains of 1, 10 and 100 tiny kernels, beside C.
func BenchmarkGraph(b *testing.B) {
	script, dir := scripts(b)
	nvcc, err := toolkit.Program("nvcc")
	if err != nil {
		cudatest.MissingTool(b, err)
	}
	twin := filepath.Join(dir, "graph")
	if out, err := exec.Command(nvcc, "-O2", "-o", twin, twin+".c", "-lcuda").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	ours, c := samples{}, samples{}
	for range 2 {
		ours.measure(b, script("graph.go"))
		c.measure(b, exec.Command(twin, filepath.Join(dir, "saxpy.ptx")))
	}
	b.Run("gpurepl", ours.report)
	b.Run("c", c.report)
}

// BenchmarkDropped runs a = a + b and frees nothing, beside CuPy.
func BenchmarkDropped(b *testing.B) {
	script, dir := scripts(b)
	if !installed("cupy") {
		b.Skip("cupy is not installed")
	}
	ours, cupy := samples{}, samples{}
	ours.measure(b, script("dropped.go"))
	cupy.measure(b, exec.Command("python3", filepath.Join(dir, "dropped.py")))
	b.Run("gpurepl", ours.report)
	b.Run("cupy", cupy.report)
}
