package gpurt

import (
	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/kernel"
	"github.com/gpurepl/gpurepl/internal/kernel/tensor"
)

// This file has what algo.MatMul needs of a Task.

// BeginProduct starts a task for c = a x b, and checks the shapes.
func (rt *Runtime) BeginProduct(op string, c, a, b Tensor) *Task {
	t := rt.Begin(op, []*Array{c.must(op), a.must(op), b.must(op)})
	sc, sa, sb := c.Layout.Shape(), a.Layout.Shape(), b.Layout.Shape()
	row, col := len(sc)-2, len(sc)-1
	switch {
	case len(sc) != 2 && len(sc) != 3 || len(sa) != len(sc) || len(sb) != len(sc):
		t.Failf("c, a and b must all have 2 axes, or all 3, but their shapes are %v, %v and %v", sc, sa, sb)
	case row > 0 && (sa[0] != sc[0] || sb[0] != sc[0]):
		t.Failf("batch size mismatch: c is %v, a is %v and b is %v", sc, sa, sb)
	case sa[col] != sb[row]:
		t.Failf("shape mismatch: a is %v and b is %v, so their inner sizes are %d and %d", sa, sb, sa[col], sb[row])
	case sc[row] != sa[row] || sc[col] != sb[col]:
		t.Failf("shape mismatch: the product of %v and %v is %d x %d, but c is %v", sa, sb, sa[row], sb[col], sc)
	case c.shares(a):
		t.Failf("c and a share elements: clone one of them")
	case c.shares(b):
		t.Failf("c and b share elements: clone one of them")
	}
	return t
}

func (t Tensor) shares(other Tensor) bool {
	if !t.Data.overlaps(other.Data) {
		return false
	}
	size, distance := t.Data.elem.size, int(other.Data.ptr)-int(t.Data.ptr)
	return size != other.Data.elem.size || distance%size != 0 || t.Layout.Shares(other.Layout, distance/size)
}

// Batched returns a tensor of 2 or 3 axes as one of 3. The stride of an axis of size 1 becomes
// 0, or 1 for the last, so that it says nothing about the tensor's order or alignment.
func (t Tensor) Batched() Tensor {
	l := &t.Layout
	if l.Rank == 2 {
		l.Rank = 3
		l.Size = [tensor.MaxRank]int{1, l.Size[0], l.Size[1], 1, 1}
		l.Stride = [tensor.MaxRank]int{0, l.Stride[0], l.Stride[1]}
	}
	for axis, unused := range [3]int{0, 0, 1} {
		if l.Size[axis] == 1 {
			l.Stride[axis] = unused
		}
	}
	return t
}

// RowsAligned reports whether each row of a batched tensor is contiguous, and starts on a multiple of some bytes.
func (t Tensor) RowsAligned(bytes int) bool {
	stride := t.Layout.Stride
	return stride[2] == 1 && (int(t.Data.ptr)|(stride[0]|stride[1])*t.Data.elem.size)%bytes == 0
}

// ScratchRows returns a scratch tensor like a batched one, whose rows are padded to a multiple of some bytes.
func (t *Task) ScratchRows(like Tensor, bytes int) Tensor {
	size, elem := like.Layout.Size, like.Data.elem
	width := alignUp(size[2], bytes/elem.size)
	return t.newScratch(elem, size[0]*size[1]*width).Reshape([]int{size[0], size[1], width})
}

// Hardware is what the choice of a kernel depends on.
type Hardware struct {
	SM              int // the compute capability, or that of the GPUs whose form $GPUREPL_TILES asks for
	Multiprocessors int
}

// Hardware describes the task's device.
func (t *Task) Hardware() Hardware {
	d := t.ctx.dev
	count, err := d.drv.DeviceGetAttribute(driver.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, d.handle)
	t.ctx.check(t.op, err)
	h := Hardware{d.limits.sm, count}
	if form := d.machine([3]int{}).Form; form != kernel.TileFormOf(h.SM) {
		h.SM = [...]int{kernel.ScalarForm: 70, kernel.WarpForm: 80}[form]
	}
	return h
}
