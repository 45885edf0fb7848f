package opt

import (
	"slices"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
)

// Divergence returns, by block ID, the branch because of which only some threads of a block may come
// there, or nil; and by value ID, whether they may differ in it. It goes by what is computed from the thread's
// number or by atomics, and so misses what passes through memory. Paths that end in a fault do not count.
func Divergence(f *ir.Func) (causes []*ir.Value, varies []bool) {
	d := divergence{
		varies: make([]bool, f.NumValues()), cause: make([]*ir.Value, f.NumBlocks()),
		merges: make([]bool, f.NumBlocks()), join: joins(f),
	}
	for _, v := range f.Leaves() {
		if x, _ := v.Register().Split(); v.Op == ir.Special {
			d.varies[v.ID] = x == ir.ThreadX || v.Register() == ir.Lane
		}
	}
	order := f.ReversePostorder()
	for changed := true; changed; {
		changed = false
		for _, b := range order {
			for v := range b.All() {
				if !d.varies[v.ID] && d.derivesVarying(v) {
					d.varies[v.ID], changed = true, true
					d.split(v)
				}
			}
		}
	}
	return d.cause, d.varies
}

type divergence struct {
	varies []bool      // by value: threads may differ in it
	cause  []*ir.Value // by block
	merges []bool      // by block: threads that took different ways meet again here
	join   map[*ir.Block]*ir.Block
}

func (d *divergence) derivesVarying(v *ir.Value) bool {
	switch {
	case v.Op == ir.BlockVote:
		return false
	case v.Op == ir.Atomic && v.AtomicKind() != ir.AtomicLoad, v.Op == ir.Phi && d.merges[v.Block.ID]:
		return true
	}
	return slices.ContainsFunc(v.Args, func(a *ir.Value) bool {
		// Threads leave a loop in different rounds, and so with different values.
		return d.varies[a.ID] || a.Block != nil && d.cause[a.Block.ID] != nil && d.cause[v.Block.ID] == nil
	})
}

// split marks the blocks between a varying branch and the place where its sides meet.
func (d *divergence) split(branch *ir.Value) {
	returns := func(b *ir.Block) bool { _, ok := d.join[b]; return ok }
	if branch.Op != ir.Branch || !returns(branch.Block.Succs[0]) || !returns(branch.Block.Succs[1]) {
		return
	}
	join, seen := d.join[branch.Block], map[*ir.Block]bool{}
	for work := slices.Clone(branch.Block.Succs); len(work) > 0; work = work[1:] {
		if b := work[0]; b == join {
			d.merges[b.ID] = true
		} else if !seen[b] {
			seen[b], work = true, append(work, b.Succs...)
			if d.cause[b.ID] == nil {
				d.cause[b.ID] = branch
			}
		}
	}
}

// joins returns, for each block from which f can return, the first block that all ways from it to a
// return go through, or nil. That is its dominator in the reversed graph.
func joins(f *ir.Func) map[*ir.Block]*ir.Block {
	reversed := &ir.Func{}
	exit := reversed.NewBlock()
	twin, original := map[*ir.Block]*ir.Block{}, map[*ir.Block]*ir.Block{}
	for _, b := range f.Blocks {
		twin[b] = reversed.NewBlock()
		original[twin[b]] = b
	}
	for _, b := range f.Blocks {
		if b.Last().Op == ir.Return {
			exit.AddEdge(twin[b])
		}
		for _, s := range b.Succs {
			twin[s].AddEdge(twin[b])
		}
	}
	dom, join := reversed.Dominators(), map[*ir.Block]*ir.Block{}
	for _, b := range f.Blocks {
		if dom.Reachable(twin[b]) {
			join[b] = original[dom.Parent(twin[b])]
		}
	}
	return join
}

// AfterFaults returns each Together that wants no thread to have ended, and that a thread may have
// faulted on the way to, since the one before it.
func AfterFaults(f *ir.Func) map[*ir.Value]bool {
	found, join, pending := map[*ir.Value]bool{}, joins(f), make([]bool, f.NumBlocks())
	doomed := func(b *ir.Block) bool { _, returns := join[b]; return !returns }
	order := f.ReversePostorder()
	for changed := true; changed; {
		changed = false
		for _, b := range order {
			faults := slices.ContainsFunc(b.Preds, func(p *ir.Block) bool { return pending[p.ID] })
			for _, v := range b.Values {
				if v.Op == ir.Together && v.Int == ir.NoneEnded {
					found[v], faults = faults, false
				}
				faults = faults || v.Op == ir.Check || v.Op == ir.Call
			}
			if faults = faults || slices.ContainsFunc(b.Succs, doomed); faults && !pending[b.ID] {
				pending[b.ID], changed = true, true
			}
		}
	}
	return found
}
