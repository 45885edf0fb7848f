package simdriver

import (
	"errors"
	"slices"
	"sync"

	"github.com/gpurepl/gpurepl/internal/driver"
)

type graph struct {
	ctx     *context
	nodes   []*graphNode // each comes after those that it depends on
	handles []uintptr
}

// A graphNode is a call that has been put off. It does not change.
type graphNode struct {
	graph *graph
	index int
	after []*graphNode
	issue func(*Driver, driver.Stream) error
}

// A graphExec runs each chain of nodes in a stream of its own, so that the checkers see what no edge orders.
type graphExec struct {
	ctx   *context
	nodes []*graphNode

	launching sync.Mutex // guards all below
	chainOf   []int      // by the index of a node
	chains    []driver.Stream
	ended     []driver.Event // after each node
	last      driver.Event   // after the latest launch, for which the next waits
}

func (d *Driver) GraphCreate(ctx driver.Context, flags int) (driver.Graph, error) {
	r := d.beginIn("cuGraphCreate", ctx)
	defer r.end()
	if !r.require(flags == 0, "the flags must be 0") {
		return 0, r.err
	}
	return driver.Graph(r.own(&graph{ctx: r.ctx})), nil
}

func (d *Driver) GraphDestroy(ctx driver.Context, handle driver.Graph) error {
	r := d.beginIn("cuGraphDestroy", ctx)
	defer r.end()
	if g := find[graph](r, handle, "graph"); r.err == nil {
		for _, h := range append(g.handles, uintptr(handle)) {
			d.disown(g.ctx, h)
		}
	}
	return r.err
}

func (d *Driver) GraphAddKernelNode(
	ctx driver.Context, g driver.Graph, after []driver.GraphNode,
	f driver.Function, grid, block [3]int, sharedBytes int, params []byte,
) (driver.GraphNode, error) {
	params = slices.Clone(params)
	return d.addNode("cuGraphAddKernelNode", ctx, g, after, func(d *Driver, in driver.Stream) error {
		return d.LaunchKernel(ctx, f, grid, block, sharedBytes, in, params)
	})
}

func (d *Driver) GraphAddMemsetNode(
	ctx driver.Context, g driver.Graph, after []driver.GraphNode,
	dst driver.DevicePtr, value uint32, elementSize, n int,
) (driver.GraphNode, error) {
	const name = "cuGraphAddMemsetNode"
	return d.addNode(name, ctx, g, after, func(d *Driver, in driver.Stream) error {
		if err := driver.CheckMemsetNode(value, elementSize, n); err != nil {
			return err
		}
		return d.fill(name, ctx, dst, value, elementSize, n, in)
	})
}

func (d *Driver) GraphAddMemcpyNode(
	ctx driver.Context, g driver.Graph, after []driver.GraphNode, dst, src driver.DevicePtr, bytes int,
) (driver.GraphNode, error) {
	const name = "cuGraphAddMemcpyNode"
	return d.addNode(name, ctx, g, after, func(d *Driver, in driver.Stream) error {
		if err := driver.CheckMemcpyNode(bytes); err != nil {
			return err
		}
		return d.deviceCopy(name, ctx, dst, src, bytes, in)
	})
}

func (d *Driver) addNode(
	name string, ctx driver.Context, handle driver.Graph, after []driver.GraphNode,
	issue func(*Driver, driver.Stream) error,
) (driver.GraphNode, error) {
	if err := issue(&Driver{machine: d.machine, dryRun: true}, 0); err != nil {
		return 0, asCall(name, err)
	}
	r := d.beginIn(name, ctx)
	defer r.end()
	n := &graphNode{graph: find[graph](r, handle, "graph"), issue: issue}
	for _, h := range after {
		earlier := find[graphNode](r, h, "node")
		r.require(earlier != nil && earlier.graph == n.graph, "a dependency is of another graph")
		r.require(!slices.Contains(n.after, earlier), "a dependency is given twice")
		n.after = append(n.after, earlier)
	}
	if r.err != nil {
		return 0, r.err
	}
	g := n.graph
	r.ctx, n.index = g.ctx, len(g.nodes)
	g.nodes, g.handles = append(g.nodes, n), append(g.handles, r.own(n))
	return driver.GraphNode(g.handles[n.index]), nil
}

