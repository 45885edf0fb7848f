package host

import (
	"fmt"
	"go/token"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host/abi"
	"github.com/gpurepl/gpurepl/internal/system/bug"
)

// An Op is a compiled step of a function. It does what compiled Go leaves to its runtime or must
// check, on values in the slots of an activation.
type Op func(*Activation)

// A Slot numbers a value of an activation.
type Slot int32

// An Operand is a slot with the shape of its value.
type Operand struct {
	Slot  Slot
	Shape *abi.Type
}

// Slots says where the values of a function lie.
type Slots interface {
	// Operand returns the slot of v.
	Operand(v ssa.Value) Operand
	// Result returns the slot of one component of v, which may be a tuple.
	Result(v ssa.Value, index int) Slot
	// Static returns the address of the value in a slot if that never changes, or else nil.
	Static(s Slot) unsafe.Pointer
}

// An OpBuilder makes the ops of one function.
type OpBuilder struct {
	Linker
	Slots
	fn *ssa.Function
	// addresses holds the addresses that are computed by the instruction that uses them.
	addresses map[ssa.Value]address
}

// Ops returns a builder for the instructions of fn.
func (k Linker) Ops(fn *ssa.Function, slots Slots) *OpBuilder {
	return &OpBuilder{k, slots, fn, map[ssa.Value]address{}}
}

func (b *OpBuilder) slot(v ssa.Value) Slot { return b.Operand(v).Slot }

func (b *OpBuilder) results(v ssa.Value) []Slot {
	slots := make([]Slot, Arity(v))
	for i := range slots {
		slots[i] = b.Result(v, i)
	}
	return slots
}

// Postpone leaves the address of a field or an element to the op that uses it.
func (b *OpBuilder) Postpone(v ssa.Value) { b.addresses[v] = b.computeAddress(v) }

// MayFail reports whether the op of instr calls or waits, and so may set Activation.Failed.
// Any other op fails by a Go panic.
func MayFail(instr ssa.Instruction) bool {
	switch instr := instr.(type) {
	case *ssa.Call:
		_, isBuiltin := instr.Call.Value.(*ssa.Builtin)
		return !isBuiltin
	case *ssa.UnOp:
		return instr.Op == token.ARROW
	case *ssa.Send, *ssa.Select, *ssa.RunDefers, *ssa.Panic:
		return true
	}
	return false
}

// Op returns the op of an instruction. There is none for control flow, for Alloc and for
// the operators on scalars.
func (b *OpBuilder) Op(instr ssa.Instruction) Op {
	switch instr := instr.(type) {
	case *ssa.Call:
		return b.callOp(&instr.Call, b.slot, b.results(instr))
	case *ssa.Panic:
		return b.panic(instr)
	case *ssa.RunDefers:
		return func(a *Activation) { a.runDefers(nil) }
	case *ssa.BinOp:
		return b.compare(instr)
	case *ssa.UnOp:
		if instr.Op == token.ARROW {
			return b.receive(instr)
		}
		return b.load(instr)
	case *ssa.Send:
		return b.send(instr)
	case *ssa.Select:
		return b.selectCase(instr)
	case *ssa.Store:
		return b.store(instr)
	case *ssa.FieldAddr, *ssa.IndexAddr:
		return b.takeAddress(instr.(ssa.Value))
	case *ssa.Field:
		return b.field(instr)
	case *ssa.Index:
		return b.index(instr)
	case *ssa.Slice:
		return b.slice(instr)
	case *ssa.MakeSlice:
		return b.makeSlice(instr)
	case *ssa.SliceToArrayPointer:
		return b.sliceToArray(instr)
	case *ssa.Convert:
		return b.convert(instr)
	case *ssa.MakeMap:
		return b.makeMap(instr)
	case *ssa.Lookup:
		return b.lookup(instr)
	case *ssa.MapUpdate:
		return b.mapUpdate(instr)
	case *ssa.Range:
		return b.startRange(instr)
	case *ssa.Next:
		return b.next(instr)
	case *ssa.MakeChan:
		return b.makeChan(instr)
	case *ssa.MakeInterface:
		return b.makeInterface(instr)
	case *ssa.ChangeInterface:
		return b.changeInterface(instr, instr.X)
	case *ssa.ChangeType:
		return b.changeInterface(instr, instr.X)
	case *ssa.TypeAssert:
		return b.typeAssert(instr)
	case *ssa.MakeClosure:
		return b.makeClosure(instr)
	case *ssa.Defer:
		return b.deferCall(instr)
	case *ssa.Go:
		return b.goCall(instr)
	}
	panic(bug.New("the interpreter", fmt.Errorf("unexpected instruction %s", instr)))
}
