package tests

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// BenchmarkBuild edits a script and builds it again, in turn with gpurepl build and with go build.
func BenchmarkBuild(b *testing.B) {
	needGo(b)
	script := read(b, "../scripts/heat/main.go")
	ours, plain := b.TempDir(), b.TempDir()
	if o := gpurepl(b, "init", plain); o.status != 0 {
		b.Fatal(o)
	}
	build := func(command, dir string) float64 {
		edited := fmt.Sprintf("%s\nfunc init() { println(%d) }\n", script, time.Now().UnixNano())
		if err := os.WriteFile(filepath.Join(dir, "main.go"), []byte(edited), 0o666); err != nil {
			b.Fatal(err)
		}
		cmd := exec.Command(command, "build", "main.go")
		cmd.Dir = dir
		start := time.Now()
		if out, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%v\n%s", err, out)
		}
		return time.Since(start).Seconds()
	}
	build(binary, ours)
	build("go", plain)
	var ourTimes, plainTimes []float64
	for b.Loop() {
		ourTimes, plainTimes = append(ourTimes, build(binary, ours)), append(plainTimes, build("go", plain))
	}
	median := func(times []float64) float64 { return slices.Sorted(slices.Values(times))[len(times)/2] }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(ourTimes), "s")
	b.ReportMetric(median(plainTimes), "go-build-s")
	b.ReportMetric(median(ourTimes)/median(plainTimes), "x-go-build")
}
