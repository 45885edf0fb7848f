// Package peers measures gpurepl beside CuPy, torch, Numba and CUDA C, all in one run on one GPU:
//
//	go test ./tests/peers -bench . -benchtime 1x
//
// It builds gpurepl, unless GPUREPL_BINARY names one. A peer that is not installed is skipped.
package peers

import (
	"bufio"
	"embed"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gpurepl/gpurepl/internal/testkit/drivertest"
	"github.com/gpurepl/gpurepl/internal/toolkit"
	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

// Each program prints lines of a number and its unit. The median of each unit is reported.
//
//go:embed testdata
var programs embed.FS

type samples map[string][]float64

func (s samples) report(b *testing.B) {
	b.ReportMetric(0, "ns/op")
	for unit, values := range s {
		slices.Sort(values)
		b.ReportMetric(values[len(values)/2], unit)
		if unit == "launch-us" {
			b.ReportMetric(values[0], "best-launch-us")
		}
	}
}

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// measure runs a program and collects what it prints.
func (s samples) measure(b *testing.B, cmd *exec.Cmd) {
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	check(b, err)
	for line := range strings.Lines(string(out)) {
		var (
			value float64
			unit  string
		)
		_, err := fmt.Sscan(line, &value, &unit)
		check(b, err)
		s[unit] = append(s[unit], value)
	}
}

// measureStart times a program up to its first result. The first run fills the compilers' caches.
func (s samples) measureStart(b *testing.B, line []string) {
	for run := range 4 {
		cmd := command(line)
		cmd.Stderr = os.Stderr
		out, err := cmd.StdoutPipe()
		check(b, err)
		start := time.Now()
		check(b, cmd.Start())
		result, err := bufio.NewReader(out).ReadString('\n')
		elapsed := time.Since(start)
		check(b, err)
		_, err = io.Copy(io.Discard, out)
		check(b, err)
		check(b, cmd.Wait())
		if result != "36\n" {
			b.Fatalf("the result is %q", result)
		}
		if run > 0 {
			s["start-ms"] = append(s["start-ms"], elapsed.Seconds()*1e3)
		}
	}
}

// A contender has the command lines that measure it. Some may be missing.
type contender struct {
	name                string
	start, launch, rest []string
	samples             samples
}

func command(line []string) *exec.Cmd { return exec.Command(line[0], line[1:]...) }

// binary returns the gpurepl to measure, which it may build in dir.
func binary(b *testing.B, dir string) string {
	gpurepl := os.Getenv("GPUREPL_BINARY")
	if gpurepl == "" {
		gpurepl = filepath.Join(dir, "gpurepl")
		check(b, exec.Command("go", "build", "-o", gpurepl, "../../cmd/gpurepl").Run())
	}
	return gpurepl
}

func installed(module string) bool {
	program := fmt.Sprintf("import importlib.util; assert importlib.util.find_spec(%q)", module)
	return exec.Command("python3", "-c", program).Run() == nil
}

func contenders(b *testing.B, dir string) []*contender {
	file := func(name string) string { return filepath.Join(dir, "testdata", name) }
	gpurepl := binary(b, dir)
	script := func(name string) []string { return []string{gpurepl, "run", "--device=cuda", file(name)} }
	self, err := os.Executable()
	check(b, err)
	list := []*contender{
		{name: "gpurepl", start: script("start.go"), launch: script("launch.go"), rest: script("copy.go"), samples: samples{}},
		{name: "compiled-go", launch: []string{self, launchArgument, file("saxpy.ptx")}, samples: samples{}},
	}
	prompt := exec.Command(gpurepl, "--device=cuda")
	prompt.Stdin = strings.NewReader(edits())
	list[0].samples.measure(b, prompt)

	for _, peer := range []string{"cupy", "numba"} {
		python := func(mode string) []string { return []string{"python3", "-u", file("with_" + peer + ".py"), mode} }
		if !installed(peer) {
			b.Log(peer, "is not installed")
			continue
		}
		c := &contender{name: peer, start: python("start"), launch: python("launch"), rest: python("rest"), samples: samples{}}
		if peer == "numba" {
			c.launch = nil // slow to start and far behind, so its launches are measured once, with the rest
		}
		list = append(list, c)
	}
	nvcc, err := toolkit.Program("nvcc")
	if err != nil {
		b.Log(err)
		return list
	}
	binary := filepath.Join(dir, "launch")
	if out, err := exec.Command(nvcc, "-O2", "-o", binary, file("launch.c"), "-lcuda").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	return append(list, &contender{name: "c", launch: []string{binary, file("saxpy.ptx")}, samples: samples{}})
}

func BenchmarkPeers(b *testing.B) {
	drivertest.NeedGPU(b)
	dir := b.TempDir()
	check(b, os.CopyFS(dir, programs))
	list := contenders(b, dir)
	for _, c := range list {
		if c.start != nil {
			c.samples.measureStart(b, c.start)
			c.samples.measure(b, command(c.rest))
		}
	}
	// The cost of a launch differs by a fifth between processes, so each runs in several, in turn.
	for range 5 {
		for _, c := range list {
			if c.launch != nil {
				c.samples.measure(b, command(c.launch))
			}
		}
	}
	for _, c := range list {
		b.Run(c.name, c.samples.report)
	}
}

// edits returns a session that redefines its kernel and runs it, again and again.
// The constants change with every run, so that no cache on disk has seen the kernels.
func edits() string {
	text := "x := gpu.Alloc[float32](1024); y := gpu.Alloc[float32](1024); x.Fill(1); var start time.Time\n"
	for i := range int64(9) {
		c := time.Now().UnixMilli()%1e6*10 + i
		text += fmt.Sprintf(`start = time.Now()
func edited(x, y []float32) { if i := gpu.GlobalIdx().X; i < len(y) { y[i] = x[i] * %d } }
gpu.Launch(edited, gpu.Cover(1024), x, y); if y.ToHost()[5] != %[1]d { panic("wrong") }; fmt.Printf("%%f edit-ms\n", time.Since(start).Seconds()*1e3)
`, c)
	}
	return text
}

// launchArgument makes the test binary the twin of launch.c.
const launchArgument = "measure-launch"

func TestMain(m *testing.M) {
	if len(os.Args) != 3 || os.Args[1] != launchArgument {
		m.Run()
	} else if err := measureLaunch(os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func measureLaunch(ptx string) error {
	const n, launches = 1024, 10000
	device, err := gpu.FindDevice("cuda")
	if err != nil {
		return err
	}
	gpu.Use(device)
	module, err := gpu.LoadFile(ptx, gpu.JITOptions{})
	if err != nil {
		return err
	}
	saxpy, err := module.Kernel("saxpy")
	if err != nil {
		return err
	}
	x, y := gpu.Alloc[float32](n), gpu.Alloc[float32](n)
	for range 3 {
		start := time.Now()
		for range launches {
			gpu.Launch(saxpy, gpu.Grid(4).Block(256), 2, x, y, n)
		}
		gpu.Sync()
		fmt.Println(time.Since(start).Seconds()*1e6/launches, "launch-us")
	}
	return nil
}
