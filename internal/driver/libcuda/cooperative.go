package libcuda

import (
	"runtime"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/gpurepl/gpurepl/internal/driver"
)

func (l *Library) LaunchCooperativeKernel(ctx driver.Context, f driver.Function, grid, block [3]int, sharedBytes int,
	stream driver.Stream, params []byte, offsets []int,
) error {
	if err := l.enter(cuLaunchCooperativeKernel, ctx, l.live(kindFunction, uintptr(f)),
		l.live(kindStream, uintptr(stream)),
		uintRange.check("a dimension", grid[0], grid[1], grid[2], block[0], block[1], block[2]),
		uintRange.check("sharedBytes", sharedBytes)); err != nil {
		return err
	}
	defer runtime.UnlockOSThread()
	// This call takes no buffer, but the address of each parameter.
	addresses := make([]*byte, len(offsets)+1)
	for i, offset := range offsets {
		addresses[i] = &params[offset]
	}
	r, _, _ := purego.SyscallN(l.addr[cuLaunchCooperativeKernel], uintptr(f),
		uintptr(grid[0]), uintptr(grid[1]), uintptr(grid[2]), uintptr(block[0]), uintptr(block[1]), uintptr(block[2]),
		uintptr(sharedBytes), uintptr(stream), uintptr(unsafe.Pointer(&addresses[0])))
	return l.result(cuLaunchCooperativeKernel, r)
}
