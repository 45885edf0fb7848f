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
			nilDereference()
		}
		if c := m.closureOf(value); c != nil {
			c.function.call(a, site, nil, c.bindings)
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
	index := methodIndex(m.types.Of(call.Value.Type()), call.Method)
	return func(a *Activation) {
		v := at[abi.Interface](a, recv)
		if v.Table == nil {
			nilDereference()
		}
		code, data := v.Table.Code(index), unsafe.Pointer(&v.Data)
		if bound, ok := abi.TagAt(*code).(*method); ok {
			if target := bound.resolve(); target.machine == m {
				target.function.call(a, site, bound.receiverAt(data, target), nil)
				return
			}
		}
		// The address of a code pointer is a function value.
		compiled().call(a, site, data, unsafe.Pointer(code))
	}
}

func methodIndex(iface *abi.Type, method *types.Func) int {
	t := iface.Reflect()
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
			nilDereference()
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
	f, e, dst := b.machine.function(fn), newEntry(b.machine.funcType(fn)), b.slot(instr)
	var captured []Slot
	var shapes []*abi.Type
	for _, v := range instr.Bindings {
		x := b.Operand(v)
		captured, shapes = append(captured, x.Slot), append(shapes, x.Shape)
	}
	values := newRecord(shapes)
	return func(a *Activation) {
		bindings := values.allocate()
		for i, s := range captured {
			shapes[i].Copy(bindings[i], a.slots[s])
		}
		*at[*closure](a, dst) = newClosure(f, e, bindings)
	}
}

// panic also gives Go's words to the checks that go/ssa makes of a loop over a function.
func (b *OpBuilder) panic(instr *ssa.Panic) Op {
	const prefix = "runtime error: range function "
	switch instr.Block().Comment {
	case "rangefunc.resume.busy":
		return func(a *Activation) {
			a.raise(runtimeError(prefix + "recovered a loop body panic and did not resume panicking"))
		}
	case "yield-invalid":
		state := b.slot(b.fn.FreeVars[0])
		return func(a *Activation) {
			after := "function for loop body returned false"
			switch **at[*int](a, state) {
			case -1:
				after = "loop body panic"
			case -2:
				after = "whole loop exit"
			}
			a.raise(runtimeError(prefix + "continued iteration after " + after))
		}
	}
	x := b.slot(instr.X)
	return func(a *Activation) { a.raise(*at[any](a, x)) }
}
