package opt

import (
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
)

// edgy returns a number of type t, usually next to a power of two or its negative.
func edgy(r *rand.Rand, t ir.Type) int64 {
	n := int64(1)<<r.Int64N(t.Bits()) + r.Int64N(5) - 2
	if r.IntN(4) == 0 {
		n = r.Int64() >> r.IntN(63)
	}
	if r.IntN(3) == 0 {
		n = -n
	}
	return n << (64 - t.Bits()) >> (64 - t.Bits())
}

// evaluate computes an expression of one parameter.
func evaluate(v *ir.Value, param int64) int64 {
	switch v.Op {
	case ir.Const:
		return v.Int
	case ir.Param:
		return param
	}
	x, y := evaluate(v.Args[0], param), evaluate(v.Args[1], param)
	if n, ok := v.Eval(x, y); ok {
		return n
	}
	a, b := big.NewInt(x), big.NewInt(y)
	if v.Op == ir.MulHiU {
		a.SetUint64(ir.Unsigned(v.Type, x))
		b.SetUint64(ir.Unsigned(v.Type, y))
	}
	high := a.Rsh(a.Mul(a, b), uint(v.Type.Bits()))
	unused := 64 - v.Type.Bits()
	return int64(high.And(high, b.SetUint64(1<<64-1)).Uint64()) << unused >> unused
}

func TestDivisionByConstants(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 4000 {
		f, typ, op := &ir.Func{}, []ir.Type{ir.I32, ir.I64}[r.IntN(2)], ir.Div+ir.Op(r.IntN(4))
		x, d := f.AddParam(ir.Parameter{Type: typ}), f.Const(typ, edgy(r, typ))
		natural := d.Int > 0 && r.IntN(2) == 0
		v := divide(f.At(f.NewBlock()), op, x, d, natural)
		for _, n := range []int64{edgy(r, typ), edgy(r, typ), d.Int, Anything(typ).Lo, Anything(typ).Hi} {
			want, ok := f.NewValue(op, typ, x, d).Eval(n, d.Int)
			if ok && (n >= 0 || !natural) && evaluate(v, n) != want {
				t.Fatalf("%v %v of %d by %d gives %d, want %d", typ, op, n, d.Int, evaluate(v, n), want)
			}
		}
	}
}

// TestRangesAreSound checks that no result lies outside the range that is worked out for it.
func TestRangesAreSound(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	around := func(t ir.Type) (Interval, int64) {
		n := []int64{edgy(r, t), edgy(r, t), edgy(r, t)}
		slices.Sort(n)
		lo := r.IntN(3)
		hi := lo + r.IntN(3-lo)
		return Interval{n[lo], n[hi]}, n[lo+r.IntN(hi-lo+1)]
	}
	binary := []ir.Op{
		ir.Add, ir.Sub, ir.Mul, ir.Div, ir.DivU, ir.Rem, ir.RemU, ir.MulHi, ir.MulHiU, ir.And, ir.Or, ir.Xor,
		ir.Shl, ir.Shr, ir.ShrU, ir.Min, ir.Max, ir.MinU, ir.MaxU, ir.Eq, ir.Ne, ir.Lt, ir.Le, ir.LtU, ir.LeU,
	}
	for range 200_000 {
		typ, op := []ir.Type{ir.I32, ir.I64}[r.IntN(2)], binary[r.IntN(len(binary))]
		second := typ
		if op.IsShift() {
			second = ir.I32
		}
		a, x := around(typ)
		b, y := around(second)
		v := &ir.Value{Op: op, Type: typ, Args: []*ir.Value{{Type: typ}, {Type: second}}}
		got := transfer(v, a, b)
		if op.IsComparison() {
			got = compareRanges(op, a, b)
		}
		if n, ok := v.Eval(x, y); ok && !Exactly(n).within(got) {
			t.Fatalf("%v %v of %d in %v and %d in %v is %d, outside %v", typ, op, x, a, y, b, n, got)
		}
	}
}
