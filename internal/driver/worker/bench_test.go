package worker_test

import (
	"testing"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/driver/platform"
	"github.com/gpurepl/gpurepl/internal/testkit/drivertest"
)

// beside runs a benchmark on each device, with the driver in this process and in a worker.
func beside(b *testing.B, f func(b *testing.B, d driver.Driver, ctx driver.Context)) {
	b.Setenv("GPUREPL_WORKER", "sim")
	for _, device := range []string{"sim", "cuda"} {
		for _, place := range []string{"direct", "worker"} {
			b.Run(device+"/"+place, func(b *testing.B) {
				if device == "cuda" {
					drivertest.NeedGPU(b)
				}
				d, ctx := drivertest.Open(b, platform.Options{Device: device, Worker: place == "worker", NoCheck: true})
				f(b, d, ctx)
			})
		}
	}
}

// launches measures a launch, with a wait after each batch of them.
func launches(b *testing.B, batch int) {
	beside(b, func(b *testing.B, d driver.Driver, ctx driver.Context) {
		f, params := drivertest.Kernel(b, d, ctx, "nothing"), drivertest.Params(0)
		for b.Loop() {
			for range batch {
				if err := d.LaunchKernel(ctx, f, one, one, 0, 0, params); err != nil {
					b.Fatal(err)
				}
			}
			check(b, d.CtxSynchronize(ctx))
		}
		b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*batch), "ns/op")
	})
}

func BenchmarkQueuedLaunch(b *testing.B) { launches(b, 5000) }

func BenchmarkLaunchAndWait(b *testing.B) { launches(b, 1) }

func BenchmarkCopyGiB(b *testing.B) {
	const size = 1 << 30
	beside(b, func(b *testing.B, d driver.Driver, ctx driver.Context) {
		p, pinned := must(d.MemAlloc(ctx, size)), must(d.MemHostAlloc(ctx, size, 0))
		for i, mem := range [][]byte{make([]byte, size), pinned} {
			kind := []string{"ordinary", "pinned"}[i]
			check(b, d.MemcpyDtoH(ctx, mem, p)) // touches every page
			measure := func(name string, transfer func() error) {
				b.Run(kind+"/"+name, func(b *testing.B) {
					b.SetBytes(size)
					for b.Loop() {
						check(b, transfer())
					}
				})
			}
			measure("in", func() error { return d.MemcpyHtoD(ctx, p, mem) })
			measure("out", func() error { return d.MemcpyDtoH(ctx, mem, p) })
		}
		check(b, d.MemFree(ctx, p))
		check(b, d.MemFreeHost(ctx, pinned))
	})
}
