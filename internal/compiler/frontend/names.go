package frontend

import (
	"go/ast"
	"go/types"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/stdlib"
)

// packageOf returns the path of the package whose source a function comes from.
func packageOf(fn *ssa.Function) string {
	for fn.Parent() != nil {
		fn = fn.Parent()
	}
	switch {
	case fn.Pkg != nil:
		return fn.Pkg.Pkg.Path()
	case fn.Object() != nil && fn.Object().Pkg() != nil:
		return fn.Object().Pkg().Path()
	}
	return ""
}

// isUsers reports whether a package is neither the standard library's nor ours.
func isUsers(pkg string) bool {
	_, builtIn := stdlib.Resolve(pkg)
	return !builtIn && !strings.HasPrefix(pkg, stdlib.Module+"/internal/")
}

// qualifiedName returns a name such as "Shared" or "Mask.Sync", without type arguments.
func qualifiedName(fn *ssa.Function) string {
	if fn.Origin() != nil {
		fn = fn.Origin()
	}
	recv := fn.Signature.Recv()
	if recv == nil {
		return fn.Name()
	}
	t := recv.Type()
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if named, ok := types.Unalias(t).(*types.Named); ok {
		return named.Obj().Name() + "." + fn.Name()
	}
	return fn.Name()
}

// displayName returns a function's name as Go's stack traces have it, less the package.
func displayName(fn *ssa.Function) string {
	if fn.Parent() != nil {
		return displayName(fn.Parent()) + ".func" + fn.Name()[strings.LastIndexByte(fn.Name(), '$')+1:]
	}
	name, _, _ := strings.Cut(qualifiedName(fn), "$")
	if len(fn.TypeArgs()) == 0 {
		return name
	}
	args := make([]string, len(fn.TypeArgs()))
	for i, t := range fn.TypeArgs() {
		args[i] = typeName(t)
	}
	return name + "[" + strings.Join(args, ",") + "]"
}

// assignedName returns the variable to which the source assigns a call's result, for reports.
func assignedName(call *ssa.Call) string {
	name := "shared"
	if call == nil || call.Parent().Syntax() == nil {
		return name
	}
	match := func(target, source ast.Expr) {
		id, ok := target.(*ast.Ident)
		if ok && source.Pos() <= call.Pos() && call.Pos() < source.End() {
			name = id.Name
		}
	}
	for node := range ast.Preorder(call.Parent().Syntax()) {
		switch node := node.(type) {
		case *ast.AssignStmt:
			for i, source := range node.Rhs {
				match(node.Lhs[i], source)
			}
		case *ast.ValueSpec:
			for i, source := range node.Values {
				match(node.Names[i], source)
			}
		}
	}
	return name
}
