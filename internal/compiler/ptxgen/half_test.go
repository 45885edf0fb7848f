package ptxgen_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/compiler"
	"github.com/gpurepl/gpurepl/internal/compiler/frontend"
	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/compiler/ptxgen"
	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/kernel"
	"github.com/gpurepl/gpurepl/internal/script/load"
	"github.com/gpurepl/gpurepl/internal/testkit/drivertest"
	"github.com/gpurepl/gpurepl/internal/testkit/ptxtest"
	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

const halfKernel = `package main
import "gpu"
type row struct {
	X, Y, Z [2]gpu.HALF
	Atomic  [2]gpu.HALF
	Wide    [2]float32
	Out     [10][2]gpu.HALF
}
func k(rows []row) {
	r := &rows[gpu.GlobalIdx().X]
	x, y, z, wide := r.X, r.Y, r.Z, r.Wide
	var out [10][2]gpu.HALF
	for j := range 2 {
		gpu.Unroll(0)
		x, y, z := x[j], y[j], z[j]
		out[0][j], out[1][j], out[2][j], out[3][j], out[4][j] = x.Add(y), x.Sub(y), x.Mul(y), x.Div(y), x.FMA(y, z)
		out[5][j], out[6][j], out[7][j] = x.Mul(y).Add(z.Neg()), gpu.ToHALF(wide[j]), x.FMA(gpu.HALFFromBits(0x3c01), z)
		out[8][j] = x
		if y.Less(x) {
			out[8][j] = y
		}
	}
	out[9] = z
	for range len(rows)%2 + 2 {
		gpu.Unroll(1)
		out[9] = [2]gpu.HALF{x[0].FMA(y[0], out[9][0]), x[1].FMA(y[1], out[9][1])}
	}
	r.Out, r.Wide = out, [2]float32{x[0].Float32(), x[1].Float32()}
	gpu.AtomicAdd(&r.Atomic[0], y[0])
	gpu.AtomicAdd(&r.Atomic[1], y[1])
}`

type half[H any] interface {
	Add(H) H
	Sub(H) H
	Mul(H) H
	Div(H) H
	FMA(y, z H) H
	Neg() H
	Less(H) bool
	Float32() float32
}

type row[H any] struct {
	X, Y, Z, Atomic [2]H
	Wide            [2]float32
	Out             [10][2]H
}

// TestHalvesGiveTheHostsBits runs the code for old and new GPUs, packed and not.
func TestHalvesGiveTheHostsBits(t *testing.T) {
	t.Run("Float16", func(t *testing.T) { testHalves(t, "Float16", gpu.Float16FromBits, gpu.ToFloat16) })
	t.Run("BFloat16", func(t *testing.T) { testHalves(t, "BFloat16", gpu.BFloat16FromBits, gpu.ToBFloat16) })
}

func testHalves[H half[H]](t *testing.T, name string, fromBits func(uint16) H, round func(float32) H) {
	fn := drivertest.Must(load.Source("k.go", strings.ReplaceAll(halfKernel, "HALF", name))).Func("k")
	unit := drivertest.Must(compiler.Analyze(frontend.Request{Func: fn}, ptxgen.Backend{}))
	unit.Trace = func(pass string, f *ir.Func) {
		if err := f.Verify(); err != nil {
			t.Fatalf("after %s: %v", pass, err)
		}
	}
	rows := halfRows(fromBits)
	for _, target := range []compiler.Target{{SM: 70}, {SM: 80}, {SM: 90}, {SM: 90, NoPasses: true}} {
		t.Run(fmt.Sprintf("sm_%d passes %v", target.SM, !target.NoPasses), func(t *testing.T) {
			drivertest.Run(t, func(t *testing.T, d driver.Driver, ctx driver.Context) {
				got, code := runOn(t, d, ctx, unit, target, rows)
				for i, r := range rows {
					if want := expected(r, fromBits, round); !same(got[i], want) {
						t.Fatalf("from %v\n got %v\nwant %v", r, got[i], want)
					}
				}
				packs := !target.NoPasses && (name == "Float16" || target.SM >= 80)
				if scalar := strings.Contains(code.PTX, "fma.rn.f16 ") ||
					strings.Contains(code.PTX, "fma.rn.bf16 "); packs && scalar {
					t.Errorf("not every FMA is packed:\n%s", code.PTX)
				}
				ptxtest.Assemble(t, code.PTX)
			})
		})
	}
}

