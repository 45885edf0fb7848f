package opt

import (
	"math"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
)

// Fuse makes fused multiply-adds wherever no Rounded forbids them. It runs once, ahead of all that
// depends on the target or the launch, so that every variant of a kernel gives the same bits.
//
//	add (mul a b) c              =>   fma a b c
//	add (rounded (mul a b)) c    =>   add (mul a b) c
//	div a 4                      =>   mul a 0.25
func Fuse(f *ir.Func) {
	uses := usesWithoutNotes(f)
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if !v.Type.IsFloat() || v.Op != ir.Add && v.Op != ir.Sub {
			return v
		}
		x, y := v.Args[0], v.Args[1]
		negateIfSub := func(w *ir.Value) *ir.Value {
			if v.Op == ir.Sub {
				return b.Emit(ir.Neg, w.Type, w)
			}
			return w
		}
		switch {
		case y.Op == ir.Mul && (x.Op != ir.Mul || uses[y.ID] <= uses[x.ID]):
			return b.Emit(ir.FMA, v.Type, negateIfSub(y.Args[0]), y.Args[1], x)
		case x.Op == ir.Mul:
			return b.Emit(ir.FMA, v.Type, x.Args[0], x.Args[1], negateIfSub(y))
		}
		return v
	})
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		switch {
		case v.Op == ir.Rounded:
			return v.Args[0]
		case v.Op == ir.Div && v.Type.IsFloat() && hasExactInverse(v.Args[1]):
			return b.Binary(ir.Mul, v.Args[0], b.Float(v.Type, 1/v.Args[1].FloatValue()))
		}
		return v
	})
}

// usesWithoutNotes counts as if there were no debugger, under which a kernel must give the same bits.
func usesWithoutNotes(f *ir.Func) []int32 {
	var work []*ir.Value
	noted := false
	for v := range f.All() {
		if noted = noted || v.Op == ir.Note; v.Op != ir.Note && v.Op != ir.Phi && !v.Op.IsPure() {
			work = append(work, v)
		}
	}
	if !noted {
		return f.UseCounts()
	}
	uses := make([]int32, f.NumValues())
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		for _, a := range v.Args {
			if uses[a.ID]++; uses[a.ID] == 1 && (a.Op == ir.Phi || a.Op.IsPure()) {
				work = append(work, a)
			}
		}
	}
	return uses
}

func hasExactInverse(v *ir.Value) bool {
	if v.Op != ir.Const {
		return false
	}
	const safeExponent = 126
	fraction, exponent := math.Frexp(v.FloatValue())
	return math.Abs(fraction) == 0.5 && -safeExponent < exponent && exponent < safeExponent
}
