package libcuda

import (
	"runtime"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/gpurepl/gpurepl/internal/driver"
)

func (l *Library) TensorMapEncodeTiled(ctx driver.Context, dataType driver.TensorMapDataType, address driver.DevicePtr,
	sizes, strides, box, steps []int, interleave driver.TensorMapInterleave, swizzle driver.TensorMapSwizzle,
	promotion driver.TensorMapL2Promotion, fill driver.TensorMapFloatOOBFill,
) (tensorMap driver.TensorMap, err error) {
	if err = driver.CheckTensorLists(sizes, strides, box, steps); err != nil {
		return
	}
	err = l.enter(cuTensorMapEncodeTiled, ctx, sizeRange.check("a size", sizes...),
		sizeRange.check("a stride", strides...),
		uintRange.check("a side of the box", box...), uintRange.check("a step", steps...))
	if err != nil {
		return
	}
	defer runtime.UnlockOSThread()
	// The result must be aligned to its size. SyscallN keeps all of c on the heap, where it does not move.
	const size = unsafe.Sizeof(tensorMap)
	c := new(struct {
		room           [2 * size]byte
		sizes, strides [driver.MaxTensorRank]int
		box, steps     [driver.MaxTensorRank]uint32
	})
	copy(c.sizes[:], sizes)
	copy(c.strides[:], strides)
	for i := range sizes {
		c.box[i], c.steps[i] = uint32(box[i]), uint32(steps[i])
	}
	out := c.room[-uintptr(unsafe.Pointer(&c.room))%size:]
	r, _, _ := purego.SyscallN(l.addr[cuTensorMapEncodeTiled], uintptr(unsafe.Pointer(&out[0])), uintptr(dataType),
		uintptr(len(sizes)), uintptr(address), uintptr(unsafe.Pointer(&c.sizes)), uintptr(unsafe.Pointer(&c.strides)),
		uintptr(unsafe.Pointer(&c.box)), uintptr(unsafe.Pointer(&c.steps)),
		uintptr(interleave), uintptr(swizzle), uintptr(promotion), uintptr(fill))
	return driver.TensorMap(out), l.result(cuTensorMapEncodeTiled, r)
}
