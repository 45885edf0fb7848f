package host

import (
	"go/types"
	"reflect"
	"sync/atomic"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/host/abi"
	"github.com/gpurepl/gpurepl/internal/host/typemap"
)

// A method is an entry of the method table of a script's type.
type method struct {
	target atomic.Pointer[methodTarget] // nil after Close: method tables live for ever, machines must not
	callee *abi.Callee
}

type methodTarget struct {
	machine   *Machine
	selection *types.Selection
	receiver  typemap.Receiver
	sig       *abi.Type
	gate      *gate // set by the first call
}

// bindMethod is the typemap.Binder.
func (m *Machine) bindMethod(sel *types.Selection, recv typemap.Receiver, sig *abi.Type) unsafe.Pointer {
	bound := new(method)
	bound.callee = abi.NewCallee(m.id, abi.ConventionOf(sig.Signature()), bound)
	bound.target.Store(&methodTarget{machine: m, selection: sel, receiver: recv, sig: sig})
	m.methods = append(m.methods, bound)
	var f abi.Func
	f.Init(sig, bound.callee)
	code, err := f.Code()
	if err != nil {
		panic(err)
	}
	return code
}

// methodAt returns the method that has this code, or nil if it is not one of m's.
func (m *Machine) methodAt(code unsafe.Pointer) *method {
	if f := abi.FuncAt(code); f != nil && f.Callee.Owner == m.id {
		return f.Callee.Handler.(*method)
	}
	return nil
}

// resolve takes Machine.mu itself, at the first call.
func (bound *method) resolve() *gate {
	target := bound.target.Load()
	if target == nil {
		panic(ErrClosed)
	}
	g := target.gate
	if g == nil {
		if err := target.machine.locked(func() { g = bound.resolveLocked() }); err != nil {
			panic(err)
		}
	}
	return g
}

func (bound *method) resolveLocked() *gate {
	target := bound.target.Load()
	if target == nil {
		panic(ErrClosed)
	}
	if target.gate != nil {
		return target.gate
	}
	m, resolved := target.machine, *target
	args, results := target.sig.Signature()
	resolved.gate = newGate(m.function(m.config.Program.MethodValue(target.selection)), args, results)
	resolved.gate.callee, resolved.gate.method = bound.callee, &resolved
	bound.target.Store(&resolved)
	return resolved.gate
}

// receiverAt returns the address of the receiver, given that of what the caller has passed for it.
func (target *methodTarget) receiverAt(passed unsafe.Pointer) unsafe.Pointer {
	if target.receiver != typemap.ByAddress {
		return passed
	}
	if word(passed) == nil {
		target.nilReceiver()
	}
	return word(passed)
}

func (target *methodTarget) nilReceiver() {
	panic(nilReceiver(types.TypeString(target.selection.Recv(), nil), target.selection.Obj().Name()))
}

// CallWithRegisters implements abi.Handler.
func (bound *method) CallWithRegisters(r *abi.Registers) { bound.resolve().CallWithRegisters(r) }

// CallWithValues implements abi.Handler.
func (bound *method) CallWithValues(f *abi.Func, typ *abi.Type, args []reflect.Value) []reflect.Value {
	return bound.resolve().CallWithValues(f, typ, args)
}
