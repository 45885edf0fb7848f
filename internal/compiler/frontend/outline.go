package frontend

import (
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
)

// startOver is the panic with which an analysis ends when it has learnt something that it should
// have known from the beginning.
type startOver struct{}

// outline decides that fn stays a call.
func (p *program) outline(fn *ssa.Function) {
	p.outlined[fn] = true
	panic(startOver{})
}

// A helperKey names a function that the compiler writes itself.
type helperKey struct {
	job string
	typ types.Type
}

// helper calls the function that does a job on a type, whose body it emits the first time.
func (s site) helper(job string, t types.Type, args value, body func(site, value) value, results ...scalar) value {
	key := helperKey{job, t}
	if s.helpers[key] == nil {
		e := s.newFunc(job + " " + typeName(t))
		e.Pos, e.Results = s.Pos, parameters("result", results)
		s.helpers[key], s.userFuncs = e.Func, append(s.userFuncs, e.Func)
		params := each(args, func(a *ir.Value) *ir.Value { return e.AddParam(ir.Parameter{Name: "arg", Type: a.Type}) })
		e.Emit(ir.Return, ir.Void, body(site{emitter: e}, params)...)
	}
	return s.emitCall(ir.Call, s.helpers[key], results, args)
}

// callOutlined passes the bindings, the arguments, and then memory for each large result.
func (s site) callOutlined() value {
	args := slices.Concat(slices.Concat(s.bindings, s.args)...)
	results := s.layouts.of(s.fn.Signature.Results())
	for _, r := range results.fields {
		if r.large {
			args = append(args, s.temporary(r.typ))
		}
	}
	return s.emitCall(ir.Call, s.body(), results.scalars, args)
}

// body returns the IR function of an outlined callee.
func (s site) body() *ir.Func {
	if f := s.bodies[s.fn]; f != nil {
		return f
	}
	e := s.newFunc(displayName(s.fn))
	e.Pos = s.Pos
	s.bodies[s.fn] = e.Func
	if s.outlined[s.fn] {
		s.userFuncs = append(s.userFuncs, e.Func)
	}
	inner := site{emitter: e, fn: s.fn}
	for _, v := range s.fn.FreeVars {
		inner.bindings = append(inner.bindings, e.params(v.Name(), v.Type()))
	}
	for _, v := range s.fn.Params {
		inner.args = append(inner.args, e.params(v.Name(), v.Type()))
	}
	results, l := slices.Clone(inner.inline()), s.layouts.of(s.fn.Signature.Results())
	for _, r := range l.fields {
		if r.large {
			out := e.params("result", r.typ)[0]
			e.store(out, r.typ, r.of(results))
			results[r.first] = out
		}
	}
	e.Results = parameters("result", l.scalars)
	e.Emit(ir.Return, ir.Void, results...)
	return e.Func
}

func parameters(name string, scalars []scalar) []ir.Parameter {
	params := make([]ir.Parameter, len(scalars))
	for i, s := range scalars {
		params[i] = ir.Parameter{Name: name, Type: s.typ, Width: s.width}
	}
	return params
}

// params adds the parameters that hold a value of type t.
func (e emitter) params(name string, t types.Type) (v value) {
	for _, p := range parameters(name, e.layouts.of(t).scalars) {
		v = append(v, e.AddParam(p))
	}
	return v
}

// linked returns how a value crosses to or from PTX: a number or a pointer as itself,
// a slice as a pointer and a length.
func (e emitter) linked(name string, t types.Type) []scalar {
	scalars := e.layouts.of(t).scalars
	switch t.Underlying().(type) {
	case *types.Pointer, *types.Slice:
		if e.layouts.of(elemOf(t)).plain {
			return scalars[:min(2, len(scalars))]
		}
	case *types.Basic:
		if len(scalars) == 1 {
			return scalars
		}
	}
	refuse(e.Pos, "%s is linked with PTX, so it can take and return real numbers, booleans, "+
		"pointers and slices, but no %s", name, typeName(t))
	return nil
}

func (e emitter) linkedResult(name string, signature *types.Signature) []scalar {
	results := signature.Results()
	if results.Len() == 0 {
		return nil
	}
	scalars := e.linked(name, results.At(0).Type())
	if results.Len() > 1 || len(scalars) > 1 {
		refuse(e.Pos, "%s is linked with PTX, so it can return one number or pointer at most", name)
	}
	return scalars
}

// callExternal calls a PTX function that a link supplies.
func (s site) callExternal(name string, signature *types.Signature) value {
	results := s.linkedResult(name, signature)
	callee := &ir.Func{Name: name, Results: parameters("result", results)}
	var args value
	for i, arg := range s.args {
		scalars := s.linked(name, signature.Params().At(i).Type())
		callee.Params = append(callee.Params, parameters("arg", scalars)...)
		args = append(args, arg[:len(scalars)]...)
	}
	if i := slices.IndexFunc(s.externs, func(f *ir.Func) bool { return f.Name == name }); i >= 0 {
		callee = s.externs[i]
	} else {
		s.externs = append(s.externs, callee)
	}
	v := s.emitCall(ir.Call, callee, results, args)
	if len(v) == 1 {
		v[0] = s.wrap(signature.Results().At(0).Type(), v[0])
	}
	return v
}

// callNVIDIA calls NVIDIA's version of a function of package libdevice.
func (s site) callNVIDIA(name string) value {
	name, signature := strings.ToLower(name), s.fn.Signature
	if suffix, ok := strings.CutPrefix(name, "sincos"); ok {
		one := types.NewSignatureType(nil, nil, nil, signature.Params(), signature.Params(), false)
		return value{s.callExternal("__nv_sin"+suffix, one)[0], s.callExternal("__nv_cos"+suffix, one)[0]}
	}
	if name == "isnan" || name == "isinf" {
		name += "d"
	}
	return s.callExternal("__nv_"+name, signature)
}
