package frontend

import (
	"encoding/binary"
	"fmt"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
)

// A function value is the address of a closure: the function's number, then its bindings.
// Nearly always the address is known once variables are promoted, and the call is inlined.
// Otherwise the call becomes a switch over the functions whose closures can reach it.

var functionNumber = scalar{typ: ir.I64}

// number returns what stands for fn in its closures.
func (p *program) number(fn *ssa.Function) int64 {
	n, ok := p.numbers[fn]
	if !ok {
		n = int64(len(p.numbers))
		p.numbers[fn] = n
	}
	return n
}

func (p *program) closureLayout(fn *ssa.Function) *layout {
	l := &layout{size: 8, align: 8}
	for _, v := range fn.FreeVars {
		part := p.layouts.of(v.Type())
		l.fields = append(l.fields, field{layout: part, typ: v.Type(), name: v.Name(), offset: l.size})
		l.size += (part.size + 7) &^ 7
		l.interfaces += part.interfaces
	}
	return l
}

// functionValue returns the constant closure of a function without bindings.
func (e emitter) functionValue(fn *ssa.Function) *ir.Value {
	table := e.staticClosures[fn]
	if table == nil {
		data := binary.LittleEndian.AppendUint64(nil, uint64(e.number(fn)))
		table = &ir.Var{Name: fn.Name(), Space: ir.Global, Size: 8, Align: 8, Data: data}
		e.staticClosures[fn], e.closures[table] = table, fn
	}
	return e.Address(table)
}

func (f *frame) makeClosure(v *ssa.MakeClosure) *ir.Value {
	fn := v.Fn.(*ssa.Function)
	l := f.closureLayout(fn)
	p := f.variable("the closure "+displayName(fn), l)
	f.closures[p.Var()] = fn
	f.Emit(ir.Store, ir.Void, p, f.Int64(f.number(fn)))
	for i, binding := range l.fields {
		f.store(f.Offset(p, binding.offset), binding.typ, f.value(v.Bindings[i]))
	}
	return p
}

// closureIn returns the function whose closure is the Aux of an ir.Addr or an ir.Outer, or nil.
func (p *program) closureIn(memory fmt.Stringer) *ssa.Function {
	switch memory := memory.(type) {
	case *object:
		return memory.closure
	case *ir.Var:
		return p.closures[memory]
	}
	return nil
}

func (s site) callValue(closure *ir.Value, signature *types.Signature) value {
	if fn := s.closureIn(closure.Aux); fn != nil {
		return s.callClosure(closure, fn)
	}
	results := s.layouts.of(signature.Results()).scalars
	return s.callLater(closure, &pendingCall{caller: s.caller, results: results, signature: signature})
}

func (s site) callClosure(closure *ir.Value, fn *ssa.Function) value {
	s.fn, s.indirect, s.bindings = fn, true, nil
	l := s.closureLayout(fn)
	for _, binding := range l.fields {
		s.bindings = append(s.bindings, s.view(s.fieldAddr(closure, l, binding), binding.typ))
	}
	return s.call()
}

// functionCases returns the cases for the functions that a pending call has not covered yet.
func (p *program) functionCases(closure *ir.Value, call *pendingCall, pointers *pointsTo) (cases []callCase) {
	add := func(fn *ssa.Function) {
		if fn == nil || !types.Identical(fn.Signature, call.signature) {
			return
		}
		n := p.number(fn)
		listed := slices.ContainsFunc(cases, func(c callCase) bool { return c.number == n })
		if !listed && !slices.Contains(call.tried, n) {
			cases = append(cases, callCase{n, func(s site) value { return s.callClosure(closure, fn) }})
		}
	}
	for _, t := range pointers.targets(closure) {
		switch {
		case t.nested == anyClosure:
			for _, fn := range p.foundFunctions(call) {
				add(fn)
			}
		case t.input != nil && t.input.object != nil:
			add(t.input.object.closure)
		case t.outer != nil:
			add(t.outer.closure)
		default:
			add(p.closures[t.variable])
		}
	}
	return cases
}

// foundFunctions returns the functions of nested data that suit a call.
func (p *program) foundFunctions(call *pendingCall) (list []*ssa.Function) {
	if p.request.Call == nil {
		refuse(call.pos, "the function that is called here is known only at a launch")
	}
	for _, found := range p.request.Findings.Funcs {
		if types.Identical(found.Type.Underlying(), call.signature) {
			fn, whyNot := sourceOf(found.Callee)
			if fn == nil {
				refuse(call.pos, "the kernel cannot call a function that this launch has: %s", whyNot)
			}
			list = append(list, fn)
		}
	}
	return list
}
