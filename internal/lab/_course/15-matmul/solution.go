package main

import "gpu"

const tile = 16 // a block is tile x tile threads

// at returns an element of a matrix, or 0 beyond its last row or column.
func at(m []float32, rows, cols, row, col int) float32 {
	if row >= rows || col >= cols {
		return 0
	}
	return m[row*cols+col]
}

// matmul stores in c the product of a and b. It runs with at least one thread for each element of c.
func matmul(c, a, b []float32, rows, inner, cols int) {
	row, col := gpu.GlobalIdx().Y, gpu.GlobalIdx().X
	var sum float32
	as, bs := gpu.Shared[[tile][tile]float32](), gpu.Shared[[tile][tile]float32]()
	x, y := gpu.ThreadIdx().X, gpu.ThreadIdx().Y
	for k := 0; k < inner; k += tile {
		as[y][x] = at(a, rows, inner, row, k+x)
		bs[y][x] = at(b, inner, cols, k+y, col)
		gpu.SyncThreads()
		for j := range tile {
			sum += as[y][j] * bs[j][x]
		}
		gpu.SyncThreads() // all have finished with these tiles
	}
	if row < rows && col < cols {
		c[row*cols+col] = sum
	}
}
