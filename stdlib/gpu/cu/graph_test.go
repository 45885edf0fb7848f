package cu

import (
	"strings"
	"testing"

	"github.com/gpurepl/gpurepl/internal/driver/platform"
	"github.com/gpurepl/gpurepl/internal/sim/report"
)

func addNode(g Graph, f Function, p DevicePtr, n, v int, after ...GraphNode) (GraphNode, error) {
	return GraphAddKernelNode(g, after, f, 1, 1, 1, 64, 1, 1, 0, p, uint32(n), uint32(v))
}

func TestGraphs(t *testing.T) {
	each(t, func(r rig) {
		f, left, right, total := kernel("add"), r.upload(0, 0), r.upload(7, 7), r.upload(0, 0, 0, 0)
		g := must(GraphCreate(0))
		set := must(GraphAddMemsetNode(g, nil, left, 0x0102, 2, 2))
		onLeft, onRight := must(addNode(g, f, left, 2, 1, set)), must(addNode(g, f, right, 2, 10))
		copied := must(GraphAddMemcpyNode(g, []GraphNode{onLeft}, total, left, 8))
		must(GraphAddMemcpyNode(g, []GraphNode{copied, onRight}, total+8, right, 8))
		exec := must(GraphInstantiateWithFlags(g, 0))
		must(addNode(g, f, right, 2, 1000)) // too late for exec
		r.ok(GraphDestroy(g))
		r.holds(total, 0, 0, 0, 0)

		stream := must(StreamCreate(CU_STREAM_NON_BLOCKING))
		r.ok(GraphLaunch(exec, 0))
		r.ok(GraphLaunch(exec, stream)) // the launches of one graph run in turn
		r.ok(GraphExecDestroy(exec))
		r.ok(StreamSynchronize(stream))
		r.holds(total, 0x01020103, 2, 27, 27)

		for _, err := range []error{
			GraphLaunch(exec, 0), GraphExecDestroy(exec), GraphDestroy(g), second(GraphInstantiateWithFlags(g, 0)),
			second(addNode(must(GraphCreate(0)), f, left, 2, 1, set)),
		} {
			r.fails(err, CUDA_ERROR_INVALID_HANDLE)
		}
	})
}

func TestBadNodes(t *testing.T) {
	each(t, func(r rig) {
		f, p, g := kernel("add"), r.upload(1, 2), must(GraphCreate(0))
		first, foreign := must(addNode(g, f, p, 1, 1)), must(addNode(must(GraphCreate(0)), f, p, 1, 1))
		refusals := []error{
			second(addNode(g, f, p, 1, 1, first, first)),
			second(addNode(g, f, p, 1, 1, foreign)),
			second(GraphAddKernelNode(g, nil, f, 1, 1, 1, 1, 1, 1, 0, p)),
			second(GraphAddMemsetNode(g, nil, p, 0, 3, 1)),
			second(GraphAddMemsetNode(g, nil, p, 0, 4, 0)),
			second(GraphAddMemsetNode(g, nil, p, 256, 1, 1)),
			second(GraphAddMemcpyNode(g, nil, p, p+4, 0)),
		}
		if r.device == "sim" { // NVIDIA's driver need not find these until the graph is readied or run
			refusals = append(refusals,
				second(GraphAddKernelNode(g, nil, f, 1, 1, 1, 2048, 1, 1, 0, p, uint32(1), uint32(1))),
				second(GraphAddMemsetNode(g, nil, p, 0, 4, 1<<30)), second(GraphAddMemcpyNode(g, nil, p, p+4, 1<<30)))
		}
		for _, err := range refusals {
			r.fails(err, CUDA_ERROR_INVALID_VALUE, "cuGraphAdd")
		}
		r.fails(second(GraphCreate(1)), CUDA_ERROR_INVALID_VALUE)
	})
}

func TestCheckersSeeAMissingEdge(t *testing.T) {
	saved := process
	defer func() { process = saved }()
	for _, edge := range []bool{true, false} {
		var found strings.Builder
		p := must(platform.New(platform.Options{Device: "sim", OnReport: func(r *report.Report) { found.WriteString(r.Error()) }}))
		process = binding{func() *platform.Platform { return p }}
		r := rig{T: t}
		must(CtxCreate(0, 0))
		f, word, g := kernel("add"), r.upload(1), must(GraphCreate(0))
		after := []GraphNode{must(addNode(g, f, word, 1, 1))}
		if !edge {
			after = nil
		}
		must(addNode(g, f, word, 1, 1, after...))
		r.ok(GraphLaunch(must(GraphInstantiateWithFlags(g, 0)), 0))
		r.holds(word, 3)
		r.true(strings.Contains(found.String(), "race") != edge, "with the edge %v, the checkers say %q", edge, &found)
		p.Close()
	}
}
