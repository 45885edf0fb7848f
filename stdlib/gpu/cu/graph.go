package cu

import "github.com/gpurepl/gpurepl/internal/driver"

// GraphAddKernelNode adds a launch that waits for the given nodes. The arguments are as for [LaunchKernel],
// and are copied now.
func GraphAddKernelNode(
	graph Graph, after []GraphNode, f Function, gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes int, args ...any,
) (GraphNode, error) {
	return process.GraphAddKernelNode(graph, after, f, gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes, args...)
}

func (b binding) GraphAddKernelNode(
	graph Graph, after []GraphNode, f Function, gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes int, args ...any,
) (GraphNode, error) {
	const call = "cuGraphAddKernelNode"
	d, ctx, err := b.target(call)
	if err != nil {
		return 0, err
	}
	params, _, err := pack(call, d, ctx, driver.Function(f), args)
	if err != nil {
		return 0, err
	}
	grid, block := [3]int{gridX, gridY, gridZ}, [3]int{blockX, blockY, blockZ}
	node, err := d.GraphAddKernelNode(ctx, driver.Graph(graph), driverNodes(after),
		driver.Function(f), grid, block, sharedBytes, params)
	return GraphNode(node), err
}

func driverNodes(nodes []GraphNode) []driver.GraphNode {
	list := make([]driver.GraphNode, len(nodes))
	for i, node := range nodes {
		list[i] = driver.GraphNode(node)
	}
	return list
}
