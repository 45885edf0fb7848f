package cu

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/driver"
)

// LaunchKernel queues a kernel. Each argument is a [DevicePtr], a number, a boolean, or an array or
// struct of those, with the size of its parameter: an int32 for C's int, a float32 for its float.
// A lone []byte is taken as the whole parameter buffer, as with CU_LAUNCH_PARAM_BUFFER_POINTER.
func LaunchKernel(
	f Function, gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes int, stream Stream, args ...any,
) error {
	return process.LaunchKernel(f, gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes, stream, args...)
}

func (b binding) LaunchKernel(
	f Function, gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes int, stream Stream, args ...any,
) error {
	d, ctx, err := b.target("cuLaunchKernel")
	if err != nil {
		return err
	}
	params, _, err := pack("cuLaunchKernel", d, ctx, driver.Function(f), args)
	if err != nil {
		return err
	}
	return d.LaunchKernel(ctx, driver.Function(f), [3]int{gridX, gridY, gridZ}, [3]int{blockX, blockY, blockZ}, sharedBytes, driver.Stream(stream), params)
}

// LaunchCooperativeKernel is LaunchKernel for a kernel whose blocks must all run at once.
// It takes no []byte for the whole buffer.
func LaunchCooperativeKernel(f Function, gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes int, stream Stream,
	args ...any,
) error {
	return process.LaunchCooperativeKernel(f, gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes, stream, args...)
}

func (b binding) LaunchCooperativeKernel(f Function, gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes int,
	stream Stream, args ...any,
) error {
	const call = "cuLaunchCooperativeKernel"
	d, ctx, err := b.target(call)
	if err != nil {
		return err
	}
	params, offsets, err := pack(call, d, ctx, driver.Function(f), args)
	if err != nil {
		return err
	}
	if len(offsets) != len(args) || slices.Contains(offsets, len(params)) {
		return driver.Fail(call, driver.CUDA_ERROR_INVALID_VALUE, "it needs each argument by itself, and none empty")
	}
	grid, block := [3]int{gridX, gridY, gridZ}, [3]int{blockX, blockY, blockZ}
	return d.LaunchCooperativeKernel(ctx, driver.Function(f), grid, block, sharedBytes, driver.Stream(stream), params, offsets)
}

// pack lays out a kernel's arguments. It follows and checks the kernel's own layout if the driver
// tells it, as it does from CUDA 12.4. Otherwise each argument is aligned as Go aligns it.
func pack(
	call string, d driver.Driver, ctx driver.Context, f driver.Function, args []any,
) (params []byte, offsets []int, err error) {
	refuse := func(format string, args ...any) ([]byte, []int, error) {
		return nil, nil, driver.Fail(call, driver.CUDA_ERROR_INVALID_VALUE, format, args...)
	}
	if len(args) == 1 {
		if params, ok := args[0].([]byte); ok {
			return params, nil, nil
		}
	}
	if _, _, err := d.FuncGetParamInfo(ctx, f, len(args)); err == nil {
		return refuse("the kernel takes more than %d arguments", len(args))
	}
	for i, arg := range args {
		t := reflect.TypeOf(arg)
		if t == nil || !plain(t) {
			return refuse("argument %d is a %T; want a DevicePtr, a number, or an array or struct of those", i+1, arg)
		}
		offset, size, err := d.FuncGetParamInfo(ctx, f, i)
		switch {
		case driver.CodeOf(err) == driver.CUDA_ERROR_INVALID_VALUE:
			return refuse("the kernel takes %d arguments, not %d", i, len(args))
		case err != nil: // the launch repeats any failure that matters
			offset = (len(params) + t.Align() - 1) / t.Align() * t.Align()
		case size != int(t.Size()):
			return refuse("argument %d, of type %T, has %d bytes, and its parameter has %d", i+1, arg, t.Size(), size)
		}
		value := reflect.New(t)
		value.Elem().Set(reflect.ValueOf(arg))
		params = append(params, make([]byte, max(offset-len(params), 0))...)
		offsets = append(offsets, len(params))
		params = append(params, unsafe.Slice((*byte)(value.UnsafePointer()), t.Size())...)
	}
	return params, offsets, nil
}

// OccupancyMaxPotentialBlockSize suggests the block size that fills a multiprocessor best, and how
// many such blocks fill the device. A block's dynamic shared memory is sharedFor its size or, if
// that is nil, sharedBytes. A blockSizeLimit of 0 is none.
func OccupancyMaxPotentialBlockSize(
	f Function, sharedFor func(blockSize int) int, sharedBytes, blockSizeLimit int,
) (minGridSize, blockSize int, err error) {
	return process.OccupancyMaxPotentialBlockSize(f, sharedFor, sharedBytes, blockSizeLimit)
}

func (b binding) OccupancyMaxPotentialBlockSize(
	f Function, sharedFor func(blockSize int) int, sharedBytes, blockSizeLimit int,
) (minGridSize, blockSize int, err error) {
	d, ctx, err := b.target("cuOccupancyMaxPotentialBlockSize")
	switch {
	case err != nil:
		return 0, 0, err
	case sharedFor != nil:
		return driver.BestBlockSize(d, ctx, driver.Function(f), sharedFor, blockSizeLimit)
	}
	return d.OccupancyMaxPotentialBlockSize(ctx, driver.Function(f), sharedBytes, blockSizeLimit)
}

// OccupancyMaxPotentialBlockSizeWithFlags is OccupancyMaxPotentialBlockSize with flags.
// With sharedFor, the flags are only checked.
func OccupancyMaxPotentialBlockSizeWithFlags(
	f Function, sharedFor func(blockSize int) int, sharedBytes, blockSizeLimit int, flags OccupancyFlags,
) (minGridSize, blockSize int, err error) {
	return process.OccupancyMaxPotentialBlockSizeWithFlags(f, sharedFor, sharedBytes, blockSizeLimit, flags)
}

func (b binding) OccupancyMaxPotentialBlockSizeWithFlags(
	f Function, sharedFor func(blockSize int) int, sharedBytes, blockSizeLimit int, flags OccupancyFlags,
) (minGridSize, blockSize int, err error) {
	d, ctx, err := b.target("cuOccupancyMaxPotentialBlockSizeWithFlags")
	if err != nil {
		return 0, 0, err
	}
	minGridSize, blockSize, err = d.OccupancyMaxPotentialBlockSizeWithFlags(ctx, driver.Function(f), sharedBytes, blockSizeLimit, driver.OccupancyFlags(flags))
	if err != nil || sharedFor == nil {
		return minGridSize, blockSize, err
	}
	return b.OccupancyMaxPotentialBlockSize(f, sharedFor, 0, blockSizeLimit)
}
