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

func Fill(dst []elem, v elem, n int, size, to, _ [5]int) {
	if i := gpu.GlobalIdx().X; i < n {
		dst[locate(i, size, to)] = v
	}
}
`

// Source returns a Go file with the kernels Copy and Fill, for walks of this rank.
func (w Walk) Source(elem types.Type) string {
	return walkSource + fmt.Sprintf("const rank = %d\ntype elem = %s\n", max(w.Rank, 1), structure(elem))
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
