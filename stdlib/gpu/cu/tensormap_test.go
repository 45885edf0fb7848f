package cu

import "testing"

// Package difftest of the simulator has the copies that use the maps.
func TestTensorMapLimits(t *testing.T) {
	type tensor struct {
		dataType                   TensorMapDataType
		offset                     DevicePtr
		sizes, strides, box, steps []int
		swizzle                    TensorMapSwizzle
		fill                       TensorMapFloatOOBFill
	}
	each(t, func(r rig) {
		base := must(MemAlloc(1 << 16))
		for _, c := range []struct {
			name   string
			valid  bool
			change func(*tensor)
		}{
			{"a matrix", true, func(*tensor) {}},
			{"a vector", true, func(t *tensor) { t.sizes, t.strides, t.box, t.steps = []int{7}, nil, []int{8}, []int{1} }},
			{"rows that overlap", true, func(t *tensor) { t.strides[0] = 16 }},
			{"a stride of 0", true, func(t *tensor) { t.strides[0] = 0 }},
			{"the greatest size", true, func(t *tensor) { t.sizes[1] = 1 << 32 }},
			{"no axis", false, func(t *tensor) { t.sizes = nil }},
			{"a stride too many", false, func(t *tensor) { t.strides = []int{2, 256} }},
			{"an odd address", false, func(t *tensor) { t.offset = 8 }},
			{"an odd stride", false, func(t *tensor) { t.strides[0] = 264 }},
			{"a huge stride", false, func(t *tensor) { t.strides[0] = 1 << 40 }},
			{"a size of 0", false, func(t *tensor) { t.sizes[1] = 0 }},
			{"a negative size", false, func(t *tensor) { t.sizes[1] = -1 }},
			{"a tall box", false, func(t *tensor) { t.box[1] = 257 }},
			{"an odd box", false, func(t *tensor) { t.box[0] = 4 }},
			{"a box wider than its swizzle", false, func(t *tensor) { t.swizzle = CU_TENSOR_MAP_SWIZZLE_64B }},
			{"a box larger than shared memory", false, func(t *tensor) {
				t.dataType, t.swizzle, t.box = CU_TENSOR_MAP_DATA_TYPE_FLOAT32, CU_TENSOR_MAP_SWIZZLE_NONE, []int{256, 256}
			}},
			{"a long step", false, func(t *tensor) { t.steps[1] = 9 }},
			{"an unknown type", false, func(t *tensor) { t.dataType = 99 }},
			{"integers filled with NaN", false, func(t *tensor) {
				t.dataType, t.fill = CU_TENSOR_MAP_DATA_TYPE_UINT16, CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA
			}},
		} {
			x := tensor{
				dataType: CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, swizzle: CU_TENSOR_MAP_SWIZZLE_128B,
				sizes: []int{100, 50}, strides: []int{256}, box: []int{64, 16}, steps: []int{1, 1},
			}
			c.change(&x)
			encoded, err := TensorMapEncodeTiled(x.dataType, base+x.offset, x.sizes, x.strides, x.box, x.steps,
				CU_TENSOR_MAP_INTERLEAVE_NONE, x.swizzle, CU_TENSOR_MAP_L2_PROMOTION_NONE, x.fill)
			r.true(c.valid == (err == nil), "%s: %v", c.name, err)
			if err == nil {
				r.true(encoded != TensorMap{}, "%s gives an empty map", c.name)
			} else {
				r.fails(err, CUDA_ERROR_INVALID_VALUE)
			}
		}
	})
}
