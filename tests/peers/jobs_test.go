package peers

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gpurepl/gpurepl/internal/testkit/drivertest"
)

// A job is an example of scripts/ that testdata/jobs.py has too.
type job struct {
	name, repeat string
	files, peers []string
	ownInputs    bool // each side makes up its data, so their results differ
}

var jobs = []job{
	{name: "transformer", repeat: "200", peers: []string{"torch"}, ownInputs: true},
	{name: "data-analysis", repeat: "200", files: []string{"table.npz"}, peers: []string{"cupy", "torch"}},
	{name: "image-pipeline", repeat: "200", files: []string{"picture.png", "edges.png"}, peers: []string{"cupy", "torch"}},
	{name: "conjugate-gradient", repeat: "3", peers: []string{"cupy", "torch"}},
}

// A jobRun is one way to do a job, and what its last run has measured.
type jobRun struct {
	job
	with          string
	line          []string
	result        string
	whole, device time.Duration
}

// BenchmarkJobs prints the time from each process's start to its result, with warm caches, and that of the device's work.
func BenchmarkJobs(b *testing.B) {
	drivertest.NeedGPU(b)
	if !installed("cupy") || !installed("torch") {
		b.Skip("needs cupy and torch")
	}
	dir := b.TempDir()
	gpurepl, python := binary(b, dir), []string{"python3", "-Wignore", drivertest.Must(filepath.Abs("testdata/jobs.py"))}
	check(b, command(append(python, "inputs", dir)).Run())
	var runs []*jobRun
	for _, j := range jobs {
		script := drivertest.Must(filepath.Abs("../../scripts/" + j.name))
		own := []string{gpurepl, "run", "--device=cuda", script, "-check=false", "-repeat", j.repeat}
		runs = append(runs, &jobRun{job: j, with: "gpurepl", line: slices.Concat(own, j.files)})
		for _, peer := range j.peers {
			line := slices.Concat(python, []string{peer, j.name, j.repeat}, j.files)
			runs = append(runs, &jobRun{job: j, with: peer, line: line})
		}
	}
	var warming errgroup.Group
	for _, r := range runs {
		warming.Go(func() error { return r.measure(dir) })
	}
	if err := warming.Wait(); err != nil {
		b.Error(err)
	}

	fmt.Printf("\n%-20s %-8s %10s %10s\n", "job", "with", "whole ms", "device ms")
	var want string
	for _, r := range runs {
		if err := r.measure(dir); err != nil {
			b.Error(err)
		}
		fmt.Printf("%-20s %-8s %10d %10.3f\n", r.name, r.with, r.whole.Milliseconds(), 1e3*r.device.Seconds())
		if r.with == "gpurepl" {
			want = r.result
		} else if r.result != want && !r.ownInputs {
			b.Errorf("%s prints %q, and gpurepl %q", r.with, r.result, want)
		}
	}
	b.ReportMetric(0, "ns/op")
}

func (r *jobRun) measure(dir string) error {
	cmd := command(r.line)
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return err
	}
	out := bufio.NewReader(pipe)
	r.result, _ = out.ReadString('\n') // Wait reports a failure
	r.whole = time.Since(start)
	rest, _ := io.ReadAll(out)
	if err := cmd.Wait(); err != nil {
		return fmt.Errorf("%s with %s: %w", r.name, r.with, err)
	}
	_, taken, _ := strings.Cut(string(rest), "device time: ")
	r.device, err = time.ParseDuration(strings.TrimSpace(taken))
	return err
}
