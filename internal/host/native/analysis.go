package native

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host/order"
)

// An analysis is what translation must know of a function beforehand.
type analysis struct {
	schedule  order.Schedule
	positions [][]token.Pos
	blocks    []*ssa.BasicBlock // in reverse postorder
	inLoop    map[*ssa.BasicBlock]bool
}

func (u *unit) analyze(fn *ssa.Function) *analysis {
	if u.functions[fn] == nil {
		a, flow := &analysis{schedule: order.Of(fn)}, order.NewFlow(fn)
		a.positions, a.inLoop = a.schedule.Positions(fn), flow.InLoop
		a.blocks = slices.Clone(flow.Postorder)
		slices.Reverse(a.blocks)
		u.functions[fn] = a
	}
	return u.functions[fn]
}

// recovers reports whether fn calls recover. That stops a panic only if an activation has deferred
// the call of fn, so where native code has called fn it gives nil.
func recovers(fn *ssa.Function) bool {
	for _, b := range fn.Blocks {
		for _, instr := range b.Instrs {
			if call, ok := instr.(ssa.CallInstruction); ok && builtinName(call.Common()) == "recover" {
				return true
			}
		}
	}
	return false
}

func builtinName(call *ssa.CallCommon) string {
	if builtin, ok := call.Value.(*ssa.Builtin); ok {
		return builtin.Name()
	}
	return ""
}

// setsOnce reports whether store gives a captured variable the only value that anything sees.
// Then an inlined closure knows that value, which may be another closure.
func setsOnce(store *ssa.Store) bool {
	variable, ok := store.Addr.(*ssa.Alloc)
	if !ok || !variable.Heap || variable.Block() != store.Block() {
		return false
	}
	users := *variable.Referrers()
	// go/ssa lists them in the order of the blocks' instructions.
	return len(users) > 1 && users[0] == store && isOnlyRead(variable, users[1:])
}

func isOnlyRead(variable ssa.Value, users []ssa.Instruction) bool {
	for _, user := range users {
		switch user := user.(type) {
		case *ssa.UnOp:
		case *ssa.MakeClosure:
			for i, free := range user.Fn.(*ssa.Function).FreeVars {
				if user.Bindings[i] == variable && !isOnlyRead(free, *free.Referrers()) {
					return false
				}
			}
		default:
			return false
		}
	}
	return true
}

// soleUser returns the instruction that uses v, if there is only one.
func soleUser(v ssa.Value) ssa.Instruction {
	if users := *v.Referrers(); len(users) == 1 {
		return users[0]
	}
	return nil
}
