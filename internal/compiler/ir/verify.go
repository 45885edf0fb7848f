package ir

import (
	"errors"
	"fmt"
	"slices"
)

// Verify checks that f is well formed: its edges agree, definitions dominate their uses, and
// operands have the types that their operations take.
func (f *Func) Verify() error {
	if len(f.Blocks) == 0 {
		return nil // an external function
	}
	if len(f.Blocks[0].Preds) > 0 {
		return errors.New("the entry has predecessors")
	}
	dom := f.Dominators()
	place := make([]int, f.numValues) // in its block, from 1
	for _, b := range dom.Order {
		if !slices.Contains(f.Blocks, b) {
			return fmt.Errorf("%v is not among the function's blocks", b)
		}
		if err := verifyEdges(b); err != nil {
			return fmt.Errorf("%v: %w", b, err)
		}
		n := 0
		for v := range b.All() {
			n++
			if place[v.ID] != 0 || v.Block != b || (v.Op == Phi) != (n <= len(b.Phis)) ||
				(ops[v.Op].traits&terminator != 0) != (v == b.Last()) {
				return fmt.Errorf("%v: %s is misplaced", b, v.Dump())
			}
			place[v.ID] = n
		}
	}
	for _, b := range dom.Order {
		for v := range b.All() {
			for i, a := range v.Args {
				user, inOrder := b, a.Block != b || place[a.ID] < place[v.ID]
				if v.Op == Phi {
					user, inOrder = b.Preds[i], true
				}
				if a.Op.IsLeaf() || !dom.Reachable(user) {
					continue
				}
				if place[a.ID] == 0 || !inOrder || !dom.Dominates(a.Block, user) {
					return fmt.Errorf("%v: %v does not dominate %s", b, a, v.Dump())
				}
			}
			if wellTyped := ops[v.Op].wellTyped; wellTyped == nil || !wellTyped(v) {
				return fmt.Errorf("%v: wrong types in %s", b, v.Dump())
			}
		}
	}
	return nil
}

func verifyEdges(b *Block) error {
	if len(b.Values) == 0 {
		return errors.New("no terminator")
	}
	want := map[Op]int{Jump: 1, Branch: 2}[b.Last().Op]
	if len(b.Succs) != want || want == 2 && b.Succs[0] == b.Succs[1] {
		return fmt.Errorf("%v has the successors %v", b.Last().Op, b.Succs)
	}
	for _, s := range b.Succs {
		if s.PredIndex(b) < 0 {
			return fmt.Errorf("not a predecessor of its successor %v", s)
		}
	}
	for _, p := range b.Preds {
		if !slices.Contains(p.Succs, b) {
			return fmt.Errorf("not a successor of its predecessor %v", p)
		}
	}
	for _, phi := range b.Phis {
		if len(phi.Args) != len(b.Preds) {
			return fmt.Errorf("%s has %d predecessors", phi.Dump(), len(b.Preds))
		}
	}
	return nil
}
