package main

import (
	"fmt"
	"lab"
	"slices"
)

func cases(s *lab.Suite) {
	roads(s, 4, 4)
	roads(s, 30, 6)
	roads(s, s.Odd(7, 9), s.Odd(91, 111))
	s.Benchmark(func(c *lab.Case) { try(c, 16, 4096) })
}

func roads(s *lab.Suite, length, width int) {
	s.Case(fmt.Sprintf("a map %d long and %d wide", length, width), 1, func(c *lab.Case) { try(c, length, width) })
}

const degree = 4

// graph returns one in which each vertex leads to three in the next row, and to one in its own or an earlier row.
func graph(c *lab.Case, length, width int) (starts, edges []int32) {
	for v := range length * width {
		starts = append(starts, int32(len(edges)))
		row := v / width
		for k := 1; k < degree && row+1 < length; k++ {
			edges = append(edges, int32((row+1)*width+c.Random(0, width-1)))
		}
		edges = append(edges, int32(c.Random(0, (row+1)*width-1)))
	}
	return append(starts, int32(len(edges))), edges
}

func try(c *lab.Case, length, width int) {
	starts, edges := graph(c, length, width)
	want := slices.Repeat([]int32{-1}, length*width)
	want[0] = 0
	level := c.Input("level", want, length, width)
	c.Call(search, level, c.Input("starts", starts), c.Input("edges", edges))
	for queue := []int32{0}; len(queue) > 0; queue = queue[1:] {
		v := queue[0]
		for _, w := range edges[starts[v]:starts[v+1]] {
			if want[w] < 0 {
				want[w], queue = want[v]+1, append(queue, w)
			}
		}
	}
	c.ExpectValues(level, want)
	c.AtMost(lab.GlobalReads, 3*len(edges)+5*len(want),
		"Launch threads only for the frontier, and let each vertex enter it once.")
	c.EachAtMost(lab.GlobalReads, 8+5*degree, "Give each vertex of the frontier a thread.")
}
