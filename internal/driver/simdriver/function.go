package simdriver

import (
	"cmp"
	"math"
	"slices"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/sim"
	"github.com/gpurepl/gpurepl/internal/sim/report"
)

type function struct {
	ctx        *context
	kernel     *sim.Kernel
	attributes map[driver.FuncAttribute]int
}

func newFunction(c *context, k *sim.Kernel) *function {
	const maxRegisters = 255
	required := k.RequiredBlock[0] * k.RequiredBlock[1] * k.RequiredBlock[2]
	mustBeSet := 0
	if k.NeedsCluster {
		mustBeSet = 1
	}
	return &function{c, k, map[driver.FuncAttribute]int{
		driver.CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: min(cmp.Or(required,
			k.MaxThreads, maxThreadsPerBlock), maxThreadsPerBlock),
		driver.CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES:                k.SharedBytes,
		driver.CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES:                 k.ConstBytes,
		driver.CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES:                 k.LocalBytes,
		driver.CU_FUNC_ATTRIBUTE_NUM_REGS:                         min(k.Registers, maxRegisters),
		driver.CU_FUNC_ATTRIBUTE_PTX_VERSION:                      10*major + minor,
		driver.CU_FUNC_ATTRIBUTE_BINARY_VERSION:                   10*major + minor,
		driver.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:    max(sharedPerBlock-k.SharedBytes, 0),
		driver.CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT: -1,
		driver.CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET:         mustBeSet,
		driver.CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH:           k.RequiredCluster[0],
		driver.CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT:          k.RequiredCluster[1],
		driver.CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH:           k.RequiredCluster[2],
	}}
}

// cluster returns the shape of the kernel's clusters, and checks it for a grid.
func (f *function) cluster(grid [3]int) (shape [3]int, err error) {
	for axis := range shape {
		shape[axis] = f.attributes[driver.CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH+driver.FuncAttribute(axis)]
	}
	limit := sim.MaxPortableCluster
	if f.attributes[driver.CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED] != 0 {
		limit = sim.MaxCluster
	}
	return shape, f.kernel.ValidateCluster(grid, shape, limit)
}

func (d *Driver) FuncGetAttribute(ctx driver.Context, attr driver.FuncAttribute, handle driver.Function) (int, error) {
	r := d.beginIn("cuFuncGetAttribute", ctx)
	defer r.end()
	f := find[function](r, handle, "kernel")
	if !r.require(attr.Named(), "there is no %v", attr) {
		return 0, r.err
	}
	return f.attributes[attr], nil
}

func (d *Driver) FuncGetParamInfo(
	ctx driver.Context, handle driver.Function, index int,
) (offset, bytes int, err error) {
	r := d.beginIn("cuFuncGetParamInfo", ctx)
	defer r.end()
	f := find[function](r, handle, "kernel")
	if r.err != nil || !r.require(index >= 0 && index < len(f.kernel.Params),
		"kernel %s has no parameter %d", f.kernel.Name, index) {
		return 0, 0, r.err
	}
	return f.kernel.Params[index].Offset, f.kernel.Params[index].Size, nil
}

func (d *Driver) FuncSetAttribute(
	ctx driver.Context, handle driver.Function, attr driver.FuncAttribute, value int,
) error {
	r := d.beginIn("cuFuncSetAttribute", ctx)
	defer r.end()
	f := find[function](r, handle, "kernel")
	if r.err != nil {
		return r.err
	}
	var low, high int
	switch attr {
	case driver.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
		high = sim.MaxSharedBytes - f.kernel.SharedBytes
	case driver.CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT:
		low, high = -1, 100
	case driver.CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH, driver.CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT,
		driver.CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH:
		if high = math.MaxInt32; f.kernel.RequiredCluster != [3]int{} {
			return r.fail(driver.CUDA_ERROR_NOT_PERMITTED, "kernel %s has its clusters' shape in its code",
				f.kernel.Name)
		}
	case driver.CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED:
		high = 1
	default:
		return r.fail(driver.CUDA_ERROR_INVALID_VALUE, "%v cannot be set", attr)
	}
	if r.require(low <= value && value <= high, "%v must be from %d to %d, not %d", attr, low, high, value) {
		f.attributes[attr] = value
	}
	return r.err
}

