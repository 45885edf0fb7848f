package frontend

import (
	"cmp"
	"fmt"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

// The host's function values and the types in its interfaces are compiled in.
// What the analysis reads of a launch to find them
// becomes a guard, which later launches must pass.

// readable reports whether the request has a value for o.
func (p *program) readable(o *object) bool {
	root := o.place
	for root.Parent != nil {
		root = root.Parent
	}
	call := p.request.Call
	return call != nil && (root.Kind != kernel.Arg || call.Args != nil)
}

// outerFunction compiles in the function value that o holds at this launch, or says why it cannot.
func (e emitter) outerFunction(o *object) (v *ir.Value, whyNot string) {
	if !e.readable(o) {
		return nil, fmt.Sprintf("the function %s is known only at a launch", o)
	}
	closure := o.place.Closure(e.request.Call)
	if !e.guarded[o] {
		e.guarded[o] = true
		e.guards = append(e.guards, kernel.Guard{Place: o.place, Func: closure.Func, Compiled: closure.Compiled})
	}
	fn, whyNot := sourceOf(closure.Callee())
	switch {
	case closure.Callee() == kernel.Callee{}:
		return e.Const(ir.Ptr, 0), ""
	case fn == nil:
		return nil, fmt.Sprintf("the kernel cannot call %s: %s", o, whyNot)
	case len(fn.FreeVars) == 0:
		return e.functionValue(fn), ""
	}
	if o.target == nil {
		o.target = e.closureObject(o.place, fn)
	}
	return e.outer(o.target), ""
}

// sourceOf returns the function that a kernel runs for one of the host's, or says why there is none.
func sourceOf(callee kernel.Callee) (fn *ssa.Function, whyNot string) {
	fn = callee.Func
	if dot := strings.LastIndexByte(callee.Compiled, '.'); fn == nil && dot >= 0 {
		fn = library.declaration(callee.Compiled[:dot], callee.Compiled[dot+1:])
	}
	return fn, cmp.Or(callee.Why, callee.Compiled+" is compiled Go, and has no source for a kernel to run")
}

func (p *program) closureObject(place *kernel.Place, fn *ssa.Function) *object {
	o := p.newObject(place, true)
	o.closure, o.layout = fn, p.closureLayout(fn)
	return o
}

// canonical returns the first object that was made for the same captured variable as o.
// A closure that calls itself would otherwise lead to new objects for ever.
func (p *program) canonical(o *object) *object {
	address := o.place.Addr(p.request.Call)
	first := p.captured[address]
	if first == nil || address == nil {
		p.captured[address] = o
		return o
	}
	p.guards = append(p.guards, kernel.Guard{Kind: kernel.SameVariable, Place: o.place, Other: first.place})
	return first
}

// outerInterface compiles in the type that the interface o holds at this launch. It returns the tag or the box.
func (e emitter) outerInterface(o *object, box bool) *ir.Value {
	t, _ := o.place.Unbox(e.request.Call)
	if !e.guarded[o] {
		e.guarded[o] = true
		e.guards = append(e.guards, kernel.Guard{Kind: kernel.SameType, Place: o.place, Type: t})
	}
	switch {
	case box && (t == nil || e.layouts.of(t).size == 0):
		return e.Const(ir.Ptr, 0)
	case t == nil:
		return e.Const(ir.I32, 0)
	case !box:
		return e.Const(ir.I32, e.tag(t))
	case o.target == nil:
		name := fmt.Sprintf("%s.(%s)", o, typeName(t))
		o.target = e.newObject(&kernel.Place{Kind: kernel.Boxed, Parent: o.place, Type: t, Name: name}, false)
	}
	return e.outer(o.target)
}
