package native

import (
	"go/types"
	"reflect"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host"
	"github.com/gpurepl/gpurepl/internal/host/abi"
	"github.com/gpurepl/gpurepl/internal/host/native/lir"
)

func hasMethods(iface types.Type) bool { return iface.Underlying().(*types.Interface).NumMethods() > 0 }

// dynamicType returns the type of the value in x, or 0.
func (u *unit) dynamicType(iface types.Type, x value) *lir.Value {
	if !hasMethods(iface) {
		return x[0]
	}
	if table := u.tables[x[0]]; table != nil {
		return u.typeWord(unsafe.Pointer(table.Type))
	}
	inTable := func() []*lir.Value { return value{u.Load(x[0], wordAt(abi.TableTypeOffset))} }
	return u.Usually(u.nonZero(x[0]), inTable, lir.Just(u.Int(0)))[0]
}

// unlessOutdated leaves instr to its op if the type in one of its interfaces, or the one that it
// asserts, may since have gained methods at the prompt.
func (in *instance) unlessOutdated(instr ssa.Instruction, usual lir.Arm, interfaces ...ssa.Value) value {
	if !in.HasEntries() {
		return usual()
	}
	marked := in.Int(0)
	for _, v := range interfaces {
		marked = in.Op(lir.Or, marked, in.markOf(in.dynamicType(v.Type(), in.value(v))))
	}
	if assertion, ok := instr.(*ssa.TypeAssert); ok {
		marked = in.Op(lir.Or, marked, in.markOf(in.typeWord(unsafe.Pointer(in.Type(assertion.AssertedType)))))
	}
	return in.Usually(in.isZero(marked), usual, in.byOp(instr))
}

func (u *unit) markOf(t *lir.Value) *lir.Value {
	marks := u.OutdatedTypes()
	i := u.Op(lir.And, u.Op(lir.ShiftRight, t, u.Int(host.TypeMarkShift)), u.Int(int64(len(marks)-1)))
	return u.Load(u.Element(u.Pointer(unsafe.Pointer(marks)), i, 4), abi.Scalar{Kind: reflect.Uint32})
}

func (in *instance) makeInterface(instr *ssa.MakeInterface) value {
	t, s := in.Type(instr.X.Type()), in.shapeOf(instr.X.Type())
	first := in.typeWord(unsafe.Pointer(t))
	if hasMethods(instr.Type()) {
		table := abi.TableFor(in.Type(instr.Type()), t, true)
		if table == nil {
			return in.runOp(instr)[0]
		}
		first = in.typeWord(unsafe.Pointer(table))
		in.tables[first] = table
	}
	if t.Direct() {
		return value{first, in.scalar(instr.X)}
	}
	if constant := in.Constant(instr.X, s.typ); constant != nil {
		return value{first, in.Pointer(constant)}
	}
	x := in.value(instr.X)
	box := in.Alloc(s.typ)
	box.Boxes = s.typ.Kind() <= reflect.Uintptr
	in.store(s, box, x)
	return value{first, box}
}

func tableFor(iface, t *abi.Type) *abi.Table {
	if t == nil {
		return nil
	}
	return abi.TableFor(iface, t, true)
}

// firstWord returns that of x as an interface of another type: 0 if x is nil or lacks a method.
func (u *unit) firstWord(to, from types.Type, x value) *lir.Value {
	t := u.dynamicType(from, x)
	if !hasMethods(to) {
		return t
	}
	return u.Cast(lir.Reinterpret, lir.Int, u.Help(tableFor, u.typeValue(u.Type(to)), t)[0])
}

func (in *instance) changeInterface(instr ssa.Value, operand ssa.Value) value {
	return in.unlessOutdated(instr.(ssa.Instruction), func() []*lir.Value {
		x := in.value(operand)
		first := in.firstWord(instr.Type(), operand.Type(), x)
		if !hasMethods(instr.Type()) {
			return value{first, x[1]}
		}
		return in.Usually(in.nonZero(first), lir.Just(first, x[1]), in.byOp(instr.(ssa.Instruction)))
	}, operand)
}

func (in *instance) typeAssert(instr *ssa.TypeAssert) []value {
	s := in.shapeOf(instr.AssertedType)
	scalars := in.unlessOutdated(instr, func() []*lir.Value {
		holds, asserted := in.assertion(instr)
		if !instr.CommaOk {
			return in.Usually(holds, asserted, in.byOp(instr))
		}
		return append(in.Choose(holds, asserted, func() []*lir.Value { return in.zero(s) }), holds)
	}, instr.X)
	results, rest := in.take(nil, s, scalars)
	return append(results, rest)
}

func (in *instance) assertion(instr *ssa.TypeAssert) (holds *lir.Value, asserted lir.Arm) {
	x := in.value(instr.X)
	if types.IsInterface(instr.AssertedType) {
		first := in.firstWord(instr.AssertedType, instr.X.Type(), x)
		return in.nonZero(first), lir.Just(first, x[1])
	}
	want := in.Type(instr.AssertedType)
	holds = in.Compare(lir.Eq, in.dynamicType(instr.X.Type(), x), in.typeWord(unsafe.Pointer(want)))
	if s := in.shapeOf(instr.AssertedType); !want.Direct() && !s.large {
		return holds, func() []*lir.Value { return in.load(s, x[1]) }
	}
	return holds, lir.Just(x[1]) // what an interface points to never changes
}
