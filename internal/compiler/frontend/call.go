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
	fn       *ssa.Function
	args     []value
	bindings []value
}

func (f *frame) call(instr *ssa.Call) value {
	common := instr.Common()
	if common.IsInvoke() {
		refuse(f.Pos, noInterfaces)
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
	return site{emitter: f.emitter, caller: f, fn: library.function(supportPath, name), args: args}.call()
}

// call finds what implements the callee, and inlines it unless it must stay a call.
func (s site) call() value {
	pkg, name := packageOf(s.fn), qualifiedName(s.fn)
	if implement := intrinsics[pkg+"."+name]; implement != nil {
		return implement(s)
	}
	switch {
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
		refuse(s.Pos, "gpu.%s works on the host only; in a kernel, arrays and tensors give their sizes, elements and views", name)
	}
	switch {
	case s.fn.Blocks == nil:
		return s.callBodiless(pkg, name)
	case s.outlined[s.fn] || library.owns(s.fn) && library.hasDirective(packageOf(s.fn), name, "noinline"):
		return s.callOutlined()
	}
	return s.inline()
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
	// The user knows the function that they called, and not what that one needs.
	for f := s.caller; f != nil && !isUsers(packageOf(f.fn)); f = f.caller {
		pkg, name = packageOf(f.fn), qualifiedName(f.fn)
	}
	switch {
	case pkg == "sync/atomic" || pkg == "sync":
		refuse(s.Pos, "kernels cannot call %s.%s: use gpu.AtomicAdd and its kin, and gpu.SyncThreads", path.Base(pkg), name)
	case strings.HasPrefix(pkg, "math/rand"):
		refuse(s.Pos, "kernels cannot call rand.%s: use gpu.NewRand", name)
	case pkg == "fmt" && strings.HasPrefix(name, "Sprint"):
		refuse(s.Pos, "kernels cannot call fmt.%s: they cannot build strings", name)
	}
	refuse(s.Pos, "kernels cannot call %s.%s: of compiled code, they have math, math/bits and fmt's Print functions", path.Base(pkg), name)
	return nil
}

// Limits past which a function stays a call.
const (
	// maxNesting is how often a function value may be inlined within itself, as by nested calls of
	// a helper that takes a function. More than that is taken for recursion.
	maxNesting = 4
	// A function of over minOutlined values stays a call once its copies have maxInlined in all.
	minOutlined = 200
	maxInlined  = 30_000
)

func (s site) inline() value {
	nesting, direct := 0, !s.indirect
	for f := s.caller; f != nil; f = f.caller {
		if f.fn == s.fn {
			if nesting++; direct || nesting > maxNesting {
				s.outline(s.fn, true)
			}
		}
		direct = direct && !f.indirect
	}
	f := &frame{emitter: s.emitter, fn: s.fn, caller: s.caller, callSite: s.Pos, indirect: s.indirect, trusted: library.owns(s.fn)}
	// A kernel of a library's has no caller whose place could stand for its own.
	pkg := packageOf(s.fn)
	f.hidden = !isUsers(pkg) && pkg != packageOf(s.request.Func) || s.fn.Syntax() == nil
	before := s.NumValues()
	results := f.run(s.args, s.bindings)
	size := s.NumValues() - before
	earlier := s.inlined[s.fn]
	if s.inlined[s.fn] += size; earlier > maxInlined && size > minOutlined {
		s.outline(s.fn, false)
	}
	return results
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
