package frontend

import (
	"fmt"
	"go/ast"
	"path"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/stdlib"
)

// A site is one call, with its operands translated.
type site struct {
	emitter
	caller   *frame    // nil at the top of an IR function
	instr    *ssa.Call // nil where the call is not a static one in the source
	indirect bool
	inBox    bool // it compares the parts of what two interfaces hold
	fn       *ssa.Function
	args     []value
	bindings []value
}

func (f *frame) call(instr *ssa.Call) value {
	common := instr.Common()
	if common.IsInvoke() {
		s := f.site()
		s.args = f.valuesOf(common.Args)
		return s.invoke(common, f.value(common.Value))
	}
	if builtin, ok := common.Value.(*ssa.Builtin); ok {
		return f.builtin(instr, builtin.Name())
	}
	s := site{emitter: f.emitter, caller: f, fn: common.StaticCallee(), args: f.valuesOf(common.Args)}
	if s.fn == nil {
		return s.callValue(f.scalar(common.Value), common.Signature())
	}
	if closure, ok := common.Value.(*ssa.MakeClosure); ok {
		s.bindings = f.valuesOf(closure.Bindings)
	}
	s.instr = instr
	return s.call()
}

func (f *frame) valuesOf(list []ssa.Value) []value {
	values := make([]value, len(list))
	for i, v := range list {
		values[i] = f.value(v)
	}
	return values
}

func (f *frame) callSupport(name string, args ...value) value {
	return f.site().callLibrary(supportPath, name, args...)
}

func (s site) callLibrary(pkg, name string, args ...value) value {
	return site{emitter: s.emitter, caller: s.caller, fn: library.function(pkg, name), args: args}.call()
}

// call finds what implements the callee, and inlines it unless it must stay a call.
func (s site) call() value {
	pkg, name := packageOf(s.fn), qualifiedName(s.fn)
	switch {
	case isWrapper(s.fn):
		s.fn = s.definition(s.fn)
	case intrinsics[pkg+"."+name] != nil:
		return intrinsics[pkg+"."+name](s)
	case standardIntrinsics[pkg+"."+name] != nil:
		return standardIntrinsics[pkg+"."+name](s)
	case pkg == stdlib.GPU && viewMethods[name] != nil:
		return viewMethods[name](s)
	case library.owns(s.fn):
	case pkg == fpuPath:
		return s.native(library.directive(fpuPath, name, "ptx"))
	case pkg == stdlib.Libdevice && s.request.NVIDIAMath:
		return s.callNVIDIA(name)
	case libraryFor[pkg] != "":
		if s.fn = library.function(libraryFor[pkg], name); s.fn == nil {
			refuse(s.Pos, "kernels cannot call %s.%s", path.Base(pkg), name)
		}
	case isUsers(pkg):
		s.fn = s.definition(s.fn)
	case pkg == stdlib.GPU && needsRuntime(s.fn):
		refuse(s.Pos,
			"gpu.%s works on the host only; in a kernel, arrays and tensors give their sizes, elements and views", name)
	}
	switch {
	case s.fn.Blocks == nil:
		return s.callBodiless(pkg, name)
	case s.outlined[s.fn] || library.owns(s.fn) && library.hasDirective(packageOf(s.fn), name, "noinline"):
		return s.callOutlined()
	}
	return s.inline()
}

// isWrapper reports whether go/ssa has made fn to adapt a method's receiver.
func isWrapper(fn *ssa.Function) bool {
	kind, _, _ := strings.Cut(fn.Synthetic, " ")
	return kind == "wrapper" || kind == "thunk" || kind == "bound"
}

// needsRuntime reports whether a function of package gpu is compiled Go, or calls the GPU runtime.
func needsRuntime(fn *ssa.Function) bool {
	for _, b := range fn.Blocks {
		for _, instr := range b.Instrs {
			call, ok := instr.(*ssa.Call)
			if ok && call.Call.StaticCallee() != nil && packageOf(call.Call.StaticCallee()) == runtimePath {
				return true
			}
		}
	}
	return fn.Blocks == nil
}

const runtimePath = stdlib.Module + "/internal/gpurt"

func (s site) callBodiless(pkg, name string) value {
	if _, declared := s.fn.Syntax().(*ast.FuncDecl); declared && isUsers(pkg) {
		return s.callExternal(name, s.fn.Signature)
	}
	if fn := standIn(pkg, name); fn != nil {
		return s.callStandIn(fn)
	}
	// The user knows the function that they called, and not what that one needs.
	for f := s.caller; f != nil && !isUsers(packageOf(f.fn)); f = f.caller {
		if !library.owns(f.fn) {
			pkg, name = packageOf(f.fn), qualifiedName(f.fn)
		}
	}
	s.refuseCall(pkg, name)
	return nil
}

// Limits past which a function stays a call.
const (
	// maxNesting is how often a function value may be inlined within itself, as by nested calls of
	// a helper that takes a function. More than that is taken for recursion.
	maxNesting = 4
	// A function of over minOutlined values stays a call once its copies have maxInlined in all,
	// except in a kernel with tiles, whose sums must stay in registers.
	minOutlined = 200
	maxInlined  = 30_000
)

func (s site) inline() value {
	nesting, direct := 0, !s.indirect
	for f := s.caller; f != nil; f = f.caller {
		if f.fn == s.fn {
			if nesting++; direct || nesting > maxNesting {
				s.outline(s.fn)
			}
		}
		direct = direct && !f.indirect
	}
	f := &frame{emitter: s.emitter, fn: s.fn, caller: s.caller, callSite: s.Pos, indirect: s.indirect}
	pkg := packageOf(s.fn)
	f.trusted = library.owns(s.fn) && pkg != standardPath
	// A kernel of a library's has no caller whose place could stand for its own.
	f.hidden = !isUsers(pkg) && pkg != packageOf(s.request.Func) || s.fn.Syntax() == nil
	before := s.NumValues()
	results := f.run(s.args, s.bindings)
	if s.grow(f, s.NumValues()-before) {
		panic(startOver{})
	}
	return results
}

// grow notes that a call has become larger, and reports whether its function must now stay a call.
func (p *program) grow(f *frame, by int) bool {
	f.size += by
	p.inlined[f.fn] += by
	if p.tiles != nil || p.outlined[f.fn] || f.size <= minOutlined || p.inlined[f.fn]-f.size <= maxInlined {
		return false
	}
	p.outlined[f.fn] = true
	return true
}

// emitCall appends a call of any kind and its results.
func (e emitter) emitCall(op ir.Op, callee fmt.Stringer, results []scalar, args value) value {
	call := e.EmitAux(op, ir.Void, 0, callee, args...)
	v := make(value, len(results))
	for i, r := range results {
		v[i] = e.EmitInt(ir.Result, r.typ, int64(i), call)
	}
	return v
}
