package libcuda

import (
	"runtime"
	"slices"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/gpurepl/gpurepl/internal/driver"
)

// kernelNode is CUDA_KERNEL_NODE_PARAMS_v2.
type kernelNode struct {
	function     driver.Function
	grid, block  [3]uint32
	sharedBytes  uint32
	kernelParams uintptr
	extra        *extra
	kernel, ctx  uintptr
}

// memsetNode is CUDA_MEMSET_NODE_PARAMS_v1.
type memsetNode struct {
	dst                driver.DevicePtr
	pitch              int
	value, elementSize uint32
	width, height      int
}

// memcpyNode is CUDA_MEMCPY3D_v2.
type memcpyNode struct {
	src, dst             memcpyEnd
	bytes, height, depth int
}

type memcpyEnd struct {
	x, y, z, level  int
	memoryType      driver.MemoryType
	host            uintptr
	device          driver.DevicePtr
	array, reserved uintptr
	pitch, height   int
}

func (l *Library) GraphAddKernelNode(
	ctx driver.Context, graph driver.Graph, after []driver.GraphNode,
	f driver.Function, grid, block [3]int, sharedBytes int, params []byte,
) (driver.GraphNode, error) {
	node := &kernelNode{function: f, sharedBytes: uint32(sharedBytes)}
	for axis := range 3 {
		node.grid[axis], node.block[axis] = uint32(grid[axis]), uint32(block[axis])
	}
	if len(params) > 0 {
		node.extra = newExtra()
		node.extra.buffer, node.extra.size = &params[0], len(params)
	}
	return l.addNode(cuGraphAddKernelNode, ctx, graph, after, unsafe.Pointer(node),
		l.live(kindFunction, uintptr(f)), uintRange.check("sharedBytes", sharedBytes),
		uintRange.check("a dimension", grid[0], grid[1], grid[2], block[0], block[1], block[2]))
}

func (l *Library) GraphAddMemsetNode(
	ctx driver.Context, graph driver.Graph, after []driver.GraphNode,
	dst driver.DevicePtr, value uint32, elementSize, n int,
) (driver.GraphNode, error) {
	node := &memsetNode{dst: dst, value: value, elementSize: uint32(elementSize), width: n, height: 1}
	return l.addNode(cuGraphAddMemsetNode, ctx, graph, after, unsafe.Pointer(node),
		driver.CheckMemsetNode(value, elementSize, n))
}

func (l *Library) GraphAddMemcpyNode(
	ctx driver.Context, graph driver.Graph, after []driver.GraphNode, dst, src driver.DevicePtr, bytes int,
) (driver.GraphNode, error) {
	node := &memcpyNode{
		src:   memcpyEnd{memoryType: driver.CU_MEMORYTYPE_UNIFIED, device: src},
		dst:   memcpyEnd{memoryType: driver.CU_MEMORYTYPE_UNIFIED, device: dst},
		bytes: bytes, height: 1, depth: 1,
	}
	return l.addNode(cuGraphAddMemcpyNode, ctx, graph, after, unsafe.Pointer(node), driver.CheckMemcpyNode(bytes))
}

// addNode calls one of the functions that add a node. That for a kernel ignores the last argument.
func (l *Library) addNode(
	p proc, ctx driver.Context, graph driver.Graph, after []driver.GraphNode, params unsafe.Pointer, checks ...refusal,
) (added driver.GraphNode, err error) {
	checks = append(checks, l.live(kindGraph, uintptr(graph)))
	for i, earlier := range after {
		checks = append(checks, l.dependency(graph, earlier, after[:i]))
	}
	if err = l.enter(p, ctx, checks...); err != nil {
		return 0, err
	}
	defer runtime.UnlockOSThread()
	r, _, _ := purego.SyscallN(l.addr[p], uintptr(unsafe.Pointer(&added)), uintptr(graph),
		uintptr(unsafe.Pointer(unsafe.SliceData(after))), uintptr(len(after)), uintptr(params), uintptr(ctx))
	if succeeded(r) {
		l.objects.add(&node{object: object{kindGraphNode, uintptr(added)}}, object{kindGraph, uintptr(graph)})
	}
	return added, l.result(p, r)
}

func (l *Library) dependency(graph driver.Graph, earlier driver.GraphNode, others []driver.GraphNode) refusal {
	switch n := l.objects.find(object{kindGraphNode, uintptr(earlier)}); {
	case n == nil:
		return refuse(driver.CUDA_ERROR_INVALID_HANDLE, "node %#x does not exist, or was destroyed", uintptr(earlier))
	case n.owner == nil || n.owner.handle != uintptr(graph):
		return refuse(driver.CUDA_ERROR_INVALID_VALUE, "a dependency is of another graph")
	case slices.Contains(others, earlier):
		return refuse(driver.CUDA_ERROR_INVALID_VALUE, "a dependency is given twice")
	}
	return nil
}

// GraphInstantiateWithFlags gives the result to the context, since it outlives its graph.
func (l *Library) GraphInstantiateWithFlags(
	ctx driver.Context, graph driver.Graph, flags int,
) (driver.GraphExec, error) {
	const p = cuGraphInstantiateWithFlags
	if err := l.enter(p, ctx, l.live(kindGraph, uintptr(graph)), sizeRange.check("flags", flags)); err != nil {
		return 0, err
	}
	defer runtime.UnlockOSThread()
	var exec driver.GraphExec
	r, _, _ := purego.SyscallN(l.addr[p], uintptr(unsafe.Pointer(&exec)), uintptr(graph), uintptr(flags))
	if succeeded(r) {
		l.objects.add(&node{object: object{kindGraphExec, uintptr(exec)}}, contextObject(ctx))
	}
	return exec, l.result(p, r)
}
