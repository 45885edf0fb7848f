// Blocks exchange their numbers with no barrier between the reads and the writes.
package main

import "gpu"

func mirror(x []int) {
	i := gpu.BlockIdx().X
	gpu.SyncGrid()
	x[i] = x[len(x)-1-i] + 1
	gpu.SyncGrid()
}

func main() { gpu.Launch(mirror, gpu.Grid(4).Block(1), make([]int, 4)) }
