package frontend

import (
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/stdlib"
)

// Printing, panics and inline PTX take operands of type any. They look through the conversions to
// the values themselves, so the interfaces and the list that go/ssa builds for them are never made.

// An operand is an argument of type any, seen through.
type operand struct {
	typ   types.Type
	value value
}

// variadic returns the operands that a call lists for its last parameter, of type ...any.
func (s site) variadic() (operands []operand) {
	if s.instr == nil {
		refuse(s.Pos, "%s must be called by its name in a kernel", qualifiedName(s.fn))
	}
	list := s.instr.Call.Args[len(s.instr.Call.Args)-1]
	if !isOperandList(list) {
		return s.passedOn(s.args[len(s.args)-1])
	}
	for _, v := range listedOperands(list) {
		operands = append(operands, operand{v.Type(), s.caller.value(v)})
	}
	return operands
}

// passedOn returns the operands in a []any, such as the last parameter of a function that wraps Printf.
func (s site) passedOn(list value) (operands []operand) {
	if list[1].Op != ir.Const {
		refuse(s.Pos, "the number of operands of %s must be constant in a kernel: list them one by one",
			qualifiedName(s.fn))
	}
	for i := range list[1].Int {
		operands = append(operands, operand{anyType, s.view(s.element(list[0], s.Int64(i), anyType), anyType)})
	}
	return operands
}

// listedOperands returns the values in a list of operands, or nil if v is none.
func listedOperands(v ssa.Value) (operands []ssa.Value) {
	if !isOperandList(v) {
		return nil
	}
	for _, user := range *v.(*ssa.Slice).X.Referrers() {
		if element, ok := user.(*ssa.IndexAddr); ok {
			operands = append(operands, unwrapped((*element.Referrers())[0].(*ssa.Store).Val))
		}
	}
	return operands
}

// isOperandList reports whether v is the slice of such operands, the array under it, or an element's address.
func isOperandList(v ssa.Value) bool {
	switch v := v.(type) {
	case *ssa.Slice:
		return isOperandList(v.X)
	case *ssa.IndexAddr:
		return isOperandList(v.X)
	case *ssa.Alloc:
		return isArgumentList(v) && slices.ContainsFunc(*v.Referrers(), func(user ssa.Instruction) bool {
			slice, ok := user.(*ssa.Slice)
			return ok && usedOnlyBy(slice, takesOperands)
		})
	}
	return false
}

func takesOperands(instr ssa.Instruction) bool {
	call, ok := instr.(ssa.CallInstruction)
	if !ok {
		return false
	}
	name := calleeName(call.Common())
	return strings.HasPrefix(name, "fmt.") || strings.HasPrefix(name, stdlib.GPU+".Asm")
}

// seenThrough reports whether an instruction only prepares operands.
func seenThrough(instr ssa.Instruction) bool {
	switch instr := instr.(type) {
	case *ssa.Store:
		return isOperandList(instr.Addr)
	case *ssa.Call:
		return makesPanicValue(instr)
	case *ssa.MakeInterface, *ssa.ChangeInterface:
		return usedOnlyBy(instr.(ssa.Value), func(user ssa.Instruction) bool {
			store, ok := user.(*ssa.Store)
			return isPanic(user) || ok && isOperandList(store.Addr)
		})
	case ssa.Value:
		return isOperandList(instr)
	}
	return false
}
