// Package speed times Go kernels beside their CUDA C twins, in one run on one GPU:
//
//	go test ./tests/speed -bench . -benchtime 1x
//
// It needs nvcc. It builds gpurepl, unless GPUREPL_BINARY names one.
package speed

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/gpurepl/gpurepl/internal/testkit/cudatest"
	"github.com/gpurepl/gpurepl/internal/testkit/drivertest"
	"github.com/gpurepl/gpurepl/internal/toolkit"
)

// A result is one line of a program's output.
type result struct {
	name         string
	ms, checksum float64
}

func run(b *testing.B, command ...string) (results []result) {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		b.Fatalf("%v: %v", cmd, err)
	}
	for line := range strings.Lines(string(out)) {
		var r result
		if _, err := fmt.Sscan(line, &r.name, &r.ms, &r.checksum); err != nil {
			b.Fatalf("%v printed %q: %v", cmd, line, err)
		}
		results = append(results, r)
	}
	return results
}

func BenchmarkCases(b *testing.B) { compare(b, "../testdata/cases/speed/*.go") }

func BenchmarkShapes(b *testing.B) { compare(b, "testdata/*.go") }

// compare prints a row for each kernel, and reports the geometric means of the ratios.
func compare(b *testing.B, pattern string) {
	drivertest.NeedGPU(b)
	scripts, _ := filepath.Glob(pattern)
	gpurepl, twins := build(b, scripts)
	var checked, unchecked, kernels float64
	fmt.Printf("\n%-14s %9s %9s %6s %12s %6s\n", "kernel", "nvcc ms", "Go ms", "ratio", "no bounds ms", "ratio")
	for i, script := range scripts {
		on := run(b, gpurepl, "run", "--device=cuda", script)
		twin := run(b, twins[i])
		off := run(b, gpurepl, "run", "--device=cuda", "--bounds=off", script)
		for j, c := range twin {
			for _, r := range []result{on[j], off[j]} {
				if !(math.Abs(r.checksum-c.checksum) <= 1e-3*math.Abs(c.checksum)) {
					b.Errorf("%s: the checksum is %v, and CUDA C's is %v", c.name, r.checksum, c.checksum)
				}
			}
			fmt.Printf("%-14s %9.3f %9.3f %6.3f %12.3f %6.3f\n", c.name, c.ms, on[j].ms, on[j].ms/c.ms, off[j].ms, off[j].ms/c.ms)
			checked, unchecked, kernels = checked+math.Log(on[j].ms/c.ms), unchecked+math.Log(off[j].ms/c.ms), kernels+1
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(math.Exp(checked/kernels), "x-nvcc")
	b.ReportMetric(math.Exp(unchecked/kernels), "x-nvcc-no-bounds")
}

// build returns gpurepl and the scripts' twins.
func build(b *testing.B, scripts []string) (gpurepl string, twins []string) {
	nvcc, err := toolkit.Program("nvcc")
	if err != nil {
		cudatest.MissingTool(b, err)
	}
	dir := b.TempDir()
	var builds []*exec.Cmd
	if gpurepl = os.Getenv("GPUREPL_BINARY"); gpurepl == "" {
		gpurepl = filepath.Join(dir, "gpurepl")
		builds = append(builds, exec.Command("go", "build", "-o", gpurepl, "../../cmd/gpurepl"))
	}
	for _, script := range scripts {
		stem := strings.TrimSuffix(script, ".go")
		twins = append(twins, filepath.Join(dir, filepath.Base(stem)))
		builds = append(builds, exec.Command(nvcc, "-O3", "-arch=native", "-o", twins[len(twins)-1], stem+".cu"))
	}
	var wg sync.WaitGroup
	for _, cmd := range builds {
		wg.Go(func() {
			if out, err := cmd.CombinedOutput(); err != nil {
				b.Errorf("%v: %v\n%s", cmd, err, out)
			}
		})
	}
	if wg.Wait(); b.Failed() {
		b.FailNow()
	}
	return gpurepl, twins
}
