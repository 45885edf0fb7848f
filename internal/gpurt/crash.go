package gpurt

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/gpurt/gpu"
)

var errInterrupted = errors.New("interrupted")

// Interrupt stops the kernels that are running, where that can be done: on the simulator, and
// behind a worker process at the cost of its arrays.
func (rt *Runtime) Interrupt() {
	rt.interrupted.Store(true)
	rt.platform.Interrupt()
}

// healLocked makes the drivers usable again after a failure that no context has met, and
// reports whether that took a new worker. The caller holds rt.life.
func (rt *Runtime) healLocked() bool {
	if !rt.platform.Heal() {
		return false
	}
	for _, d := range rt.devices {
		if c := d.ctx.Load(); c != nil && d.remote() {
			c.lose(driver.ErrLost)
		}
	}
	return true
}

// lose abandons a context that the driver has destroyed. The caller holds rt.life.
func (c *context) lose(why error) {
	if q, _, ok := c.abandon(why); ok && c.dev.remote() {
		// These only unmap this process's side of shared buffers.
		_, _ = q.status.free(c, true), c.rt.pins.forget(c, true)
		c.stager.Close(true)
		c.vacate()
	}
}

// crash handles an error after which all contexts of the driver are dead. It returns the error that
// blames the launch, or nil if that has been reported or belongs to another goroutine's Try.
func (c *context) crash(cause error) *gpu.Error {
	rt := c.rt
	if c.dev.kind.revive() { // a launch made through package cu; the runtime's own are never sticky
		return gpu.Fault(fmt.Errorf("a kernel failed: %w", cause))
	}
	rt.life.Lock()
	defer rt.life.Unlock()
	if c.lost.Load() != nil {
		return nil
	}
	cause = withoutCall(cause)
	if rt.interrupted.Swap(false) && errors.Is(cause, driver.ErrLost) {
		cause = errInterrupted
	}
	var (
		victims  []*context
		suspects []launch
	)
	for _, d := range rt.devices {
		if other := d.ctx.Load(); other != nil && d.drv == c.drv {
			victims = append(victims, other)
			suspects = append(suspects, other.suspects(!errors.Is(cause, driver.ErrLost) && cause != errInterrupted)...)
		}
	}
	why := blame(cause, suspects)
	aftermath := "this ended the GPU's context: its arrays are lost, and the process cannot use it again"
	if c.dev.remote() {
		aftermath = "the GPU was started again: its arrays are lost; kernels, modules and host variables are not"
		rt.platform.Heal()
	}
	for _, victim := range victims {
		victim.lose(why)
	}
	report := gpu.Fault(fmt.Errorf("%w\n  %s", why, aftermath))
	if cause == errInterrupted { // the goroutine that met it is being stopped, so Finish tells
		rt.aborted = report
		return nil
	}
	if len(suspects) > 0 && !suspects[0].try.admits(rt.tries.current()) {
		rt.outbox.addFault(suspects[0].try, report)
		return nil
	}
	return report
}

// withoutCall words a sticky error on one line, without the driver call that happened to meet it.
func withoutCall(err error) error {
	if e, ok := errors.AsType[*driver.Error](err); ok {
		line, _, _ := strings.Cut(strings.TrimPrefix(e.Error(), e.Call+": "), "\n")
		return reword(e, "%s", line)
	}
	return err
}

func blame(cause error, suspects []launch) error {
	var names []string
	for _, l := range suspects {
		if name := l.String(); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	const shown = 4
	if len(names) > shown {
		names = append(names[:shown], "a later one")
	}
	switch {
	case len(names) == 0 && cause == errInterrupted:
		return errors.New("the device was interrupted")
	case len(names) == 0:
		return fmt.Errorf("the device failed with no launch of package gpu queued: %w", cause)
	case cause == errInterrupted:
		return fmt.Errorf("%s was interrupted", strings.Join(names, " or "))
	}
	return fmt.Errorf("%s failed: %w", strings.Join(names, " or "), cause)
}

// suspects returns the launches that may have been running when the device went down.
// If it went down by a fault, only unchecked code is suspected where there is some.
func (c *context) suspects(faulted bool) []launch {
	c.mu.Lock()
	defer c.mu.Unlock()
	var unfinished []launch
	for _, l := range c.pending {
		unfinished = append(unfinished, l)
		if c.status.passed(&l) {
			unfinished = slices.DeleteFunc(unfinished, func(earlier launch) bool {
				return earlier.stream == l.stream || earlier.stream == nil || l.stream == nil
			})
		}
	}
	if !faulted || !slices.ContainsFunc(unfinished, func(l launch) bool { return l.fn.unchecked }) {
		return unfinished
	}
	// Like launches in a row share one mark, so the first of each stream stands for its run.
	var suspects []launch
	for _, l := range unfinished {
		queuedBehind := func(s launch) bool { return s.stream == l.stream || s.stream == nil || l.stream == nil }
		if l.fn.unchecked && !slices.ContainsFunc(suspects, queuedBehind) {
			suspects = append(suspects, l)
		}
	}
	return suspects
}

// mark makes a crash traceable. Before an unchecked launch that is unlike the last one, it has the
// device note in host memory that the last one ended. The caller holds c.mu.
func (c *context) mark(next *launch) error {
	for i := len(c.pending) - 1; i >= 0; i-- {
		last := &c.pending[i]
		switch {
		case !last.fn.unchecked:
		case last.like(next):
			return nil
		default:
			return c.drv.MemsetD32Async(c.handle, c.status.markAddr(last.slot), uint32(last.seq), 1, last.stream.id())
		}
	}
	return nil
}
