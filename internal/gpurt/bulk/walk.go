package bulk

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/gpurepl/gpurepl/internal/gpurt/value"
	"github.com/gpurepl/gpurepl/internal/kernel/tensor"
)

// A Walk visits the elements of two tensors of one shape in step. It has as few axes as can be, with
// the destination's smallest stride first, so that neighbouring threads write neighbouring elements.
type Walk struct {
	Rank           int
	Size, To, From [tensor.MaxRank]int // To and From are strides
}

// NewWalk returns the walk of a copy.
func NewWalk(to, from tensor.Layout) (w Walk) {
	axes := []int{0, 1, 2, 3, 4}
	slices.SortFunc(axes, func(a, b int) int { return cmp.Compare(to.Stride[a], to.Stride[b]) })
	for _, axis := range axes {
		size, last := to.Size[axis], w.Rank-1
		switch {
		case size == 1:
		case last >= 0 && to.Stride[axis] == w.To[last]*w.Size[last] && from.Stride[axis] == w.From[last]*w.Size[last]:
			w.Size[last] *= size
		default:
			w.Size[w.Rank], w.To[w.Rank], w.From[w.Rank] = size, to.Stride[axis], from.Stride[axis]
			w.Rank++
		}
	}
	return w
}

// Tile is the side of the square of elements that a block of the kernel Turn copies.
const Tile = 32

// Turned reports whether the source's neighbours lie along another axis than the destination's, so
// that a copy should go through tiles. It then has that axis second, and returns the number of tiles.
func (w Walk) Turned(elemSize int) (turned Walk, tiles int, ok bool) {
	const largestElem = 32 // a larger one fills memory transactions by itself
	if w.Rank < 2 || elemSize > largestElem {
		return w, 0, false
	}
	axis := slices.Index(w.From[:w.Rank], slices.Min(w.From[:w.Rank]))
	if axis == 0 || min(w.Size[0], w.Size[axis]) < Tile/4 {
		return w, 0, false
	}
	for _, list := range []*[tensor.MaxRank]int{&w.Size, &w.To, &w.From} {
		list[1], list[axis] = list[axis], list[1]
	}
	tiles = (w.Size[0] + Tile - 1) / Tile * ((w.Size[1] + Tile - 1) / Tile)
	for _, size := range w.Size[2:w.Rank] {
		tiles *= size
	}
	return w, tiles, true
}

const walkSource = `package main

import "gpu"

func locate(i int, size, stride [5]int) (at int) {
	for axis := range rank - 1 {
		at += i % size[axis] * stride[axis]
		i /= size[axis]
	}
	return at + i*stride[rank-1]
}

func Copy(dst, src []elem, n int, size, to, from [5]int) {
	if i := gpu.GlobalIdx().X; i < n {
		dst[locate(i, size, to)] = src[locate(i, size, from)]
	}
}

func Turn(dst, src []elem, _ int, size, to, from [5]int) {
	const rows = 256 / tile
	buffer := gpu.Shared[[tile][tile + 1]elem]()
	tiles, tileTo, tileFrom := size, to, from
	for axis := range 2 {
		tiles[axis], tileTo[axis], tileFrom[axis] = (size[axis]+tile-1)/tile, to[axis]*tile, from[axis]*tile
	}
	block, x, y := gpu.BlockIdx().X, gpu.ThreadIdx().X%tile, gpu.ThreadIdx().X/tile
	width, height := size[0]-block%tiles[0]*tile, size[1]-block/tiles[0]%tiles[1]*tile
	read, written := locate(block, tiles, tileFrom), locate(block, tiles, tileTo)
	var own [tile / rows]elem
	for j := range own {
		own[j] = src[read+min(y+j*rows, width-1)*from[0]+min(x, height-1)*from[1]]
	}
	for j := range own {
		buffer[y+j*rows][x] = own[j]
	}
	gpu.SyncThreads()
	for j := range own {
		if x < width && y+j*rows < height {
			dst[written+x*to[0]+(y+j*rows)*to[1]] = buffer[x][y+j*rows]
		}
	}
}

func Fill(dst []elem, v elem, n int, size, to, _ [5]int) {
	if i := gpu.GlobalIdx().X; i < n {
		dst[locate(i, size, to)] = v
	}
}
`

// Source returns a Go file with the kernels Copy, Turn and Fill, for walks of this rank.
func (w Walk) Source(elem types.Type) string {
	return walkSource + fmt.Sprintf("const rank, tile = %d, %d\ntype elem = %s\n",
		max(w.Rank, 1), Tile, structure(elem))
}

// structure spells an element type without the names of the program's types.
func structure(t types.Type) string {
	switch t := t.Underlying().(type) {
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), structure(t.Elem()))
	case *types.Struct:
		var fields []string
		for f := range t.Fields() {
			fields = append(fields, f.Name()+" "+structure(f.Type()))
		}
		return "struct{" + strings.Join(fields, "; ") + "}"
	}
	return value.Name(t.Underlying())
}
