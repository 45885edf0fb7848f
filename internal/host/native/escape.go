package native

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host/native/lir"
)

// borrowedBy returns the addresses of variables among args that a call of fn is done with when it
// returns. Such a variable can stay in the caller's frame.
func (u *unit) borrowedBy(fn *ssa.Function, args []value) (borrowed []*lir.Value) {
	if fn.Blocks == nil {
		return nil
	}
	var kept []*lir.Value
	for i, x := range args {
		search := escapeSearch{u, map[ssa.Value]bool{}}
		if isAddress(fn.Params[i].Type()) && x[0].InPlainVariable() && !search.escapesBy(fn, i) {
			borrowed, x = append(borrowed, x[0]), x[1:]
		}
		kept = append(kept, x...)
	}
	return slices.DeleteFunc(borrowed, func(address *lir.Value) bool { return slices.Contains(kept, address) })
}

func isAddress(t types.Type) bool {
	switch t.Underlying().(type) {
	case *types.Pointer, *types.Slice:
		return true
	}
	return false
}

// An escapeSearch follows the address of a variable that holds no pointers.
type escapeSearch struct {
	*unit
	seen map[ssa.Value]bool
}

// escapesBy reports whether argument i may outlive a call of fn, now or after a redefinition.
func (s escapeSearch) escapesBy(fn *ssa.Function, i int) bool {
	target := s.Target(fn)
	if target.Compiled != nil || target.Version != nil || target.Definition.Blocks == nil {
		return true
	}
	return s.escapes(target.Definition.Params[i])
}

func (s escapeSearch) escapes(address ssa.Value) bool {
	const mostValues = 500
	if s.seen[address] {
		return false
	}
	s.seen[address] = true
	keeps := func(user ssa.Instruction) bool { return s.keeps(user, address) }
	return len(s.seen) > mostValues || slices.ContainsFunc(*address.Referrers(), keeps)
}

func (s escapeSearch) keeps(user ssa.Instruction, address ssa.Value) bool {
	switch user := user.(type) {
	case *ssa.UnOp, *ssa.BinOp, *ssa.DebugRef:
		return false
	case *ssa.Store:
		return user.Val == address
	case *ssa.FieldAddr, *ssa.IndexAddr, *ssa.Slice, *ssa.SliceToArrayPointer, *ssa.ChangeType, *ssa.Phi:
		return s.escapes(user.(ssa.Value))
	case *ssa.Call:
		return s.callKeeps(user, address)
	}
	return true
}

func (s escapeSearch) callKeeps(call *ssa.Call, address ssa.Value) bool {
	switch builtinName(&call.Call) {
	case "len", "cap", "copy", "clear":
		return false
	case "append":
		return call.Call.Args[0] == address && s.escapes(call)
	}
	callee, ok := call.Call.Value.(*ssa.Function)
	for i, arg := range call.Call.Args {
		if !ok || arg == address && s.escapesBy(callee, i) {
			return true
		}
	}
	return !ok
}
