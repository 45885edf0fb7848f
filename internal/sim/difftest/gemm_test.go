package difftest

//go:generate go test -run TestCompileProducts -regenerate

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/binary"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/driver/platform"
	"github.com/gpurepl/gpurepl/internal/sim/report"
	"github.com/gpurepl/gpurepl/internal/testkit/cudatest"
	"github.com/gpurepl/gpurepl/internal/testkit/drivertest"
	"github.com/gpurepl/gpurepl/internal/toolkit"
)

// Whole matrix products in bfloat16, as nvcc and Triton compile them.

var regenerate = flag.Bool("regenerate", false, "compile the products in testdata with nvcc")

// A program is PTX in testdata, and how to launch it.
type program struct {
	file, kernel    string
	source, set     string // for nvcc; triton_matmul.py makes the others
	threads, shared int
	blocks, cluster int
	// params lists the parameters: A, B and C are tensor maps with these boxes, a, b and c addresses,
	// m, n and k sizes (of 64 bits in capitals), 1 a 64-bit one, and s scratch memory.
	params string
	boxes  [3][]int
}

func hopperProgram(file, set string, width, stages, cluster int) program {
	return program{
		file: file, kernel: "gemm", source: "gemm_wgmma.cu", set: set, threads: 384, blocks: cluster, cluster: cluster,
		shared: 1024 + stages*(16+width/8)<<10 + 32<<10 + 16*stages,
		params: "ABCcnmnk", boxes: [3][]int{{64, 128}, {64, 64}, {64, 16}},
	}
}

var (
	hopper    = hopperProgram("gemm_wgmma", "", 256, 4, 1)
	multicast = hopperProgram("gemm_cluster", "cluster=2;bn=128;stages=2;moveRegs=1", 128, 2, 2)
	ampere    = program{
		file: "gemm_mma", kernel: "gemm", source: "gemm_mma.cu", threads: 128, blocks: 4, shared: 96 << 10, params: "abcknnmnk",
	}
	triton = program{
		file: "triton_host_maps", kernel: "host_maps", threads: 256, blocks: 1, shared: 131096,
		params: "AmkK1BknN1CmnN1mnkss", boxes: [3][]int{{64, 128}, {64, 64}, {64, 128}},
	}
	tritonOwnMaps  = program{file: "triton_own_maps", kernel: "own_maps", threads: 256, blocks: 2, shared: 131096, params: "abcmnkss"}
	tritonPointers = program{file: "triton_pointers", kernel: "pointers", threads: 256, blocks: 4, shared: 96 << 10, params: "abcmnkss"}

	programs = []program{hopper, multicast, ampere, triton, tritonOwnMaps, tritonPointers}
)

func (p program) path() string { return filepath.Join("testdata", p.file+".ptx.gz") }

func (p program) text(tb testing.TB) string { return string(readCompressed(tb, p.path())) }

