package rewrite

import (
	"go/ast"
	"go/token"
	"go/version"
	"slices"
)

// The parser's own resolution of names is deprecated because it takes the field in T{x: 1} for a variable x.
// Here that only has a closure tell of a variable that it does not need, and no types have to be loaded.

type declaration = ast.Object //nolint:staticcheck // see above

func declarationOf(id *ast.Ident) *declaration { return id.Obj }

func (f *File) atTop(d *declaration) bool {
	return f.syntax.Scope.Lookup(d.Name) == d //nolint:staticcheck // see above
}

func within(pos token.Pos, n ast.Node) bool { return n.Pos() <= pos && pos < n.End() }

// captured returns the local variables from outside a literal that it uses.
func (f *File) captured(literal *ast.FuncLit) (variables []*declaration) {
	seen := map[*declaration]bool{}
	for node := range ast.Preorder(literal.Body) {
		if id, ok := node.(*ast.Ident); ok {
			d := declarationOf(id)
			if d != nil && d.Kind == ast.Var && !seen[d] && !f.atTop(d) && !within(d.Pos(), literal) {
				seen[d], variables = true, append(variables, d)
			}
		}
	}
	return variables
}

// changing returns the variables of a declaration that may change after they are declared.
// A probe gives the addresses of those. Taking that of any other would slow the host's loops,
// for the compiler then keeps it in memory, and not in the closure or a register.
func (r *rewriter) changing(decl ast.Decl) map[*declaration]bool {
	changes := map[*declaration]bool{}
	mark := func(e ast.Expr) {
		if id, ok := ast.Unparen(e).(*ast.Ident); ok {
			changes[declarationOf(id)] = true
		}
	}
	// A part of a struct or an array is a part of the variable, and a method may take its address.
	markWhole := func(e ast.Expr) {
		if id, ok := ast.Unparen(e).(*ast.Ident); ok && !isReference(declarationOf(id)) {
			mark(id)
		}
	}
	sharedLoopVariables := r.GoVersion != "" && version.Compare(r.GoVersion, "go1.22") < 0
	for node := range ast.Preorder(decl) {
		switch n := node.(type) {
		case *ast.AssignStmt:
			for _, target := range n.Lhs {
				if id, ok := target.(*ast.Ident); !ok || declarationOf(id) == nil || declarationOf(id).Decl != n {
					mark(target)
				}
			}
		case *ast.IncDecStmt:
			mark(n.X)
		case *ast.RangeStmt:
			if n.Tok == token.ASSIGN || sharedLoopVariables {
				mark(n.Key)
				mark(n.Value)
			}
		case *ast.UnaryExpr:
			if n.Op == token.AND {
				mark(n.X)
			}
		case *ast.SelectorExpr:
			markWhole(n.X)
		case *ast.IndexExpr:
			markWhole(n.X)
		case *ast.SliceExpr:
			markWhole(n.X)
		case *ast.FuncType:
			for _, result := range names(n.Results) {
				mark(result)
			}
		}
	}
	return changes
}

// declaredType returns the type that a variable's declaration spells out, or nil.
func declaredType(d *declaration) ast.Expr {
	if d != nil && d.Kind == ast.Var {
		switch decl := d.Decl.(type) {
		case *ast.Field:
			return decl.Type
		case *ast.ValueSpec:
			return decl.Type
		}
	}
	return nil
}

// isReference reports whether a variable is declared as a slice, a pointer or a map in so many words.
func isReference(d *declaration) bool {
	if d == nil {
		return false
	}
	if t := declaredType(d); t != nil {
		return isReferenceType(t)
	}
	switch decl := d.Decl.(type) {
	case *ast.ValueSpec:
		i := slices.IndexFunc(decl.Names, func(id *ast.Ident) bool { return declarationOf(id) == d })
		return len(decl.Values) == len(decl.Names) && makesReference(decl.Values[i])
	case *ast.AssignStmt:
		i := slices.IndexFunc(decl.Lhs, func(e ast.Expr) bool {
			id, ok := e.(*ast.Ident)
			return ok && declarationOf(id) == d
		})
		return i >= 0 && len(decl.Rhs) == len(decl.Lhs) && makesReference(decl.Rhs[i])
	}
	return false
}

func isReferenceType(t ast.Expr) bool {
	switch t := t.(type) {
	case *ast.ArrayType:
		return t.Len == nil
	case *ast.StarExpr, *ast.MapType, *ast.Ellipsis:
		return true
	}
	return false
}

func makesReference(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.CallExpr:
		id, _ := e.Fun.(*ast.Ident)
		return id != nil && id.Name == "make" && len(e.Args) > 0 && isReferenceType(e.Args[0])
	case *ast.CompositeLit:
		return isReferenceType(e.Type)
	case *ast.UnaryExpr:
		return e.Op == token.AND
	}
	return false
}

func names(list *ast.FieldList) (all []*ast.Ident) {
	if list != nil {
		for _, field := range list.List {
			all = append(all, field.Names...)
		}
	}
	return all
}
