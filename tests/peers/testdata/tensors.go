// Times three kernels of ../../testdata/cases/speed beside their forms with tensors.
package main

import (
	"fmt"
	"gpu"
	"gpu/algo"
	"os"
)

type matrix = gpu.Tensor[float32]

const tile, blockRows = 32, 8

func diffuseFlat(in, out []float32, w, h int, alpha float32) {
	x, y := gpu.GlobalIdx().X, gpu.GlobalIdx().Y
	if x >= w || y >= h {
		return
	}
	i := y*w + x
	v := in[i]
	if x > 0 && x < w-1 && y > 0 && y < h-1 {
		v += alpha * (in[i-1] + in[i+1] + in[i-w] + in[i+w] - 4*v)
	}
	out[i] = v
}

func diffuse(in, out matrix, alpha float32) {
	h, w := in.Dim(0), in.Dim(1)
	gpu.For2(h, w, func(y, x int) {
		v := in.At(y, x)
		if x > 0 && x < w-1 && y > 0 && y < h-1 {
			v += alpha * (in.At(y, x-1) + in.At(y, x+1) + in.At(y-1, x) + in.At(y+1, x) - 4*v)
		}
		out.Put(v, y, x)
	})
}

func transposeFlat(in, out []float32, w, h int) {
	buf := gpu.Shared[[tile][tile + 1]float32]()
	tx, ty := gpu.ThreadIdx().X, gpu.ThreadIdx().Y
	x0, y0 := gpu.BlockIdx().X*tile, gpu.BlockIdx().Y*tile
	for j := 0; j < tile; j += blockRows {
		if x, y := x0+tx, y0+ty+j; x < w && y < h {
			buf[ty+j][tx] = in[y*w+x]
		}
	}
	gpu.SyncThreads()
	for j := 0; j < tile; j += blockRows {
		if x, y := x0+ty+j, y0+tx; x < w && y < h {
			out[x*h+y] = buf[tx][ty+j]
		}
	}
}

func transpose(in, out matrix) {
	buf := gpu.Shared[[tile][tile + 1]float32]()
	tx, ty := gpu.ThreadIdx().X, gpu.ThreadIdx().Y
	x0, y0 := gpu.BlockIdx().X*tile, gpu.BlockIdx().Y*tile
	for j := 0; j < tile; j += blockRows {
		if x, y := x0+tx, y0+ty+j; x < in.Dim(1) && y < in.Dim(0) {
			buf[ty+j][tx] = in.At(y, x)
		}
	}
	gpu.SyncThreads()
	for j := 0; j < tile; j += blockRows {
		if x, y := x0+ty+j, y0+tx; x < in.Dim(1) && y < in.Dim(0) {
			out.Put(buf[tx][ty+j], x, y)
		}
	}
}

func matmulFlat(a, b, c []float32, n int) {
	as, bs := gpu.Shared[[tile][tile]float32](), gpu.Shared[[tile][tile]float32]()
	tx, ty := gpu.ThreadIdx().X, gpu.ThreadIdx().Y
	row, col := gpu.BlockIdx().Y*tile+ty, gpu.BlockIdx().X*tile+tx
	var sum float32
	for k0 := 0; k0 < n; k0 += tile {
		as[ty][tx], bs[ty][tx] = a[row*n+k0+tx], b[(k0+ty)*n+col]
		gpu.SyncThreads()
		for k := range tile {
			sum += as[ty][k] * bs[k][tx]
		}
		gpu.SyncThreads()
	}
	c[row*n+col] = sum
}

func matmul(a, b, c matrix) {
	as, bs := gpu.Shared[[tile][tile]float32](), gpu.Shared[[tile][tile]float32]()
	tx, ty := gpu.ThreadIdx().X, gpu.ThreadIdx().Y
	row, col := gpu.BlockIdx().Y*tile+ty, gpu.BlockIdx().X*tile+tx
	var sum float32
	for k0 := 0; k0 < a.Dim(1); k0 += tile {
		as[ty][tx], bs[ty][tx] = a.At(row, k0+tx), b.At(k0+ty, col)
		gpu.SyncThreads()
		for k := range tile {
			sum += as[ty][k] * bs[k][tx]
		}
		gpu.SyncThreads()
	}
	c.Put(sum, row, col)
}

// compare times two ways to fill out, which must agree.
func compare(name string, out *gpu.Array[float32], flat, tensors func()) {
	flat()
	want := out.Clone()
	defer want.Free()
	out.Fill(0)
	tensors()
	if algo.Where(out.Len(), func(i int) bool { return out.At(i) != want.At(i) }).Len() > 0 {
		panic(name + " differs")
	}
	for range 7 {
		fmt.Printf("%f %s/flat-us\n", gpu.Time(flat).Seconds()*1e6, name)
		fmt.Printf("%f %s/tensors-us\n", gpu.Time(tensors).Seconds()*1e6, name)
	}
}

func main() {
	w, h, n := 20480, 12288, 2048
	if len(os.Args) > 1 && os.Args[1] == "small" {
		w, h, n = 100, 72, 32
	}
	in, out := gpu.Alloc[float32](w*h), gpu.Alloc[float32](w*h)
	in.Random(1, -1, 1)
	from, to, turned := in.Reshape(h, w), out.Reshape(h, w), out.Reshape(w, h)
	compare("stencil", out,
		func() { gpu.Launch(diffuseFlat, gpu.Cover(w, h).Block(32, 8), in, out, w, h, 0.2) },
		func() { diffuse(from, to, 0.2) })

	tiles := gpu.Grid((w+tile-1)/tile, (h+tile-1)/tile).Block(tile, blockRows)
	flat := func() { gpu.Launch(transposeFlat, tiles, in, out, w, h) }
	compare("transpose", out, flat, func() { gpu.Launch(transpose, tiles, from, turned) })
	compare("CopyTensor", out, flat, func() { gpu.CopyTensor(turned, from.Transpose(0, 1)) })

	a, b, c := in.Slice(0, n*n), in.Slice(n*n, 2*n*n), out.Slice(0, n*n)
	tiles = gpu.Grid(n/tile, n/tile).Block(tile, tile)
	ta, tb, tc := a.Reshape(n, n), b.Reshape(n, n), c.Reshape(n, n)
	compare("matmul", c,
		func() { gpu.Launch(matmulFlat, tiles, a, b, c, n) },
		func() { gpu.Launch(matmul, tiles, ta, tb, tc) })
}
