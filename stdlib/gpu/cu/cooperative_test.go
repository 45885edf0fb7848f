package cu

import "testing"

func TestCooperativeLaunch(t *testing.T) {
	each(t, func(r rig) {
		f, p := kernel("shape"), r.upload(make([]uint32, 7)...)
		r.ok(LaunchCooperativeKernel(f, 2, 3, 4, 5, 6, 7, 0, 0, true, p, int32(99)))
		r.holds(p, 1, 2, 3, 4, 5, 6, 99)
		r.fails(LaunchCooperativeKernel(f, 1<<20, 1, 1, 32, 1, 1, 0, 0, true, p, int32(0)), CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE)
		r.fails(LaunchCooperativeKernel(f, 1, 1, 1, 1, 1, 1, 0, 0, make([]byte, 20)), CUDA_ERROR_INVALID_VALUE)
	})
}