// FuncSetCacheConfig only checks its arguments: the setting is a hint, and there is no cache.
func (d *Driver) FuncSetCacheConfig(ctx driver.Context, handle driver.Function, config driver.FuncCache) error {
	r := d.beginIn("cuFuncSetCacheConfig", ctx)
	defer r.end()
	find[function](r, handle, "kernel")
	r.require(config.Named(), "there is no %v", config)
	return r.err
}

func (d *Driver) LaunchKernel(
	ctx driver.Context, handle driver.Function, grid, block [3]int, sharedBytes int, in driver.Stream, params []byte,
) error {
	r := d.beginIn("cuLaunchKernel", ctx)
	defer r.end()
	f, s := find[function](r, handle, "kernel"), r.stream(in)
	if r.err != nil || f.ctx != s.ctx {
		return r.fail(driver.CUDA_ERROR_INVALID_HANDLE, "the kernel and the stream belong to different contexts")
	}
	k, limit := f.kernel, f.attributes[driver.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES]
	if err := k.Validate(grid, block, sharedBytes); err != nil {
		return r.fail(driver.CUDA_ERROR_INVALID_VALUE, "%w", err)
	}
	cluster, err := f.cluster(grid)
	if err != nil {
		return r.fail(driver.CUDA_ERROR_INVALID_CLUSTER_SIZE, "%w", err)
	}
	r.require(sharedBytes <= limit, "%d bytes of dynamic shared memory are more than the kernel's limit of %d",
		sharedBytes, limit)
	if len(params) != k.ParamBytes {
		code := driver.CUDA_ERROR_INVALID_VALUE
		if len(params) > k.ParamBytes {
			code = driver.CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES
		}
		return r.fail(code, "kernel %s takes %d bytes of parameters, not %d", k.Name, k.ParamBytes, len(params))
	}
	if r.err != nil {
		return r.err
	}
	stopped := d.queue.stopped
	launch := sim.Launch{
		Grid: grid, Block: block, Cluster: cluster, SharedBytes: sharedBytes,
		Params: slices.Clone(params), Owners: f.ctx.reach,
	}
	r.submit(s, k.Name, func(op *sim.Op) (report.Result, error) { return d.engine.Run(stopped, op, k, launch) })
	return nil
}

// OccupancyMaxActiveBlocksPerMultiprocessor counts threads and shared memory.
// The simulator allocates no registers.
func (d *Driver) OccupancyMaxActiveBlocksPerMultiprocessor(
	ctx driver.Context, handle driver.Function, blockSize, sharedBytes int,
) (int, error) {
	r := d.beginIn("cuOccupancyMaxActiveBlocksPerMultiprocessor", ctx)
	defer r.end()
	f := find[function](r, handle, "kernel")
	r.require(blockSize > 0, "blockSize cannot be %d", blockSize)
	if !r.require(sharedBytes >= 0, "sharedBytes cannot be %d", sharedBytes) ||
		blockSize > maxThreadsPerBlock ||
		sharedBytes > f.attributes[driver.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES] {
		return 0, r.err
	}
	return sim.Occupancy(blockSize, f.kernel.SharedBytes+sharedBytes).Blocks(), nil
}

func (d *Driver) OccupancyMaxPotentialBlockSize(
	ctx driver.Context, f driver.Function, sharedBytes, blockSizeLimit int,
) (int, int, error) {
	return driver.BestBlockSize(d, ctx, f, func(int) int { return sharedBytes }, blockSizeLimit)
}

func (d *Driver) OccupancyMaxPotentialBlockSizeWithFlags(
	ctx driver.Context, f driver.Function, sharedBytes, blockSizeLimit int, flags driver.OccupancyFlags,
) (int, int, error) {
	if !flags.Named() {
		return 0, 0, driver.Fail("cuOccupancyMaxPotentialBlockSizeWithFlags",
			driver.CUDA_ERROR_INVALID_VALUE, "unknown flags %v", flags)
	}
	return d.OccupancyMaxPotentialBlockSize(ctx, f, sharedBytes, blockSizeLimit)
}
