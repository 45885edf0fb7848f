// What the examples and MatMul leave out. Each kernel is compared with a loop on small integers.
// The argument is the form of package tiles.
package main

import (
	"fmt"
	"gpu"
	"gpu/tiles"
	"os"
	"strings"
)

type (
	half   = gpu.Float16
	square = [64][64]float32
	matrix = gpu.Tensor[float32]
)

func value(seed, i, j int) float32 { return float32((i*i*seed+j*(i+seed)+j*j)%3 - 1) }

func singles(seed, rows, cols int) matrix {
	t := gpu.NewTensor[float32](rows, cols)
	gpu.For2(rows, cols, func(i, j int) { t.Put(value(seed, i, j), i, j) })
	return t
}

func halves(seed, rows, cols int) gpu.Tensor[half] {
	t := gpu.NewTensor[half](rows, cols)
	gpu.For2(rows, cols, func(i, j int) { t.Put(gpu.ToFloat16(value(seed, i, j)), i, j) })
	return t
}

// dot is an element of the product of the matrices 1 and 2, over a part of the inner axis.
func dot(i, j, from, to int) (sum float32) {
	for k := from; k < to; k++ {
		sum += value(1, i, k) * value(2, k, j)
	}
	return sum
}

func check(name string, got matrix, want func(i, j int) float32) {
	wrong := []int{0}
	gpu.For2(got.Dim(0), got.Dim(1), func(i, j int) {
		if got.At(i, j) != want(i, j) {
			gpu.AtomicAdd(&wrong[0], 1)
		}
	})
	fmt.Println(name, wrong[0])
}

var oneBlock = gpu.Grid(1).Block(128)

// chain computes a*b*b', with the first product as the left factor of the second.
func chain[E, T any](c matrix, a, b gpu.Tensor[T]) {
	var first, second tiles.Matrix[square]
	right := tiles.Load[[64][64]E](b, 0, 0)
	tiles.MulAdd(&first, tiles.Load[[64][64]E](a, 0, 0), right)
	tiles.MulAddT(&second, &first, right)
	tiles.Store(c, &second, 0, 0)
}

func chains() {
	c := gpu.NewTensor[float32](20, 30)
	want := func(i, j int) (sum float32) {
		for l := range 12 {
			sum += dot(i, l, 0, 30) * value(2, j, l)
		}
		return sum
	}
	gpu.Launch(chain[half, half], oneBlock, c, halves(1, 20, 30), halves(2, 30, 12))
	check("a Matrix as a factor:", c, want)
	a, b := singles(1, 20, 30), singles(2, 30, 12)
	gpu.Launch(chain[tiles.TF32, float32], oneBlock, c, a, b)
	check("in tf32:", c, want)
	gpu.Launch(chain[float32, float32], oneBlock, c, a, b)
	check("in float32:", c, want)

	a, b = gpu.ToTensor([]float32{1 + 0x1p-11}, 1, 1), gpu.ToTensor([]float32{1}, 1, 1)
	gpu.Launch(chain[tiles.TF32, float32], oneBlock, c, a, b)
	rounded := c.At(0, 0)
	gpu.Launch(chain[float32, float32], oneBlock, c, a, b)
	fmt.Println("only tf32 rounds:", rounded, c.At(0, 0))
}

// rounds runs one loop many times: from aligned and misaligned columns, to its end and with a break.
func rounds(c matrix, a, b gpu.Tensor[half], starts, stops []int) {
	var sum tiles.Matrix[square]
	for round, start := range starts {
		left, right := tiles.Across[[64][64]half](a, 0, start), tiles.Down[[64][64]half](b, start, 0)
		for x, y := range tiles.Pairs(a.Dim(1)-start, left, right) {
			if x.Col >= stops[round] {
				break
			}
			tiles.MulAdd(&sum, x, y)
		}
	}
	tiles.Store(c, &sum, 0, 0)
}

