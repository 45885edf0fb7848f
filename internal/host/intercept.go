package host

import (
	"sync"
	"time"

	"github.com/gpurepl/gpurepl/internal/script/layercore"
)

// intercept returns the Machine's own version of a standard function or method that must know
// about script goroutines, or nil.
func (m *Machine) intercept(name string) any {
	switch name {
	case "os.Exit":
		return m.Exit
	case "time.After":
		return m.liveness.after
	case "time.Sleep":
		return m.sleep
	case "runtime.GC":
		return m.collect
	case "runtime.Caller":
		return m.RuntimeCaller
	case "runtime.Callers":
		return m.callers
	case "runtime.CallersFrames":
		return m.counters.frames
	case "runtime.FuncForPC":
		return m.counters.funcFor
	case "reflect.Value.Pointer":
		return m.pointer
	case "runtime.Stack":
		return func(buf []byte, _ bool) int { return copy(buf, m.stackText()) }
	case "runtime/debug.Stack":
		return m.stackText
	case "runtime/debug.PrintStack":
		return func() { _, _ = m.config.Stderr.Write(m.stackText()) }
	case ownModule + "internal/script/layercore.Pull":
		return m.pull
	case "sync.WaitGroup.Go":
		return m.goInGroup
	case "sync.WaitGroup.Wait":
		return func(wg *sync.WaitGroup) { m.wait(name, wg.Wait, func() {}) }
	case "sync.Cond.Wait":
		return func(c *sync.Cond) { m.wait(name, c.Wait, c.L.Unlock) }
	case "sync.Mutex.Lock":
		return func(mu *sync.Mutex) {
			if !mu.TryLock() {
				m.wait(name, mu.Lock, mu.Unlock)
			}
		}
	case "sync.Mutex.Unlock":
		// Go would end the process.
		return func(mu *sync.Mutex) {
			if mu.TryLock() {
				defer m.fatal("sync: unlock of unlocked mutex")
			}
			mu.Unlock()
		}
	case "sync.RWMutex.Unlock", "sync.RWMutex.RUnlock":
		unlock := (*sync.RWMutex).Unlock
		if name == "sync.RWMutex.RUnlock" {
			unlock = (*sync.RWMutex).RUnlock
		}
		return func(mu *sync.RWMutex) {
			if mu.TryLock() {
				mu.Unlock()
				m.fatal("sync: unlock of unlocked RWMutex")
			}
			unlock(mu)
		}
	case "sync.RWMutex.Lock":
		return func(mu *sync.RWMutex) {
			if !mu.TryLock() {
				m.wait(name, mu.Lock, mu.Unlock)
			}
		}
	case "sync.RWMutex.RLock":
		return func(mu *sync.RWMutex) {
			if !mu.TryRLock() {
				m.wait(name, mu.RLock, mu.RUnlock)
			}
		}
	}
	return nil
}

// wait blocks on a lock. That cannot be interrupted, so a goroutine that has been stopped
// meanwhile gives back what it got.
func (m *Machine) wait(state string, acquire, release func()) {
	m.onThread(func(t *thread) {
		if t.block(state, acquire); t.job.stopped.Load() {
			release()
			t.abandon()
		}
	})
}

func (m *Machine) fatal(reason string) {
	m.onThread(func(t *thread) {
		t.fatal(reason)
		t.abandon()
	})
}

func (m *Machine) sleep(d time.Duration) {
	m.onThread(func(t *thread) {
		select {
		case <-time.After(d):
		case <-t.job.done:
			t.abandon()
		}
	})
}

func (m *Machine) goInGroup(wg *sync.WaitGroup, f func()) {
	wg.Add(1)
	m.onThread(func(t *thread) {
		t.spawn(nil, func(root *Activation) {
			// After a panic the waiter must not run on: it could end the program before the report.
			defer func() {
				if root.thread.panic != nil {
					root.thread.die()
				}
				wg.Done()
			}()
			root.guard(f)
		})
	})
}

// pull gives the coroutine of iter.Pull a thread. That runs in the place of the one that resumes it,
// so the search for deadlocks does not count it.
func (m *Machine) pull(seq func(pause func() bool)) (resume func() bool, stop func()) {
	coroutine := &thread{machine: m, guest: true, id: m.newThreadID()}
	next, end := layercore.Pull(func(pause func() bool) {
		coroutine.attach()
		defer coroutine.detach()
		seq(pause)
	})
	return func() bool { coroutine.joinCaller(); return next() }, func() { coroutine.joinCaller(); end() }
}

func (m *Machine) stackText() (text []byte) {
	m.onThread(func(t *thread) {
		text = []byte(JoinStacks("", t.stack(t.currentTrace(), "running")) + "\n")
	})
	return text[min(2, len(text)-1):]
}
