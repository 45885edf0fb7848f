package order

import (
	"go/token"
	"iter"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// Positions returns, for each instruction of the schedule, the place that a stack shows while it
// runs. One that has no place of its own has that of the last one before it.
func (s Schedule) Positions(fn *ssa.Function) [][]token.Pos {
	all, atEnd := make([][]token.Pos, len(s)), make([]token.Pos, len(s))
	for _, b := range fn.DomPreorder() {
		instrs, pos := s[b.Index], fn.Pos()
		if dominator := b.Idom(); dominator != nil {
			pos = atEnd[dominator.Index]
		}
		places := make([]token.Pos, len(instrs))
		for i, instr := range instrs {
			if instr.Pos().IsValid() {
				pos = instr.Pos()
			}
			places[i] = pos
		}
		for i := len(instrs) - 2; i >= 0; i-- {
			if IsPartOfNext(instrs[i], instrs[i+1]) {
				places[i] = places[i+1]
			}
		}
		all[b.Index], atEnd[b.Index] = places, pos
	}
	return all
}

// IsPartOfNext reports whether instr is the address of a field or an element that only the next
// instruction uses, and only to reach memory. So s[i].x = v is one step.
func IsPartOfNext(instr, next ssa.Instruction) bool {
	if !is[*ssa.FieldAddr](instr) && !is[*ssa.IndexAddr](instr) {
		return false
	}
	v := instr.(ssa.Value)
	if users := *v.Referrers(); len(users) != 1 || users[0] != next {
		return false
	}
	switch user := next.(type) {
	case *ssa.FieldAddr, *ssa.IndexAddr:
		return true
	case *ssa.UnOp:
		return user.Op == token.MUL
	case *ssa.Store:
		return user.Val != v
	}
	return false
}

// SkipsDefers reports whether a return must first run the deferred calls and then go on at the
// recover block, which loads the results again. go/ssa drops RunDefers when all the defer
// statements are in loops over functions.
func SkipsDefers(ret *ssa.Return) bool {
	b, resume := ret.Block(), ret.Parent().Recover
	return resume != nil && b != resume && !slices.ContainsFunc(b.Instrs, is[*ssa.RunDefers])
}

// Phis yields those of a block.
func Phis(b *ssa.BasicBlock) iter.Seq[*ssa.Phi] {
	return func(yield func(*ssa.Phi) bool) {
		for _, instr := range b.Instrs {
			if phi, ok := instr.(*ssa.Phi); !ok || !yield(phi) {
				return
			}
		}
	}
}