// asCall gives a failure the name of the call that the program made.
func asCall(name string, err error) error {
	if e, ok := errors.AsType[*driver.Error](err); ok {
		e.Call = name
	}
	return err
}

func (d *Driver) GraphInstantiateWithFlags(
	ctx driver.Context, handle driver.Graph, flags int,
) (driver.GraphExec, error) {
	r := d.beginIn("cuGraphInstantiateWithFlags", ctx)
	defer r.end()
	g := find[graph](r, handle, "graph")
	if !r.require(flags == 0, "the flags must be 0") {
		return 0, r.err
	}
	e := &graphExec{ctx: r.ctx, nodes: slices.Clone(g.nodes), last: driver.Event(r.own(&event{ctx: r.ctx}))}
	var tails []*graphNode
	for _, n := range e.nodes {
		chain := slices.IndexFunc(tails, func(tail *graphNode) bool { return slices.Contains(n.after, tail) })
		if chain < 0 {
			chain, tails = len(tails), append(tails, nil)
			e.chains = append(e.chains, r.newStream(driver.CU_STREAM_NON_BLOCKING))
		}
		tails[chain] = n
		e.chainOf, e.ended = append(e.chainOf, chain), append(e.ended, driver.Event(r.own(&event{ctx: r.ctx})))
	}
	return driver.GraphExec(r.own(e)), nil
}

func (d *Driver) GraphExecDestroy(ctx driver.Context, handle driver.GraphExec) error {
	r := d.beginIn("cuGraphExecDestroy", ctx)
	defer r.end()
	e := find[graphExec](r, handle, "graph")
	if r.err != nil {
		return r.err
	}
	for _, h := range append(slices.Clip(e.ended), e.last) {
		d.disown(e.ctx, uintptr(h))
	}
	for _, h := range e.chains {
		find[stream](r, h, "stream").destroyed = true
		d.disown(e.ctx, uintptr(h))
	}
	d.disown(e.ctx, uintptr(handle))
	return nil
}

func (d *Driver) GraphLaunch(ctx driver.Context, handle driver.GraphExec, in driver.Stream) error {
	const name = "cuGraphLaunch"
	r := d.beginIn(name, ctx)
	e, _ := find[graphExec](r, handle, "graph"), r.stream(in)
	if r.end(); r.err != nil {
		return r.err
	}
	e.launching.Lock()
	defer e.launching.Unlock()
	steps := *d
	steps.inGraph = true
	return asCall(name, e.launch(&steps, ctx, in))
}

func (e *graphExec) launch(d *Driver, ctx driver.Context, in driver.Stream) (err error) {
	step := func(call error) {
		if err == nil {
			err = call
		}
	}
	step(d.StreamWaitEvent(ctx, in, e.last, 0))
	step(d.EventRecord(ctx, e.last, in))
	for _, chain := range e.chains {
		step(d.StreamWaitEvent(ctx, chain, e.last, 0))
	}
	for i := 0; i < len(e.nodes) && err == nil; i++ {
		chain := e.chains[e.chainOf[i]]
		for _, earlier := range e.nodes[i].after {
			step(d.StreamWaitEvent(ctx, chain, e.ended[earlier.index], 0))
		}
		step(e.nodes[i].issue(d, chain))
		step(d.EventRecord(ctx, e.ended[i], chain))
	}
	for _, ended := range e.ended {
		step(d.StreamWaitEvent(ctx, in, ended, 0))
	}
	step(d.EventRecord(ctx, e.last, in))
	return err
}