func TestCompileProducts(t *testing.T) {
	if !*regenerate {
		t.Skip("runs with -regenerate")
	}
	nvcc, err := toolkit.Program("nvcc")
	if err != nil {
		cudatest.MissingTool(t, err)
	}
	for _, p := range programs {
		if p.source == "" {
			continue
		}
		out, arch := filepath.Join(t.TempDir(), "out.ptx"), "-arch=compute_90a"
		if p.boxes[0] == nil {
			arch = "-arch=compute_80"
		}
		cmd := exec.Command(nvcc, "-std=c++17", "-ptx", arch, "-DSET="+p.set, "-o", out, filepath.Join("testdata", p.source))
		if log, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, log)
		}
		text := regexp.MustCompile(`(?m)^\s*(//.*)?\n`).ReplaceAll(drivertest.Must(os.ReadFile(out)), nil)
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, err := w.Write(text)
		if err := cmp.Or(err, w.Close(), os.WriteFile(p.path(), packed.Bytes(), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

type shape struct{ m, n, k int }

// ragged has a partial tile along each axis, and for every block more slices than its ring holds.
var ragged = shape{144, 144, 208}

func toBFloat(x float32) uint16 {
	bits := math.Float32bits(x)
	return uint16((bits + 0x7fff + bits>>16&1) >> 16)
}

// factors returns A and B, of small integers so that every sum is exact, and their product.
func (s shape) factors() (a, b, c []uint16) {
	r := newSource("factors")
	draw := func(n int) (values []float32, bits []uint16) {
		for range n {
			x := float32(r.below(15) - 7)
			values, bits = append(values, x), append(bits, toBFloat(x))
		}
		return values, bits
	}
	x, a := draw(s.m * s.k)
	y, b := draw(s.k * s.n)
	for i := range s.m * s.n {
		var sum float32
		for k := range s.k {
			sum += x[i/s.n*s.k+k] * y[k*s.n+i%s.n]
		}
		c = append(c, toBFloat(sum))
	}
	return a, b, c
}

func bytesOf(values []uint16) []byte {
	return drivertest.Must(binary.Append(nil, binary.LittleEndian, values))
}

func (d device) upload(b []byte) driver.DevicePtr {
	p := drivertest.Must(d.MemAlloc(d.ctx, len(b)))
	return drivertest.Must(p, d.MemcpyHtoD(d.ctx, p, b))
}

// arguments returns the arguments for three matrices.
func (p program) arguments(d device, s shape, matrices [3]driver.DevicePtr) (args []any) {
	add := func(value any) { args = append(args, value) }
	for _, letter := range p.params {
		switch i, size := strings.IndexRune("ABCabc", letter), strings.IndexRune("mnkMNK1", letter); {
		case i >= 3:
			add(matrices[i-3])
		case i >= 0:
			sizes := [][]int{{s.k, s.m}, {s.n, s.k}, {s.n, s.m}}[i]
			add(drivertest.Must(d.encode(&tensor{
				element: driver.CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, swizzle: driver.CU_TENSOR_MAP_SWIZZLE_128B,
				sizes: sizes, strides: []int{2 * sizes[0]}, box: p.boxes[i], steps: []int{1, 1},
			}, matrices[i])))
		case size >= 3:
			add(int64([]int{s.m, s.n, s.k, 1}[size-3]))
		case size >= 0:
			add(int32([]int{s.m, s.n, s.k}[size]))
		default:
			add(drivertest.Must(d.MemAlloc(d.ctx, 1<<12)))
		}
	}
	return args
}

// prepare loads the text, and returns a function that multiplies and checks the result.
func (p program) prepare(tb testing.TB, d device, text string, s shape) func() error {
	m, log, err := d.ModuleLoadDataEx(d.ctx, []byte(text), nil)
	if err != nil {
		tb.Fatal(err, log.Error)
	}
	f := drivertest.Must(d.ModuleGetFunction(d.ctx, m, p.kernel))
	err = d.FuncSetAttribute(d.ctx, f, driver.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, p.shared)
	if p.cluster > 1 {
		for axis, n := range []int{p.cluster, 1, 1} {
			err = cmp.Or(err, d.FuncSetAttribute(d.ctx, f, driver.CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH+driver.FuncAttribute(axis), n))
		}
	}
	if err != nil {
		tb.Fatal(err)
	}
	a, b, c := s.factors()
	want, got := bytesOf(c), make([]byte, 2*len(c))
	matrices := [3]driver.DevicePtr{d.upload(bytesOf(a)), d.upload(bytesOf(b)), d.upload(got)}
	params := d.pack(f, p.arguments(d, s, matrices)...)
	return func() error {
		err := cmp.Or(d.LaunchKernel(d.ctx, f, [3]int{p.blocks, 1, 1}, [3]int{p.threads, 1, 1}, p.shared, 0, params),
			d.MemcpyDtoH(d.ctx, got, matrices[2]))
		if err == nil && !bytes.Equal(got, want) {
			return fmt.Errorf("%s gives a wrong product", p.file)
		}
		return err
	}
}

func TestProducts(t *testing.T) {
	for _, p := range programs {
		t.Run(p.file, func(t *testing.T) {
			drivertest.Each(t, func(t *testing.T, name string) {
				d := openStrict(t)
				if name != "sim" {
					d = openHopper(t)
				}
				if err := p.prepare(t, d, p.text(t), ragged)(); err != nil {
					t.Error(err)
				}
			})
		})
	}
}

// without turns the nth instruction that starts so into one that does nothing, or all of them if n is 0.
// A wait for an mbarrier is over at once.
func without(t *testing.T, text, start string, n int) string {
	found := 0
	pattern := regexp.MustCompile(`\b` + regexp.QuoteMeta(start) + `\S*?(\s+([-%\w]+)[^;]*)?;`)
	text = pattern.ReplaceAllStringFunc(text, func(instruction string) string {
		switch found++; {
		case n != 0 && found != n:
			return instruction
		case strings.HasPrefix(start, "mbarrier.try_wait"):
			return "mov.pred " + pattern.FindStringSubmatch(instruction)[2] + ", 1;"
		}
		return "nanosleep.u32 0;"
	})
	if found < max(n, 1) {
		t.Fatalf("there are %d of %s", found, start)
	}
	return text
}

func TestSpoiltProductsAreReported(t *testing.T) {
	const load, store, sums = "cp.async.bulk.tensor.2d.shared", "cp.async.bulk.tensor.2d.global", "cvt.rn.bf16"
	for _, c := range []struct {
		program
		removed string
		n       int
		kind    report.Kind
		lines   []string // the instructions that the report must point at
	}{
		{multicast, "mbarrier.try_wait", 1, report.MissingWait, []string{load}},
		{multicast, "mbarrier.try_wait", 2, report.MissingWait, []string{load, "wgmma.mma_async"}},
		{multicast, "wgmma.wait_group", 1, report.MissingWait, []string{"wgmma.mma_async", load}},
		{multicast, "wgmma.wait_group", 2, report.MissingWait, []string{"wgmma.mma_async", sums}},
		{multicast, "wgmma.commit_group", 0, report.MissingWait, []string{"wgmma.mma_async", sums}},
		{multicast, "barrier.cluster", 0, report.DataRace, []string{"mbarrier.init"}},
		{hopper, "wgmma.fence", 0, report.MissingFence, []string{"wgmma.mma_async"}},
		{hopper, "fence.proxy.async", 2, report.MissingFence, []string{"stmatrix", store}},
		{hopper, "cp.async.bulk.wait_group", 3, report.MissingWait, []string{store, "stmatrix"}},
		{hopper, "cp.async.bulk.wait_group", 5, report.MissingWait, []string{store}},
		{hopper, "bar.warp.sync", 2, report.DataRace, []string{"stmatrix", store}},
		{triton, "mbarrier.try_wait", 0, report.MissingWait, []string{load, "wgmma.mma_async"}},
		{triton, "wgmma.wait_group", 1, report.MissingWait, []string{"wgmma.mma_async", load}},
		{triton, "wgmma.wait_group", 2, report.MissingWait, []string{"wgmma.mma_async", sums}},
		{triton, "wgmma.fence", 0, report.MissingFence, []string{"wgmma.mma_async"}},
		{triton, "fence.proxy.async", 0, report.MissingFence, []string{"stmatrix", store}},
		{triton, "cp.async.bulk.wait_group", 0, report.MissingWait, []string{store}},
		{tritonPointers, "cp.async.wait_group", 1, report.UninitializedRead, []string{"wgmma.mma_async"}},
		{ampere, "cp.async.wait_group", 0, report.UninitializedRead, []string{"ldmatrix"}},
	} {
		t.Run(fmt.Sprint(c.file, " without ", c.removed, " ", c.n), func(t *testing.T) {
			t.Parallel()
			text := without(t, c.text(t), c.removed, c.n)
			lines, all, found := strings.Split(text, "\n"), "", false
			d := openWatched(t, func(r *report.Report) {
				matches := r.Kind == c.kind
				for _, want := range c.lines {
					at := func(i int) bool {
						return i < len(r.Parties) && strings.Contains(lines[r.Parties[i].Place.Line-1], want)
					}
					matches = matches && (at(0) || at(1))
				}
				all, found = all+r.Error()+"\n", found || matches
			})
			err := c.prepare(t, d, text, shape{16, 16, 208})()
			if !found {
				t.Errorf("no %s at %q among:\n%.3000s%v", c.kind, c.lines, all, err)
			}
		})
	}
}

// BenchmarkProducts gives the simulator's time for each multiplication and addition.
func BenchmarkProducts(b *testing.B) {
	for _, p := range []program{hopper, ampere} {
		for _, noCheck := range []bool{false, true} {
			b.Run(fmt.Sprint(p.file, "/checked=", !noCheck), func(b *testing.B) {
				drv, ctx := drivertest.Open(b, platform.Options{Device: "sim", NoCheck: noCheck})
				multiply := p.prepare(b, device{drv, ctx}, p.text(b), shape{256, 256, 256})
				for b.Loop() {
					if err := multiply(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
