package libdevice_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/internal/gpurt/geometry"
	"github.com/gpurepl/gpurepl/internal/testkit/cudatest"
	"github.com/gpurepl/gpurepl/internal/testkit/drivertest"
	"github.com/gpurepl/gpurepl/internal/toolkit"
)

// A shell is a kernel around a call's statement, in both languages. Its verbs stand for the kernel's name,
// its floating-point type and the statement.
type shell struct{ inGo, inCUDA string }

// once makes one call for each element.
var once = shell{`
func %[1]s(xs, ys []%[2]s, ns []int32, out []%[2]s) {
	i := gpu.GlobalIdx().X
	x, y, n := xs[i], ys[i], ns[i]
	var r, s %[2]s
	_, _ = y, n
	%[3]s
	out[2*i], out[2*i+1] = r, s
}`, `
extern "C" __global__ void %[1]s(%[2]s *xs, %[2]s *ys, int *ns, %[2]s *out) {
	int i = blockIdx.x * blockDim.x + threadIdx.x, n = ns[i];
	%[2]s x = xs[i], y = ys[i], r = 0, s = 0;
	%[3]s;
	out[2*i] = r, out[2*i+1] = s;
}`}

func open(tb testing.TB, o gpurt.Options) *gpurt.Runtime {
	rt := drivertest.Must(gpurt.New(o))
	tb.Cleanup(func() { _ = rt.Close() })
	return rt
}

func goSource[F float](s shell, c call[F]) string {
	return `package main; import ("gpu"; "gpu/libdevice")` + fmt.Sprintf(s.inGo, c.name, fmt.Sprintf("%T", F(0)), c.inGo)
}

func compileGo[F float](tb testing.TB, rt *gpurt.Runtime, s shell, c call[F]) *gpurt.Kernel {
	tb.Helper()
	k, err := rt.CompileSource("kernel.go", goSource(s, c), c.name)
	if err != nil {
		tb.Fatalf("%s: %v", c.name, err)
	}
	return k
}

// compileCUDA has nvcc compile the calls, with its default options, for the target that Go kernels get.
func compileCUDA[F float](tb testing.TB, rt *gpurt.Runtime, s shell, list []call[F]) *gpurt.Module {
	nvcc, err := toolkit.Program("nvcc")
	if err != nil {
		cudatest.MissingTool(tb, err)
	}
	src := `extern "C" __device__ float __nv_powif(float, int); extern "C" __device__ double __nv_powi(double, int);`
	typ := strings.NewReplacer("float32", "float", "float64", "double").Replace(fmt.Sprintf("%T", F(0)))
	for _, c := range list {
		src += fmt.Sprintf(s.inCUDA, c.name, typ, c.inCUDA)
	}
	path := filepath.Join(tb.TempDir(), "kernels.cu")
	if err := os.WriteFile(path, []byte(src), 0o666); err != nil {
		tb.Fatal(err)
	}
	arch := regexp.MustCompile(`sm_\d+`).FindString(compileGo(tb, rt, s, list[0]).PTX())
	if out, err := exec.Command(nvcc, "-w", "-ptx", "-arch="+arch, "-o", path+".ptx", path).CombinedOutput(); err != nil {
		tb.Fatalf("nvcc: %v\n%s", err, out)
	}
	return drivertest.Must(rt.Load("nvcc", drivertest.Must(os.ReadFile(path+".ptx")), nil))
}

const blockSize = 256

func blocksFor(threads int) *gpurt.Config {
	return &gpurt.Config{Request: geometry.Request{Grid: geometry.NewDims([]int{threads / blockSize}), Block: geometry.NewDims([]int{blockSize})}}
}

// arguments returns the special pairs and then whole blocks of others, everyday ones and of any size.
func arguments[F float](p pair) (xs, ys []F, ns []int32) {
	xs, ys = specialPairs[F]()
	rng := rand.New(rand.NewPCG(1, 2))
	for end := (len(xs)/blockSize + 4) * blockSize; len(xs) < end; {
		x, y := p.lo+rng.Float64()*(p.hi-p.lo), rng.NormFloat64()*10
		if len(xs)%2 == 0 {
			x = math.Ldexp(rng.NormFloat64(), int(rng.NormFloat64()*30))
		}
		xs, ys = append(xs, F(x)), append(ys, F(y))
	}
	for _, y := range ys {
		ns = append(ns, whole(y))
	}
	return xs, ys, ns
}

func run[F float](rt *gpurt.Runtime, k *gpurt.Kernel, xs, ys []F, ns []int32) []F {
	out := make([]F, 2*len(xs))
	rt.LaunchKernel(k, blocksFor(len(xs)), []any{xs, ys, ns, out})
	return out
}

// The simulator must give the host's bits. So must a GPU, unless its own approximations come in.
func kernelsAgreeWithHost[F float](t *testing.T, rt *gpurt.Runtime, ulp float64) {
	specials, _ := specialPairs[F]()
	for _, c := range calls[F](slices.Concat(core, extras)...) {
		xs, ys, ns := arguments[F](c.pair)
		k := compileGo(t, rt, once, c)
		out, approximate := run(rt, k, xs, ys, ns), !rt.Current().Simulated() && strings.Contains(k.PTX(), ".approx.")
		for i, x := range xs {
			if i < len(specials) {
				checkAnnexF(t, c, x, ys[i], out[2*i], out[2*i+1])
			}
			r, s := c.host(x, ys[i])
			near := approximate && math.Abs(float64(out[2*i]-r)) <= 4*ulp*math.Abs(float64(r))+0x1p-149
			if !identical(out[2*i], r) && !near || !identical(out[2*i+1], s) {
				t.Errorf("%s(%v, %v) is %v in a kernel and %v, %v on the host", c.name, x, ys[i], out[2*i:2*i+2], r, s)
				break
			}
		}
	}
}

func TestKernelsAgreeWithHost(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, device string) {
		rt := open(t, gpurt.Options{Device: device})
		kernelsAgreeWithHost[float32](t, rt, 0x1p-23)
		kernelsAgreeWithHost[float64](t, rt, 0x1p-52)
	})
}

func TestKernelCarriesOnlyWhatItCalls(t *testing.T) {
	rt := open(t, gpurt.Options{Device: "sim"})
	for _, c := range calls[float32](slices.Concat(core, extras)...) {
		text := compileGo(t, rt, once, c).PTX()
		if strings.Contains(text, ".f64") {
			t.Errorf("%s uses float64", c.name)
		}
		if c.name == "Expf" && (strings.Contains(text, ".func") || strings.Count(text, "fma.") != 3) {
			t.Errorf("a kernel that calls Expf has more than that:\n%s", text)
		}
	}
}
