package main

import (
	"gpu"
	"lab"
	"slices"
)

func cases(s *lab.Suite) {
	s.Shapes(try, 4, 24, 8, 400, s.Odd(13, 21), s.Odd(250, 350))
	s.Benchmark(func(c *lab.Case) { try(c, 2048, 1024) })
}

// pattern returns uneven rows: of every four, one is half full and one is empty.
func pattern(c *lab.Case, rows, cols int) (starts, columns []int32, longest int) {
	starts = []int32{0}
	for row := range rows {
		percent := []int{50, 0, 15, 3}[row%4]
		for col := 0; percent > 0 && col < cols; col++ {
			if c.Random(1, 100) <= percent {
				columns = append(columns, int32(col))
			}
		}
		longest = max(longest, len(columns)-int(starts[row]))
		starts = append(starts, int32(len(columns)))
	}
	return starts, columns, longest
}

func try(c *lab.Case, rows, cols int) {
	starts, columns, longest := pattern(c, rows, cols)
	values, x, y := c.Floats("values", len(columns)), c.Floats("x", cols), c.Output("y", rows)
	c.Launch(multiply, gpu.Cover(gpu.WarpSize, rows).Block(gpu.WarpSize, 4), y, c.Input("starts", starts),
		c.Input("columns", columns), values, x)
	c.Expect(y, func(row int) (sum float64) {
		for k := int(starts[row]); k < int(starts[row+1]); k++ {
			sum += values.At(k) * x.At(int(columns[k]))
		}
		return sum
	})
	sectors := 0
	for row := range rows {
		sectors += 4 // for starts and y
		for part := range slices.Chunk(columns[starts[row]:starts[row+1]], gpu.WarpSize) {
			sectors += 2*(len(part)/8+2) + min(len(part), int(part[len(part)-1]-part[0])/8+2) + 1
		}
	}
	c.EachAtMost(lab.GlobalReads, 3+4*((longest+gpu.WarpSize-1)/gpu.WarpSize), "Have the lanes stride along the row.")
	c.AtMost(lab.Transactions, sectors, "Deal a row's values like cards, "+
		"so that neighbouring lanes read neighbouring values.")
	c.AtMost(lab.Steps, 12+2*((longest+gpu.WarpSize-1)/gpu.WarpSize), "Combine the lanes' subtotals in five rounds.")
	c.AtMost(lab.GlobalWrites, rows, "One lane of each warp should store its sum, once.")
	c.AtMost(lab.SharedAtomics, 0, "Combine the lanes' subtotals with shuffles.")
}
