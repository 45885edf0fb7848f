package entry

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/stdlib"
)

// expression checks text as one expression or type, without running it.
func (s *Scope) expression(text string) (*unit, ast.Expr, error) {
	source := &piece{kind: statementPiece, text: text, pos: token.Position{Filename: "expression", Line: 1, Column: 1}}
	p, err := source.parse(s.program.Fset)
	if err != nil {
		return nil, nil, err
	}
	stmt, ok := firstOf(p.body()).(*ast.ExprStmt)
	if !ok || len(p.body()) > 1 || len(p.file.Decls) > 1 {
		return nil, nil, errors.New("one expression is needed")
	}
	u := s.check(p)
	u.forgive(func(e types.Error) bool {
		phrases := []string{"is not used", "is not an expression", "without instantiation", "must be called"}
		return e.Pos == stmt.Pos() && slices.ContainsFunc(phrases,
			func(complaint string) bool { return strings.HasSuffix(e.Msg, complaint) })
	})
	if len(u.errs) > 0 {
		return nil, nil, s.report(u)
	}
	return u, stmt.X, nil
}

// Expression compiles an expression with one value to a step that defines nothing and needs no Settle.
func (s *Scope) Expression(text string) (*Step, error) {
	steps, err := s.checkEntry("expression", text, false)
	if err != nil {
		return nil, err
	}
	if len(steps) != 1 || len(steps[0].Values) != 1 {
		rollBack(steps)
		return nil, errors.New("one expression with one value is needed")
	}
	return steps[0], nil
}

// objectOf returns what a name or a selector refers to, or nil.
func (u *unit) objectOf(expr ast.Expr) types.Object {
	switch expr := expr.(type) {
	case *ast.Ident:
		return u.info.Uses[expr]
	case *ast.SelectorExpr:
		return u.info.Uses[expr.Sel]
	}
	return nil
}

// TypeOf spells the type of an expression, or the definition of a type.
func (s *Scope) TypeOf(text string) (string, error) {
	u, expr, err := s.expression(text)
	if err != nil {
		return "", err
	}
	switch obj := u.objectOf(expr).(type) {
	case *types.TypeName, *types.Builtin:
		return types.ObjectString(obj, packageName), nil
	case *types.Func:
		if obj.Signature().TypeParams().Len() > 0 { // without type arguments it is no expression
			return TypeString(obj.Type()), nil
		}
	}
	if tuple, ok := u.info.TypeOf(expr).(*types.Tuple); ok && tuple.Len() == 0 {
		return "no value", nil
	}
	return TypeString(u.info.TypeOf(expr)), nil
}

// CheckFunction returns an error unless text is an expression of a function type.
func (s *Scope) CheckFunction(text string) error {
	u, expr, err := s.expression(text)
	if err != nil {
		return err
	}
	if t := u.info.TypeOf(expr); t != nil {
		if _, ok := t.Underlying().(*types.Signature); ok {
			return nil
		}
	}
	spelled, _ := s.TypeOf(text)
	return fmt.Errorf("%s is not a function; its type is %s", text, spelled)
}

// Doc returns the documentation of a package or of a name such as gpu.Launch, gpu.Array.Len or x.Len.
// For the session's declarations that is their text; for the standard library, their signature.
func (s *Scope) Doc(name string) (string, error) {
	if b := s.bindings[name]; b != nil && b.source != nil {
		return keyword[b.source.kind] + strings.TrimSpace(b.source.text) + "\n", nil
	}
	if first, member, _ := strings.Cut(name, "."); s.bindings[first] == nil {
		path := s.packageNamed(first)
		if path == "" && strings.Contains(first, "/") && module.CheckImportPath(first) == nil {
			path = first
		}
		if pkg, err := s.importKnown(path); err == nil {
			if page := stdlib.Docs(pkg.Pkg.Path())[member]; page != "" {
				return page, nil
			} else if member == "" {
				return index(pkg.Pkg), nil
			}
		} else if token.IsIdentifier(first) && token.IsExported(first) {
			if page := stdlib.Docs(stdlib.GPU)[name]; page != "" {
				return page, nil
			}
		}
	}
	u, expr, err := s.expression(name)
	if err != nil || u.objectOf(expr) == nil {
		return "", fmt.Errorf("no documentation for %q; give a package or a name, such as gpu or gpu.Launch", name)
	}
	obj := u.objectOf(expr)
	page := obj.Name()
	if owner := receiverOf(obj); owner != nil {
		page = owner.Name() + "." + page
	}
	if v, ok := obj.(*types.Var); obj.Pkg() != nil && (!ok || !v.IsField()) {
		if text := stdlib.Docs(obj.Pkg().Path())[page]; text != "" {
			return text, nil
		}
	}
	return types.ObjectString(obj, packageName) + "\n", nil
}

// importKnown does not look for a package that has no path, which could mean running the go command.
func (s *Scope) importKnown(path string) (*ssa.Package, error) {
	if path == "" {
		return nil, errors.New("no such package")
	}
	return s.importer(path)
}

// keyword is what the text of a piece lacks to be a declaration.
var keyword = map[pieceKind]string{typePiece: "type ", varPiece: "var "}

func index(pkg *types.Package) string {
	text := fmt.Sprintf("package %s // import %q\n\n", pkg.Name(), pkg.Path())
	for _, name := range pkg.Scope().Names() {
		obj := pkg.Scope().Lookup(name)
		if _, isType := obj.(*types.TypeName); isType && obj.Exported() {
			text += "type " + name + "\n"
		} else if obj.Exported() {
			text += types.ObjectString(obj, types.RelativeTo(pkg)) + "\n"
		}
	}
	return text
}
