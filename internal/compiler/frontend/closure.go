package frontend

import (
	"encoding/binary"
	"fmt"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/compiler/opt"
	"github.com/gpurepl/gpurepl/internal/kernel"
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
	p := f.local("the closure "+displayName(fn), l.size, l.align)
	f.closures[p.Var()] = fn
	f.Emit(ir.Renew, ir.Void, p)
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
		if o := p.mirrored[memory]; o != nil {
			return o.closure
		}
		return p.closures[memory]
	}
	return nil
}

// A pendingCall is the Aux of a CallValue.
type pendingCall struct {
	caller    *frame
	signature *types.Signature
	tried     []*ssa.Function // those that a switch has already covered
}

func (c *pendingCall) String() string { return c.signature.String() }

func (s site) callValue(closure *ir.Value, signature *types.Signature) value {
	if fn := s.closureIn(closure.Aux); fn != nil {
		return s.callClosure(closure, fn)
	}
	return s.callLater(closure, &pendingCall{caller: s.caller, signature: signature})
}

func (s site) callLater(closure *ir.Value, pending *pendingCall) value {
	results := s.layouts.of(pending.signature.Results()).scalars
	return s.emitCall(ir.CallValue, pending, results, append(value{closure}, slices.Concat(s.args...)...))
}

func (s site) callClosure(closure *ir.Value, fn *ssa.Function) value {
	s.fn, s.indirect, s.bindings = fn, true, nil
	l := s.closureLayout(fn)
	for _, binding := range l.fields {
		s.bindings = append(s.bindings, s.view(s.fieldAddr(closure, l, binding), binding.typ))
	}
	return s.call()
}

// replaceCalls offers each CallValue of f to plan, and puts what the returned function emits in its place.
func (p *program) replaceCalls(f *ir.Func, plan func(closure *ir.Value, call *pendingCall) func(site) value) (changed bool) {
	var calls []*ir.Value
	results := map[*ir.Value][]*ir.Value{}
	for v := range f.All() {
		if v.Op == ir.CallValue {
			calls = append(calls, v)
		} else if v.Op == ir.Result && v.Args[0].Op == ir.CallValue {
			results[v.Args[0]] = append(results[v.Args[0]], v)
		}
	}
	for _, call := range slices.Backward(calls) {
		pending := call.Aux.(*pendingCall)
		emit := plan(call.Args[0], pending)
		if emit == nil {
			continue
		}
		changed = true
		s := site{emitter: p.emitter(f.At(call.Block)), caller: pending.caller}
		s.Pos = call.Pos
		args := call.Args[1:]
		for param := range pending.signature.Params().Variables() {
			n := len(p.layouts.of(param.Type()).scalars)
			s.args, args = append(s.args, args[:n:n]), args[n:]
		}
		rest := f.SplitAt(call)
		v := emit(s)
		s.Jump(rest)
		for _, r := range results[call] {
			r.Replace(v[r.Int])
		}
	}
	f.ResolveCopies()
	return changed
}

// inlineKnownCalls handles the function values that have become known.
func (p *program) inlineKnownCalls(f *ir.Func) bool {
	return p.replaceCalls(f, func(closure *ir.Value, _ *pendingCall) func(site) value {
		fn := p.closureIn(closure.Aux)
		if fn == nil {
			return nil
		}
		return func(s site) value { return s.callClosure(closure, fn) }
	})
}

// switchOnCalls tests the others against each function that they may be. The call stays in the
// default case, since inlining those functions may bring more to light.
func (p *program) switchOnCalls(f *ir.Func) bool {
	var pointers *opt.Pointers
	return p.replaceCalls(f, func(closure *ir.Value, call *pendingCall) func(site) value {
		if pointers == nil {
			pointers = opt.AnalyzePointers(p.funcs)
		}
		rest := &pendingCall{call.caller, call.signature, slices.Clone(call.tried)}
		for _, target := range pointers.Targets(closure) {
			fn := p.closureIn(target.Aux)
			if fn != nil && types.Identical(fn.Signature, call.signature) && !slices.Contains(rest.tried, fn) {
				rest.tried = append(rest.tried, fn)
			}
		}
		candidates := rest.tried[len(call.tried):]
		if len(candidates) == 0 {
			return nil
		}
		return func(s site) value {
			s.checkPointer(closure)
			number := s.loadScalar(closure, functionNumber)
			var try func() value
			try = func() value {
				if len(candidates) == 0 {
					return s.callLater(closure, rest)
				}
				fn := candidates[0]
				candidates = candidates[1:]
				return s.If(s.Imm(ir.Eq, number, p.number(fn)), func() value { return s.callClosure(closure, fn) }, try)
			}
			return try()
		}
	})
}

// failRemainingCalls ends the calls that no function is left for: they are of nil.
func (p *program) failRemainingCalls(f *ir.Func) bool {
	return p.replaceCalls(f, func(closure *ir.Value, call *pendingCall) func(site) value {
		return func(s site) value {
			s.checkPointer(closure) // a use of it, in case it is refused
			s.check(s.Bool(false), kernel.FaultSite{Kind: kernel.NilPointer})
			return s.zeros(p.layouts.of(call.signature.Results()).scalars)
		}
	})
}
