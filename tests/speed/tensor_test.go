package speed

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpurepl/gpurepl/internal/testkit/drivertest"
)

// tensorPrograms has the files of each program that testdata/tensor/timing.go completes.
var tensorPrograms = [][]string{
	{"testdata/tensor/matmul.go"},
	{"testdata/tensor/layer.go", "../../scripts/matmul/kernel.go", "../../scripts/matmul/check.go"},
	{"testdata/tensor/attention.go", "../../scripts/attention/kernel.go", "../../scripts/attention/check.go"},
}

// peerNames has the measurements whose peer goes by another name.
var peerNames = map[string]string{"layer": "bf16-4096x4096x4096", "portable-4096x4096x4096": "bf16-4096x4096x4096"}

// BenchmarkTensorCores times algo.MatMul and the examples of package tiles beside cuBLAS and Triton.
// It needs python3 with torch and triton.
func BenchmarkTensorCores(b *testing.B) {
	drivertest.NeedGPU(b)
	if err := exec.Command("python3", "-c", "import torch, triton").Run(); err != nil {
		b.Skip("needs python3 with torch and triton: ", err)
	}
	gpurepl, _ := build(b, nil)
	b.Setenv("CUDA_CACHE_DISABLE", "1") // an edited kernel is in no cache
	_, peers := microseconds(b, "python3", "testdata/tensor/peers.py")
	fmt.Printf("\n%-24s %10s %10s %6s\n", "work", "peer µs", "Go µs", "speed")
	for _, files := range tensorPrograms {
		dir := b.TempDir()
		for _, file := range append(files, "testdata/tensor/timing.go") {
			source := drivertest.Must(os.ReadFile(file))
			if err := os.WriteFile(filepath.Join(dir, filepath.Base(file)), source, 0o666); err != nil {
				b.Fatal(err)
			}
		}
		names, own := microseconds(b, gpurepl, "run", "--device=cuda", dir)
		for _, name := range names {
			peer := max(peers[name], peers[peerNames[name]])
			fmt.Printf("%-24s %10.1f %10.1f %5.0f%%\n", name, peer, own[name], 100*peer/own[name])
		}
	}
	b.ReportMetric(0, "ns/op")
}

// microseconds runs a program that prints a name and a time on each line.
func microseconds(b *testing.B, command ...string) (names []string, times map[string]float64) {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		b.Fatalf("%v: %v", cmd, err)
	}
	times = map[string]float64{}
	for line := range strings.Lines(string(out)) {
		var name string
		var time float64
		if _, err := fmt.Sscan(line, &name, &time); err != nil {
			b.Fatalf("%v printed %q: %v", cmd, line, err)
		}
		names, times[name] = append(names, name), time
	}
	return names, times
}
