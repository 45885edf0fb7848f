package gpurt

import (
	"encoding/binary"
	"errors"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

// maxGraphSlots is how many of a context's status records its graphs may hold.
const maxGraphSlots = slots / 2

// joinedSteps is a chain of nodes in a graph of the driver. Their parameters are fixed, so each kernel
// that can fault has a status record for as long as the chain lives. Like launches share one.
type joinedSteps struct {
	exec     driver.GraphExec
	resource *resource
	whole    *function // stands for all the kernels in the context's queue
	watched  []launch
	lastLane atomic.Uint64 // the number of the lane of the latest replay
}

func (realGPU) joinsSteps() bool   { return true }
func (simulator) joinsSteps() bool { return false } // its checkers are told of each step

// joinable reports whether a launch needs nothing but a node. One that prints needs its buffer emptied
// between replays, linked Go functions have one record for all launches, and a node takes no cooperative
// launch whose parameters lie in one buffer.
func (fn *function) joinable() bool {
	return !fn.prints && len(fn.image.watches) == 0 && !fn.syncsGrid()
}

func (fn *function) canFault() bool { return fn.statusAt >= 0 && len(fn.code.Checks) > 0 }

// A launchKind is all that the message of a fault says of its launch.
type launchKind struct {
	fn    *function
	shape kernel.Shape
	site  site
}

func (s *kernelStep) kind() launchKind { return launchKind{s.fn, s.shape, s.job.site} }

// join returns the graph's steps as one graph of the driver, or nil if they must be queued one by one.
func (g *Graph) join() (*joinedSteps, error) {
	c := g.ctx
	defer g.rt.timers.pause()()
	joined := &joinedSteps{whole: &function{name: "graph", image: &image{ctx: c}, statusAt: -1}}
	watchOf := map[launchKind]int{}
	for _, s := range g.steps {
		k, ok := s.(*kernelStep)
		if !ok {
			continue
		}
		if !k.fn.joinable() {
			return nil, nil
		}
		whole := joined.whole
		whole.unchecked = whole.unchecked || k.fn.unchecked
		whole.image.stack = max(whole.image.stack, k.fn.image.stack)
		if _, known := watchOf[k.kind()]; !known && k.fn.canFault() {
			watchOf[k.kind()] = len(joined.watched)
			l := launch{fn: k.fn, shape: k.shape, site: k.job.site, originals: k.job.originals(k.fn)}
			joined.watched = append(joined.watched, l)
		}
	}
	if err := c.sweep(); err != nil { // unreachable graphs give their records back
		return nil, err
	}
	records, ok, err := c.reserveForGraph(joined)
	if ok {
		recordOf := func(s *kernelStep) driver.DevicePtr { return records[watchOf[s.kind()]] }
		joined.exec, err = c.instantiate(g.steps, recordOf)
	}
	if !ok || err != nil {
		c.returnGraphSlots(joined.watched[:len(records)])
		return nil, err
	}
	exec, watched, images := joined.exec, joined.watched, g.images // the resource must not refer to its owner
	joined.resource = own(c, joined, func() error {
		defer runtime.KeepAlive(images)
		c.returnGraphSlots(watched)
		return c.drv.GraphExecDestroy(c.handle, exec)
	})
	return joined, nil
}

// reserveForGraph gives the kernels their stack and their records, whose addresses it returns.
// It reports false if there are too few.
func (c *context) reserveForGraph(joined *joinedSteps) (records []driver.DevicePtr, ok bool, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.graphSlots+len(joined.watched) > maxGraphSlots {
		return nil, false, nil
	}
	if stack := joined.whole.image.stack; stack > c.stack {
		err = c.raiseStack(stack)
	}
	for i := 0; i < len(joined.watched) && err == nil; i++ {
		l := &joined.watched[i]
		if l.slot, err = c.takeSlot(false); err == nil {
			records = append(records, c.status.addr(l.slot))
			c.graphSlots++
		}
	}
	return records, err == nil, err
}

func (c *context) returnGraphSlots(watched []launch) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, l := range watched {
		c.status.putSlot(l.slot, false)
		c.graphSlots--
	}
}

func (c *context) instantiate(
	steps []step, recordOf func(*kernelStep) driver.DevicePtr,
) (exec driver.GraphExec, err error) {
	graph, err := c.drv.GraphCreate(c.handle, 0)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, c.drv.GraphDestroy(c.handle, graph)) }()
	var after []driver.GraphNode
	for _, s := range steps {
		var node driver.GraphNode
		switch s := s.(type) {
		case *kernelStep:
			params := c.paramsOf(s)
			if s.fn.canFault() {
				binary.LittleEndian.PutUint64(params[s.fn.statusAt:], uint64(recordOf(s)))
			}
			node, err = c.drv.GraphAddKernelNode(c.handle, graph, after,
				s.fn.handle, s.shape.Grid, s.shape.Block, s.shared, params)
		case transfer:
			node, err = s.addNode(graph, after)
		}
		if err != nil {
			return 0, err
		}
		after = append(after[:0], node)
	}
	return c.drv.GraphInstantiateWithFlags(c.handle, graph, 0)
}

// paramsOf copies a step's parameters, into which a replay of another graph may be writing.
func (c *context) paramsOf(s *kernelStep) []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(s.job.params)
}

func (t transfer) addNode(graph driver.Graph, after []driver.GraphNode) (driver.GraphNode, error) {
	c, bytes := t.dst.mem.ctx, t.dst.bytes()
	if t.src != nil {
		return c.drv.GraphAddMemcpyNode(c.handle, graph, after, t.dst.ptr, t.src.ptr, bytes)
	}
	return c.drv.GraphAddMemsetNode(c.handle, graph, after, t.dst.ptr, t.word, t.wordSize, bytes/t.wordSize)
}

func (g *Graph) queueJoined(stream *lane) error {
	c, joined := g.ctx, g.joined
	if stream != nil && joined.lastLane.Swap(uint64(stream.number)) != uint64(stream.number) {
		for _, s := range g.steps {
			s.noteStream(stream)
		}
	}
	l := launch{fn: joined.whole, joined: joined, site: g.site, stream: stream, try: g.rt.tries.current()}
	return c.enqueue(c.timed(c.drv, joined.whole.name), &l, 0, nil)
}

// harvest collects the faults of the replays that have ended, for the Try of one of them. The caller holds c.mu.
func (joined *joinedSteps) harvest(c *context, owner *try) error {
	for i := range joined.watched {
		l := &joined.watched[i]
		l.try = owner
		if err := c.harvest(l, watch{l.slot, l.fn.code, l.fn.host}); err != nil {
			return err
		}
	}
	return nil
}

// free destroys the chain, which may be nil. While a replay is pending, that is left to the garbage collector.
func (joined *joinedSteps) free(c *context) error {
	c.mu.Lock()
	inUse := joined == nil || slices.ContainsFunc(c.pending, func(l launch) bool { return l.joined == joined })
	c.mu.Unlock()
	if inUse {
		return nil
	}
	return c.destroy(joined.resource)
}
