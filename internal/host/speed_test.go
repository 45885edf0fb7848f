package host_test

import (
	"bytes"
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func speedPrograms(t testing.TB) []string {
	files, _ := filepath.Glob("testdata/speed/*.go")
	if len(files) == 0 {
		t.Fatal("no programs")
	}
	return files
}

// BenchmarkBesideCompiled runs each program with gpurepl and compiled, in turns, and compares the
// median CPU times of the whole processes.
func BenchmarkBesideCompiled(b *testing.B) {
	build := func(path string) string {
		binary := filepath.Join(b.TempDir(), "program.exe")
		if out, err := exec.Command("go", "build", "-o", binary, path).CombinedOutput(); err != nil {
			b.Fatalf("%v\n%s", err, out)
		}
		return binary
	}
	gpurepl, ratios := build("../../cmd/gpurepl"), map[string][]float64{}
	for _, file := range speedPrograms(b) {
		name, compiled := strings.TrimSuffix(filepath.Base(file), ".go"), build(file)
		b.Run(name, func(b *testing.B) {
			var ours, theirs []time.Duration
			for b.Loop() {
				want, spent := cpuTime(b, compiled)
				theirs = append(theirs, spent)
				got, spent := cpuTime(b, gpurepl, "run", file)
				if ours = append(ours, spent); !bytes.Equal(got, want) {
					b.Fatalf("it prints\n%s\nand compiled\n%s", got, want)
				}
			}
			ratio := median(ours) / median(theirs)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(1000*median(ours), "ms")
			b.ReportMetric(ratio, "x-compiled")
			kind, _, _ := strings.Cut(name, "_")
			ratios[kind] = append(ratios[kind], ratio)
		})
	}
	for kind, list := range ratios {
		product := 1.0
		for _, ratio := range list {
			product *= ratio
		}
		b.Logf("%s: geometric mean %.2f, worst %.2f", kind, math.Pow(product, 1/float64(len(list))), slices.Max(list))
	}
}

func cpuTime(b *testing.B, command ...string) ([]byte, time.Duration) {
	cmd := exec.Command(command[0], command[1:]...)
	out, err := cmd.Output()
	if err != nil {
		b.Fatal(err)
	}
	return out, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

func median(times []time.Duration) float64 {
	slices.Sort(times)
	return times[len(times)/2].Seconds()
}
