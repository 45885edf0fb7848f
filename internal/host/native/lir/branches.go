package lir

import "slices"

// threadJumps sends a block that brings a constant to a test straight to where the test leads.
// That is what an inlined function with a boolean result leaves behind.
//
//	b1: Jump b3(1)   b3(v): If v, b4, b5   =>   b1: Jump b4
func (f *Func) threadJumps() (changed bool) {
	uses := make([]int, f.values)
	for _, b := range f.Blocks {
		for v := range b.all {
			for _, arg := range v.Args {
				uses[arg.id]++
			}
		}
	}
	for _, b := range f.Blocks {
		test := b.End
		if len(b.Phis) != 1 || len(b.Values) > 0 || test.Op != If || b.Succs[0] == b.Succs[1] {
			continue
		}
		phi := b.Phis[0]
		if test.Args[0] != phi || phi.Type != Int || test.Args[1].Op != Const || uses[phi.id] != 1 {
			continue
		}
		for i := len(b.Preds) - 1; i >= 0 && len(b.Preds) > 1; i-- {
			if pred := b.Preds[i]; phi.Args[i].Op == Const && len(pred.Succs) == 1 {
				to := b.Succs[1]
				if test.Cond.holds(phi.Args[i].Int, test.Args[1].Int) {
					to = b.Succs[0]
				}
				b.removePred(pred)
				pred.Succs[0] = to
				to.addPredLike(pred, b)
				changed = true
			}
		}
	}
	return changed
}

// addPredLike adds an edge from pred, for which the phis have the arguments of the edge from model.
func (b *Block) addPredLike(pred, model *Block) {
	i := slices.Index(b.Preds, model)
	b.Preds = append(b.Preds, pred)
	for _, phi := range b.Phis {
		phi.Args = append(phi.Args, phi.Args[i])
	}
}

// selectValues computes both ways of a short branch, which cannot then be mispredicted.
//
//	If x < y, b1, b2   b1: v = Add n, 1; Jump b3(v)   b2: Jump b3(n)   =>   v = Add n, 1; Select x < y, v, n
func (f *Func) selectValues() (changed bool) {
	addresses := f.findAddressParts()
	for _, b := range slices.Backward(f.Blocks) {
		test := b.End
		if test.Op != If || test.isFloatEquality() || !isShort(b.Succs[0]) || !isShort(b.Succs[1]) {
			continue
		}
		yes, no := b.Succs[0], b.Succs[1]
		merge := yes.Succs[0]
		i, j := slices.Index(merge.Preds, yes), slices.Index(merge.Preds, no)
		if j < 0 || !worthSelecting(merge, i, j, addresses) {
			continue
		}
		for _, v := range slices.Concat(yes.Values, no.Values) {
			v.block, b.Values = b, append(b.Values, v)
		}
		yes.Values = nil
		at := &Builder{Func: f, Block: b}
		for _, phi := range merge.Phis {
			if phi.Args[i] != phi.Args[j] {
				args := []*Value{test.Args[0], test.Args[1], phi.Args[i], phi.Args[j]}
				phi.Args[i] = at.add(Value{Op: Select, Type: phi.Type, Cond: test.Cond, Args: args})
			}
		}
		b.keepSuccessor(true)
		changed = true
	}
	return changed
}

// isFloatEquality reports whether the test takes two flags, which no conditional move has.
func (v *Value) isFloatEquality() bool { return v.Args[0].Type.IsFloat() && v.Cond <= Ne }

func isShort(b *Block) bool {
	costly := func(v *Value) bool {
		return v.Type != Int || v.Op != Add && v.Op != Sub && (v.Op < And || v.Op > Extend)
	}
	isArm := len(b.Preds) == 1 && len(b.Succs) == 1
	return isArm && !b.Cold && len(b.Values) <= 2 && !slices.ContainsFunc(b.Values, costly)
}

// worthSelecting leaves alone a branch that picks an address: guessing lets the load start early.
func worthSelecting(merge *Block, i, j int, addresses []bool) bool {
	const most = 2
	differing := 0
	for _, phi := range merge.Phis {
		if phi.Args[i] == phi.Args[j] {
			continue
		}
		if differing++; differing > most || phi.Type != Int || addresses[phi.id] {
			return false
		}
	}
	return true
}

// findAddressParts marks, by number, the values from which the address of a load is computed.
func (f *Func) findAddressParts() []bool {
	parts := make([]bool, f.values)
	var mark func(*Value)
	mark = func(v *Value) {
		if parts[v.id] || v.Op == Load {
			return
		}
		parts[v.id] = true
		for _, arg := range v.Args {
			mark(arg)
		}
	}
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if v.Op == Load {
				for _, arg := range v.Args {
					mark(arg)
				}
			}
		}
	}
	return parts
}
