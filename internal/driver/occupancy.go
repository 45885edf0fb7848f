package driver

// BestBlockSize does what OccupancyMaxPotentialBlockSize does, for a kernel whose dynamic shared
// memory depends on its block size. A limit of 0 is none.
func BestBlockSize(
	d Driver, ctx Context, f Function, sharedFor func(blockSize int) int, limit int,
) (minGridSize, blockSize int, err error) {
	const warp = 32
	if limit < 0 {
		return 0, 0, Fail("cuOccupancyMaxPotentialBlockSize", CUDA_ERROR_INVALID_VALUE,
			"the limit of the block size is %d", limit)
	}
	largest, err := d.FuncGetAttribute(ctx, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, f)
	if err != nil {
		return 0, 0, err
	}
	if limit > 0 {
		largest = min(largest, limit)
	}
	dev, err := d.CtxGetDevice(ctx)
	if err != nil {
		return 0, 0, err
	}
	processors, err := d.DeviceGetAttribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, dev)
	if err != nil {
		return 0, 0, err
	}
	resident := 0
	for size := largest; size > 0; size = (size - 1) / warp * warp {
		blocks, err := d.OccupancyMaxActiveBlocksPerMultiprocessor(ctx, f, size, sharedFor(size))
		if err != nil {
			return 0, 0, err
		}
		if blocks*size > resident {
			resident, minGridSize, blockSize = blocks*size, blocks*processors, size
		}
	}
	return minGridSize, blockSize, nil
}
