package entry

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// A version is a piece as one check understood it.
type version struct {
	*piece
	refs       []ref          // in the order of the text
	promotions []promotion    // its selectors that go through embedded fields
	defines    []types.Object // at the top level
	blanked    []span         // the constants of a group that have been redefined since
	asserts    []string       // the methods that its type assertions ask for
	// For a := statement, edits holds the operators; for an initialized variable, what lies between names and values.
	edits  []span
	prints int          // for an expression, how many values were shown
	last   types.Object // the variable it, if this expression made one
	isInit bool         // func init

	code       []*ssa.Function
	superseded bool // a function whose calls reach a later definition
}

// A ref is an identifier that stands for a package or a top-level object of the session,
// or for an embedded field, which has the name of its type.
type ref struct {
	offset    int
	object    types.Object
	defining  bool
	inLiteral bool // of a function
	kept      bool // in a function value that may outlive the call that makes it
}

type span struct{ start, end int }

func (p parsed) span(node ast.Node) span { return span{p.offset(node.Pos()), p.offset(node.End())} }

// runs reports whether v did something when it was entered.
func (v *version) runs() bool { return v.kind == statementPiece || len(v.edits) > 0 }

// A recorder makes a version from the syntax of a piece.
type recorder struct {
	*Scope
	*version
	unit     *unit
	parsed   parsed
	promoted map[types.Object]bool // the variables of a top-level :=
	uses     map[string]bool
	packages map[string]string
}

// record notes what p's identifiers mean, fixes its imports, and returns the keys of the session that it uses.
func (s *Scope) record(u *unit, p parsed, promoted map[types.Object]bool) (v *version, uses map[string]bool) {
	r := &recorder{
		Scope: s, version: &version{piece: p.piece}, unit: u, parsed: p, promoted: promoted,
		uses: map[string]bool{}, packages: map[string]string{},
	}
	ast.PreorderStack(p.declaration(), nil, func(node ast.Node, around []ast.Node) bool {
		switch node := node.(type) {
		case *ast.Ident:
			r.identifier(node, around)
		case *ast.SelectorExpr:
			r.selector(node)
		case *ast.TypeAssertExpr:
			r.assertion(node.Type)
		case *ast.CaseClause:
			for _, t := range node.List {
				r.assertion(t)
			}
		}
		return true
	})
	slices.SortFunc(r.refs, func(a, b ref) int { return a.offset - b.offset })
	p.imports = r.packages
	return r.version, r.uses
}

func (r *recorder) identifier(id *ast.Ident, around []ast.Node) {
	offset := r.parsed.offset(id.Pos())
	if pair, ok := around[len(around)-1].(*ast.KeyValueExpr); ok && pair.Key == id && pair.Colon == id.Pos() {
		return // nameFields has added it
	} else if offset < 0 || offset >= len(r.text) {
		return
	}
	info := r.unit.info
	obj, used := info.Uses[id], true // where an embedded field is declared, its type
	if obj == nil {
		obj, used = info.Defs[id], false
	}
	if name, ok := obj.(*types.PkgName); ok {
		r.packages[id.Name] = name.Imported().Path()
	} else if field, ok := obj.(*types.Var); ok && field.Embedded() {
		obj = embeddedName(field)
	} else if _, constant := obj.(*types.Const); constant && id.Name == "_" {
		r.blanked = append(r.blanked, span{offset, offset + len(leadingName(r.text[offset:]))})
		return
	} else if obj == nil || !r.promoted[obj] && !r.isTopLevel(r.unit, obj) {
		return
	} else if b := r.bindings[id.Name]; b != nil && b.object == obj && b.automatic {
		r.it = obj
	} else if used {
		r.uses[id.Name] = true
	}
	next := ref{offset: offset, object: obj, defining: !used}
	for i, node := range around {
		if _, literal := node.(*ast.FuncLit); literal {
			next.inLiteral, next.kept = true, next.kept || mayBeKept(info, node, around[:i])
		}
	}
	if _, function := obj.(*types.Func); function && used {
		next.kept = next.kept || mayBeKept(info, id, around)
	}
	r.refs = append(r.refs, next)
}

func (r *recorder) assertion(to ast.Expr) {
	if tv := r.unit.info.Types[to]; tv.IsType() && types.IsInterface(tv.Type) {
		for method := range tv.Type.Underlying().(*types.Interface).Methods() {
			r.asserts = append(r.asserts, method.Name())
		}
	}
}

func (s *Scope) isTopLevel(u *unit, obj types.Object) bool {
	b := s.bindings[obj.Name()]
	return b != nil && b.object == obj || u.pkg.Scope().Lookup(obj.Name()) == obj
}

// describe fills in what Script needs to know of a declaration.
func (v *version) describe(u *unit, p parsed) {
	for _, k := range p.keys() {
		v.defines = append(v.defines, u.info.Defs[k.ident])
	}
	switch decl := p.declaration().(type) {
	case *ast.FuncDecl:
		if v.isInit = decl.Recv == nil && decl.Name.Name == "init" && decl.Body != nil; v.isInit {
			v.edits = []span{{0, p.offset(decl.Body.Pos())}}
		} else if decl.Recv != nil && len(v.defines) > 0 {
			v.refs = append(v.refs, ref{offset: p.offset(decl.Name.Pos()), object: v.defines[0], defining: true})
		}
	case *ast.GenDecl:
		if spec, ok := firstOf(decl.Specs).(*ast.ValueSpec); ok && decl.Tok == token.VAR && len(spec.Values) > 0 {
			v.edits = []span{{p.offset(spec.Names[len(spec.Names)-1].End()), p.offset(spec.Values[0].Pos())}}
		}
	}
}

// An initializer gives package-level variables their first values.
type initializer struct {
	*version
	variables []*types.Var
	value     span
}

// initializers returns those of u in the order in which they run. Versions holds one for each piece.
func (u *unit) initializers(versions []*version) (list []initializer) {
	for _, each := range u.info.InitOrder {
		if i, ok := u.indexAt(each.Rhs.Pos()); ok {
			list = append(list, initializer{versions[i], each.Lhs, u.pieces[i].span(each.Rhs)})
		}
	}
	return list
}
