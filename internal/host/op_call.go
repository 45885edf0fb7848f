package host

import (
	"fmt"
	"go/types"
	"sync"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host/abi"
)

// callOp returns the op of a call whose operands are where slotOf says.
func (b *OpBuilder) callOp(call *ssa.CallCommon, slotOf func(ssa.Value) Slot, results []Slot) Op {
	site := &callSite{results: results}
	for _, arg := range call.Args {
		site.args = append(site.args, slotOf(arg))
	}
	if call.IsInvoke() {
		return b.invoke(call, slotOf(call.Value), site)
	}
	m := b.machine
	switch callee := call.Value.(type) {
	case *ssa.Builtin:
		return b.builtin(callee.Name(), call.Args, site)
	case *ssa.Function:
		f := m.function(callee)
		return func(a *Activation) { f.call(a, site, nil, nil) }
	}
	callee, compiled := slotOf(call.Value), b.lazyForeign(nil, call.Signature())
	return func(a *Activation) {
		value := word(a.slots[callee])
		if value == nil {
			NilDereference()
		}
		if f := m.closureOf(value); f != nil {
			f.call(a, site, nil, (*abi.Func)(value))
		} else {
			compiled().call(a, site, nil, value)
		}
	}
}

// lazyForeign describes the compiled functions that a dynamic call may meet. Most never do.
func (b *OpBuilder) lazyForeign(recv *abi.Type, sig *types.Signature) func() *foreign {
	m := b.machine
	return sync.OnceValue(func() *foreign {
		m.mu.Lock()
		defer m.mu.Unlock()
		return newForeign(m.types.Func(recv, sig))
	})
}

// invoke calls a method of the interface in slot recv.
func (b *OpBuilder) invoke(call *ssa.CallCommon, recv Slot, site *callSite) Op {
	m, compiled := b.machine, b.lazyForeign(abi.For[unsafe.Pointer](), call.Signature())
	index := b.MethodIndex(call)
	return func(a *Activation) {
		v := at[abi.Interface](a, recv)
		if v.Table == nil {
			NilDereference()
		}
		code, data := v.Table.Code(index), unsafe.Pointer(&v.Data)
		if bound := m.methodAt(*code); bound != nil {
			g := bound.resolve()
			g.function.call(a, site, g.method.receiverAt(data), nil)
			return
		}
		// The address of a code pointer is a function value.
		compiled().call(a, site, data, unsafe.Pointer(code))
	}
}

// MethodIndex returns the place of the method that is invoked in its interface's table.
func (k Linker) MethodIndex(call *ssa.CallCommon) int {
	t, method := k.Type(call.Value.Type()).Reflect(), call.Method
	for i := range t.NumMethod() {
		if m := t.Method(i); m.Name == method.Name() && (method.Exported() || m.PkgPath == method.Pkg().Path()) {
			return i
		}
	}
	panic(fmt.Errorf("%s has no method %s in this build", t, method.Name()))
}

// detach returns a call that runs later, on slots of its own, and the step that fills those.
func (b *OpBuilder) detach(call *ssa.CallCommon) (later Op, snapshot func(*Activation) []unsafe.Pointer) {
	var shapes []*abi.Type
	var results []Slot
	for r := range call.Signature().Results().Variables() {
		results, shapes = append(results, Slot(len(shapes))), append(shapes, b.Shape(r.Type()))
	}
	var saved []struct{ dst, src Slot }
	later = b.callOp(call, func(v ssa.Value) Slot {
		x, own := b.Operand(v), Slot(len(shapes))
		saved, shapes = append(saved, struct{ dst, src Slot }{own, x.Slot}), append(shapes, x.Shape)
		return own
	}, results)
	values, isInvoke := newRecord(shapes), call.IsInvoke()
	return later, func(a *Activation) []unsafe.Pointer {
		slots := values.allocate()
		for _, s := range saved {
			shapes[s.dst].Copy(slots[s.dst], a.slots[s.src])
		}
		if isInvoke && word(slots[len(slots)-1]) == nil {
			NilDereference()
		}
		return slots
	}
}

func (b *OpBuilder) deferCall(instr *ssa.Defer) Op {
	later, snapshot := b.detach(&instr.Call)
	owner := func(a *Activation) *Activation { return a }
	if instr.DeferStack != nil { // in the body of a loop over a function
		stack := b.slot(instr.DeferStack)
		owner = func(a *Activation) *Activation { return *at[*Activation](a, stack) }
	}
	return func(a *Activation) {
		o := owner(a)
		o.defers = &deferred{later, snapshot(a), o.defers}
	}
}

func (b *OpBuilder) goCall(instr *ssa.Go) Op {
	later, snapshot := b.detach(&instr.Call)
	return func(a *Activation) { a.thread.spawn(snapshot(a), later) }
}

func (b *OpBuilder) makeClosure(instr *ssa.MakeClosure) Op {
	fn := instr.Fn.(*ssa.Function)
	f, typ, dst := b.machine.function(fn), b.machine.funcType(fn), b.slot(instr)
	closureType, callee := f.closureType(), f.theGate().callee
	var captured []Operand
	for _, v := range instr.Bindings {
		captured = append(captured, b.Operand(v))
	}
	return func(a *Activation) {
		closure := (*abi.Func)(closureType.New())
		closure.Init(typ, callee)
		for i, x := range captured {
			x.Shape.Copy(f.binding(closure, i), a.slots[x.Slot])
		}
		*at[*abi.Func](a, dst) = closure
	}
}

// panic also gives Go's words to the checks that go/ssa makes of a loop over a function.
func (b *OpBuilder) panic(instr *ssa.Panic) Op {
	switch instr.Block().Comment {
	case "rangefunc.resume.busy":
		return func(a *Activation) {
			a.raise(runtimeError(rangeFunction + "recovered a loop body panic and did not resume panicking"))
		}
	case "yield-invalid":
		state := b.slot(b.fn.FreeVars[0])
		return func(a *Activation) { IterationContinued(**at[*int](a, state)) }
	}
	x := b.slot(instr.X)
	return func(a *Activation) { a.raise(*at[any](a, x)) }
}
