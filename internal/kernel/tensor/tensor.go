// Package tensor says where the elements of a gpu.Tensor lie:
//
//	gpurt (makes views on the host) -> a Layout among a launch's values -> frontend (makes views in kernels)
package tensor

import (
	"errors"
	"fmt"
	"math"
)

// MaxRank is the most axes that a tensor has.
const MaxRank = 5

// A Layout maps indices to the elements of an array. The axes past Rank have size 1 and stride 0.
// The zero Layout has no axes and no elements.
type Layout struct {
	// Offset is where the first element lies. Only kernels move it: the host narrows the array instead,
	// so that a launch sees the view's own alignment and extent.
	Offset       int
	Rank         int
	Size, Stride [MaxRank]int
}

// RowMajor returns the contiguous layout of a shape.
func RowMajor(shape []int) (Layout, error) {
	l := Layout{Rank: len(shape), Size: [MaxRank]int{1, 1, 1, 1, 1}}
	if l.Rank < 1 || l.Rank > MaxRank {
		return Layout{}, fmt.Errorf("a tensor has 1 to %d axes, but the shape %v has %d", MaxRank, shape, l.Rank)
	}
	stride := 1
	for axis := l.Rank - 1; axis >= 0; axis-- {
		size := shape[axis]
		if size < 0 {
			return Layout{}, fmt.Errorf("the shape %v has a negative size", shape)
		}
		if size > math.MaxInt/stride {
			return Layout{}, fmt.Errorf("the shape %v is too large for any device", shape)
		}
		l.Size[axis], l.Stride[axis] = size, stride
		stride *= max(size, 1)
	}
	return l, nil
}

// Reshaped is RowMajor for a shape of n elements, in which one size may be -1.
func Reshaped(n int, shape []int) (Layout, error) {
	filled, open := append([]int(nil), shape...), -1
	for axis, size := range shape {
		switch {
		case size == -1 && open >= 0:
			return Layout{}, fmt.Errorf("only one size of the shape %v may be -1", shape)
		case size == -1:
			filled[axis], open = 1, axis
		case size < 0:
			return Layout{}, fmt.Errorf("the shape %v has a negative size", shape)
		}
	}
	l, err := RowMajor(filled)
	if err == nil && open >= 0 {
		if l.Len() == 0 {
			return Layout{}, fmt.Errorf("the shape %v has a 0, which leaves its -1 open", shape)
		}
		filled[open] = n / l.Len()
		l, err = RowMajor(filled)
	}
	if err == nil && l.Len() != n {
		return Layout{}, fmt.Errorf("the shape %v does not fit the length %d", shape, n)
	}
	return l, err
}

// Shape returns the size of each axis.
func (l Layout) Shape() []int { return l.Size[:l.Rank:l.Rank] }

// Len returns the number of elements.
func (l Layout) Len() int {
	n := 1
	for _, size := range l.Size {
		n *= size
	}
	return n
}

// Extent returns the length of the array from the first element to the last.
func (l Layout) Extent() int {
	if l.Len() == 0 {
		return 0
	}
	last := 0
	for axis, size := range l.Size {
		last += (size - 1) * l.Stride[axis]
	}
	return last + 1
}

// Contiguous reports whether the elements lie in row-major order without gaps.
func (l Layout) Contiguous() bool {
	want := 1
	for axis := l.Rank - 1; axis >= 0; axis-- {
		if l.Size[axis] > 1 && l.Stride[axis] != want {
			return l.Len() == 0
		}
		want *= l.Size[axis]
	}
	return true
}

// Form returns what is compiled into a kernel: the rank, and which strides are 1.
func (l *Layout) Form() int {
	form := l.Rank
	for _, stride := range l.Stride {
		if form *= 2; stride == 1 {
			form++
		}
	}
	return form
}

// The words of mistakes, which are the same on the host and in a kernel.
const (
	BadAxis  = "axis %d is out of range for a tensor of rank %d"
	BadCount = "wrong number of indices: got %d for a tensor of rank %d"
	BadIndex = "index out of range [%d] with length %d"
	BadEnd   = "slice bounds out of range [:%d] with length %d"
	BadOrder = "slice bounds out of range [%d:%d]"
	BadRank  = "Index needs a rank of at least %d, and the tensor's is %d"
)

// OnAxis adds the axis to such words.
func OnAxis(words string, axis int) string { return fmt.Sprintf("%s on axis %d", words, axis) }

// CheckAxis returns an error unless the layout has that axis.
func (l Layout) CheckAxis(axis int) error {
	if axis < 0 || axis >= l.Rank {
		return fmt.Errorf(BadAxis, axis, l.Rank)
	}
	return nil
}

func (l Layout) checkIndex(axis, i int) error {
	if i < 0 || i >= l.Size[axis] {
		return errors.New(OnAxis(fmt.Sprintf(BadIndex, i, l.Size[axis]), axis))
	}
	return nil
}

// Locate returns where an element lies.
func (l Layout) Locate(index []int) (int, error) {
	if len(index) != l.Rank {
		return 0, fmt.Errorf(BadCount, len(index), l.Rank)
	}
	at := l.Offset
	for axis, i := range index {
		if err := l.checkIndex(axis, i); err != nil {
			return 0, err
		}
		at += i * l.Stride[axis]
	}
	return at, nil
}

// Index returns the layout of entry i of the first axis.
func (l Layout) Index(i int) (Layout, error) {
	if l.Rank < 2 {
		return l, fmt.Errorf(BadRank, 2, l.Rank)
	}
	view := Layout{Offset: l.Offset + i*l.Stride[0], Rank: l.Rank - 1}
	copy(view.Size[:], l.Size[1:])
	copy(view.Stride[:], l.Stride[1:])
	view.Size[MaxRank-1] = 1
	return view, l.checkIndex(0, i)
}

// Slice returns the layout of the entries from lo up to hi of an axis.
func (l Layout) Slice(axis, lo, hi int) (Layout, error) {
	if err := l.CheckAxis(axis); err != nil {
		return l, err
	}
	if lo < 0 || lo > hi || hi > l.Size[axis] {
		return l, errors.New(OnAxis(fmt.Sprintf(BadOrder+" with length %d", lo, hi, l.Size[axis]), axis))
	}
	l.Offset += lo * l.Stride[axis]
	l.Size[axis] = hi - lo
	return l, nil
}

// Transpose returns the layout with two axes swapped.
func (l Layout) Transpose(a, b int) (Layout, error) {
	for _, axis := range [2]int{a, b} {
		if err := l.CheckAxis(axis); err != nil {
			return l, err
		}
	}
	l.Size[a], l.Size[b] = l.Size[b], l.Size[a]
	l.Stride[a], l.Stride[b] = l.Stride[b], l.Stride[a]
	return l, nil
}
