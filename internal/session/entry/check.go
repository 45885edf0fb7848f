package entry

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gpurepl/gpurepl/internal/script/load"
	"github.com/gpurepl/gpurepl/internal/system/lazy"
)

// A unit is some pieces, checked as one package.
type unit struct {
	pieces []parsed
	pkg    *types.Package
	info   *types.Info
	errs   []types.Error
	// extended holds the earlier types that the check has added methods to, each with a way to take them out.
	extended map[*types.Named]func()
	gains    []gain
}

// check type-checks pieces as one package.
func (s *Scope) check(pieces ...parsed) *unit {
	declared := map[string]bool{}
	for _, p := range pieces {
		for _, key := range p.keys() {
			declared[key.name] = true
		}
	}
	for _, p := range pieces {
		imports := p.imports
		if imports == nil {
			imports = s.inferImports(p.file, declared)
		}
		addImports(p.file, imports)
	}
	u := s.checkOnce(pieces, declared)
	if u.nameFields() {
		u.discard()
		u = s.checkOnce(pieces, declared)
	}
	u.forgive(func(e types.Error) bool {
		return e.Soft && isUnused(e) || strings.Contains(e.Msg, "already declared through import")
	})
	for i, e := range u.errs {
		u.errs[i].Msg = ownQualifier().ReplaceAllString(e.Msg, "")
		if name, ok := strings.CutPrefix(e.Msg, "undefined: "); ok && s.lost[name] != nil {
			u.errs[i].Msg += " (it was lost when the interpreter restarted)"
		} else if ok && s.packageNamed(name) != "" {
			u.errs[i].Msg += " (the package of that name needs a selector: " + name + ".Name)"
		}
	}
	return u
}

// ownQualifier matches what go/types puts before the names of earlier steps.
var ownQualifier = lazy.Regexp(`(\bmain|"main")\.\b`)

// checkOnce runs go/types, with the earlier definitions in a scope around the package's own.
func (s *Scope) checkOnce(pieces []parsed, declared map[string]bool) *unit {
	u := &unit{
		pieces: pieces, pkg: types.NewPackage("main", "main"), info: load.NewInfo(),
		extended: map[*types.Named]func(){},
	}
	outer := types.NewScope(types.Universe, token.NoPos, token.NoPos, "session")
	*u.pkg.Scope() = *types.NewScope(outer, token.NoPos, token.NoPos, "entry")
	for _, p := range pieces {
		for node := range ast.Preorder(p.file) {
			if id, ok := node.(*ast.Ident); ok && s.bindings[id.Name] != nil {
				outer.Insert(s.bindings[id.Name].object)
			}
		}
	}
	extends := func(k key) bool { return k.receiver != "" && !declared[k.receiver] }
	files, signaturesKnown := methodsFirst(pieces, extends)
	s.program.CheckInto(u.info, u.pkg, files, "", s.importer, func(e types.Error) {
		if signaturesKnown(e) {
			s.addMethods(u)
		} else {
			u.errs = append(u.errs, e)
		}
	})
	u.info.InitOrder = slices.DeleteFunc(u.info.InitOrder, func(i *types.Initializer) bool {
		return !i.Rhs.Pos().IsValid()
	})
	return u
}

// nameFields gives keys to the literals such as T{1, 2} whose unexported fields an earlier step
// declared, and reports whether there are any. It is the one place where go/types does not take
// packages with the same path for one package.
func (u *unit) nameFields() (changed bool) {
	for expr, tv := range u.info.Types {
		lit, ok := expr.(*ast.CompositeLit)
		if !ok || slices.ContainsFunc(lit.Elts, func(e ast.Expr) bool {
			_, keyed := e.(*ast.KeyValueExpr)
			return keyed
		}) {
			continue
		}
		t := tv.Type.Underlying()
		if pointer, ok := t.(*types.Pointer); ok {
			t = pointer.Elem().Underlying()
		}
		st, ok := t.(*types.Struct)
		if !ok || st.NumFields() != len(lit.Elts) ||
			!slices.ContainsFunc(slices.Collect(st.Fields()), func(field *types.Var) bool {
				return !field.Exported() && isOurs(field) && field.Pkg() != u.pkg
			}) {
			continue
		}
		var keyed []ast.Expr
		for i, value := range lit.Elts {
			if name := st.Field(i).Name(); name != "_" {
				field := &ast.Ident{NamePos: value.Pos(), Name: name}
				keyed = append(keyed, &ast.KeyValueExpr{Key: field, Colon: value.Pos(), Value: value})
			}
		}
		lit.Elts, changed = keyed, true
	}
	return changed
}

func isUnused(e types.Error) bool {
	return strings.Contains(e.Msg, "declared and not used") ||
		strings.Contains(e.Msg, " imported ") && strings.HasSuffix(e.Msg, "not used")
}

// forgive removes errors, with the lines of detail that follow them.
func (u *unit) forgive(harmless func(types.Error) bool) {
	dropped := false
	u.errs = slices.DeleteFunc(u.errs, func(e types.Error) bool {
		if !strings.HasPrefix(e.Msg, "\t") {
			dropped = harmless(e)
		}
		return dropped
	})
}

func (u *unit) files() []*ast.File {
	var files []*ast.File
	for _, p := range u.pieces {
		files = append(files, p.file)
	}
	return files
}

func addImports(file *ast.File, imports map[string]string) {
	decl := &ast.GenDecl{TokPos: file.Package, Tok: token.IMPORT}
	for _, name := range slices.Sorted(maps.Keys(imports)) {
		decl.Specs = append(decl.Specs, &ast.ImportSpec{
			Name: &ast.Ident{NamePos: file.Package, Name: name},
			Path: &ast.BasicLit{ValuePos: file.Package, Kind: token.STRING, Value: strconv.Quote(imports[name])},
		})
	}
	if len(decl.Specs) > 0 {
		file.Decls = slices.Insert(file.Decls, 0, ast.Decl(decl))
	}
}

// A key is something that a declaration defines.
type key struct {
	name     string // "T.M" for a method
	receiver string // the T of a method
	ident    *ast.Ident
}

func (p parsed) keys() []key {
	if !p.isDeclaration() {
		return nil
	}
	var keys []key
	add := func(receiver string, id *ast.Ident) {
		switch {
		case id.Name == "_", id.Name == "init" && receiver == "":
		case receiver != "":
			keys = append(keys, key{receiver + "." + id.Name, receiver, id})
		default:
			keys = append(keys, key{id.Name, "", id})
		}
	}
	switch decl := p.declaration().(type) {
	case *ast.FuncDecl:
		add(receiverName(decl), decl.Name)
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				add("", spec.Name)
			case *ast.ValueSpec:
				for _, id := range spec.Names {
					add("", id)
				}
			}
		}
	}
	return keys
}

func (p parsed) declaration() ast.Decl { return p.file.Decls[len(p.file.Decls)-1] }

func receiverName(fn *ast.FuncDecl) string {
	if fn.Recv != nil && len(fn.Recv.List) > 0 {
		for node := range ast.Preorder(fn.Recv.List[0].Type) {
			if id, ok := node.(*ast.Ident); ok {
				return id.Name
			}
		}
	}
	return ""
}
