package main

import "gpu"

func ripple(level, starts, edges, frontier, next, size []int32, count int, depth int32) {
	i := gpu.GlobalIdx().X
	if i >= count {
		return
	}
	v := frontier[i]
	for _, w := range edges[starts[v]:starts[v+1]] {
		if gpu.AtomicCAS(&level[w], -1, depth) == -1 {
			next[gpu.AtomicAdd(&size[0], 1)] = w
		}
	}
}

// search runs on the host. It stores in level how many edges each vertex is from vertex 0.
func search(level, starts, edges *gpu.Array[int32]) {
	frontier, next, size := gpu.Alloc[int32](level.Len()), gpu.Alloc[int32](level.Len()), gpu.Alloc[int32](1)
	for depth, count := int32(1), 1; count > 0; depth++ {
		size.Fill(0)
		gpu.Launch(ripple, gpu.Cover(count).Block(64), level, starts, edges, frontier, next, size, count, depth)
		count = int(size.At(0))
		frontier, next = next, frontier
	}
}
