package main

import (
	"fmt"
	"gpu"
)

func ripple(level, starts, edges, found []int32, depth int32) {
	v := gpu.GlobalIdx().X
	if v >= len(level) || gpu.AtomicLoad(&level[v]) != depth-1 {
		return
	}
	for _, w := range edges[starts[v]:starts[v+1]] {
		if gpu.AtomicCAS(&level[w], -1, depth) == -1 {
			gpu.AtomicAdd(&found[0], 1)
		}
	}
}

// search runs on the host. It stores in level how many edges each vertex is from vertex 0.
func search(level, starts, edges *gpu.Array[int32]) {
	// TODO: this is right, but asks every vertex at every level.
	found := gpu.Alloc[int32](1)
	for depth, count := int32(1), 1; count > 0; depth++ {
		found.Fill(0)
		gpu.Launch(ripple, gpu.Cover(level.Len()), level, starts, edges, found, depth)
		count = int(found.At(0))
	}
}

// main is yours to play with: gpurepl run kernel.go. The check does not call it.
func main() {
	starts, edges := gpu.ToDevice([]int32{0, 2, 3, 4, 4, 5}), gpu.ToDevice([]int32{1, 2, 3, 3, 0})
	level := gpu.ToDevice([]int32{0, -1, -1, -1, -1})
	search(level, starts, edges)
	fmt.Println(level.ToHost())
}
