// Package drivertest runs a test on the simulator always, and on the GPU when there is one.
package drivertest

import (
	"testing"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/driver/libcuda"
	"github.com/gpurepl/gpurepl/internal/driver/platform"
	"github.com/gpurepl/gpurepl/internal/testkit/cudatest"
)

// NeedGPU skips a test or a benchmark, with the reason, where there is no GPU.
// With GPUREPL_REQUIRE_GPU set, it fails instead.
func NeedGPU(tb testing.TB) {
	tb.Helper()
	lib, err := libcuda.Open()
	if err == nil {
		err = platform.Usable(lib, 0)
	}
	if err != nil {
		cudatest.MissingGPU(tb, err)
	}
}

// Each runs f as the subtests "sim" and "cuda". It is given that name, which is a value of --device.
func Each(t *testing.T, f func(t *testing.T, device string)) {
	t.Helper()
	t.Run("sim", func(t *testing.T) { f(t, "sim") })
	t.Run("cuda", func(t *testing.T) {
		NeedGPU(t)
		f(t, "cuda")
	})
}

// Run is Each for a test of the driver's level.
func Run(t *testing.T, f func(t *testing.T, d driver.Driver, ctx driver.Context)) {
	t.Helper()
	Each(t, func(t *testing.T, device string) {
		d, ctx := Open(t, platform.Options{Device: device})
		f(t, d, ctx)
	})
}

// Open returns a driver and its device's primary context, which last until the end of the test.
func Open(tb testing.TB, o platform.Options) (driver.Driver, driver.Context) {
	tb.Helper()
	p, err := platform.New(o)
	if err != nil {
		tb.Fatal(err)
	}
	// The context is not released: a GPU takes a good part of a second to start it again.
	tb.Cleanup(p.Close)
	d, dev, err := p.Default()
	if err != nil {
		tb.Fatal(err)
	}
	ctx, err := d.DevicePrimaryCtxRetain(dev)
	if err != nil {
		tb.Fatal(err)
	}
	return d, ctx
}