// halfRows has every number as an X, beside edge cases, its neighbours and random numbers.
func halfRows[H half[H]](fromBits func(uint16) H) []row[H] {
	edges := []uint16{0, 1, 2, 3, 0x7f, 0x80, 0x3ff, 0x400, 0x3800, 0x3c00, 0x3c01, 0x3f00, 0x3f80, 0x3f81, 0x7bff, 0x7c00, 0x7f7f, 0x7f80, 0x7fff}
	random, rows := rand.New(rand.NewPCG(3, 4)), make([]row[H], 1<<15)
	if os.Getenv("GPUREPL_FULL") != "" {
		rows = make([]row[H], 1<<21)
	}
	for i := range 2 * len(rows) {
		draw := func() H {
			choices := [...]uint16{
				edges[random.IntN(len(edges))], uint16(i + random.IntN(4096)), uint16(random.Uint32()),
			}
			return fromBits(choices[random.IntN(len(choices))] ^ uint16(random.IntN(2))<<15)
		}
		r, j, x := &rows[i/2], i%2, fromBits(uint16(i))
		r.X[j], r.Y[j], r.Z[j], r.Atomic[j] = x, draw(), draw(), x
		tie := x.Float32()/2 + fromBits(uint16(i+1)).Float32()/2
		r.Wide[j] = math.Float32frombits(math.Float32bits(tie) + uint32(random.IntN(3)) - 1)
	}
	return rows
}

func expected[H half[H]](r row[H], fromBits func(uint16) H, round func(float32) H) row[H] {
	for j := range 2 {
		x, y, z := r.X[j], r.Y[j], r.Z[j]
		least := x
		if y.Less(x) {
			least = y
		}
		for i, h := range []H{
			x.Add(y), x.Sub(y), x.Mul(y), x.Div(y), x.FMA(y, z), x.Mul(y).Add(z.Neg()), round(r.Wide[j]),
			x.FMA(fromBits(0x3c01), z), least, x.FMA(y, x.FMA(y, z)),
		} {
			r.Out[i][j] = h
		}
		r.Atomic[j], r.Wide[j] = x.Add(y), x.Float32()
	}
	return r
}

// same compares bits, NaN payloads aside.
func same[H half[H]](got, want row[H]) bool {
	equal := func(a, b float32) bool { return math.Float32bits(a) == math.Float32bits(b) || a != a && b != b }
	ok := true
	for j := range 2 {
		ok = ok && equal(got.Wide[j], want.Wide[j]) && equal(got.Atomic[j].Float32(), want.Atomic[j].Float32())
		for i := range got.Out {
			ok = ok && equal(got.Out[i][j].Float32(), want.Out[i][j].Float32())
		}
	}
	return ok
}

// runOn runs a kernel with a thread for each element of its one slice.
func runOn[T any](
	t *testing.T, d driver.Driver, ctx driver.Context, unit *compiler.Unit, target compiler.Target, in []T,
) ([]T, *kernel.Code) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	out := append([]T(nil), in...)
	memory := unsafe.Slice((*byte)(unsafe.Pointer(&out[0])), len(out)*int(unsafe.Sizeof(out[0])))
	p := drivertest.Must(d.MemAlloc(ctx, len(memory)))
	params := make([]byte, unit.Plan.ParamBytes)
	binary.LittleEndian.PutUint64(params, uint64(p))
	binary.LittleEndian.PutUint64(params[8:], uint64(len(in)))
	shape := kernel.Shape{Grid: [3]int{len(in) / 256, 1, 1}, Block: [3]int{256, 1, 1}}
	code := drivertest.Must(unit.Code(target, shape, params))
	module, _, err := d.ModuleLoadDataEx(ctx, []byte(code.PTX), nil)
	check(err)
	check(d.MemcpyHtoD(ctx, p, memory))
	check(d.LaunchKernel(ctx, drivertest.Must(d.ModuleGetFunction(ctx, module, code.Entry)),
		shape.Grid, shape.Block, 0, 0, params))
	check(d.MemcpyDtoH(ctx, memory, p))
	check(d.MemFree(ctx, p))
	return out, code
}
