package gpu

import (
	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/internal/kernel/tensor"
)

// A Tensor is a view of an array with 1 to 5 axes, each with a size and a stride. It is a small
// value, and its copies share their elements. Each index is checked against its own axis.
//
// Rank, Dim, Len, At, Put, Index, Slice and Transpose work on the host and in kernels, Ref in
// kernels only, and the other methods on the host only.
type Tensor[T any] struct {
	// The kernel compiler knows these fields by their order.
	array  *Array[T] // from the first element to the last
	layout tensor.Layout
}

func (t Tensor[T]) untyped() gpurt.Tensor {
	return gpurt.Tensor{Data: t.array.untyped(), Layout: t.layout}
}

func tensorOf[T any](t gpurt.Tensor) Tensor[T] { return Tensor[T]{&Array[T]{t.Data}, t.Layout} }

// NewTensor returns a row-major tensor of zeros on the current device.
func NewTensor[T any](shape ...int) Tensor[T] {
	return tensorOf[T](gpurt.Default().NewTensor([]T(nil), shape))
}

// ToTensor returns a row-major copy of s on the current device. One size may be -1, as in Reshape.
func ToTensor[T any](s []T, shape ...int) Tensor[T] {
	return tensorOf[T](gpurt.Default().ToTensor(s, shape))
}

// Reshape returns a row-major view of the whole array. One size may be -1, which stands for what is left.
func (a *Array[T]) Reshape(shape ...int) Tensor[T] { return tensorOf[T](a.untyped().Reshape(shape)) }

// Rank returns the number of axes.
func (t Tensor[T]) Rank() int { return t.layout.Rank }

// Dim returns the size of an axis.
func (t Tensor[T]) Dim(axis int) int { return t.untyped().Dim(axis) }

// Len returns the number of elements.
func (t Tensor[T]) Len() int { return t.layout.Len() }

// Shape returns the size of each axis.
func (t Tensor[T]) Shape() []int { return t.layout.Shape() }

// At returns an element. On the host it waits for the device.
func (t Tensor[T]) At(index ...int) T {
	v := make([]T, 1)
	t.untyped().Element("At", index).CopyTo("At", v)
	return v[0]
}

// Put stores v as an element.
func (t Tensor[T]) Put(v T, index ...int) { t.untyped().Element("Put", index).CopyFrom("Put", []T{v}) }

// Ref returns the address of an element, inside a kernel: for += and for atomics.
func (t Tensor[T]) Ref(index ...int) *T {
	t.untyped().RefuseRef()
	return nil
}

// Index returns a view of entry i of the first axis, such as a row of a matrix. It needs two axes or more.
func (t Tensor[T]) Index(i int) Tensor[T] { return tensorOf[T](t.untyped().Index(i)) }

// Slice returns a view of the entries from lo up to hi of an axis.
func (t Tensor[T]) Slice(axis, lo, hi int) Tensor[T] {
	return tensorOf[T](t.untyped().Slice(axis, lo, hi))
}

// Transpose returns a view with two axes swapped.
func (t Tensor[T]) Transpose(a, b int) Tensor[T] { return tensorOf[T](t.untyped().Transpose(a, b)) }

// Array returns the elements as an array that shares their memory. They must be contiguous: in
// row-major order, without gaps.
func (t Tensor[T]) Array() *Array[T] { return &Array[T]{t.untyped().Contiguous("Array")} }

// Reshape returns a view of a contiguous tensor with another shape. One size may be -1.
func (t Tensor[T]) Reshape(shape ...int) Tensor[T] {
	return tensorOf[T](t.untyped().Contiguous("Reshape").Reshape(shape))
}

// ToHost waits for the device and returns a copy of the elements, in row-major order.
func (t Tensor[T]) ToHost() []T {
	var s []T
	t.untyped().ToHost(&s)
	return s
}

// CopyFrom copies src, which has all the elements in row-major order, to the device.
func (t Tensor[T]) CopyFrom(src []T) { t.untyped().CopyFrom(src) }

// Fill sets every element to v.
func (t Tensor[T]) Fill(v T) { t.untyped().Fill([]T{v}) }

// Clone returns a contiguous copy on the same device.
func (t Tensor[T]) Clone() Tensor[T] { return tensorOf[T](t.untyped().Clone()) }

// CopyTensor copies one tensor to another of the same shape. They may have any strides, overlap,
// or be on different devices.
func CopyTensor[T any](dst, src Tensor[T]) { dst.untyped().Copy(src.untyped()) }

// Free frees the array that the tensor is a view of, with all its other views.
func (t Tensor[T]) Free() { t.untyped().Free() }

// String shows the tensor's type, shape and device, and its elements as a matrix with the middle left out.
func (t Tensor[T]) String() string { return t.untyped().String() }
