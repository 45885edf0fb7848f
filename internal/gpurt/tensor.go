package gpurt

import (
	"fmt"

	"github.com/gpurepl/gpurepl/internal/kernel/tensor"
)

// A Tensor is what a gpu.Tensor holds. Data goes from its first element to its last.
type Tensor struct {
	Data   *Array
	Layout tensor.Layout
}

// NewTensor returns zeros, of the type that the slice like has.
func (rt *Runtime) NewTensor(like any, shape []int) Tensor {
	const op = "NewTensor"
	layout, err := tensor.RowMajor(shape)
	if err != nil {
		rt.fail(op, err)
	}
	return Tensor{rt.alloc(op, like, layout.Len()), layout}
}

// ToTensor returns a copy of a slice.
func (rt *Runtime) ToTensor(s any, shape []int) Tensor {
	const op = "ToTensor"
	_, span := rt.mustSlice(op, s)
	layout, err := tensor.Reshaped(span.Len, shape)
	if err != nil {
		rt.fail(op, err)
	}
	return Tensor{rt.toDevice(op, s), layout}
}

// Reshape returns a row-major view.
func (a *Array) Reshape(shape []int) Tensor {
	const op = "Reshape"
	c := a.open(op)
	layout, err := tensor.Reshaped(a.n, shape)
	if err != nil {
		c.rt.fail(op, err)
	}
	return Tensor{a, layout}
}

func (t Tensor) must(op string) *Array {
	if t.Data == nil {
		panic(Misuse(op, "the tensor is the zero value: make one with NewTensor, ToTensor or Reshape"))
	}
	return t.Data
}

// open returns the context of a usable tensor.
func (t Tensor) open(op string) *context { return t.must(op).open(op) }

// check panics for an error about the tensor's shape.
func (t Tensor) check(op string, err error) {
	if err != nil {
		t.must(op).mem.ctx.rt.fail(op, fmt.Errorf("%w (the shape is %v)", err, t.Layout.Shape()))
	}
}

// Dim returns the size of an axis.
func (t Tensor) Dim(axis int) int {
	t.check("Dim", t.Layout.CheckAxis(axis))
	return t.Layout.Size[axis]
}

// Element returns an array of one element.
func (t Tensor) Element(op string, index []int) *Array {
	t.open(op)
	at, err := t.Layout.Locate(index)
	t.check(op, err)
	return t.Data.view(at, at+1)
}

// RefuseRef panics, because Ref was called on the host.
func (t Tensor) RefuseRef() {
	t.open("Ref").rt.failf("Ref", "an element's address can be taken only inside a kernel: on the host, use At and Put")
}

// view narrows the array to a layout that was made from the tensor's.
func (t Tensor) view(op string, layout tensor.Layout, err error) Tensor {
	t.open(op)
	t.check(op, err)
	first := layout.Offset
	if layout.Offset = 0; layout.Len() == 0 {
		first = 0 // it may lie past the end
	}
	return Tensor{t.Data.view(first, first+layout.Extent()), layout}
}

// Index returns a view without the first axis.
func (t Tensor) Index(i int) Tensor {
	layout, err := t.Layout.Index(i)
	return t.view("Index", layout, err)
}

// Slice returns a view of a part of an axis.
func (t Tensor) Slice(axis, lo, hi int) Tensor {
	layout, err := t.Layout.Slice(axis, lo, hi)
	return t.view("Slice", layout, err)
}

// Transpose returns a view with two axes swapped.
func (t Tensor) Transpose(a, b int) Tensor {
	layout, err := t.Layout.Transpose(a, b)
	return t.view("Transpose", layout, err)
}

// Contiguous returns the array of a tensor that has no gaps.
func (t Tensor) Contiguous(op string) *Array {
	if c := t.open(op); !t.Layout.Contiguous() {
		c.rt.failf(op, "the tensor of shape %v and strides %v is not contiguous: Clone gives one that is",
			t.Layout.Shape(), t.Layout.Stride[:t.Layout.Rank])
	}
	return t.Data
}

// Free frees the memory of the tensor's array.
func (t Tensor) Free() { t.must("Free").Free() }
