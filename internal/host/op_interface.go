package host

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host/abi"
)

// An iface is a slot of an interface type.
type iface struct {
	slot       Slot
	typ        *abi.Type
	hasMethods bool
}

func (b *OpBuilder) iface(v ssa.Value, s Slot) iface { return b.ifaceOf(v.Type(), s) }

func (b *OpBuilder) ifaceOf(t types.Type, s Slot) iface {
	return iface{s, b.machine.types.Of(t), t.Underlying().(*types.Interface).NumMethods() > 0}
}

func (i iface) get(a *Activation) abi.Any {
	if i.hasMethods {
		return at[abi.Interface](a, i.slot).Any()
	}
	return *at[abi.Any](a, i.slot)
}

// set stores v and reports whether its type implements the interface. If not, it stores nil when
// mayFail is set and otherwise panics.
func (i iface) set(a *Activation, v abi.Any, mayFail bool) bool {
	if !i.hasMethods || v.Type == nil {
		*at[abi.Any](a, i.slot) = v
		return v.Type != nil
	}
	table := abi.TableFor(i.typ, v.Type, mayFail)
	if table == nil {
		v.Data = nil
	}
	*at[abi.Interface](a, i.slot) = abi.Interface{Table: table, Data: v.Data}
	return table != nil
}

func (b *OpBuilder) makeInterface(instr *ssa.MakeInterface) Op {
	t, x, dst := b.machine.types.Of(instr.X.Type()), b.slot(instr.X), b.iface(instr, b.slot(instr))
	if constant := b.Static(x); constant != nil {
		boxed := t.Box(constant)
		return func(a *Activation) { dst.set(a, boxed, false) }
	}
	return func(a *Activation) { dst.set(a, t.Box(a.slots[x]), false) }
}

func (b *OpBuilder) changeInterface(instr, operand ssa.Value) Op {
	m, x, dst := b.machine, b.iface(operand, b.slot(operand)), b.iface(instr, b.slot(instr))
	return func(a *Activation) { dst.set(a, m.upgrade(x.get(a)), false) }
}

func (b *OpBuilder) typeAssert(instr *ssa.TypeAssert) Op {
	m, x, results, commaOk := b.machine, b.iface(instr.X, b.slot(instr.X)), b.results(instr), instr.CommaOk
	want := m.types.Of(instr.AssertedType)
	var assert func(*Activation, abi.Any) bool
	if types.IsInterface(instr.AssertedType) {
		dst := b.ifaceOf(instr.AssertedType, results[0])
		assert = func(a *Activation, v abi.Any) bool { return dst.set(a, v, commaOk) }
	} else {
		assert = func(a *Activation, v abi.Any) bool {
			// Code that has been running since before MethodsChanged wants the older type.
			if v.Type != want && v.Type != m.upgrade(abi.Any{Type: want}).Type {
				want.Clear(a.slots[results[0]])
				return false
			}
			want.Copy(a.slots[results[0]], v.Addr())
			return true
		}
	}
	// go/ssa checks the receiver of a method value by asserting it to its own type.
	nilCheck := !commaOk && types.Identical(instr.AssertedType, instr.X.Type()) && isMethodValueCheck(instr)
	return func(a *Activation) {
		v := m.upgrade(x.get(a))
		switch ok := assert(a, v); {
		case commaOk:
			*at[bool](a, results[1]) = ok
		case ok:
		case nilCheck:
			NilDereference()
		case want.Kind() == x.typ.Kind():
			panic(abi.AssertionError(nil, nil, want))
		default:
			panic(abi.AssertionError(x.typ, v.Type, want))
		}
	}
}

func isMethodValueCheck(instr *ssa.TypeAssert) bool {
	for _, user := range *instr.Referrers() {
		if _, ok := user.(*ssa.DebugRef); !ok {
			return false
		}
	}
	return true
}
