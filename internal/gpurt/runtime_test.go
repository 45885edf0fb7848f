package gpurt

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/driver/worker"
	"github.com/gpurepl/gpurepl/internal/gpurt/compiled"
	"github.com/gpurepl/gpurepl/internal/gpurt/geometry"
	"github.com/gpurepl/gpurepl/internal/system/bug"
	"github.com/gpurepl/gpurepl/internal/testkit/drivertest"
)

// These tests look at the runtime's books. What programs see of it is tested in package gpu.

func open(t *testing.T, options Options) (*Runtime, *context) {
	rt := drivertest.Must(New(options))
	t.Cleanup(func() {
		if err := rt.Close(); err != nil {
			t.Error(err)
		}
	})
	return rt, rt.open("test")
}

// likeAGPU runs f where the runtime takes a GPU's paths: on one, and on the simulator behind a worker.
func likeAGPU(t *testing.T, f func(t *testing.T, rt *Runtime, c *context)) {
	drivertest.Each(t, func(t *testing.T, device string) {
		if device == "sim" && !worker.Supported {
			t.Skip("this system has no worker process")
		}
		t.Setenv("GPUREPL_WORKER", "sim")
		rt, c := open(t, Options{Device: device, Worker: device == "sim"})
		f(t, rt, c)
	})
}

const source = `package p
import "fmt"
func count(a []int) { a[0]++ }
func follow(a []int) { a[a[0]] = 0 }
func show(a []int) { fmt.Print(a[0]) }`

// launcher returns a function that launches one thread of a kernel of source.
func launcher(rt *Runtime, name string, a *Array) func(*Stream) {
	k := drivertest.Must(rt.CompileSource("p.go", source, name))
	return func(s *Stream) { rt.LaunchKernel(k, &Config{Request: oneThread(), Stream: s}, []any{a}) }
}

func oneThread() geometry.Request {
	return geometry.Request{Grid: geometry.NewDims([]int{1}), Block: geometry.NewDims([]int{1})}
}

// TestAWaitRetiresWhatItCovers compares the queue with a model in which each stream knows the launches before it.
func TestAWaitRetiresWhatItCovers(t *testing.T) {
	rt, c := open(t, Options{Device: "sim", NoCheck: true})
	launch, r := launcher(rt, "count", rt.Alloc([]int(nil), 1)), rand.New(rand.NewPCG(1, 2))
	streams := []*Stream{nil, rt.NewStream(), rt.NewStream(), rt.NewStream()}
	before := make([]map[uint64]bool, len(streams))
	for i := range before {
		before[i] = map[uint64]bool{}
	}
	follow := func(i int, others ...map[uint64]bool) {
		for _, other := range others {
			for seq := range other {
				before[i][seq] = true
			}
		}
	}
	ended := map[uint64]bool{}
	for range 400 {
		i, j := 1+r.IntN(3), 1+r.IntN(3)
		switch r.IntN(6) {
		case 0:
			launch(nil)
			follow(0, append(before, map[uint64]bool{c.seq: true})...)
		case 1:
			streams[i].Wait(streams[j].Record())
			follow(j, before[0])
			follow(i, before[j])
		case 2:
			streams[i].Sync()
			for seq := range before[i] {
				ended[seq] = true
			}
		default:
			launch(streams[i])
			follow(i, before[0], map[uint64]bool{c.seq: true})
		}
		for _, l := range c.pending {
			if ended[l.seq] {
				t.Fatalf("launch %d has been waited for, and is still pending", l.seq)
			}
		}
		if len(c.pending)+len(ended) != int(c.seq) {
			t.Fatalf("of %d launches, %d have been waited for, and only %d are pending", c.seq, len(ended), len(c.pending))
		}
	}
}

