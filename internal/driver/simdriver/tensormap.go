package simdriver

import (
	"errors"
	"math"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/sim/tensormap"
)

// elements is needed because the driver and PTX number the types differently.
var elements = [...]tensormap.Element{
	tensormap.U8, tensormap.U16, tensormap.U32, tensormap.S32, tensormap.U64, tensormap.S64, tensormap.F16,
	tensormap.F32, tensormap.F64, tensormap.BF16, tensormap.F32FTZ, tensormap.TF32, tensormap.TF32FTZ,
}

func (d *Driver) TensorMapEncodeTiled(ctx driver.Context, dataType driver.TensorMapDataType, address driver.DevicePtr,
	sizes, strides, box, steps []int, interleave driver.TensorMapInterleave, swizzle driver.TensorMapSwizzle,
	promotion driver.TensorMapL2Promotion, fill driver.TensorMapFloatOOBFill,
) (encoded driver.TensorMap, err error) {
	if err := driver.CheckTensorLists(sizes, strides, box, steps); err != nil {
		return encoded, err
	}
	r := d.beginIn("cuTensorMapEncodeTiled", ctx)
	defer r.end()
	for _, setting := range []interface{ Named() bool }{dataType, interleave, swizzle, promotion, fill} {
		r.require(setting.Named(), "there is no %v", setting)
	}
	if r.err != nil {
		return encoded, r.err
	}
	m := tensormap.Map{
		Address: uint64(address), Rank: uint8(len(sizes)), Element: elements[dataType], Interleave: uint8(interleave),
		Swizzle: tensormap.Swizzle(swizzle), FillNaN: fill != driver.CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE,
	}
	narrow := func(n int) uint32 { return uint32(min(max(n, math.MinInt32), math.MaxInt32)) }
	for axis, size := range sizes {
		m.Sizes[axis], m.Box[axis], m.Steps[axis] = uint64(size), narrow(box[axis]), narrow(steps[axis])
	}
	for axis, stride := range strides {
		m.Strides[axis] = uint64(stride)
	}
	switch err := m.Check(); {
	case errors.Is(err, tensormap.ErrInterleaved):
		return encoded, r.fail(driver.CUDA_ERROR_NOT_SUPPORTED, "%w", err)
	case err != nil:
		return encoded, r.fail(driver.CUDA_ERROR_INVALID_VALUE, "%w", err)
	}
	m.Encode(encoded[:])
	return encoded, nil
}
