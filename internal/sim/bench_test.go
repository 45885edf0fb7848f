//go:build unix

package sim_test

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/internal/gpurt/geometry"
	_ "github.com/gpurepl/gpurepl/stdlib/gpu" // gives the runtime its errors
)

const goKernels = `package main

import "gpu"

func matmul(a, b, c []float32, n int32) {
	g, size := gpu.GlobalIdx(), int(n)
	if g.X >= size || g.Y >= size {
		return
	}
	var sum float32
	for k := range size {
		sum += a[g.Y*size+k] * b[k*size+g.X]
	}
	c[g.Y*size+g.X] = sum
}

func saxpy(a float32, x, y []float32, n int32) {
	if i := gpu.GlobalIdx().X; i < int(n) {
		y[i] += a * x[i]
	}
}`

// eachSource runs a benchmark on one core, for the kernel in Go and for nvcc's. It gives the
// benchmark a function that launches the kernel, waits, and returns the processor time taken.
func eachSource(b *testing.B, name string, check bool, run func(*testing.B, func(*gpurt.Config, ...any) time.Duration)) {
	for _, source := range []string{"go", "nvcc"} {
		b.Run(fmt.Sprintf("%s/check=%v", source, check), func(b *testing.B) {
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
			must := func(err error) {
				if err != nil {
					b.Fatal(err)
				}
			}
			rt, err := gpurt.New(gpurt.Options{Device: "sim", NoCheck: !check, Stderr: os.Stderr})
			must(err)
			defer func() { must(rt.Close()) }()
			k, err := rt.CompileSource("kernels.go", goKernels, name)
			must(err)
			if source == "nvcc" {
				text, err := os.ReadFile("testdata/kernels.ptx")
				must(err)
				module, err := rt.Load("LoadPTX", text, driver.JITOptions{})
				must(err)
				k, err = module.Kernel(name)
				must(err)
			}
			run(b, func(config *gpurt.Config, args ...any) time.Duration {
				return timed(func() {
					rt.LaunchKernel(k, config, args)
					rt.Sync()
				})
			})
		})
	}
}

func cover(threads, block []int) *gpurt.Config {
	return &gpurt.Config{Request: geometry.Request{Grid: geometry.NewDims(threads), Block: geometry.NewDims(block), Cover: true}}
}

func plainMatmul(c, a, b []float32, n int) {
	for row := range n {
		for col := range n {
			var sum float32
			for k := range n {
				sum += a[row*n+k] * b[k*n+col]
			}
			c[row*n+col] = sum
		}
	}
}

// timed returns the processor time that f takes, the collector's included.
func timed(f func()) time.Duration {
	used := func() time.Duration {
		var usage syscall.Rusage
		if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
			panic(err)
		}
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	start := used()
	f()
	return used() - start
}

// BenchmarkMatmul reports how many times as long as a compiled Go loop the simulator
// takes, as the ratio of their best times.
func BenchmarkMatmul(b *testing.B) {
	const n = 256
	x, y, want, got := make([]float32, n*n), make([]float32, n*n), make([]float32, n*n), make([]float32, n*n)
	for i := range x {
		x[i], y[i] = float32(i%17), float32(i%13)
	}
	for _, check := range []bool{false, true} {
		eachSource(b, "matmul", check, func(b *testing.B, launch func(*gpurt.Config, ...any) time.Duration) {
			var plain, simulated []time.Duration
			for b.Loop() {
				clear(got)
				simulated = append(simulated, launch(cover([]int{n, n}, []int{16, 16}), x, y, got, int32(n)))
				b.StopTimer()
				plain = append(plain, timed(func() { plainMatmul(want, x, y, n) }))
				b.StartTimer()
			}
			if !slices.Equal(got, want) {
				b.Error("the product is wrong")
			}
			b.ReportMetric(float64(slices.Min(simulated))/float64(slices.Min(plain)), "x-Go")
			b.ReportMetric(slices.Min(plain).Seconds()*1e3, "Go-ms")
		})
	}
}

// BenchmarkSaxpy shows how time grows with the number of threads, copies included.
func BenchmarkSaxpy(b *testing.B) {
	for _, n := range []int{1 << 16, 1 << 20, 1 << 24} {
		b.Run(fmt.Sprint("threads=", n), func(b *testing.B) {
			eachSource(b, "saxpy", true, func(b *testing.B, launch func(*gpurt.Config, ...any) time.Duration) {
				x, y := slices.Repeat([]float32{1}, n), make([]float32, n)
				launch(cover([]int{n}, []int{256}), float32(0), x, y, int32(n)) // compiles
				var total time.Duration
				for b.Loop() {
					total += launch(cover([]int{n}, []int{256}), float32(2), x, y, int32(n))
				}
				if y[n-1] != float32(2*b.N) {
					b.Errorf("the last element is %v", y[n-1])
				}
				b.ReportMetric(float64(n)*float64(b.N)/total.Seconds()/1e6, "Mthreads/s")
			})
		})
	}
}