// gated loads in a loop, from tensors with more axes and from a view, and combines two products.
func gated(c, a, b gpu.Tensor[half]) {
	var early, all tiles.Matrix[square]
	for k := 0; k < a.Dim(4); k += 64 {
		x, y := tiles.Load[[64][64]half](a, 1, 0, 1, 0, k), tiles.Load[[64][64]half](b.Index(1), k, 0)
		if tiles.MulAdd(&all, x, y); k == 0 {
			early = all
		}
	}
	for r := range all.Rows() {
		all.Combine(r, &early, func(all, early float32) float32 { return all - early })
		all.Map(r, func(col int, v float32) float32 { return v + float32(r.Index-col) })
	}
	tiles.Store(c, &all, 1, 0, 0)
}

// again loads what it has stored, at a position of unknown length, and adds a Matrix's own product to it.
func again(c matrix, between, a, b gpu.Tensor[half], position []int) {
	var first, second tiles.Matrix[square]
	right := tiles.Load[[64][64]half](b, position...)
	tiles.MulAdd(&first, tiles.Load[[64][64]half](a, 0, 0), right)
	tiles.Store(between, &first, 0, 0)
	gpu.SyncThreads()
	tiles.MulAdd(&second, tiles.Load[[64][64]half](between, 0, 0), right)
	tiles.MulAdd(&second, &second, right)
	tiles.Store(c, &second, 0, 0)
}

// faulty makes some threads fault while copies are on their way. The others must not wait for them.
func faulty(c matrix, a, b gpu.Tensor[half], weights []float32, stale bool) {
	var sum tiles.Matrix[square]
	var last tiles.Tile[[64][64]half]
	for x, y := range tiles.Pairs(a.Dim(1), tiles.Across[[64][64]half](a, 0, 0), tiles.Down[[64][64]half](b, 0, 0)) {
		if !stale || x.Col == 0 {
			last = x
		}
		tiles.MulAdd(&sum, last, y)
		for r := range sum.Rows() {
			weight := weights[x.Col+63-r.Index]
			sum.Map(r, func(_ int, v float32) float32 { return v * weight })
		}
	}
	tiles.Store(c, &sum, 0, 0)
}

func main() {
	os.Setenv("GPUREPL_TILES", os.Args[1])
	chains()

	const depth = 648
	c, a, b := gpu.NewTensor[float32](10, 16), halves(1, 10, depth), halves(2, depth, 16)
	gpu.Launch(rounds, oneBlock, c, a, b, []int{0, 515, 8, 0, 600}, []int{128, depth, depth, 0, depth})
	check("rounds:", c, func(i, j int) float32 {
		return dot(i, j, 0, 128) + dot(i, j, 515, depth) + dot(i, j, 8, depth) + dot(i, j, 600, depth)
	})

	a5, b3, c3 := gpu.NewTensor[half](2, 1, 2, 10, 136), gpu.NewTensor[half](2, 136, 16), gpu.NewTensor[half](2, 10, 16)
	gpu.CopyTensor(a5.Index(1).Index(0).Index(1), a.Slice(1, 0, 136))
	gpu.CopyTensor(b3.Index(1), b.Slice(0, 0, 136))
	gpu.Launch(gated, oneBlock, c3, a5, b3)
	gpu.For2(10, 16, func(i, j int) { c.Put(c3.At(1, i, j).Float32()+c3.At(0, i, j).Float32(), i, j) })
	check("gated:", c, func(i, j int) float32 { return dot(i, j, 64, 136) + float32(i-j) })

	const side = 24
	c24, shift := gpu.NewTensor[float32](side, side), gpu.NewTensor[half](side, side)
	gpu.For(side, func(i int) { shift.Put(gpu.ToFloat16(1), i, (i+1)%side) })
	gpu.Launch(again, oneBlock, c24, gpu.NewTensor[half](side, side), halves(1, side, side), shift, []int{0, 0})
	check("again:", c24, func(i, j int) float32 { return value(1, i, (j+side-2)%side) + value(1, i, (j+side-3)%side) })

	for _, stale := range []bool{false, true} {
		err := gpu.Try(func() { gpu.Launch(faulty, oneBlock, c, a, b, make([]float32, 127), stale) })
		cause, _, _ := strings.Cut(fmt.Sprint(err), "\n")
		fmt.Println(cause)
	}
}
