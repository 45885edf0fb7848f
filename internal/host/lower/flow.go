package lower

import (
	"fmt"
	"go/constant"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host"
	"github.com/gpurepl/gpurepl/internal/host/order"
)

// maxNesting limits how deep blocks are written inside the ifs that lead to them, which saves
// yaegi a goto but lengthens each of its searches for a name.
const maxNesting = 12

// blocks writes the whole body.
func (l *lowerer) blocks() {
	if l.fn.Recover != nil {
		l.unit.printf("if resume { goto %s }", l.label(l.fn.Recover))
	}
	l.block(l.fn.Blocks[0])
	for i := 0; i < len(l.labelled); i++ {
		l.unit.printf("%s: {", l.label(l.labelled[i]))
		l.block(l.labelled[i])
		l.unit.printf("}")
	}
}

// label returns the label of b, and sees to it that b is written.
func (l *lowerer) label(b *ssa.BasicBlock) string {
	if !l.hasLabel[b] {
		l.hasLabel[b] = true
		l.labelled = append(l.labelled, b)
	}
	return fmt.Sprint("b", b.Index)
}

func (l *lowerer) block(b *ssa.BasicBlock) {
	instrs := l.order[b.Index]
	for i, instr := range instrs {
		l.pos = l.positions[b.Index][i]
		if i+1 < len(instrs) && order.IsPartOfNext(instr, instrs[i+1]) {
			l.ops.Postpone(instr.(ssa.Value))
		} else {
			l.instruction(instr)
		}
		l.retire(instr)
	}
}

func (l *lowerer) branch(instr *ssa.If) {
	b := instr.Block()
	if c, ok := l.resolve(instr.Cond).Value.(*ssa.Const); ok {
		if constant.BoolVal(c.Value) {
			l.edge(b, 0)
		} else {
			l.edge(b, 1)
		}
		return
	}
	condition, ok := l.conditions[instr]
	if !ok {
		condition = l.name(l.slot(instr.Cond))
	}
	l.retire(instr)
	l.nesting++
	l.unit.printf("if %s {", condition)
	l.edge(b, 0)
	l.unit.printf("} else {")
	l.edge(b, 1)
	l.unit.printf("}")
	l.nesting--
}

// edge goes from a block to its successor number n.
func (l *lowerer) edge(from *ssa.BasicBlock, n int) {
	to := from.Succs[n]
	var moves []move
	for phi := range order.Phis(to) {
		moves = append(moves, move{l.slot(phi), l.slot(phi.Edges[slices.Index(to.Preds, from)])})
	}
	l.moveAll(moves)
	if l.graph.BackEdges[[2]*ssa.BasicBlock{from, to}] {
		l.emit(l.BackEdge(to))
	}
	if len(to.Preds) == 1 && l.nesting < maxNesting {
		l.block(to)
	} else {
		l.unit.printf("goto %s", l.label(to))
	}
}

func (l *lowerer) ret(instr *ssa.Return) {
	if order.SkipsDefers(instr) {
		l.instruction(new(ssa.RunDefers))
		l.unit.printf("goto %s", l.label(l.fn.Recover))
		return
	}
	var moves []move
	for i, r := range instr.Results {
		result := l.Operand(r)
		if l.returns == 1 { // the caller takes it from where it is
			l.body.Results = append(l.body.Results, result)
			continue
		}
		if i == len(l.body.Results) {
			l.body.Results = append(l.body.Results, l.operandAt(l.fresh(result.Shape)))
		}
		moves = append(moves, move{l.body.Results[i].Slot, result.Slot})
	}
	l.moveAll(moves)
	l.unit.printf("goto end")
}

type move struct{ dst, src host.Slot }

// moveAll makes the moves as if all at once.
func (l *lowerer) moveAll(moves []move) {
	written := map[host.Slot]bool{}
	var saved []host.Slot
	for i, m := range moves {
		if written[m.src] {
			moves[i].src = l.temporary(l.homes[m.src].shape)
			saved = append(saved, moves[i].src)
			l.move(moves[i].src, m.src)
		}
		written[m.dst] = true
	}
	for _, m := range moves {
		l.move(m.dst, m.src)
	}
	for _, s := range saved {
		l.giveBack(s)
	}
}

func (l *lowerer) move(dst, src host.Slot) {
	switch h := l.homes[dst]; {
	case dst == src:
	case h.storage == inYaegi:
		l.unit.printf("%s = %s", l.name(dst), l.name(src))
	default:
		l.emit(func(a *host.Activation) { h.shape.Copy(a.Addr(dst), a.Addr(src)) })
	}
}
