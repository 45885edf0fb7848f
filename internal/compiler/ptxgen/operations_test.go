package ptxgen_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/gpurepl/gpurepl/internal/compiler"
	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/compiler/ptxgen"
	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/testkit/drivertest"
)

// In these instructions, T stands for the type of x and y, and n is the low half of y.
const (
	integerOperations = `add.T x y, sub.T x y, mul.T x y, div.T x y, divu.T x y, rem.T x y, remu.T x y,
		and.T x y, or.T x y, xor.T x y, shl.T x n, shr.T x n, shru.T x n, min.T x y, max.T x y, minu.T x y, maxu.T x y,
		eq.bool x y, ne.bool x y, lt.bool x y, le.bool x y, ltu.bool x y, leu.bool x y,
		onescount.i32 x, leadingzeros.i32 x, inttofloat.f32 x, inttofloat.f64 x, uinttofloat.f32 x, uinttofloat.f64 x,
		sub.T 0:T x, mul.T x -1:T, mul.T x 8:T, div.T x -1:T, rem.T x -1:T`
	floatOperations = `add.T x y, sub.T x y, mul.T x y, div.T x y, div.T 1:T x, mul.T x 0.1:T, neg.T x, abs.T x, sqrt.T x,
		eq.bool x y, ne.bool x y, lt.bool x y, le.bool x y, floattoint.i32 x, floattouint.i64 x`
)

var operations = map[ir.Type]string{
	ir.I32: integerOperations + ", sext.i64 x, zext.i64 x, signextend.i32[8] x, signextend.i32[16] x, bitcast.f32 x",
	ir.I64: integerOperations + ", trunc.i32 x, bitcast.f64 x",
	ir.F32: floatOperations + ", floattofloat.f64 x, bitcast.i32 x",
	ir.F64: floatOperations + ", floattofloat.f32 x, bitcast.i64 x",
}

// edgesOf returns awkward values of a type.
func edgesOf(t ir.Type) (edges []*ir.Value) {
	b := new(ir.Func).At(nil)
	if t.IsFloat() {
		for _, x := range []float64{
			0, math.Copysign(0, -1), 1, -2.5, 0.1, 3e9, 1e-40, 5e-324, math.Inf(1), math.NaN(),
		} {
			edges = append(edges, b.Float(t, x))
		}
		return edges
	}
	for _, n := range []int64{
		0, 1, -1, 7, -200, 31, 32, 64, math.MinInt32, math.MaxInt32, 1<<32 + 3, math.MinInt64, math.MaxInt64,
	} {
		edges = append(edges, b.Const(t, n))
	}
	return edges
}

// TestOperationsAgreeWithTheFolder gives the generator IR that no pass has touched. Each thread applies every
// operation to one pair of operands, and must get what the compiler gets when it folds constants.
func TestOperationsAgreeWithTheFolder(t *testing.T) {
	drivertest.Run(t, func(t *testing.T, d driver.Driver, ctx driver.Context) {
		for typ, list := range operations {
			instructions := strings.Split(strings.ReplaceAll(list, "T", typ.String()), ",")
			f, row := applying(typ, instructions), 2+len(instructions)
			var words []int64
			for _, x := range edgesOf(typ) {
				for _, y := range edgesOf(typ) {
					words = append(append(words, x.Int, y.Int), make([]int64, len(instructions))...)
				}
			}
			run(t, d, ctx, f, len(words)/row, words)
			for ; len(words) > 0; words = words[row:] {
				compareRow(t, f, words)
			}
		}
	})
}

// applying returns a kernel in which each thread has a row of words: x, y, and the results.
func applying(typ ir.Type, instructions []string) *ir.Func {
	text := fmt.Sprintf(`func k
		param words ptr global
		entry:
		thread = zext.i64 %%thread.x
		row = index.ptr[%d] $words thread
		second = offset.ptr[8] row
		x = load.%v row
		y = load.%[2]v second
		n = load.i32 second
		`, 8*(2+len(instructions)), typ)
	for i, instruction := range instructions {
		text += fmt.Sprintf("r%d = %s\np%[1]d = offset.ptr[%[3]d] row\nstore p%[1]d r%[1]d\n",
			i, strings.TrimSpace(instruction), 16+8*i)
	}
	return drivertest.Must(ir.Parse(text + "return"))
}

func run(t *testing.T, d driver.Driver, ctx driver.Context, f *ir.Func, threads int, words []int64) {
	text := ptxgen.Backend{}.Generate(f, compiler.Options{SM: 75}).Text
	module, _, err := d.ModuleLoadDataEx(ctx, []byte(text), nil)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	data := drivertest.Must(binary.Append(nil, binary.LittleEndian, words))
	p, k := drivertest.Must(d.MemAlloc(ctx, len(data))), drivertest.Must(d.ModuleGetFunction(ctx, module, "k"))
	params := drivertest.Params(p, 0, 0) // and no status record
	for _, err := range []error{
		d.MemcpyHtoD(ctx, p, data),
		d.LaunchKernel(ctx, k, [3]int{1, 1, 1}, [3]int{threads, 1, 1}, 0, 0, params),
		d.MemcpyDtoH(ctx, data, p),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	drivertest.Must(binary.Decode(data, binary.LittleEndian, words))
}

func compareRow(t *testing.T, f *ir.Func, row []int64) {
	operand := func(v *ir.Value) *ir.Value {
		if v.Op == ir.Const {
			return v
		}
		_, offset := v.Args[0].Base()
		return f.Const(v.Type, row[offset/8])
	}
	for store := range f.All() {
		if store.Op != ir.Store {
			continue
		}
		v := store.Args[1]
		x, y := operand(v.Args[0]), operand(v.Args[len(v.Args)-1])
		bits, defined := v.Eval(x.Int, y.Int)
		got, want := f.Const(v.Type, row[store.Args[0].Int/8]), f.Const(v.Type, bits)
		bothNaN := v.Type.IsFloat() && math.IsNaN(got.FloatValue()) && math.IsNaN(want.FloatValue())
		if defined && got != want && !bothNaN {
			t.Errorf("%v.%v of %v and %v is %v, want %v", v.Op, v.Type, x, y, got, want)
		}
	}
}
