package lower

import (
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host/order"
)

// coalesce lets values share the slot of a phi where no two of them are live at once, so that
// i++ in a loop is one statement and not an addition and a move.
func (al *allocator) coalesce(g *order.Flow) {
	// A counter that is used only by its own increment, as in a range loop, is updated in place.
	for _, b := range g.Postorder {
		for phi := range order.Phis(b) {
			if users := *phi.Referrers(); len(users) == 1 && users[0].Block() == b {
				next, ok := users[0].(*ssa.BinOp)
				if ok && al.Shape(next.Type()) == al.Shape(phi.Type()) && al.owners[next] == nil {
					al.owners[next], al.shared[next] = phi, true
				}
			}
		}
	}
	// Successors come first, so the owner of a phi is known before its operands are looked at.
	for _, b := range g.Postorder {
		if len(b.Succs) == 1 {
			al.coalesceEdge(b, b.Succs[0], g.Headers[b])
		}
	}
}

// coalesceEdge gives each phi of to the slot of the value that from computes for it, if the
// phi's old value is dead by then.
func (al *allocator) coalesceEdge(from, to *ssa.BasicBlock, fromIsHeader bool) {
	edge := slices.Index(to.Preds, from)
	defined, lastUse := map[ssa.Value]int{}, map[ssa.Value]int{}
	for i, instr := range al.order[from.Index] {
		if phi, ok := instr.(*ssa.Phi); ok {
			if !fromIsHeader {
				defined[phi] = -1
			}
			continue
		}
		for v := range al.operands(instr) {
			lastUse[al.owner(v)] = i
		}
		if v, ok := instr.(ssa.Value); ok && al.resolve(v).Value == v {
			defined[v] = i
		}
	}
	for phi := range order.Phis(to) {
		lastUse[al.owner(al.resolve(phi.Edges[edge]).Value)] = len(from.Instrs)
	}
	for phi := range order.Phis(to) {
		v, owner := phi.Edges[edge], al.owner(phi)
		at, local := defined[v]
		if last, used := lastUse[owner]; !local || used && last > at || al.owners[v] != nil || v == owner {
			continue
		}
		if al.endsAt(v, phi, edge) {
			al.owners[v], al.shared[v] = owner, true
		}
	}
}

// endsAt reports whether v is used only in its own block and on one edge of phi.
func (al *allocator) endsAt(v ssa.Value, phi *ssa.Phi, edge int) bool {
	for _, user := range *v.Referrers() {
		if user == phi {
			if slices.Index(phi.Edges, v) != edge || slices.Contains(phi.Edges[edge+1:], v) {
				return false
			}
			continue
		}
		if _, isPhi := user.(*ssa.Phi); isPhi || user.Block() != v.(ssa.Instruction).Block() {
			return false
		}
		if alias, ok := user.(ssa.Value); ok && al.resolve(alias).Value == v {
			return false
		}
	}
	return true
}

// owner returns the value whose slot v has.
func (al *allocator) owner(v ssa.Value) ssa.Value {
	for al.owners[v] != nil {
		v = al.owners[v]
	}
	return v
}
