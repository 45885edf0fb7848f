package gpurt

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/gpurepl/gpurepl/internal/gpurt/gpu"
	"github.com/gpurepl/gpurepl/internal/host/abi"
)

// A scope says where the work goes that one goroutine queues without naming a stream.
// At most one field is set. The zero scope stands for the default stream.
type scope struct {
	stream  *Stream
	capture *capture
}

// scopes has the goroutines that are inside Stream.Do or Capture.
var scopes struct {
	active atomic.Int32
	of     sync.Map // scopeKey to scope
}

type scopeKey struct {
	rt        *Runtime
	goroutine *abi.Goroutine
}

// scope returns that of the calling goroutine.
func (rt *Runtime) scope() scope {
	if scopes.active.Load() == 0 {
		return scope{}
	}
	found, _ := scopes.of.Load(scopeKey{rt, abi.Current()})
	current, _ := found.(scope)
	return current
}

func (rt *Runtime) within(inner scope, f func()) {
	key := scopeKey{rt, abi.Current()}
	outer, nested := scopes.of.Swap(key, inner)
	scopes.active.Add(1)
	defer func() {
		scopes.active.Add(-1)
		if nested {
			scopes.of.Store(key, outer)
		} else {
			scopes.of.Delete(key)
		}
	}()
	f()
}

// Do runs f. What its goroutine queues without naming a stream goes to s.
func (s *Stream) Do(f func()) {
	const op = "Stream.Do"
	rt := s.open(op).ctx.rt
	if f == nil {
		rt.failf(op, "the function is nil")
	}
	rt.within(scope{stream: s}, f)
}

// laneFor returns the lane for work in c, which is nil for the default stream. Unless s names a stream,
// the goroutine's scope does.
func (c *context) laneFor(op string, s *Stream) *lane {
	if s == nil {
		if s = c.rt.scope().stream; s == nil {
			return nil
		}
	}
	l := s.open(op)
	if l.ctx != c {
		c.rt.failf(op, "the array is on %v, but the stream is on another device, %v", c.dev, l.ctx.dev)
	}
	return l
}

// What a graph cannot hold.
const (
	needsHostMemory = "it needs the host's memory"
	needsAnswer     = "it waits for the device"
	namesStream     = "a graph has no streams or events of its own"
)

// refuseInCapture panics inside Capture, which then fails even if the program recovers.
func (rt *Runtime) refuseInCapture(op, why string) {
	if c := rt.scope().capture; c != nil {
		c.fail(gpu.CallError(rt.host.Caller(), op, fmt.Errorf("not allowed inside gpu.Capture, because %s", why)))
	}
}
