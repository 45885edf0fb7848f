package gpurt

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gpurepl/gpurepl/internal/gpurt/gpu"
	"github.com/gpurepl/gpurepl/internal/gpurt/pool"
)

// maxSteps bounds a graph, so that an endless loop inside Capture does not take all memory.
const maxSteps = 1 << 18

// A capture is a graph in the making. Only the goroutine that called Capture touches it.
type capture struct {
	graph   *Graph
	failure *gpu.Error
	arrays  map[*memory]*Array
	made    map[*memory]int       // the sizes of the arrays that were made inside
	scratch map[int][]*pool.Block // by size, the memory of those that have been freed again
}

// Capture records what f's goroutine would queue, and runs none of it.
func (rt *Runtime) Capture(f func()) *Graph {
	const op = "Capture"
	if f == nil {
		rt.failf(op, "the function is nil")
	}
	g := &Graph{rt: rt, site: site{pos: rt.host.Caller()}}
	c := &capture{graph: g, arrays: map[*memory]*Array{}, made: map[*memory]int{}, scratch: map[int][]*pool.Block{}}
	rt.within(scope{capture: c}, f)
	if c.failure != nil {
		panic(c.failure)
	}
	for _, a := range c.arrays {
		g.arrays = append(g.arrays, a)
	}
	// An order, for the same error each time.
	slices.SortFunc(g.arrays, func(a, b *Array) int { return cmp.Compare(a.ptr, b.ptr) })
	for _, blocks := range c.scratch {
		g.scratch = append(g.scratch, blocks...)
	}
	if g.ctx != nil && g.ctx.dev.kind.joinsSteps() && g.unusable() == nil {
		var err error
		g.joined, err = g.join()
		g.ctx.check(op, err)
	}
	return g
}

func (c *capture) fail(err *gpu.Error) {
	c.failure = cmp.Or(c.failure, err)
	panic(err)
}

func (c *capture) failf(op, format string, args ...any) {
	c.fail(gpu.CallError(c.graph.rt.host.Caller(), op, fmt.Errorf(format, args...)))
}

// enter makes ctx the graph's context, unless it has another.
func (c *capture) enter(op string, ctx *context) {
	g := c.graph
	if g.ctx = cmp.Or(g.ctx, ctx); g.ctx != ctx {
		c.failf(op, "a graph holds the work of one device: this is on %v, and earlier work on %v", ctx.dev, g.ctx.dev)
	}
}

func (c *capture) add(op string, ctx *context, steps ...step) {
	c.enter(op, ctx)
	g := c.graph
	if len(g.steps)+len(steps) > maxSteps {
		c.failf(op, "a graph holds at most %d launches, fills and copies: capture less, and launch it often", maxSteps)
	}
	g.steps = append(g.steps, steps...)
}

func (c *capture) uses(arrays ...*Array) {
	for _, a := range arrays {
		c.arrays[a.mem] = a
	}
}

// addLaunch takes a job for good, with its arrays and its copies of outer variables.
func (c *capture) addLaunch(s kernelStep) {
	im := s.fn.image
	c.add(s.job.op, im.ctx, &s)
	s.job.captured = true
	for _, a := range s.job.arrays {
		c.uses(a.Array)
	}
	if g := c.graph; !slices.Contains(g.images, im) {
		g.images = append(g.images, im)
	}
}

// addGraph takes the steps of a graph that is launched inside the capture.
func (c *capture) addGraph(op string, inner *Graph) {
	c.add(op, inner.ctx, inner.steps...)
	if g := c.graph; !slices.Contains(g.inner, inner) {
		g.inner = append(g.inner, inner)
	}
}

// allocate gives memory to an array that is made inside the capture. Until the first replay, it holds zeros.
// The steps run in turn, so memory that an earlier step has finished with will do.
func (c *capture) allocate(op string, a *Array) {
	ctx, bytes := a.mem.ctx, a.bytes()
	c.enter(op, ctx)
	if free := c.scratch[bytes]; len(free) > 0 {
		a.setBlock(free[len(free)-1])
		c.scratch[bytes] = free[:len(free)-1]
	} else {
		block, err := ctx.allocate(bytes, nil)
		ctx.check(op, err)
		a.setBlock(block)
		transfer{op: op, dst: a, wordSize: 1}.queue(nil)
	}
	c.made[a.mem] = bytes
	c.uses(a)
}

// keepAsScratch reports whether memory that is being freed was made inside the capture. The graph then keeps it.
func (c *capture) keepAsScratch(m *memory) bool {
	if c == nil {
		return false
	}
	bytes, made := c.made[m]
	if made {
		c.scratch[bytes] = append(c.scratch[bytes], m.block)
		delete(c.arrays, m)
		delete(c.made, m)
	}
	return made
}
