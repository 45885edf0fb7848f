package opt

import (
	"slices"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
)

// tidy removes unreachable blocks and trivial phis, threads jumps and joins runs of blocks.
// It reports whether there may be more to fold.
func tidy(f *ir.Func) (changed bool) {
	f.ResolveCopies()
	removeUnreachable(f)
	if threadJumps(f) {
		changed = true
		removeUnreachable(f)
	}
	for again := true; again; {
		again = false
		for _, b := range f.Blocks {
			for _, phi := range b.Phis {
				if removeIfTrivial(phi) {
					again, changed = true, true
				}
			}
		}
	}
	f.ResolveCopies()
	joinBlocks(f)
	return changed
}

// removeUnreachable also leaves the blocks in reverse postorder.
func removeUnreachable(f *ir.Func) {
	order := f.ReversePostorder()
	reached := make([]bool, f.NumBlocks())
	for _, b := range order {
		reached[b.ID] = true
	}
	for _, b := range f.Blocks {
		if !reached[b.ID] {
			for _, s := range b.Succs {
				s.RemovePred(b)
			}
		}
	}
	f.Blocks = order
}

// joinBlocks appends to each block the successors that have no other way in.
func joinBlocks(f *ir.Func) {
	for _, b := range f.Blocks {
		for len(b.Succs) == 1 && len(b.Succs[0].Preds) == 1 {
			next := b.Succs[0]
			for _, v := range next.Values {
				v.Block = b
			}
			b.Values, next.Values = append(b.Values[:len(b.Values)-1], next.Values...), nil
			b.TakeSuccs(next)
		}
	}
	f.Blocks = slices.DeleteFunc(f.Blocks, func(b *ir.Block) bool { return b.Values == nil })
}

// threadJumps sends an edge that decides the branch after it straight to that branch's target.
// An inlined "return a && b" thus becomes two branches, from which range analysis learns.
func threadJumps(f *ir.Func) (changed bool) {
	var uses []int32
	rank := make(map[*ir.Block]int)
	for _, b := range f.Blocks {
		if len(b.Phis) != 1 || len(b.Values) != 1 || b.Last().Op != ir.Branch || b.Last().Args[0] != b.Phis[0] {
			continue
		}
		if uses == nil {
			uses = f.UseCounts()
			for i, b := range f.Blocks {
				rank[b] = i
			}
		}
		phi := b.Phis[0]
		if uses[phi.ID] != 1 || slices.ContainsFunc(b.Preds, func(p *ir.Block) bool { return rank[p] >= rank[b] }) {
			continue
		}
		for i, cond := range slices.Backward(slices.Clone(phi.Args)) {
			if cond.Op != ir.Const {
				continue
			}
			target := b.Succs[1-cond.Int]
			args := phiArgs(target, b)
			from := f.SplitEdge(b.Preds[i], b)
			rank[from] = rank[b]
			from.Redirect(b, target)
			extendPhis(target, args)
			changed = true
		}
	}
	return changed
}

// phiArgs returns what the phis of b take from one predecessor.
func phiArgs(b, pred *ir.Block) []*ir.Value {
	i := b.PredIndex(pred)
	args := make([]*ir.Value, len(b.Phis))
	for j, phi := range b.Phis {
		args[j] = phi.Args[i]
	}
	return args
}

// extendPhis gives the phis of b their arguments for its newest predecessor.
func extendPhis(b *ir.Block, args []*ir.Value) {
	for i, phi := range b.Phis {
		phi.Args = append(phi.Args, args[i])
	}
}

// reroute moves an edge to a block whose phis match those of its old target.
func reroute(from, old, target *ir.Block) {
	args := phiArgs(old, from)
	from.Redirect(old, target)
	extendPhis(target, args)
}

// funnel makes some predecessors of b reach it through one new block, which it returns.
func funnel(f *ir.Func, b *ir.Block, preds []*ir.Block) *ir.Block {
	mid := f.NewBlock()
	for _, phi := range b.Phis {
		f.NewPhi(mid, phi.Type).Flags = phi.Flags
	}
	for _, p := range preds {
		reroute(p, b, mid)
	}
	f.At(mid).Jump(b)
	extendPhis(b, mid.Phis)
	return mid
}
