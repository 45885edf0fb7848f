// Threads and whole blocks that fault take no part in SyncGrid, and what they wrote before is ordered by it.
package main

import (
	"fmt"
	"gpu"
)

func reverse(x, marks []int) {
	i := gpu.GlobalIdx().X
	marks[i] = i
	x[i] = i
	gpu.SyncGrid()
	v := x[len(x)-1-i] + marks[len(marks)-1-i]
	gpu.SyncGrid()
	x[i] = v
}

func main() {
	for _, n := range []int{192, 100, 150} {
		x := make([]int, n)
		err := gpu.Try(func() { gpu.Launch(reverse, gpu.Grid(4).Block(48), x, make([]int, 192)) })
		fmt.Println(x[0], x[n-1], err != nil)
	}
}
