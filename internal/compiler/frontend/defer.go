package frontend

import (
	"cmp"
	"go/ast"
	"maps"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

// Outside loops each defer statement runs at most once, so it needs no list: it sets a flag and saves
// its operands. All returns share one exit that makes the calls, so threads that return at different
// places still meet at a deferred barrier.

// deferrals are the defer statements of one call.
type deferrals struct {
	prologue *ir.Block // runs before the body
	exit     *ir.Block // once something returns
	calls    []deferred
}

type deferred struct {
	instr    *ssa.Defer
	reached  saved
	operands map[ssa.Value][]saved
}

// A saved is a scalar that is kept until the exit.
type saved struct {
	typ      ir.Type
	leaf, at *ir.Value // the scalar itself, where it is the same everywhere, or else its address
}

func (f *frame) startDeferrals() {
	f.deferrals = &deferrals{prologue: f.Block}
	body := f.NewBlock()
	f.Jump(body)
	f.Block = body
}

func (f *frame) deferCall(instr *ssa.Defer) {
	_, rangesOverFunc := f.fn.Syntax().(*ast.RangeStmt)
	if rangesOverFunc || slices.ContainsFunc(instr.Block().Succs, reaches(instr.Block())) {
		refuse(f.Pos, "kernels cannot use defer in a loop: move the loop's body to a function of its own")
	}
	if instr.Call.IsInvoke() { // Go finds the method now
		f.check(f.Imm(ir.Ne, f.value(instr.Call.Value)[tagPart], 0), kernel.FaultSite{Kind: kernel.NilPointer})
	}
	call := deferred{instr: instr, reached: f.saveInMemory(f.Bool(true)), operands: map[ssa.Value][]saved{}}
	for _, operand := range operandsOf(&instr.Call) {
		for _, v := range f.values[operand] {
			if v.Op.IsLeaf() {
				call.operands[operand] = append(call.operands[operand], saved{leaf: v})
			} else {
				call.operands[operand] = append(call.operands[operand], f.saveInMemory(v))
			}
		}
	}
	f.deferrals.calls = append(f.deferrals.calls, call)
}

// reaches returns a test of whether a block leads to the goal.
func reaches(goal *ssa.BasicBlock) func(*ssa.BasicBlock) bool {
	seen := map[*ssa.BasicBlock]bool{}
	var search func(b *ssa.BasicBlock) bool
	search = func(b *ssa.BasicBlock) bool {
		if b == goal || seen[b] {
			return b == goal
		}
		seen[b] = true
		return slices.ContainsFunc(b.Succs, search)
	}
	return search
}

// operandsOf returns the values that the translation of a call looks at, each once.
func operandsOf(call *ssa.CallCommon) (operands []ssa.Value) {
	list := append([]ssa.Value{call.Value}, call.Args...)
	if closure, ok := call.Value.(*ssa.MakeClosure); ok {
		list = append(closure.Bindings[:len(closure.Bindings):len(closure.Bindings)], call.Args...)
	}
	if len(call.Args) > 0 {
		list = append(list, listedOperands(call.Args[len(call.Args)-1])...)
	}
	for _, v := range list {
		if !slices.Contains(operands, v) {
			operands = append(operands, v)
		}
	}
	return operands
}

func (f *frame) saveInMemory(v *ir.Value) saved {
	at := f.local("an operand of defer", 8, 8)
	f.Before(f.deferrals.prologue, func(b *ir.Builder) { b.Emit(ir.Store, ir.Void, at, b.Const(v.Type, 0)) })
	f.Emit(ir.Store, ir.Void, at, v)
	return saved{typ: v.Type, at: at}
}

func (f *frame) restore(s saved) *ir.Value {
	if s.leaf != nil {
		return s.leaf
	}
	return f.Emit(ir.Load, s.typ, s.at)
}

// leaveForExit ends a block that is about to return.
func (f *frame) leaveForExit() {
	if f.deferrals.exit == nil {
		f.deferrals.exit = f.NewBlock()
	}
	f.Jump(f.deferrals.exit)
}

// translateExit makes the deferred calls, and then returns as go/ssa would after a recovery:
// with what the result variables hold.
func (f *frame) translateExit() {
	f.Block = f.deferrals.exit
	order := postorder(f.fn)
	slices.Reverse(f.deferrals.calls)
	slices.SortStableFunc(f.deferrals.calls, func(a, b deferred) int {
		return cmp.Compare(order[a.instr.Block()], order[b.instr.Block()])
	})
	values := f.values
	for _, call := range f.deferrals.calls {
		f.moveTo(call.instr.Pos())
		f.If(f.restore(call.reached), func() value {
			f.values = maps.Clone(values)
			for _, operand := range operandsOf(&call.instr.Call) {
				f.values[operand] = nil
				for _, s := range call.operands[operand] {
					f.values[operand] = append(f.values[operand], f.restore(s))
				}
			}
			f.call(&ssa.Call{Call: call.instr.Call})
			return nil
		}, func() value { return nil })
	}
	f.values, f.blocks[f.fn.Recover.Index] = values, f.Block
	f.translateBlock(f.fn.Recover)
}

// postorder numbers the blocks so that, loops aside, one that runs later has a lower number.
func postorder(fn *ssa.Function) map[*ssa.BasicBlock]int {
	order, next := map[*ssa.BasicBlock]int{}, 0
	var visit func(b *ssa.BasicBlock)
	visit = func(b *ssa.BasicBlock) {
		if _, seen := order[b]; seen {
			return
		}
		order[b] = 0
		for _, s := range b.Succs {
			visit(s)
		}
		order[b], next = next, next+1
	}
	visit(fn.Blocks[0])
	return order
}
