package gpurt

import (
	"fmt"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

// syncsGrid reports whether the blocks of a launch wait for each other.
func (fn *function) syncsGrid() bool { return fn.code != nil && fn.code.SyncsGrid }

// A cooperativeDriver is a view of a driver that starts a launch only when all its blocks can run.
// Two ordinary launches in different streams could each hold half of the device, and wait for ever.
type cooperativeDriver struct {
	driver.Driver
	paramOffsets []int
}

func (d cooperativeDriver) LaunchKernel(ctx driver.Context, f driver.Function, grid, block [3]int, shared int,
	stream driver.Stream, params []byte,
) error {
	return d.LaunchCooperativeKernel(ctx, f, grid, block, shared, stream, params, d.paramOffsets)
}

// launcher returns the view of drv through which fn is launched.
func (fn *function) launcher(drv driver.Driver) driver.Driver {
	if fn.syncsGrid() {
		return cooperativeDriver{drv, fn.paramOffsets}
	}
	return drv
}

// admitResident checks that all blocks of a launch fit on the device at once.
func (fn *function) admitResident(shape kernel.Shape) error {
	c, threads := fn.image.ctx, shape.Block[0]*shape.Block[1]*shape.Block[2]
	each, err := c.drv.OccupancyMaxActiveBlocksPerMultiprocessor(c.handle, fn.handle, threads, shape.SharedBytes)
	if err != nil {
		return err
	}
	multiprocessors, err := c.drv.DeviceGetAttribute(driver.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, c.dev.handle)
	if err != nil {
		return err
	}
	if blocks, fit := shape.Grid[0]*shape.Grid[1]*shape.Grid[2], each*multiprocessors; blocks > fit {
		return fmt.Errorf("%s uses gpu.SyncGrid, so its %d blocks must run at once, but %d blocks of %d threads fit on %v: "+
			"launch at most that many, and let each thread loop", fn.name, blocks, fit, threads, c.dev)
	}
	return nil
}
