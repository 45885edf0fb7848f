// MatMul on random shapes, strides, alignments and types. The arguments are the form of package tiles,
// a seed, the number of cases and the largest size. The factors are small integers, so every sum is exact.
package main

import (
	"fmt"
	"gpu"
	"gpu/algo"
	"math/rand/v2"
	"os"
	"strconv"
)

var random *rand.Rand

func pick(choices ...int) int { return choices[random.IntN(len(choices))] }

// A view is a batch of matrices somewhere in an array, in a way that makes it easy to compute.
type view struct {
	size, stride [3]int
	start, total int
	flipped      bool
	pad, spread  int
}

func newView(batch, rows, cols int) view {
	v := view{flipped: random.IntN(3) == 0, start: pick(0, 0, 0, 1, 8, 64), spread: pick(1, 1, 1, 1, 1, 2)}
	if v.size = [3]int{batch, rows, cols}; v.flipped {
		rows, cols = cols, rows
	}
	v.pad = pick(0, 1, -cols&7, -cols&7, -cols&63)
	width := (cols + v.pad) * v.spread
	if v.stride = [3]int{rows * width, width, v.spread}; v.flipped {
		v.stride[1], v.stride[2] = v.stride[2], v.stride[1]
	}
	v.total = v.start + batch*rows*width + 9
	return v
}

func (v view) at(batch, row, col int) int {
	return v.start + batch*v.stride[0] + row*v.stride[1] + col*v.stride[2]
}

func tensorOf[T any](a *gpu.Array[T], v view, rank int) gpu.Tensor[T] {
	rows, cols := v.size[1], v.size[2]
	if v.flipped {
		rows, cols = cols, rows
	}
	t := a.Slice(v.start, v.total-9).Reshape(v.size[0], rows, cols+v.pad, v.spread)
	t = t.Transpose(0, 3).Index(0).Transpose(0, 2).Transpose(1, 2).Slice(2, 0, cols)
	if v.flipped {
		t = t.Transpose(1, 2)
	}
	if rank == 2 {
		return t.Index(0)
	}
	return t
}

func small(seed, i int) float32 { return float32((i*i*seed+i*7919)>>3%5 - 2) }

// filled has NaN wherever the view has no element.
func filled[T any](v view, seed int, from func(float32) T) *gpu.Array[T] {
	a, zero := gpu.Alloc[T](v.total), float32(0)
	a.Fill(from(zero / zero))
	if seed != 0 {
		gpu.For3(v.size[0], v.size[1], v.size[2], func(b, i, j int) {
			a.Set(v.at(b, i, j), from(small(seed, v.at(b, i, j))))
		})
	}
	return a
}

func try[C, T algo.Float](largest int, toC func(float32) C, toT func(float32) T) {
	size := func() int {
		return pick(random.IntN(3), 1, 8*random.IntN(largest/8+1), largest,
			1+random.IntN(largest), 1+random.IntN(largest), 2+random.IntN(largest))
	}
	rank, batch, m, n, k := 2, 1, size(), size(), size()
	if m == 1 || n == 1 {
		k *= pick(1, 20)
	} else if random.IntN(5) == 0 {
		m, n, k = 2+m%40, 2+n%40, 2048+pick(0, 1, k)
	}
	if random.IntN(3) == 0 {
		rank, batch = 3, pick(0, 1, 2, 2, 3)
	}
	vc, va, vb := newView(batch, m, n), newView(batch, m, k), newView(batch, k, n)
	c, a, b := filled(vc, 0, toC), filled(va, 3, toT), filled(vb, 11, toT)
	algo.MatMul(tensorOf(c, vc, rank), tensorOf(a, va, rank), tensorOf(b, vb, rank))

	// Each right element becomes NaN again, and then all of the array must be.
	zero, wrong := float32(0), []int{0}
	poison := toC(zero / zero)
	gpu.For3(batch, m, n, func(z, i, j int) {
		var sum float32
		for l := range k {
			sum += small(3, va.at(z, i, l)) * small(11, vb.at(z, l, j))
		}
		if c.At(vc.at(z, i, j)) != toC(sum) {
			gpu.AtomicAdd(&wrong[0], 1)
		}
		c.Set(vc.at(z, i, j), poison)
	})
	outside := algo.Where(c.Len(), func(i int) bool { return c.At(i) != poison && c.At(i) == c.At(i) }).Len()
	if wrong[0]+outside > 0 {
		fmt.Printf("%T from %T: %d wrong, %d outside\n c %+v\n a %+v\n b %+v\n",
			poison, toT(0), wrong[0], outside, vc, va, vb)
	}
}

func main() {
	os.Setenv("GPUREPL_TILES", os.Args[1])
	var args [3]int
	for i := range args {
		args[i], _ = strconv.Atoi(os.Args[2+i])
	}
	random = rand.New(rand.NewPCG(uint64(args[0]), 0))
	half := func(x float32) gpu.Float16 { return gpu.ToFloat16(x) }
	brain := func(x float32) gpu.BFloat16 { return gpu.ToBFloat16(x) }
	single, double := func(x float32) float32 { return x }, func(x float32) float64 { return float64(x) }
	for i := range args[1] {
		switch largest := args[2]; i % 6 {
		case 0:
			try(largest, brain, brain)
		case 1:
			try(largest, single, half)
		case 2:
			try(largest, single, single)
		case 3:
			try(largest, double, double)
		case 4:
			try(largest, half, half)
		case 5:
			try(largest, single, brain)
		}
	}
	fmt.Println("ok")
}
