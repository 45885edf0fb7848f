package host

import (
	"context"
	"go/token"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/host/abi"
)

const (
	// Recursion counts as runaway when it has taken this much of the goroutine's stack, about
	// 130,000 calls, or its activations this much of the heap. Go itself would end the process.
	maxStack  = 120 << 20
	maxWeight = 512 << 20
	// stopGrace is how long a stopped call waits for a goroutine that is inside compiled code.
	stopGrace = 200 * time.Millisecond
)

// A job is one call into the Machine with all the goroutines that it starts. They stop together.
type job struct {
	stopped atomic.Bool
	done    chan struct{} // closed when it stops
	report  func(error)

	mu      sync.Mutex
	err     error
	awaited bool // a caller is there to take err
}

func (m *Machine) newJob(awaited bool) *job {
	return &job{done: make(chan struct{}), report: m.config.Report, awaited: awaited}
}

func (j *job) stop(err error) {
	j.mu.Lock()
	first, awaited := j.err == nil, j.awaited
	if first {
		j.err = err
		j.stopped.Store(true)
		close(j.done)
	}
	j.mu.Unlock()
	if first && !awaited && j.report != nil && err != ErrClosed {
		j.report(err)
	}
}

// leave returns why j has stopped, if it has. Any later failure is reported.
func (j *job) leave() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.awaited = false
	return j.err
}

// A thread is the interpreter's state for one goroutine.
type thread struct {
	machine   *Machine
	job       *job // only that of a coroutine changes, under liveness.mu
	goroutine *abi.Goroutine
	id        int64
	guest     bool // compiled code started the goroutine, and will go on with it
	origin    site // the go statement

	ended    atomic.Bool
	waitsFor string // empty unless it is blocked; guarded by liveness.mu

	top        *Activation
	panic      *panicking  // on its way from a failed call to the caller
	crossing   *panicking  // on its way through compiled code, as a Go panic
	spareRoots *Activation // linked by their callers

	segment *segment   // the innermost
	base    segment    // stands before the first, and runs nothing
	chunks  [][]uint64 // for their frames of words

	lastCall   token.Pos // that Machine.Caller has looked up
	lastCallAt token.Position

	purePause int // the callbacks to go until tryPure tries again
}

// await runs work on a new goroutine, as a new job.
func (m *Machine) await(ctx context.Context, work func(root *Activation)) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	j := m.newJob(true)
	m.foreground.Store(j)
	defer m.foreground.CompareAndSwap(j, nil)

	ended, returned := make(chan struct{}), false
	first := &thread{machine: m, job: j, id: 1}
	first.start(nil, func(root *Activation) {
		work(root)
		returned = true
	}, func() { close(ended) })

	watch := time.NewTicker(deadlockInterval)
	defer watch.Stop()
	for running := ended; !j.stopped.Load(); {
		select {
		case <-running:
			if returned {
				return j.leave()
			}
			running = nil // runtime.Goexit: the other goroutines go on
		case <-ctx.Done():
			j.stop(context.Cause(ctx))
		case <-j.done:
		case <-watch.C:
			// A first goroutine that has just returned leaves the others asleep, and that is no deadlock.
			if err := m.deadlock(); err != nil && (running == nil || !first.ended.Load()) {
				j.stop(err)
			}
		}
	}
	select {
	case <-ended:
	case <-time.After(stopGrace):
	}
	return j.leave()
}

// spawn starts a goroutine for t's job.
func (t *thread) spawn(slots []unsafe.Pointer, work Op) {
	m := t.machine
	child := &thread{machine: m, job: t.job, id: m.newThreadID(), origin: t.top.innermost()}
	child.start(slots, work, func() {})
}

func (t *thread) start(slots []unsafe.Pointer, work Op, ended func()) {
	t.machine.liveness.add(1)
	go func() {
		defer ended()
		growStack()
		defer t.machine.liveness.add(-1)
		t.attach()
		defer t.detach()
		root := t.enter(slots)
		root.guard(func() { work(root) })
		if t.panic != nil {
			t.die()
		}
	}()
}

// growStack takes at once the stack that any thread needs. Growing it is cheap while it holds few calls.
//
//go:noinline
func growStack() {
	var room [4 << 10]byte
	runtime.KeepAlive(&room)
}

func (m *Machine) newThreadID() int64 { return m.lastThread.Add(1) + 1 }

// joinCaller moves a coroutine that is not running to the job of the goroutine that is about to
// resume it, which at the prompt may be that of a later entry.
func (t *thread) joinCaller() {
	caller := t.machine.currentThread()
	if caller == nil {
		t.machine.onThread(func(*thread) { t.joinCaller() })
	} else if caller.job != t.job {
		t.machine.liveness.mu.Lock()
		t.job = caller.job
		t.machine.liveness.mu.Unlock()
		for s := t.base.inner; s != nil; s = s.inner {
			s.Stopped = &t.job.stopped
		}
	}
}

