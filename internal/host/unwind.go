package host

import (
	"math/bits"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/host/abi"
	"github.com/gpurepl/gpurepl/internal/host/frame"
)

// A native function makes its own deferred calls when it returns. For a panic it leaves them in
// cells of its frame, from which they are made into those of an activation.

// unwind runs the deferred calls of the segment's frames, innermost first, during the thread's
// panic or a Goexit. If one recovers it returns where to go on, and otherwise 0.
func (s *segment) unwind() (code uintptr) {
	a := s.activation
	t := a.thread
	exiting := t.panic == nil
	for !t.job.stopped.Load() {
		site := s.dropToDefers()
		if site == nil {
			break
		}
		pending := wordAt(s.Words - site.Words + site.Defers.Pending)
		calls := *pending
		*pending = 0
		switch left := s.runDeferred(site, calls, t.panic); {
		case left != nil && exiting:
			t.die()
		case left == nil && !exiting && !t.job.stopped.Load():
			s.Words, s.Pointers = s.Words-site.Words, s.Pointers-site.Pointers
			a.lost, *a.failed = 0, false
			return site.Defers.Recovered
		}
	}
	return 0
}

// dropToDefers drops the frames above the innermost one that has deferred calls, and returns the
// call that that one is in. If there is none it drops nothing.
func (s *segment) dropToDefers() *frame.Site {
	words, pointers, dropped := s.Words, s.Pointers, 0
	for site := range s.sites {
		if site.Defers != nil && *wordAt(words - site.Words + site.Defers.Pending) != 0 {
			s.Words, s.Pointers = words, pointers
			s.activation.lost += dropped
			return site
		}
		words, pointers = words-site.Words, pointers-site.Pointers
		for range site.Visible {
			dropped++
		}
	}
	return nil
}

// runDeferred makes some of the calls that the innermost frame has deferred, a bit for each, during
// the panic p if that is not nil. It returns the panic that is left.
func (s *segment) runDeferred(site *frame.Site, calls uintptr, p *panicking) *panicking {
	a := s.activation
	t := a.thread
	t.top = a
	deferrer := t.enter(nil)
	s.activation = deferrer
	for ; calls != 0; calls &= calls - 1 {
		call := site.Defers.Calls[bits.TrailingZeros(uint(calls))]
		words := unsafe.Pointer(wordAt(s.Words - site.Words))
		pointers := unsafe.Add(t.goroutine.AtDepth(s.depth), s.Pointers-site.Pointers)
		call.Defer(&s.Context, call.Gather(words, pointers))
	}
	s.activation = a
	p = deferrer.runDefers(p)
	t.top = a
	return p
}

// RunDeferred is for native code that cannot make one of its deferred calls itself.
// It reports whether the call in c can go on.
func RunDeferred(c *abi.Context, call int) bool {
	s := segmentOf(c)
	for site := range s.sites {
		if s.runDeferred(site, 1<<call, nil) != nil || s.Stopped.Load() {
			*s.activation.failed = true
		}
		break
	}
	return !*s.activation.failed
}
