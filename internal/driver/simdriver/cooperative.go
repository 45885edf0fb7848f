package simdriver

import (
	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/sim"
)

// LaunchCooperativeKernel adds only a GPU's limit: in any launch, blocks that wait get company.
func (d *Driver) LaunchCooperativeKernel(ctx driver.Context, f driver.Function, grid, block [3]int, sharedBytes int,
	stream driver.Stream, params []byte, _ []int,
) error {
	each, err := d.OccupancyMaxActiveBlocksPerMultiprocessor(ctx, f, block[0]*block[1]*block[2], sharedBytes)
	if blocks, fit := grid[0]*grid[1]*grid[2], each*sim.Multiprocessors; err == nil && blocks > fit {
		return driver.Fail("cuLaunchCooperativeKernel", driver.CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE,
			"it has %d blocks, and %d fit at once", blocks, fit)
	}
	return d.LaunchKernel(ctx, f, grid, block, sharedBytes, stream, params)
}
