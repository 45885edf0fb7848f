package opt

import (
	"fmt"
	"slices"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
)

// Simplify folds constants, numbers values, decides the branches and checks that an earlier one
// settles, tidies the control flow graph and removes dead code.
//
//	a = add x 1
//	b = add 1 x           a = add x 1
//	check a < n      =>   check a < n
//	check b < n           store p a
//	store p b
func Simplify(f *ir.Func) {
	const maxRounds = 8
	tidy(f)
	for range maxRounds {
		numberValues(f)
		if !tidy(f) {
			break
		}
	}
	removeDeadCode(f)
}

type valueKey struct {
	op    ir.Op
	typ   ir.Type
	flags ir.Flags
	args  [3]*ir.Value
	n     int64
	aux   fmt.Stringer
}

// A verdict is the value of a condition in the blocks that one block dominates.
type verdict struct {
	from  *ir.Block
	truth bool
	check *ir.Value // that settled it, if no branch did
}

type numbering struct {
	*ir.Builder
	dom *ir.Dominators
	// One entry a key is enough: a walk in dominator order never returns to a subtree.
	values  map[valueKey]*ir.Value
	settled map[*ir.Value]verdict
	visited []bool // by block
}

func numberValues(f *ir.Func) {
	n := &numbering{
		Builder: f.At(nil), dom: f.Dominators(),
		values: map[valueKey]*ir.Value{}, settled: map[*ir.Value]verdict{}, visited: make([]bool, f.NumBlocks()),
	}
	n.Intern = n.intern
	for _, b := range n.dom.Order {
		n.visit(b)
	}
	f.ResolveCopies()
}

func (n *numbering) intern(v *ir.Value) *ir.Value {
	key := valueKey{op: v.Op, typ: v.Type, flags: v.Flags, n: v.Int, aux: v.Aux}
	if !v.Op.IsPure() && v.Flags&ir.ReadOnly == 0 || copy(key.args[:], v.Args) < len(v.Args) {
		return nil
	}
	if w := n.values[key]; w != nil && n.dom.Dominates(w.Block, n.Block) {
		return w
	}
	n.values[key] = v
	return nil
}

func (n *numbering) visit(b *ir.Block) {
	values := b.Values
	n.Block, b.Values = b, make([]*ir.Value, 0, len(values))
	entered := func(p *ir.Block) bool { return !n.dom.Dominates(b, p) }
	if b != n.Blocks[0] && !slices.ContainsFunc(b.Preds, entered) {
		n.endBlock()
		return
	}
	// In a cycle with several entries, b may have lost its last way in. A phi would then stand for itself plus one.
	if slices.ContainsFunc(b.Preds, func(p *ir.Block) bool { return n.visited[p.ID] }) {
		for _, phi := range b.Phis {
			removeIfTrivial(phi)
		}
	}
	n.visited[b.ID] = true
	if len(b.Preds) == 1 && b.Preds[0].Last().Op == ir.Branch {
		n.settled[b.Preds[0].Last().Args[0]] = verdict{from: b, truth: b.Preds[0].Succs[0] == b}
	}
	for _, v := range values {
		if v.Op == ir.Copy {
			continue
		}
		v.ResolveArgs()
		n.Pos = v.Pos
		if v.Op == ir.Check || v.Op == ir.Branch || v.Op == ir.Select {
			if known, ok := n.settled[v.Args[0]]; ok && n.dom.Dominates(known.from, b) {
				v.Args[0] = n.Bool(known.truth)
				if known.check != nil {
					known.check.Flags |= v.Flags & ir.Premise // it stands for v from now on
				}
			}
		}
		switch {
		case v.Op == ir.Check && v.Args[0].IsConst(1):
			continue
		case v.Op == ir.Check && v.Args[0].IsConst(0):
			v.Flags = 0
			n.Append(v)
			n.endBlock()
			return
		case v.Op == ir.Check:
			n.settled[v.Args[0]] = verdict{from: b, truth: true, check: v}
		case v.Op == ir.Branch:
			simplifyBranch(v)
		}
		if w := n.Append(v); w != v {
			v.Replace(w)
		}
	}
}

// endBlock ends the current block, which no thread leaves.
func (n *numbering) endBlock() {
	for _, s := range n.Block.Succs {
		s.RemovePred(n.Block)
	}
	n.Block.Succs = nil
	n.Emit(ir.Unreachable, ir.Void)
}

func simplifyBranch(v *ir.Value) {
	b := v.Block
	if cond := v.Args[0].Negated(); cond != nil {
		v.Args[0] = cond
		slices.Reverse(b.Succs)
	}
	if cond := v.Args[0]; cond.Op == ir.Const {
		b.Succs[cond.Int].RemovePred(b)
		b.Succs = []*ir.Block{b.Succs[1-cond.Int]}
		v.Op, v.Args = ir.Jump, nil
	}
}

// removeIfTrivial replaces a phi that merges only itself and one other value.
func removeIfTrivial(phi *ir.Value) bool {
	if phi.Op != ir.Phi {
		return false
	}
	phi.ResolveArgs()
	var only *ir.Value
	for _, a := range phi.Args {
		if a != phi && a != only {
			if only != nil {
				return false
			}
			only = a
		}
	}
	if only != nil {
		phi.Replace(only)
	}
	return only != nil
}

// removeDeadCode drops the values that no effect depends on.
//
//	a = load p
//	b = mul a a      =>   store q 0
//	store q 0
func removeDeadCode(f *ir.Func) {
	live := make([]bool, f.NumValues())
	var work []*ir.Value
	mark := func(v *ir.Value) {
		if !live[v.ID] {
			live[v.ID] = true
			work = append(work, v)
		}
	}
	for v := range f.All() {
		if hasEffect(f, v) {
			mark(v)
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		for _, a := range v.Args {
			mark(a)
		}
	}
	for _, b := range f.Blocks {
		b.Remove(func(v *ir.Value) bool { return !live[v.ID] })
	}
}

func hasEffect(f *ir.Func, v *ir.Value) bool {
	if v.Op == ir.Load {
		root := v.Args[0].Root()
		private := root.Op == ir.Outer || root.Op == ir.Addr && root.Var().Space != ir.Shared
		return f.KeepLoads && !private
	}
	return !v.Op.IsPure() && v.Op != ir.Phi && v.Op != ir.Result
}
