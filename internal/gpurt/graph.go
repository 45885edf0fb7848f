package gpurt

import (
	"errors"
	"fmt"
	"go/token"
	"sync"
	"sync/atomic"

	"github.com/gpurepl/gpurepl/internal/gpurt/pool"
	"github.com/gpurepl/gpurepl/internal/gpurt/words"
)

// A Graph is recorded work. A replay is one call of the driver where the steps could be joined,
// and otherwise queues each step as the program would have.
type Graph struct {
	rt    *Runtime
	site  site
	ctx   *context // nil if it is empty
	freed atomic.Pointer[token.Position]
	ran   atomic.Bool

	mu      sync.RWMutex // held by Free, which drops all below
	steps   []step
	joined  *joinedSteps
	arrays  []*Array
	images  []*image
	inner   []*Graph      // that were launched inside the capture
	scratch []*pool.Block // of the arrays that were made and freed there
}

func (g *Graph) must(op string) *Graph {
	if g == nil || g.rt == nil {
		panic(Misuse(op, "the graph is nil: make one with Capture"))
	}
	return g
}

// unusable says why the graph cannot be replayed, or returns nil.
func (g *Graph) unusable() error {
	if pos := g.freed.Load(); pos != nil {
		return fmt.Errorf("use after free: the graph was freed at %v", pos)
	}
	if g.ctx != nil && g.ctx.lost.Load() != nil {
		return fmt.Errorf("the graph was lost when %w", *g.ctx.lost.Load())
	}
	for _, a := range g.arrays {
		if err := a.gone(); err != nil {
			return err
		}
	}
	for _, im := range g.images {
		if im.unloaded.Load() {
			return errors.New("the module of one of its kernels was unloaded")
		}
	}
	for _, inner := range g.inner {
		inner.mu.RLock()
		err := inner.unusable()
		inner.mu.RUnlock()
		if err != nil {
			return err
		}
	}
	return nil
}

// Launch queues all the work of the graph.
func (g *Graph) Launch() {
	const op = "Graph.Launch"
	g.must(op).mu.RLock()
	defer g.mu.RUnlock()
	if err := g.unusable(); err != nil {
		g.rt.fail(op, err)
	}
	if len(g.steps) == 0 {
		return
	}
	scope := g.rt.scope()
	if scope.capture != nil {
		scope.capture.addGraph(op, g)
		return
	}
	if scope.stream != nil && scope.stream.dev != g.ctx.dev {
		g.rt.failf(op, "the graph is on %v, but the stream is on another device, %v", g.ctx.dev, scope.stream.dev)
	}
	l := g.ctx.laneFor(op, nil)
	if g.joined != nil {
		g.ctx.check(op, g.queueJoined(l))
		return
	}
	again := g.ran.Swap(true)
	for _, s := range g.steps {
		if _, launches := s.(*kernelStep); launches && again {
			g.rt.repeats.Add(1)
		}
		s.queue(l)
	}
}

// Free lets go of the graph's arrays and gives back its own memory. Replays that are queued are not affected.
func (g *Graph) Free() {
	const op = "Graph.Free"
	here := g.must(op).rt.host.Caller()
	if !g.freed.CompareAndSwap(nil, &here) {
		g.rt.failf(op, "double free: the graph was already freed at %v", g.freed.Load())
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	joined, scratch := g.joined, g.scratch
	g.steps, g.joined, g.arrays, g.images, g.inner, g.scratch = nil, nil, nil, nil, nil, nil
	if c := g.ctx; c != nil && c.lost.Load() == nil {
		for _, block := range scratch {
			c.free(block)
		}
		c.check(op, joined.free(c))
	}
}

// String counts the graph's steps.
func (g *Graph) String() string {
	if g == nil || g.rt == nil {
		return "gpu.Graph(nil)"
	}
	g.mu.RLock()
	defer g.mu.RUnlock()
	switch {
	case g.freed.Load() != nil:
		return "gpu.Graph(freed)"
	case len(g.steps) == 0:
		return "gpu.Graph(empty)"
	}
	return fmt.Sprintf("gpu.Graph(%s, %v)", words.Count(len(g.steps), "step", "steps"), g.ctx.dev)
}
