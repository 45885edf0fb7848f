package gpu_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gpurepl/gpurepl/internal/testkit/cudatest"
	"github.com/gpurepl/gpurepl/internal/testkit/drivertest"
	"github.com/gpurepl/gpurepl/internal/toolkit"
	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

// The tests in this file use the package as a compiled program does.

func ok[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func eachDevice(t *testing.T, f func(t *testing.T)) {
	drivertest.Each(t, func(t *testing.T, device string) {
		gpu.Use(ok(gpu.FindDevice(device)))
		if err := gpu.Try(func() { f(t) }); err != nil {
			t.Fatal(err)
		}
	})
}

func useGPU(t testing.TB) {
	drivertest.NeedGPU(t)
	gpu.Use(ok(gpu.FindDevice("cuda")))
}

func loadKernel(t testing.TB, name string) *gpu.Kernel {
	return ok(ok(gpu.LoadPTX(read(t, "testdata/kernels.ptx"))).Kernel(name))
}

func wantError(t *testing.T, err error, pattern string) {
	t.Helper()
	if err == nil || !matches(strings.ReplaceAll(err.Error(), "\n", " "), "…"+pattern+"…") {
		t.Errorf("got the error %v, want %s", err, pattern)
	}
}

func wantSlice[T comparable](t *testing.T, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

const particleSource = `package physics

import "gpu"

type Particle struct {
	Pos, Vel [2]float32
	Hits     uint8
}

type World struct {
	All  *gpu.Array[Particle]
	Wall []float32
}

func Step(w World, dt float32, hits *int32) {
	p := &w.All.Data()[gpu.GlobalIdx().X]
	if p.Pos[0] += p.Vel[0] * dt; p.Pos[0] > w.Wall[0] {
		p.Hits++
		gpu.AtomicAdd(hits, 1)
	}
}
`

func TestCompileSource(t *testing.T) {
	type particle struct {
		pos, vel [2]float32
		hits     uint8
	}
	type world struct {
		all  *gpu.Array[particle]
		wall []float32
	}
	eachDevice(t, func(t *testing.T) {
		step := ok(gpu.CompileSource("physics.go", particleSource, "Step"))
		w := world{gpu.ToDevice([]particle{{vel: [2]float32{2}}, {vel: [2]float32{8}}}), []float32{3}}
		var hits int32
		gpu.Launch(step, gpu.Grid(1).Block(2), w, 0.5, &hits)
		wantSlice(t, w.all.ToHost(), particle{[2]float32{1}, [2]float32{2}, 0}, particle{[2]float32{4}, [2]float32{8}, 1})
		wantSlice(t, []int32{hits}, 1)

		err := gpu.Try(func() { gpu.Launch(step, gpu.Grid(1).Block(3), w, 0, &hits) })
		wantError(t, err, "index out of range [2] with length 2…physics.go:16:…Step…compiled_test.go:…launched here")
		err = gpu.Try(func() {
			gpu.Launch(step, gpu.Cover(1), struct {
				all  *gpu.Array[int]
				wall []float32
			}{gpu.Alloc[int](1), nil}, 0, &hits)
		})
		wantError(t, err, "w.All of Step: got *gpu.Array[int]")
	})
}

func TestCompiledFunctionIsRefused(t *testing.T) {
	const hint = `has no source…gpurepl build…gpurepl generate…gpu.CompileSource`
	wantError(t, gpu.Try(func() { gpu.Launch(func() {}, gpu.Cover(1)) }), "compiled_test.go:…"+hint)
	wantError(t, gpu.Try(func() { gpu.For(1, func(int) {}) }), "compiled_test.go:…"+hint)
	_, err := gpu.Compile(func() {})
	wantError(t, err, hint)
}

func TestPin(t *testing.T) {
	eachDevice(t, func(t *testing.T) {
		host := make([]int32, 1<<14)
		pinned := gpu.Pin(host)
		wantError(t, gpu.Try(func() { gpu.Pin(host[5:]) }), "ALREADY_REGISTERED")
		gpu.Launch(loadKernel(t, "poke"), gpu.Cover(1), pinned.Mapped().Slice(7, 8), 3)
		pinned.Free()
		wantSlice(t, host[6:9], 0, 3, 0)
		gpu.Pin(host).Free()
	})
}

func TestManyGoroutines(t *testing.T) {
	eachDevice(t, func(t *testing.T) {
		done := make(chan struct{})
		defer close(done)
		go func() {
			for {
				select {
				case <-done:
					return
				case <-time.After(time.Millisecond):
					runtime.GC()
				}
			}
		}()
		scale := loadKernel(t, "scale")
		double := ok(gpu.CompileSource("k.go", "package k\nimport \"gpu\"\nfunc Double(a []float32) { a[gpu.GlobalIdx().X] *= 2 }", "Double"))
		var group sync.WaitGroup
		for g := range 64 {
			group.Go(func() {
				for round := range 6 {
					n := 32 * (1 + (g+round)%5)
					host, want := make([]float32, n), make([]float32, n)
					gpu.Sequence(host, float32(g), 1)
					gpu.Sequence(want, float32(6*g+2), 6)
					a, s := gpu.ToDevice(host), gpu.NewStream()
					gpu.Launch(scale, gpu.Cover(n).On(s), 3, a, n)
					b := a.Clone()
					gpu.Launch(double, gpu.Cover(n).Block(32).On(s), b)
					if round%2 == 0 {
						a.Free()
					}
					if err := b.Compare(want, 0); err != nil {
						t.Error(err)
					}
					err := gpu.Try(func() { gpu.Launch(double, gpu.Grid(1).Block(g+1), b.Slice(0, min(g, n))) })
					wantError(t, err, fmt.Sprintf("with length %d ", min(g, n)))
					if strings.Contains(fmt.Sprint(err), "also") {
						t.Error("got another goroutine's fault:", err)
					}
				}
			})
		}
		group.Wait()
	})
}

func TestArrayOver4GiB(t *testing.T) {
	eachDevice(t, func(t *testing.T) {
		if gpu.Current().Simulated() && os.Getenv("GPUREPL_FULL") == "" {
			t.Skip("takes 4 GiB of the host's memory: set GPUREPL_FULL=1")
		}
		const n = 1<<32 + 1000
		a := gpu.Alloc[uint8](n)
		defer a.Free()
		last := ok(gpu.CompileSource("k.go", "package k\nfunc Last(a []uint8) { a[len(a)-1] += a[1<<32] }", "Last"))
		a.Slice(1<<32, n).Fill(4)
		gpu.Launch(last, gpu.Grid(1).Block(1), a)
		wantSlice(t, []uint8{a.At(999), a.At(1<<32 - 1), a.At(1 << 32), a.At(n - 1)}, 0, 0, 4, 8)
		if !gpu.Current().Simulated() {
			a.Sequence(0, 1)
			host := a.ToHost()
			wantSlice(t, []uint8{host[1<<32+5], host[n-1], a.Max()}, 5, (n-1)%256, 255)
		}
	})
}

// Package pool has this test for the simulator, on a device that is small enough.
func TestDroppedArraysNeverRunOut(t *testing.T) {
	useGPU(t)
	free := gpu.Current().Memory().Free
	for total, i := 0, 0; total < 10*free; i++ {
		n := free / (3 + i%7)
		if got := gpu.Alloc[uint8](n).At(n - 1); got != 0 {
			t.Fatal("a new array holds", got)
		}
		total += n
	}
	gpu.Current().Trim()
}

func TestTimeLeavesOutCompiling(t *testing.T) {
	eachDevice(t, func(t *testing.T) {
		src := "package k\nfunc K(a []int) {" + strings.Repeat("a[a[0]&3] += a[1] / (a[2] | 1)\n", 200) + "}"
		a, start := gpu.Alloc[int](4), time.Now()
		var compiling time.Duration
		timed := gpu.Time(func() {
			before := time.Now()
			k := ok(gpu.CompileSource("k.go", src, "K"))
			compiling = time.Since(before)
			gpu.Launch(k, gpu.Grid(1).Block(1), a)
		})
		if whole := time.Since(start); timed <= 0 || timed > whole-compiling/2 {
			t.Errorf("timed %v out of %v, of which %v went to compiling", timed, whole, compiling)
		}
	})
}

const cudaSource = `extern "C" __global__ void axpb(float a, float *x, int b, double c) { x[threadIdx.x] = a*x[threadIdx.x] + b + c + EXTRA; }`

func checkAxpb(t *testing.T, m *gpu.Module) {
	t.Helper()
	x, axpb := []float32{1, 2}, ok(m.Kernel("axpb"))
	gpu.Launch(axpb, gpu.Grid(1).Block(2), 2.0, x, -1, 0.5)
	wantSlice(t, x, 101.5, 103.5)
	wantError(t, gpu.Try(func() { gpu.Launch(axpb, gpu.Grid(1).Block(2), 2.0, x) }), "takes 4 arguments")
}

func TestCompileCUDA(t *testing.T) {
	eachDevice(t, func(t *testing.T) {
		m, err := gpu.CompileCUDA("axpb.cu", cudaSource, "-DEXTRA=100")
		if strings.Contains(fmt.Sprint(err), "cannot compile CUDA C") {
			cudatest.MissingTool(t, err)
		}
		checkAxpb(t, ok(m, err))
		_, err = gpu.CompileCUDA("axpb.cu", cudaSource)
		wantError(t, err, "axpb.cu(1)…EXTRA")
	})
}

func TestBinaries(t *testing.T) {
	useGPU(t)
	nvcc, err := toolkit.Program("nvcc")
	if err != nil {
		cudatest.MissingTool(t, err)
	}
	dir, p := t.TempDir(), gpu.Current().Properties()
	source := filepath.Join(dir, "axpb.cu")
	ok(0, os.WriteFile(source, []byte(cudaSource), 0o666))
	for _, kind := range []string{"cubin", "fatbin"} {
		file := filepath.Join(dir, "my axpb."+kind)
		arch := fmt.Sprintf("-arch=sm_%d%d", p.Major, p.Minor)
		if out, err := exec.Command(nvcc, "-"+kind, arch, "-DEXTRA=100", "-o", file, source).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		checkAxpb(t, ok(gpu.LoadFile(file, gpu.JITOptions{})))
		data := ok(os.ReadFile(file))
		_, err := gpu.Load(data[:len(data)/2], gpu.JITOptions{})
		wantError(t, err, "INVALID_IMAGE")
	}
}

func TestJITOptions(t *testing.T) {
	useGPU(t)
	text := fmt.Sprintf("%s// %v, which the driver's cache has not seen\n", read(t, "testdata/kernels.ptx"), time.Now())
	if log := ok(gpu.Load([]byte(text), gpu.JITOptions{Verbose: true, MaxRegisters: 32, LineInfo: true})).Log(); !strings.Contains(log, "registers") {
		t.Errorf("the log does not count registers: %q", log)
	}
}

func TestLinkFromSource(t *testing.T) {
	eachDevice(t, func(t *testing.T) {
		file := filepath.Join(t.TempDir(), "my kernels.ptx")
		ok(0, os.WriteFile(file, []byte(read(t, "testdata/kernels.ptx")), 0o666))
		link := gpu.NewLink()
		ok(0, link.AddFile(file))
		ok(0, link.AddKernel(ok(gpu.CompileSource("a.go", "package a\nfunc half(x float64) float64\nfunc K(s []float64) { s[0] = half(s[0]) }", "K"))))
		ok(0, link.AddFuncSource("b.go", "package b\nfunc half(x float64) float64 { return x / 2 }", "half"))
		m, s := ok(link.Complete()), []float64{5}
		gpu.Launch(ok(m.Kernel("K")), gpu.Grid(1).Block(1), s)
		wantSlice(t, s, 2.5)
		wantSlice(t, ok(gpu.Global[float32](m, "weights")).ToHost(), 1, 2, 3)
	})
}

func BenchmarkLaunch(b *testing.B) {
	useGPU(b)
	a := gpu.Alloc[float32](32)
	for _, k := range []*gpu.Kernel{
		loadKernel(b, "scale"),
		ok(gpu.CompileSource("k.go", "package k\nfunc fromGo(a float32, x []float32, n int32) { x[0] = a }", "fromGo")),
	} {
		b.Run(k.Name(), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				gpu.Launch(k, gpu.Grid(1).Block(32), 0.5, a, 32)
			}
			gpu.Sync()
		})
	}
}
