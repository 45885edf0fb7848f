package compiled

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"iter"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// typeArguments holds what is known of the arguments for some type parameters.
type typeArguments map[*types.TypeParam]types.Type

// infer reports whether actual could be an instance of generic, and notes what its parameters would be.
func (known typeArguments) infer(generic, actual types.Type) bool {
	generic, actual = types.Unalias(generic), types.Unalias(actual)
	if param, ok := generic.(*types.TypeParam); ok {
		if earlier := known[param]; earlier != nil {
			return types.Identical(earlier, actual)
		}
		known[param] = actual
		if core := coreOf(param); core != nil {
			known.infer(core, actual.Underlying()) // E from S ~[]E
		}
		return true
	}
	if a, ok := actual.(*types.Named); ok {
		// By name, since a type whose source is missing has been described apart from it.
		name, _, _ := strings.Cut(a.Obj().Name(), "[")
		g, ok := generic.(*types.Named)
		if !ok || g.Obj().Name() != name || a.TypeArgs().Len() == 0 {
			return ok && g.Obj().Name() == name
		}
	}
	if _, basic := generic.(*types.Basic); basic {
		return types.Identical(generic, actual)
	}
	sameKind := reflect.TypeOf(generic) == reflect.TypeOf(actual)
	return sameKind && slices.EqualFunc(partsOf(generic), partsOf(actual), known.infer)
}

// coreOf returns the one type that a parameter's constraint names, or nil.
func coreOf(param *types.TypeParam) types.Type {
	if constraint := param.Underlying().(*types.Interface); constraint.NumEmbeddeds() == 1 {
		if union, ok := constraint.EmbeddedType(0).(*types.Union); ok && union.Len() == 1 {
			return union.Term(0).Type()
		}
	}
	return nil
}

// of returns the arguments for a generic declaration, and false if one is not known.
func (known typeArguments) of(fn *ssa.Function) (args []types.Type, ok bool) {
	for param := range fn.TypeParams().TypeParams() {
		args = append(args, known[param])
	}
	return args, !slices.Contains(args, nil)
}

// instantiate returns what stands for a function of the source, under the type arguments of its declaration.
func (h *Host) instantiate(c candidate, args []types.Type) *ssa.Function {
	top := outermost(c.fn)
	if len(args) == 0 && c.use == asFunction {
		return c.fn
	}
	names := map[string]types.Type{}
	var instance *ssa.Function
	switch {
	case top.Signature.Recv() == nil:
		list := make([]string, len(args))
		for i, arg := range args {
			list[i] = fmt.Sprint("ᐧT", i)
			names[list[i]] = arg
		}
		instance = h.valueOf(top.Object(), names, top.Name()+"["+strings.Join(list, ",")+"]")
	case c.use == asFunction: // a literal in a method
		recv := receiverOf(top, args)
		instance = h.program.SSA.LookupMethod(recv, top.Object().Pkg(), top.Name())
	default:
		return h.method(receiverOf(top, args), top.Object(), c.use)
	}
	for fn := range nested(instance) {
		if fn.Syntax() == c.fn.Syntax() {
			return fn
		}
	}
	return instance
}

// receiverOf returns the receiver's type of a method, for those type arguments.
func receiverOf(method *ssa.Function, args []types.Type) types.Type {
	t := types.Unalias(method.Signature.Recv().Type())
	if len(args) == 0 {
		return t
	}
	pointer, isPointer := t.(*types.Pointer)
	if isPointer {
		t = types.Unalias(pointer.Elem())
	}
	t, _ = types.Instantiate(nil, t.(*types.Named).Origin(), args, false) // only validation fails
	if isPointer {
		return types.NewPointer(t)
	}
	return t
}

// method returns the function of a method value or a method expression.
func (h *Host) method(recv types.Type, method types.Object, use use) *ssa.Function {
	selector := "ᐧR." + method.Name()
	if use == asMethodValue {
		selector = "(*new(ᐧR))." + method.Name()
	}
	return h.valueOf(method, map[string]types.Type{"ᐧR": recv}, selector)
}

// valueOf returns the function of an expression that uses obj and some named types.
// go/ssa makes instances and wrappers only for source that uses them.
func (h *Host) valueOf(obj types.Object, names map[string]types.Type, expr string) *ssa.Function {
	// With the same path, the package may use the unexported names.
	pkg := types.NewPackage("error", "p")
	if obj.Pkg() != nil {
		pkg = types.NewPackage(obj.Pkg().Path(), "p")
	}
	if obj.Parent() != nil {
		pkg.Scope().Insert(obj)
	}
	for name, t := range names {
		pkg.Scope().Insert(types.NewTypeName(token.NoPos, pkg, name, t))
	}
	file, err := parser.ParseFile(h.program.Fset, "", "package p; func ᐧF() interface{} { return "+expr+" }", 0)
	if err != nil {
		panic(unavailable(err.Error()))
	}
	info, errs := h.program.Check(pkg, []*ast.File{file}, "", nil)
	if len(errs) > 0 {
		panic(unavailable(strings.ReplaceAll(errs[0].Msg, "ᐧ", "") + "; " + useBuild))
	}
	built := h.program.SSA.CreatePackage(pkg, []*ast.File{file}, info, false)
	built.Build()
	body := built.Func("ᐧF").Blocks[0].Instrs
	result := body[len(body)-1].(*ssa.Return).Results[0].(*ssa.MakeInterface).X
	if closure, ok := result.(*ssa.MakeClosure); ok {
		result = closure.Fn
	}
	return result.(*ssa.Function)
}

// nested yields a function and all the literals within it.
func nested(fn *ssa.Function) iter.Seq[*ssa.Function] {
	return func(yield func(*ssa.Function) bool) {
		for work := []*ssa.Function{fn}; len(work) > 0 && yield(work[0]); {
			work = append(work[1:], work[0].AnonFuncs...)
		}
	}
}

func instructions(fn *ssa.Function) iter.Seq[ssa.Instruction] {
	return func(yield func(ssa.Instruction) bool) {
		for _, block := range fn.Blocks {
			for _, instr := range block.Instrs {
				if !yield(instr) {
					return
				}
			}
		}
	}
}
