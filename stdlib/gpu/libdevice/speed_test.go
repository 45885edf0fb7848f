package libdevice_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/internal/testkit/drivertest"
	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

const callsPerThread = 1024 // as in both loops below

// repeated keeps a thread calling on slowly moving arguments, so that arithmetic sets the time, not memory.
var repeated = shell{`
func %[1]s(xs, ys []%[2]s, ns []int32, out []%[2]s) {
	i := gpu.GlobalIdx().X
	x, y, m := xs[i], ys[i], ns[i]
	var sum %[2]s
	for range int32(1024) {
		gpu.Unroll(4)
		var r, s %[2]s
		n := m&31 - 16
		_, _ = s, n
		%[3]s
		sum += r
		x, y, m = x+0x1p-20, y+0x1p-20, m+1
	}
	out[i] = sum
}`, `
extern "C" __global__ void %[1]s(%[2]s *xs, %[2]s *ys, int *ns, %[2]s *out) {
	int i = blockIdx.x * blockDim.x + threadIdx.x, m = ns[i];
	%[2]s x = xs[i], y = ys[i], sum = 0;
	#pragma unroll 4
	for (int j = 0; j < 1024; j++) {
		%[2]s r = 0, s = 0;
		int n = (m & 31) - 16;
		%[3]s;
		sum += r;
		x += 0x1p-20f, y += 0x1p-20f, m++;
	}
	out[i] = sum;
}`}

// race runs a sub-benchmark for each function, and returns the ratios of our times to nvcc's.
func race[F float](b *testing.B, rt *gpurt.Runtime) (ratios []float64) {
	const threads = 1 << 20
	list := calls[F](core...)
	module := compileCUDA(b, rt, repeated, list)
	rng := rand.New(rand.NewPCG(1, 2))
	xs, ys, ns := make([]F, threads), make([]F, threads), make([]int32, threads)
	for i := range ys {
		ys[i], ns[i] = F(rng.Float64()*20-10), rng.Int32N(32)
	}
	x, y, n, out := gpu.ToDevice(xs), gpu.ToDevice(ys), gpu.ToDevice(ns), gpu.ToDevice(xs)
	for _, c := range list {
		b.Run(c.name, func(b *testing.B) {
			for i := range xs {
				xs[i] = F(c.lo + rng.Float64()*(c.hi-c.lo-0.001))
			}
			x.CopyFrom(xs)
			kernels := []*gpurt.Kernel{compileGo(b, rt, repeated, c), drivertest.Must(module.Kernel(c.name))}
			best := []time.Duration{time.Hour, time.Hour}
			for b.Loop() {
				for i, k := range kernels {
					best[i] = min(best[i], rt.Time(func() { rt.LaunchKernel(k, blocksFor(threads), []any{x, y, n, out}) }))
				}
			}
			ratios = append(ratios, float64(best[0])/float64(best[1]))
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(best[0])*1000/threads/callsPerThread, "ps/call")
			b.ReportMetric(float64(best[1])*1000/threads/callsPerThread, "nvcc-ps/call")
			b.ReportMetric(ratios[len(ratios)-1], "ratio")
		})
	}
	return ratios
}

// BenchmarkBesideNVCC reports the best of its rounds. Run it with -v -benchtime 5x.
func BenchmarkBesideNVCC(b *testing.B) {
	drivertest.NeedGPU(b)
	rt := gpurt.Default()
	ratios := append(race[float32](b, rt), race[float64](b, rt)...)
	if len(ratios) == 0 {
		return
	}
	var logs float64
	for _, r := range ratios {
		logs += math.Log(r)
	}
	b.Logf("%s, %d functions: geometric mean %.3f, largest %.2f", rt.Current().Name(), len(ratios), math.Exp(logs/float64(len(ratios))), slices.Max(ratios))
}
