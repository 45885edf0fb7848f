package main

import (
	"fmt"
	"gpu"
)

// sums is a lane's fragment of the result: columns p and p+1 of row g, and then of row g+8.
type sums struct{ upper0, upper1, lower0, lower1 float32 }

// mma returns s + a x b. Of a, it takes a lane's pairs in row g and in row g+8. The whole warp must call it.
func mma(upper, lower, b uint32, s sums) sums {
	return gpu.Asm[sums]("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%7,%8,%9,%10};",
		upper, lower, b, s.upper0, s.upper1, s.lower0, s.lower1)
}

// pair packs two numbers into a register.
func pair(first, second gpu.Float16) uint32 { return uint32(first.Bits()) | uint32(second.Bits())<<16 }

// at returns an element of a matrix, or 0 beyond its last row or column.
func at(m []gpu.Float16, rows, cols, row, col int) gpu.Float16 {
	if row >= rows || col >= cols {
		return gpu.Float16{}
	}
	return m[row*cols+col]
}

// matmul stores in c the product of a and b. It runs with a block of one warp for each 16 x 8 elements of c.
func matmul(c []float32, a, b []gpu.Float16, rows, inner, cols int) {
	top, left := 16*gpu.BlockIdx().Y, 8*gpu.BlockIdx().X
	g, p := gpu.LaneID()/4, 2*(gpu.LaneID()%4)
	var s sums
	// TODO: this is right, but leaves the tensor cores idle.
	for k := range inner {
		upper, lower := at(a, rows, inner, top+g, k).Float32(), at(a, rows, inner, top+g+8, k).Float32()
		b0, b1 := at(b, inner, cols, k, left+p).Float32(), at(b, inner, cols, k, left+p+1).Float32()
		s = sums{s.upper0 + upper*b0, s.upper1 + upper*b1, s.lower0 + lower*b0, s.lower1 + lower*b1}
	}
	for i, v := range [4]float32{s.upper0, s.upper1, s.lower0, s.lower1} {
		if row, col := top+g+i/2*8, left+p+i%2; row < rows && col < cols {
			c[row*cols+col] = v
		}
	}
}

// main is yours to play with: gpurepl run kernel.go. The check does not call it.
func main() {
	var m []gpu.Float16
	for _, v := range []float32{1, 2, 3, 4} {
		m = append(m, gpu.ToFloat16(v))
	}
	c := make([]float32, 4)
	gpu.Launch(matmul, gpu.Grid(1).Block(gpu.WarpSize), c, m, m, 2, 2, 2)
	fmt.Println(c)
}
