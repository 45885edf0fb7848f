package rewrite

import (
	"fmt"
	"go/ast"
	"slices"
	"strings"
)

var iteratorMakers = []string{"slices.All", "slices.Backward", "slices.Chunk", "slices.Values"}

// iterators has the sequences of package slices made by package iterators, if they may reach a launch.
// It returns a declaration that keeps the import of slices in use.
func (r *rewriter) iterators() (keepsImport string) {
	ast.PreorderStack(r.syntax, nil, func(node ast.Node, stack []ast.Node) bool {
		sel, ok := node.(*ast.SelectorExpr)
		if ok && slices.Contains(iteratorMakers, r.selects(sel)) && !r.usedAtOnce(sel, stack) {
			r.replace(sel.X, "_gpureplIterators")
			keepsImport += fmt.Sprintf("\nvar _ = %s.Values[[]struct{}]\n", sel.X)
		}
		return true
	})
	if keepsImport != "" {
		r.insert(r.syntax.Name.End(), fmt.Sprintf("; import _gpureplIterators %q", IteratorsPath))
	}
	return keepsImport
}

// usedAtOnce reports whether fn is called, and its sequence run where it is made.
// Such a one stays as it is, since a probe would keep it from being inlined.
func (r *rewriter) usedAtOnce(fn ast.Expr, stack []ast.Node) bool {
	made, ok := stack[len(stack)-1].(*ast.CallExpr)
	if !ok || made.Fun != fn {
		return false
	}
	switch user := stack[len(stack)-2].(type) {
	case *ast.RangeStmt:
		return true
	case *ast.CallExpr:
		from, _, _ := strings.Cut(r.selects(user.Fun), ".")
		return user.Fun == made || from == "slices" || from == "maps" || from == "iter"
	}
	return false
}
