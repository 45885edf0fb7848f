package main

import "gpu"

const (
	threads = 8              // a block is threads x threads, and a phase is that many steps along inner
	each    = 4              // a thread makes each x each outputs
	tile    = threads * each // and so a block makes tile x tile
)

// at returns an element of a matrix, or 0 beyond its last row or column.
func at(m []float32, rows, cols, row, col int) float32 {
	if row >= rows || col >= cols {
		return 0
	}
	return m[row*cols+col]
}

// matmul stores in c the product of a and b. It runs with a block for each tile x tile elements of c.
func matmul(c, a, b []float32, rows, inner, cols int) {
	as, bs := gpu.Shared[[tile][threads]float32](), gpu.Shared[[threads][tile + threads]float32]() // padded, for the banks
	x, y := gpu.ThreadIdx().X, gpu.ThreadIdx().Y
	top, left := gpu.BlockIdx().Y*tile, gpu.BlockIdx().X*tile
	var sum [each][each]float32
	for start := 0; start < inner; start += threads {
		for i := range each {
			as[y+i*threads][x] = at(a, rows, inner, top+y+i*threads, start+x)
			bs[y][x+i*threads] = at(b, inner, cols, start+y, left+x+i*threads)
		}
		gpu.SyncThreads()
		for k := range threads {
			var down, across [each]float32
			for i := range each {
				down[i], across[i] = as[y+i*threads][k], bs[k][x+i*threads]
			}
			for i := range each {
				for j := range each {
					sum[i][j] += down[i] * across[j]
				}
			}
		}
		gpu.SyncThreads() // all have finished with these tiles
	}
	for i := range each {
		for j := range each {
			if row, col := top+y+i*threads, left+x+j*threads; row < rows && col < cols {
				c[row*cols+col] = sum[i][j]
			}
		}
	}
}
