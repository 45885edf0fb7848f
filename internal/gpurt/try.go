package gpurt

import (
	gocontext "context"
	"runtime/pprof"
	"sync"
	"sync/atomic"

	"github.com/gpurepl/gpurepl/internal/gpurt/gpu"
	"github.com/gpurepl/gpurepl/internal/host/abi"
)

// A try is one call of Try, or of Listen.
type try struct {
	ended    atomic.Bool
	outer    *try
	listener *listener
}

// admits reports whether the fault of a launch made in t may surface at a wait inside other.
// Either may be nil, for outside any Try.
func (t *try) admits(other *try) bool {
	if t == nil || t == other || t.ended.Load() {
		return true
	}
	// Listening changes nothing for a Try inside.
	return t.listener != nil && other != nil && t.admits(other.outer)
}

// tries finds the Try that a goroutine runs under.
type tries struct {
	active   atomic.Int32
	byLabels sync.Map
}

func (ts *tries) current() *try {
	if ts.active.Load() == 0 {
		return nil
	}
	found, _ := ts.byLabels.Load(abi.Labels())
	t, _ := found.(*try)
	return t
}

func (ts *tries) enter() (t *try, leave func()) {
	outer, t := abi.Labels(), &try{outer: ts.current()}
	pprof.SetGoroutineLabels(pprof.WithLabels(gocontext.Background(), pprof.Labels("gpu", "Try")))
	labels := abi.Labels()
	ts.byLabels.Store(labels, t)
	ts.active.Add(1)
	return t, func() {
		t.ended.Store(true)
		ts.active.Add(-1)
		ts.byLabels.Delete(labels)
		abi.SetLabels(outer)
	}
}

// Try runs f and waits. It returns the *gpu.Error of either.
func (rt *Runtime) Try(f func()) error {
	if f == nil {
		rt.failf("Try", "the function is nil")
	}
	rt.refuseInCapture("Try", needsAnswer)
	t, leave := rt.tries.enter()
	defer leave()
	raised := catch(f)
	failure := rt.settle()
	return gpu.Join(append(append([]*gpu.Error{raised}, rt.outbox.takeFaults(t)...), failure))
}

func catch(f func()) (raised *gpu.Error) {
	defer func() {
		if r := recover(); r != nil {
			if raised, _ = r.(*gpu.Error); raised == nil {
				panic(r)
			}
		}
	}()
	f()
	return nil
}
