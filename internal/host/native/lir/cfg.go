package lir

import "slices"

// A loop is a header and the blocks from which it can be reached again without leaving what it dominates.
type loop struct {
	header *Block
	outer  *loop
	depth  int
	last   *Block // in the order of Func.Blocks
}

func (b *Block) depth() int {
	if b.loop == nil {
		return 0
	}
	return b.loop.depth
}

func (b *Block) isHeader() bool { return b.loop != nil && b.loop.header == b }

func (b *Block) dominates(other *Block) bool { return b.enter <= other.enter && other.exit <= b.exit }

// removePred removes one edge that leads to b, with its arguments of phis.
func (b *Block) removePred(pred *Block) {
	i := slices.Index(b.Preds, pred)
	b.Preds = slices.Delete(b.Preds, i, i+1)
	for _, phi := range b.Phis {
		phi.Args = slices.Delete(phi.Args, i, i+1)
	}
}

func (b *Block) replacePred(old, next *Block) { b.Preds[slices.Index(b.Preds, old)] = next }

// sort drops the blocks that cannot be reached, puts the others in reverse postorder, and finds
// their dominators. Of two successors, the one for which before is true comes first.
func (f *Func) sort(before func(a, b *Block) bool) {
	for _, b := range f.Blocks {
		b.index = -1
	}
	order := make([]*Block, 0, len(f.Blocks))
	var visit func(*Block)
	visit = func(b *Block) {
		if b.index == 0 {
			return
		}
		b.index = 0
		if len(b.Succs) == 2 && before(b.Succs[1], b.Succs[0]) {
			visit(b.Succs[0])
		}
		for _, next := range slices.Backward(b.Succs) {
			visit(next)
		}
		order = append(order, b)
	}
	visit(f.Blocks[0])
	for _, b := range f.Blocks {
		for _, next := range b.Succs {
			if b.index < 0 && next.index == 0 {
				next.removePred(b)
			}
		}
	}
	slices.Reverse(order)
	for i, b := range order {
		b.index, b.dominator = i, nil
	}
	f.Blocks = order
	f.findDominators()
}

func inGivenOrder(_, _ *Block) bool { return false }

// findDominators is the algorithm of Cooper, Harvey and Kennedy.
func (f *Func) findDominators() {
	entry := f.Blocks[0]
	entry.dominator = entry
	for changed := true; changed; {
		changed = false
		for _, b := range f.Blocks[1:] {
			var common *Block
			for _, pred := range b.Preds {
				if pred.dominator != nil {
					common = commonDominator(common, pred)
				}
			}
			changed = changed || b.dominator != common
			b.dominator = common
		}
	}
	entry.dominator = nil

	// Each block gets a range of numbers that holds those of all that it dominates.
	sizes, next := make([]int, len(f.Blocks)), make([]int, len(f.Blocks))
	for i, b := range slices.Backward(f.Blocks) {
		if sizes[i]++; b != entry {
			sizes[b.dominator.index] += sizes[i]
		}
	}
	for i, b := range f.Blocks {
		if b.enter = 0; b != entry {
			b.enter = next[b.dominator.index]
			next[b.dominator.index] += sizes[i]
		}
		b.exit, next[i] = b.enter+sizes[i], b.enter+1
	}
}

func commonDominator(a, b *Block) *Block {
	if a == nil {
		return b
	}
	for a != b {
		if a.index > b.index {
			a = a.dominator
		} else {
			b = b.dominator
		}
	}
	return a
}

// findLoops gives each block its innermost loop. A cycle with several ways in is no loop.
func (f *Func) findLoops() {
	for _, b := range f.Blocks {
		b.loop = nil
	}
	for _, header := range slices.Backward(f.Blocks) {
		var work []*Block
		for _, pred := range header.Preds {
			if header.dominates(pred) {
				work = append(work, pred)
			}
		}
		if work != nil {
			header.loop = &loop{header: header}
			header.loop.gather(work)
		}
	}
	for _, b := range f.Blocks {
		if b.isHeader() {
			if b.loop.depth = 1; b.loop.outer != nil {
				b.loop.depth += b.loop.outer.depth
			}
		}
		for l := b.loop; l != nil; l = l.outer {
			l.last = b
		}
	}
}

// gather adds to l the blocks that lead to work, and the loops among them, which are known already.
func (l *loop) gather(work []*Block) {
	for len(work) > 0 {
		b := work[len(work)-1]
		work = work[:len(work)-1]
		if b.loop == nil {
			b.loop = l
			work = append(work, b.Preds...)
			continue
		}
		inner := b.loop
		for inner.outer != nil {
			inner = inner.outer
		}
		if inner != l {
			inner.outer = l
			work = append(work, inner.header.Preds...)
		}
	}
}

// spreadCold marks the blocks that only cold ones lead to.
func (f *Func) spreadCold() {
	for _, b := range f.Blocks[1:] {
		isHotWayIn := func(pred *Block) bool { return !pred.Cold && pred.index < b.index }
		b.Cold = b.Cold || !slices.ContainsFunc(b.Preds, isHotWayIn)
	}
}

// splitEdges gives a block of its own to each edge from a branch to a merge, to hold its moves.
func (f *Func) splitEdges() {
	for _, b := range f.Blocks {
		for i, next := range b.Succs {
			if len(b.Succs) > 1 && len(next.Preds) > 1 {
				edge := f.NewBlock()
				edge.Preds, edge.Succs, edge.Cold = []*Block{b}, []*Block{next}, next.Cold
				edge.End = f.newValue(Value{Op: Jump, block: edge, Source: b.End.Source})
				b.Succs[i] = edge
				next.replacePred(b, edge)
			}
		}
	}
}

// mergeBlocks joins each block with a successor that nothing else leads to.
func (f *Func) mergeBlocks() {
	for _, b := range f.Blocks {
		for len(b.Succs) == 1 && len(b.Succs[0].Preds) == 1 && b.Succs[0] != b {
			next := b.Succs[0]
			for _, phi := range next.Phis {
				phi.forward = phi.Args[0]
			}
			for v := range next.all {
				v.block = b
			}
			// What leads only to a failure is cold as a whole.
			b.Cold = b.Cold || next.End.Op == Nowhere && b != f.Blocks[0]
			b.Values, b.End, b.Succs = append(b.Values, next.Values...), next.End, next.Succs
			for _, after := range next.Succs {
				after.replacePred(next, b)
			}
			next.Succs = nil
		}
	}
}

func (b *Block) isReentry() bool {
	return len(b.Preds) == 1 && b.Preds[0].End.Op == Reenter && b.Preds[0].Succs[1] == b
}
