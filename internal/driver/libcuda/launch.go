package libcuda

import (
	"runtime"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/gpurepl/gpurepl/internal/driver"
)

// The keys of cuLaunchKernel's last argument.
const (
	launchParamBufferPointer = 1
	launchParamBufferSize    = 2
)

// An extra is that argument: a list of keys and values, then the size that one of them points to.
type extra struct {
	bufferKey uintptr
	buffer    *byte
	sizeKey   uintptr
	sizeAt    *int
	end       uintptr
	size      int
	call      launchCall
}

// A launchCall is a call of cuCtxSetCurrent, and unless that fails one of cuLaunchKernel.
type launchCall struct {
	setCurrent, ctx uintptr
	launch          uintptr
	args            [11]uintptr
}

var extras = sync.Pool{New: func() any { return newExtra() }}

func newExtra() *extra {
	e := &extra{bufferKey: launchParamBufferPointer, sizeKey: launchParamBufferSize}
	e.sizeAt = &e.size
	return e
}

func (l *Library) LaunchKernel(
	ctx driver.Context, f driver.Function, grid, block [3]int, sharedBytes int, stream driver.Stream, params []byte,
) error {
	if err := l.admit(cuLaunchKernel, ctx, l.live(kindFunction, uintptr(f)), l.live(kindStream, uintptr(stream)),
		uintRange.check("a dimension", grid[0], grid[1], grid[2], block[0], block[1], block[2]),
		uintRange.check("sharedBytes", sharedBytes)); err != nil {
		return err
	}
	e := extras.Get().(*extra)
	c := &e.call
	c.setCurrent, c.ctx, c.launch = l.addr[cuCtxSetCurrent], uintptr(ctx), l.addr[cuLaunchKernel]
	c.args = [...]uintptr{uintptr(f),
		uintptr(grid[0]), uintptr(grid[1]), uintptr(grid[2]), uintptr(block[0]), uintptr(block[1]), uintptr(block[2]),
		uintptr(sharedBytes), uintptr(stream), 0, 0}
	if len(params) > 0 {
		e.buffer, e.size = &params[0], len(params)
		c.args[len(c.args)-1] = uintptr(unsafe.Pointer(e)) // e is on the heap, and is used again below
	}
	r := c.run()
	e.buffer = nil
	extras.Put(e)
	return l.result(cuLaunchKernel, r)
}

func (l *Library) OccupancyMaxPotentialBlockSize(
	ctx driver.Context, f driver.Function, sharedBytes, blockSizeLimit int,
) (minGridSize, blockSize int, err error) {
	return l.suggest(cuOccupancyMaxPotentialBlockSize, ctx, f, sharedBytes, blockSizeLimit, 0)
}

func (l *Library) OccupancyMaxPotentialBlockSizeWithFlags(
	ctx driver.Context, f driver.Function, sharedBytes, blockSizeLimit int, flags driver.OccupancyFlags,
) (minGridSize, blockSize int, err error) {
	return l.suggest(cuOccupancyMaxPotentialBlockSizeWithFlags, ctx, f, sharedBytes, blockSizeLimit, flags)
}

// suggest calls either form of the calculator. The plain one ignores the last argument.
func (l *Library) suggest(
	p proc, ctx driver.Context, f driver.Function, sharedBytes, limit int, flags driver.OccupancyFlags,
) (minGridSize, blockSize int, err error) {
	if err = l.enter(p, ctx, l.live(kindFunction, uintptr(f)),
		sizeRange.check("sharedBytes", sharedBytes), intRange.check("blockSizeLimit", limit)); err != nil {
		return
	}
	defer runtime.UnlockOSThread()
	var grid, block int32
	r, _, _ := purego.SyscallN(l.addr[p], uintptr(unsafe.Pointer(&grid)), uintptr(unsafe.Pointer(&block)),
		uintptr(f), 0, uintptr(sharedBytes), uintptr(limit), uintptr(flags))
	return int(grid), int(block), l.result(p, r)
}
