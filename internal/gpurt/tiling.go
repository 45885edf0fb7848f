package gpurt

import (
	"encoding/binary"
	"fmt"
	"os"
	"slices"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

// This file has what launches do for kernels that use package tiles.

// tileForms has the values of $GPUREPL_TILES, with the best form that each allows.
var tileForms = map[string]kernel.TileForm{
	"": kernel.GroupForm, "portable": kernel.WarpForm, "scalar": kernel.ScalarForm,
}

// machine describes the device for a block of a size, which may be zeros.
func (d *Device) machine(block [3]int) kernel.Machine {
	setting := os.Getenv("GPUREPL_TILES")
	allowed, ok := tileForms[setting]
	if !ok {
		d.rt.failf("Launch", "GPUREPL_TILES is %q, but it must be portable, scalar or empty", setting)
	}
	return kernel.Machine{Form: min(d.limits.tileForm, allowed), SharedBytes: d.limits.shared, Block: block}
}

// bestTileForm leaves out the tensor maps if the driver cannot tell where their parameter lies.
func bestTileForm(drv driver.Driver, sm int) kernel.TileForm {
	const firstWithParamInfo = 12040
	if version, err := drv.DriverGetVersion(); err != nil || version < firstWithParamInfo {
		return min(kernel.TileFormOf(sm), kernel.WarpForm)
	}
	return kernel.TileFormOf(sm)
}

// machineFor returns what tells the machine of a call, which without a launch is the current device.
func (rt *Runtime) machineFor(call *kernel.Call) func() kernel.Machine {
	if call.Machine != nil {
		return call.Machine
	}
	return func() kernel.Machine { return rt.open("Compile").dev.machine([3]int{}) }
}

// suits reports whether the unit was translated for the machine of a call, or for any.
func (u *unit) suits(call *kernel.Call) bool {
	return u.Template.Tiling == nil || u.Template.Tiling.Machine == u.program.rt.machineFor(call)()
}

// A destination is where a job runs. Until its arrays have told, that is taken to be the current device.
type destination struct {
	ctx   *context
	block [3]int
	tell  func() kernel.Machine // made once for each job
}

func (j *job) aim(cfg *Config) {
	to := &j.destination
	if to.ctx, to.block = nil, [3]int{}; cfg.Block.Given() {
		to.block = cfg.Block.Size()
	}
	if to.tell == nil {
		to.tell = func() kernel.Machine {
			if to.ctx == nil {
				return j.rt.open(j.op).dev.machine(to.block)
			}
			return to.ctx.dev.machine(to.block)
		}
	}
	j.call.Machine = to.tell
}

// withTiles returns the configuration with the tiles' shared memory, and completes the parameters.
func (j *job) withTiles(cfg *Config, c *context, name string, t *kernel.Tiling) *Config {
	switch {
	case !cfg.Block.Given() || cfg.Block.Size() != [3]int{t.Threads, 1, 1}:
		j.must(fmt.Errorf("%s uses package tiles, so its launch needs Block(%d)", name, t.Threads))
	case cfg.Shared != 0:
		j.must(fmt.Errorf("%s uses package tiles, which sets the dynamic shared memory: leave out Shared", name))
	}
	for i, m := range t.Maps {
		if encoded, ok := j.encodeMap(c, m); ok {
			copy(j.params[t.MapsAt+i*kernel.TensorMapBytes:], encoded[:])
			j.params[m.UsableAt] = 1
		}
	}
	tiled := *cfg
	tiled.Shared = t.SharedBytes
	return &tiled
}

// encodeMap reports false for a tensor that the hardware cannot copy in bulk.
func (j *job) encodeMap(c *context, m kernel.TensorMap) (driver.TensorMap, bool) {
	read := func(w kernel.Word) int {
		if w.IsParam {
			return int(binary.LittleEndian.Uint64(j.params[w.Value:]))
		}
		return w.Value
	}
	const align, maxStride = 16, 1 << 40
	rank, address := len(m.Size), read(m.Address)+read(m.Offset)*m.ElemSize
	ok := address%align == 0 && read(m.Stride[rank-1]) == 1
	var sizes, strides []int // from the last axis
	for axis := rank - 1; axis >= 0; axis-- {
		size, stride := read(m.Size[axis]), read(m.Stride[axis])*m.ElemSize
		if size == 1 || axis == rank-1 {
			stride = align // it is never used
		}
		ok = ok && 0 < size && size <= kernel.MaxMappedSize && stride%align == 0 && stride < maxStride
		sizes, strides = append(sizes, size), append(strides, stride)
	}
	if !ok {
		return driver.TensorMap{}, false
	}
	steps := slices.Repeat([]int{1}, rank)
	box := slices.Concat([]int{kernel.BoxBytes / m.ElemSize, m.BoxRows}, steps[2:])
	dataType := driver.CU_TENSOR_MAP_DATA_TYPE_UINT16
	if m.ElemSize == 4 {
		dataType = driver.CU_TENSOR_MAP_DATA_TYPE_UINT32
	}
	encoded, err := c.drv.TensorMapEncodeTiled(c.handle, dataType, driver.DevicePtr(address),
		sizes, strides[1:], box, steps,
		driver.CU_TENSOR_MAP_INTERLEAVE_NONE, driver.CU_TENSOR_MAP_SWIZZLE_128B,
		driver.CU_TENSOR_MAP_L2_PROMOTION_L2_128B, driver.CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE)
	c.check(j.op, err)
	return encoded, true
}

// locateMaps asks where the tensor maps lie. A GPU aligns their address, and its parameters do not
// start on such a multiple, so their offset is not the one that the compiler can compute.
func (fn *function) locateMaps() error {
	t, c := fn.code.Tiling, fn.image.ctx
	if t == nil || len(t.Maps) == 0 {
		return nil
	}
	offset, size, err := c.drv.FuncGetParamInfo(c.handle, fn.handle, t.MapsParam)
	fn.mapsAt, fn.statusAt = offset, offset+size
	fn.paramOffsets = append(fn.paramOffsets[:t.MapsParam], fn.mapsAt, fn.statusAt)
	return err
}

// placeMaps returns the parameters with the tensor maps where the driver wants them.
func (fn *function) placeMaps(params []byte) []byte {
	if fn.mapsAt == 0 {
		return params
	}
	before := make([]byte, fn.mapsAt, len(params)+kernel.TensorMapAlign)
	copy(before, params[:fn.code.Tiling.MapsAt])
	return append(before, params[fn.code.Tiling.MapsAt:]...)
}
