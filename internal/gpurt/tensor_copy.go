package gpurt

import (
	"slices"

	"github.com/gpurepl/gpurepl/internal/gpurt/bulk"
	"github.com/gpurepl/gpurepl/internal/gpurt/geometry"
	"github.com/gpurepl/gpurepl/internal/gpurt/words"
	"github.com/gpurepl/gpurepl/internal/kernel/tensor"
)

// like returns a contiguous tensor of t's type and shape, which is not cleared.
func (t Tensor) like(op string, c *context) Tensor {
	layout, _ := tensor.RowMajor(t.Layout.Shape()) // the shape has been checked
	return Tensor{c.newArray(op, t.Data.elem, layout.Len()), layout}
}

// Clone returns a contiguous copy.
func (t Tensor) Clone() Tensor { return t.clone("Clone") }

func (t Tensor) clone(op string) Tensor {
	clone := t.like(op, t.open(op))
	clone.copy(op, t)
	return clone
}

// ToHost waits for the device and stores the elements in the slice that dst points to.
func (t Tensor) ToHost(dst any) {
	const op = "ToHost"
	if t.open(op); !t.Layout.Contiguous() {
		t = t.clone(op)
		defer t.Free()
	}
	t.Data.ToHost(dst)
}

// CopyFrom copies a slice to the tensor.
func (t Tensor) CopyFrom(src any) {
	const op = "CopyFrom"
	c := t.open(op)
	if _, span := c.rt.mustSlice(op, src); span.Len != t.Layout.Len() {
		c.rt.failf(op, "length mismatch: the tensor of shape %v has %s and the slice has %d",
			t.Layout.Shape(), words.Count(t.Layout.Len(), "element", "elements"), span.Len)
	}
	if t.Layout.Contiguous() {
		t.Data.CopyFrom(op, src)
		return
	}
	between := t.like(op, c)
	defer between.Free()
	between.Data.CopyFrom(op, src)
	t.copy(op, between)
}

// Copy copies src to t.
func (t Tensor) Copy(src Tensor) {
	const op = "CopyTensor"
	c := t.open(op)
	if src.open(op); !slices.Equal(t.Layout.Shape(), src.Layout.Shape()) {
		c.rt.failf(op, "shape mismatch: the destination's is %v and the source's is %v",
			t.Layout.Shape(), src.Layout.Shape())
	}
	t.copy(op, src)
}

func (t Tensor) copy(op string, src Tensor) {
	c := t.Data.mem.ctx
	elsewhere := src.Data.mem.ctx != c
	switch {
	case t.Layout.Contiguous() && src.Layout.Contiguous():
		t.Data.Copy(op, src.Data, nil)
	case elsewhere && src.Layout.Contiguous():
		between := src.like(op, c)
		defer between.Free()
		between.copy(op, src)
		t.copy(op, between)
	case elsewhere || t.Data.overlaps(src.Data):
		between := src.clone(op)
		defer between.Free()
		t.copy(op, between)
	default:
		w := bulk.NewWalk(t.Layout, src.Layout)
		if turned, tiles, ok := w.Turned(t.Data.elem.size); ok {
			t.walk(op, "Turn", tiles*geometry.UsualBlock, turned, src.Data)
		} else {
			t.walk(op, "Copy", t.Layout.Len(), w, src.Data)
		}
	}
}

// Fill sets every element to that of a slice of one.
func (t Tensor) Fill(one any) {
	const op = "Fill"
	c := t.open(op)
	if t.Layout.Extent() == t.Layout.Len() {
		t.Data.Fill(one)
		return
	}
	_, span := c.rt.mustSlice(op, one)
	t.walk(op, "Fill", t.Layout.Len(), bulk.NewWalk(t.Layout, t.Layout), c.rt.host.Box(t.Data.elem.typ, span.Ptr))
}

// walk launches a kernel of w's that writes each element of t.
func (t Tensor) walk(op, name string, threads int, w bulk.Walk, from any) {
	if t.Data.bytes() == 0 {
		return
	}
	rt, elem := t.Data.mem.ctx.rt, t.Data.elem
	type walkKey struct {
		name string
		elem *element
		rank int
	}
	k := rt.helper(op, walkKey{name, elem, w.Rank}, name, func() string { return w.Source(elem.typ) })
	args := []any{t.Data, from, threads, w.Size, w.To, w.From}
	rt.launchKernel(op, k, &Config{Request: geometry.Linear(threads)}, args)
}
