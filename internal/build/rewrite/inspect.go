package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"iter"
	"slices"

	"github.com/gpurepl/gpurepl/internal/script/load"
)

// specs yields the file's package-level declarations of one kind.
func specs[S ast.Spec](f *File, kind token.Token) func(yield func(S) bool) {
	return func(yield func(S) bool) {
		for _, decl := range f.syntax.Decls {
			if group, ok := decl.(*ast.GenDecl); ok && group.Tok == kind {
				for _, spec := range group.Specs {
					if !yield(spec.(S)) {
						return
					}
				}
			}
		}
	}
}

// Variables returns the names of the file's package-level variables.
func (f *File) Variables() (names []string) {
	for spec := range specs[*ast.ValueSpec](f, token.VAR) {
		for _, id := range spec.Names {
			if id.Name != "_" && !slices.Contains(names, id.Name) {
				names = append(names, id.Name)
			}
		}
	}
	return names
}

// Selections returns what the file selects from other packages, from "io.EOF" to the import path.
func (f *File) Selections() map[string]string {
	found := map[string]string{}
	for node := range ast.Preorder(f.syntax) {
		if sel, ok := node.(*ast.SelectorExpr); ok {
			if path := f.imported(sel.X); path != "" {
				found[types.ExprString(sel)] = path
			}
		}
	}
	return found
}

// Generics returns the names of the file's generic functions, and of the methods of generic types.
func (f *File) Generics() (names []string) {
	for _, decl := range f.syntax.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && len(typeParameters(fn)) > 0 {
			names = append(names, fn.Name.Name)
		}
	}
	return names
}

// Values yields each expression that may be a function or a method, with any type arguments,
// which is not called there. With it goes the function's name.
func (f *File) Values(yield func(name *ast.Ident, value ast.Expr) bool) {
	more := true
	ast.PreorderStack(f.syntax, nil, func(n ast.Node, stack []ast.Node) bool {
		id, ok := n.(*ast.Ident)
		if !ok || !more {
			return more
		}
		if declared := declarationOf(id); declared != nil && (declared.Kind != ast.Fun || declared.Pos() == id.Pos()) {
			return true
		}
		var value ast.Expr = id
		for _, parent := range slices.Backward(stack) {
			if wider := widen(parent, value); wider != nil {
				value = wider
				continue
			}
			switch parent := parent.(type) {
			case *ast.FuncDecl, *ast.Field, *ast.SelectorExpr:
			case *ast.CallExpr:
				more = parent.Fun == value || yield(id, value)
			default:
				more = yield(id, value)
			}
			break
		}
		return more
	})
}

// widen returns parent if it names the same function as its part e does, or nil.
func widen(parent ast.Node, e ast.Expr) ast.Expr {
	var inner ast.Expr
	switch parent := parent.(type) {
	case *ast.SelectorExpr:
		inner = parent.Sel
	case *ast.IndexExpr:
		inner = parent.X
	case *ast.IndexListExpr:
		inner = parent.X
	case *ast.ParenExpr:
		inner = parent.X
	}
	if inner != e {
		return nil
	}
	return parent.(ast.Expr)
}

// Instances yields each value that the file makes of one of these generic functions of its package, if its
// type arguments are spelled out with names from outside any function. In those, qualify names the packages.
func (f *File) Instances(arity map[string]int, qualify func(path string) string) iter.Seq2[string, []string] {
	return func(yield func(name string, args []string) bool) {
		for name, value := range f.Values {
			var function ast.Expr
			var args []ast.Expr
			switch value := ast.Unparen(value).(type) {
			case *ast.IndexExpr:
				function, args = value.X, []ast.Expr{value.Index}
			case *ast.IndexListExpr:
				function, args = value.X, value.Indices
			}
			if function != name || len(args) != arity[name.Name] || f.usesLocal(value) {
				continue
			}
			var texts []string
			for _, arg := range args {
				texts = append(texts, f.spell(arg, qualify))
			}
			if !yield(name.Name, texts) {
				return
			}
		}
	}
}

func (f *File) spell(e ast.Expr, qualify func(path string) string) string {
	var text []byte
	done := f.offset(e.Pos())
	for node := range ast.Preorder(e) {
		if sel, ok := node.(*ast.SelectorExpr); ok {
			text = append(append(text, f.text[done:f.offset(sel.Pos())]...), qualify(f.imported(sel.X))...)
			done = f.offset(sel.X.End())
		}
	}
	return string(append(text, f.text[done:f.offset(e.End())]...))
}

func (f *File) offset(pos token.Pos) int { return f.fset.Position(pos).Offset }

// usesLocal reports whether e has a name that means nothing in another file of the package.
func (f *File) usesLocal(e ast.Expr) bool {
	var hidden []*ast.Ident // the parser does not resolve the type parameters of a receiver
	for _, decl := range f.syntax.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && within(e.Pos(), fn) {
			hidden = typeParameters(fn)
		}
	}
	for node := range ast.Preorder(e) {
		switch node := node.(type) {
		case *ast.SelectorExpr:
			if f.imported(node.X) == "" {
				return true
			}
		case *ast.Ident:
			if declared := declarationOf(node); declared != nil && !f.atTop(declared) ||
				slices.ContainsFunc(hidden, func(id *ast.Ident) bool { return id.Name == node.Name }) {
				return true
			}
		}
	}
	return false
}

// Arities returns how many type parameters each of the file's generic functions has.
func (f *File) Arities() map[string]int {
	arity := map[string]int{}
	for _, decl := range f.syntax.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && fn.Recv == nil && fn.Type.TypeParams != nil {
			arity[fn.Name.Name] = fn.Type.TypeParams.NumFields()
		}
	}
	return arity
}

// Constrained reports whether the file has a go:build line.
func (f *File) Constrained() bool { return load.HasDirective(f.syntax, "//go:build") }
