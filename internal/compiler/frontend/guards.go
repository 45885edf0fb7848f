package frontend

import (
	"fmt"
	"go/types"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

// The host's function values are compiled in. What the analysis reads of a launch to find them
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
	fn := closure.Func
	if dot := strings.LastIndexByte(closure.Compiled, '.'); fn == nil && dot >= 0 {
		fn = library.declaration(closure.Compiled[:dot], closure.Compiled[dot+1:])
	}
	switch {
	case fn == nil && closure.Compiled == "":
		return e.Const(ir.Ptr, 0), ""
	case fn == nil && closure.Why != "":
		return nil, fmt.Sprintf("the kernel cannot call %s: %s", o, closure.Why)
	case fn == nil:
		return nil, fmt.Sprintf("%s is the compiled function %s, which has no source for a kernel to run", o, closure.Compiled)
	case len(fn.FreeVars) == 0:
		return e.functionValue(fn), ""
	}
	if o.target == nil {
		o.target = e.closureObject(o.place, fn, o.depth+1)
	}
	return e.outer(o.target), ""
}

func (p *program) closureObject(place *kernel.Place, fn *ssa.Function, depth int) *object {
	o := p.newObject(place, true, depth)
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

// functionSlice returns the word at an offset of a slice of functions, which is compiled in as an array.
func (e emitter) functionSlice(o *object, elem types.Type, offset int64) *ir.Value {
	n := o.place.Len(e.request.Call)
	if o.target == nil {
		e.guards = append(e.guards, kernel.Guard{Kind: kernel.SameLength, Place: o.place, Length: n})
		place := &kernel.Place{Kind: kernel.Deref, Parent: o.place, Type: types.NewArray(elem, int64(n)), Name: o.String()}
		o.target = e.newObject(place, false, o.depth+1)
		o.target.pointer = o
	}
	if offset == 0 {
		return e.outer(o.target)
	}
	return e.Int64(int64(n))
}