func TestGraphsAreJoinedAndGiveTheirRecordsBack(t *testing.T) {
	likeAGPU(t, func(t *testing.T, rt *Runtime, c *context) {
		a := rt.Alloc([]int(nil), 1)
		count, follow, show := launcher(rt, "count", a), launcher(rt, "follow", a), launcher(rt, "show", a)
		work := func() {
			for range 5 {
				follow(nil)
			}
			count(nil)
			a.Fill([]int{0})
		}
		freed, dropped := rt.Capture(work), rt.Capture(work)
		if dropped.Launch(); dropped.joined == nil || len(c.pending) != 1 || c.graphSlots != 2 {
			t.Errorf("a replay queues %d launches, and two graphs hold %d records", len(c.pending), c.graphSlots)
		}
		if rt.Capture(func() { show(nil) }).joined != nil {
			t.Error("a kernel that prints was joined")
		}
		freed.Free()
		rt.Sync()
		for tries := 0; c.graphSlots > 0 && tries < 1000; tries++ {
			runtime.GC()
			rt.Sync()
		}
		if c.graphSlots != 0 || len(c.status.unused) != slots {
			t.Errorf("graphs hold %d records, and %d are unused", c.graphSlots, len(c.status.unused))
		}
	})
}

func TestARestartIsAnnouncedBeforeItIsMade(t *testing.T) {
	if !worker.Supported {
		t.Skip("this system has no worker process")
	}
	t.Setenv("GPUREPL_WORKER", "sim")
	var client *worker.Client
	var wasBroken []bool
	rt, c := open(t, Options{Device: "sim", Worker: true, OnRestart: func() {
		wasBroken = append(wasBroken, client.Broken())
	}})
	client = c.drv.(*worker.Client)
	client.Kill()
	_ = rt.Finish() // other tests look at what it says
	if len(wasBroken) != 1 || !wasBroken[0] || client.Broken() {
		t.Errorf("at each announcement the worker was broken: %v; now: %v", wasBroken, client.Broken())
	}
}

func TestACaptureReusesItsScratchMemory(t *testing.T) {
	rt, c := open(t, Options{Device: "sim"})
	g := rt.Capture(func() {
		for range 10 {
			rt.Alloc([]byte(nil), 1000).Free()
		}
	})
	runtime.GC()
	if used, _ := c.pool.Usage(); used != 1000 {
		t.Errorf("the graph has %d bytes", used)
	}
	g.Free()
	if used, _ := c.pool.Usage(); used != 0 {
		t.Errorf("%d bytes are left", used)
	}
}

// faultyKind stands for a bug of the runtime's.
type faultyKind struct{ deviceKind }

func (faultyKind) forLaunch(*job, *context, *function) (driver.Driver, *error) {
	var none []driver.Driver
	return none[len(none)], nil
}

func TestOurOwnPanicIsAnInternalError(t *testing.T) {
	rt, c := open(t, Options{Device: "sim", Host: new(compiled.Host)})
	launch := launcher(rt, "count", rt.Alloc([]int(nil), 1))
	c.dev.kind = faultyKind{c.dev.kind}
	err := rt.Try(func() { launch(nil) })
	if ours, ok := errors.AsType[*bug.Error](err); !ok || !strings.Contains(string(ours.Stack), "faultyKind") {
		t.Errorf("got %v", err)
	}
}

func TestRepeatedWord(t *testing.T) {
	for _, c := range []struct {
		pattern string
		dst     driver.DevicePtr
		want    int
	}{
		{"", 0, 0}, {"a", 1, 1}, {"aaa", 1, 1}, {"abab", 2, 2}, {"abab", 1, 0}, {"abc", 0, 0},
		{"abcd", 4, 4}, {"abcd", 2, 0}, {"abcdabcd", 8, 4}, {"abcdabce", 8, 0},
	} {
		if got := repeatedWord([]byte(c.pattern), c.dst); got != c.want {
			t.Errorf("%q at %d: got %d, want %d", c.pattern, c.dst, got, c.want)
		}
	}
}