func (t *thread) attach() {
	t.goroutine, t.segment = abi.Current(), &t.base
	t.machine.threads.Store(t.goroutine, t)
	if t.machine.closed.Load() {
		t.job.stop(ErrClosed)
	}
}

func (t *thread) detach() {
	t.ended.Store(true)
	t.releaseChunks()
	t.machine.threads.Delete(t.goroutine)
	t.machine.recentThread(t.goroutine).CompareAndSwap(t, nil)
}

// enter pushes an activation from which compiled code can call script code.
func (t *thread) enter(slots []unsafe.Pointer) *Activation {
	a := t.spareRoots
	if a == nil {
		a = &Activation{thread: t, failed: new(bool)}
	}
	t.spareRoots, a.slots, a.caller, a.weight = a.caller, slots, t.top, 0
	if t.top != nil {
		a.weight = t.top.weight
	}
	t.top = a
	return a
}

// leave undoes enter. A script's panic goes on as a Go panic with the same value.
func (t *thread) leave(a *Activation) {
	if t.top = a.caller; *a.failed {
		t.leaveToCompiled()
	}
	a.slots, a.caller, t.spareRoots = nil, t.spareRoots, a
}

func (m *Machine) currentThread() *thread {
	g := abi.Current()
	recent := m.recentThread(g)
	if t := recent.Load(); t != nil && t.goroutine == g {
		return t
	}
	found, _ := m.threads.Load(g)
	t, _ := found.(*thread)
	recent.Store(t)
	return t
}

// recentThread returns where a goroutine's thread is kept for its next callback.
func (m *Machine) recentThread(g *abi.Goroutine) *atomic.Pointer[thread] {
	const goroutineSize = 512 // roughly
	return &m.recentThreads[uintptr(unsafe.Pointer(g))/goroutineSize%uintptr(len(m.recentThreads))]
}

// onThread runs f with the thread of the calling goroutine, which it makes for a guest.
func (m *Machine) onThread(f func(*thread)) {
	t := m.currentThread()
	if t == nil {
		t = &thread{machine: m, job: m.foreground.Load(), guest: true, id: m.newThreadID()}
		if t.job == nil {
			t.job = m.newJob(false)
		}
		m.liveness.add(1)
		defer m.liveness.add(-1)
		t.attach()
		defer t.detach()
		defer t.containPanic()
	}
	f(t)
}

// containPanic keeps a guest's panic from ending the process when the goroutine belongs to the
// standard library, as that of time.AfterFunc does. An embedder's goroutine gets the panic.
func (t *thread) containPanic() {
	if t.crossing == nil && !t.job.stopped.Load() || !nobodyRecovers() {
		return
	}
	if recover() != nil && t.crossing != nil {
		t.panic = t.crossing
		t.die()
	}
}

// nobodyRecovers reports whether the standard library has started the calling goroutine, other
// than as a coroutine or for a server, both of which take care of panics.
func nobodyRecovers() bool {
	pcs := make([]uintptr, 64)
	n := runtime.Callers(0, pcs)
	for ; n == len(pcs); n = runtime.Callers(0, pcs) {
		pcs = make([]uintptr, 8*n)
	}
	// The last is runtime.goexit, and before it there may be the wrapper of a go statement.
	var first runtime.Frame
	for frames := runtime.CallersFrames(pcs[max(0, n-3) : n-1]); ; {
		frame, more := frames.Next()
		if first = frame; !more {
			break
		}
	}
	name := first.Function
	switch {
	case name == "runtime.main", strings.HasPrefix(name, "runtime.coro"), strings.HasPrefix(name, "iter."),
		strings.HasPrefix(name, "testing."), strings.HasPrefix(name, "net/http.(*conn).serve"):
		return false
	}
	return isStandard(name[:strings.IndexAny(name+".", "./")]) || strings.HasPrefix(name, ownModule)
}

// leaveToCompiled passes the failure of a script function on to the compiled code that called it.
func (t *thread) leaveToCompiled() {
	if t.job.stopped.Load() {
		t.abandon()
	}
	t.crossing, t.panic = t.panic, nil
	panic(t.crossing.value)
}

// abandon leaves compiled code for a job that has stopped. Goexit is the one way out that
// nothing can recover, but a guest's goroutine is not ours to end.
func (t *thread) abandon() {
	if !t.guest {
		runtime.Goexit()
	}
	t.crossing = nil
	t.job.mu.Lock()
	defer t.job.mu.Unlock()
	panic(t.job.err)
}

func (t *thread) fatal(reason string) {
	t.job.stop(&Fatal{Reason: reason, Stacks: []Stack{t.stack(t.top.trace(), "running")}})
}
