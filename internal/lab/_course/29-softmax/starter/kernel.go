package main

import (
	"fmt"
	"gpu"
)

// softmax stores in each row of out the shares of that row of x. It runs with at least one warp for each row.
func softmax(out, x []float32, rows, cols int) {
	row, lane := gpu.GlobalIdx().Y, gpu.LaneID()
	if row >= rows {
		return // the whole warp leaves together
	}
	scores, shares := x[row*cols:][:cols], out[row*cols:][:cols]
	// TODO: this overflows, and every lane adds up the whole row.
	var sum float32
	for _, score := range scores {
		sum += gpu.FastExp(score)
	}
	for col := lane; col < cols; col += gpu.WarpSize {
		shares[col] = gpu.FastExp(scores[col]) / sum
	}
}

// main is yours to play with: gpurepl run kernel.go. The check does not call it.
func main() {
	x, out := []float32{1, 2, 3, 501, 502, 503}, make([]float32, 6)
	gpu.Launch(softmax, gpu.Cover(gpu.WarpSize, 2).Block(gpu.WarpSize, 4), out, x, 2, 3)
	fmt.Println(out)
}
