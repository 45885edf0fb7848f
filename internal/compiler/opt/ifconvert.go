package opt

import (
	"slices"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
)

// maxSpeculated is the most values of an arm that all threads compute to avoid a branch.
const maxSpeculated = 8

// convertBranches turns conditionals whose arms are short and pure into selects, and chains of
// cheap tests into one branch.
//
//	if c { y = a + 1 } else { y = b }    =>   y = select c (a + 1) b
//	if c { if d { ... } }                =>   if c & d { ... }
func convertBranches(f *ir.Func) {
	changed, nest := false, f.Loops()
	for _, b := range slices.Backward(f.ReversePostorder()) {
		for len(b.Succs) == 2 && (convertBranch(f, b) || mergeTests(f, b, nest)) {
			changed = true
		}
	}
	if changed {
		Simplify(f)
	}
}

func convertBranch(f *ir.Func, b *ir.Block) bool {
	// Each side reaches the join from an arm, or from b itself.
	var from, join [2]*ir.Block
	for i, s := range b.Succs {
		from[i], join[i] = b, s
		if len(s.Succs) == 1 && isCheap(s) {
			from[i], join[i] = s, s.Succs[0]
		}
	}
	target := join[0]
	if target != join[1] || target == b {
		return false
	}
	cond, args := b.Last().Args[0], [2][]*ir.Value{phiArgs(target, from[0]), phiArgs(target, from[1])}
	builder := f.At(b)
	builder.Pos = b.Last().Pos
	b.Values, b.Succs = b.Values[:len(b.Values)-1], nil
	for _, arm := range from {
		target.RemovePred(arm)
		if arm != b {
			absorb(b, arm.Values[:len(arm.Values)-1])
			arm.Succs = nil
		}
	}
	for i := range target.Phis {
		args[0][i] = builder.Choose(cond, args[0][i].Resolved(), args[1][i].Resolved())
	}
	if len(target.Preds) > 0 {
		builder.Jump(target)
		extendPhis(target, args[0])
		return true
	}
	// Taking the join in lets a conditional around this one convert too.
	for i, phi := range target.Phis {
		phi.Replace(args[0][i])
	}
	absorb(b, target.Values)
	b.TakeSuccs(target)
	return true
}

func absorb(b *ir.Block, values []*ir.Value) {
	for _, v := range values {
		v.Block = b
	}
	b.Values = append(b.Values, values...)
}

// mergeTests joins the two branches of "a && b" or "a || b". Those that leave a loop stay apart,
// since the unroller looks for its counter among them.
func mergeTests(f *ir.Func, b *ir.Block, nest *ir.Nest) bool {
	for side, second := range b.Succs {
		shared := b.Succs[1-side]
		at := slices.Index(second.Succs, shared)
		if len(second.Succs) != 2 || at < 0 || !isCheap(second) || nest.Of(shared) != nest.Of(b) ||
			!slices.Equal(phiArgs(shared, b), phiArgs(shared, second)) {
			continue
		}
		builder := f.At(b)
		builder.Pos = second.Last().Pos
		onward := func(cond *ir.Value, sharedSide int) *ir.Value {
			if sharedSide == 0 {
				return builder.Not(cond)
			}
			return cond
		}
		first := b.Last().Args[0]
		b.Values = b.Values[:len(b.Values)-1]
		absorb(b, second.Values[:len(second.Values)-1])
		both := builder.Binary(ir.And, onward(first, 1-side), onward(second.Last().Args[0], at))
		builder.Emit(ir.Branch, ir.Void, both)
		shared.RemovePred(b)
		b.TakeSuccs(second)
		b.Succs[0], b.Succs[1] = b.Succs[1-at], shared
		return true
	}
	return false
}

func isCheap(b *ir.Block) bool {
	if len(b.Preds) != 1 || len(b.Phis) > 0 || len(b.Values) > maxSpeculated+1 {
		return false
	}
	return !slices.ContainsFunc(b.Values[:len(b.Values)-1], func(v *ir.Value) bool {
		slow := v.Op.IsDivision() || v.Op == ir.Sqrt
		return slow || !v.Op.IsPure()
	})
}
