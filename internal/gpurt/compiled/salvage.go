package compiled

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// A function that does not check, such as a main that calls C, may still hold literals that are kernels.
// go/ssa cannot build it, so it gets a body with nothing but those literals and what they capture:
//
//	func main() {                         func main() {
//		n := int(C.count())                   var n int
//		gpu.For(n, func(i int) {...n...})     _ = func(i int) {...n...}
//	}                                         for {}
//	                                      }
//
// Initializers never run here, so they too are cut down to their literals.

type salvager struct {
	host   *Host
	source *source
	info   *types.Info
	errs   []types.Error // sorted by place
	broken map[ast.Node]string
}

// salvage makes the files fit for go/ssa, and returns why each function that has lost its body did.
func salvage(h *Host, s *source, files []*ast.File, info *types.Info, errs []types.Error) map[ast.Node]string {
	errs = slices.DeleteFunc(errs, func(e types.Error) bool { return e.Soft })
	slices.SortStableFunc(errs, func(a, b types.Error) int { return int(a.Pos - b.Pos) })
	v := &salvager{h, s, info, errs, map[ast.Node]string{}}
	info.InitOrder = nil
	for _, file := range files {
		for _, decl := range file.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok {
				v.function(fn, fn.Body)
				continue
			}
			for _, literal := range v.literals(decl) {
				blank := types.NewVar(token.NoPos, nil, "_", info.TypeOf(literal))
				info.InitOrder = append(info.InitOrder, &types.Initializer{Lhs: []*types.Var{blank}, Rhs: literal})
			}
		}
	}
	return v.broken
}

// literals salvages the outermost literals in a node, and returns those that have a type.
func (v *salvager) literals(root ast.Node) (kept []*ast.FuncLit) {
	ast.Inspect(root, func(n ast.Node) bool {
		literal, ok := n.(*ast.FuncLit)
		if ok && v.info.TypeOf(literal) != nil && isValid(v.info.TypeOf(literal)) {
			v.function(literal, literal.Body)
			kept = append(kept, literal)
		}
		return !ok
	})
	return kept
}

func (v *salvager) function(fn ast.Node, body *ast.BlockStmt) {
	if body == nil {
		return
	}
	why := v.fault(fn, body)
	literals := v.literals(body)
	if why == "" {
		return
	}
	v.broken[fn] = why
	body.List = nil
	declared := map[*types.Var]bool{}
	for _, literal := range literals {
		for node := range ast.Preorder(literal) {
			id, _ := node.(*ast.Ident)
			used, _ := v.info.Uses[id].(*types.Var)
			captured := used != nil && !used.IsField() && within(used.Pos(), body) && !within(used.Pos(), literal)
			if captured && !declared[used] {
				declared[used] = true
				body.List = append(body.List, v.declaration(used))
			}
		}
		blank := []ast.Expr{ast.NewIdent("_")}
		body.List = append(body.List, &ast.AssignStmt{Lhs: blank, Tok: token.ASSIGN, Rhs: []ast.Expr{literal}})
	}
	body.List = append(body.List, &ast.ForStmt{Body: &ast.BlockStmt{}})
}

func within(pos token.Pos, n ast.Node) bool { return n.Pos() <= pos && pos < n.End() }

func (v *salvager) declaration(variable *types.Var) ast.Stmt {
	name := ast.NewIdent(variable.Name())
	v.info.Defs[name] = variable
	spec := &ast.ValueSpec{Names: []*ast.Ident{name}}
	return &ast.DeclStmt{Decl: &ast.GenDecl{Tok: token.VAR, Specs: []ast.Spec{spec}}}
}

// fault says what is wrong with a function, apart from the bodies of its literals, or returns nothing.
func (v *salvager) fault(fn ast.Node, body *ast.BlockStmt) (why string) {
	if len(v.errs) == 0 && len(v.source.missing) == 0 {
		return ""
	}
	say := func(pos token.Pos, reason string) {
		if why == "" {
			why = fmt.Sprintf("%v: a kernel cannot run this: %s", v.host.program.Fset.Position(pos), reason)
		}
	}
	var inner []ast.Node
	ast.PreorderStack(body, nil, func(n ast.Node, stack []ast.Node) bool {
		if len(stack) > 0 {
			if literal, ok := stack[len(stack)-1].(*ast.FuncLit); ok && n == literal.Body {
				inner = append(inner, n)
				return false
			}
		}
		if id, ok := n.(*ast.Ident); ok && id.Name != "_" {
			if reason := v.unusable(id); reason != "" {
				say(id.Pos(), reason)
			}
		}
		return true
	})
	byPlace := func(e types.Error, pos token.Pos) int { return int(e.Pos - pos) }
	first, _ := slices.BinarySearchFunc(v.errs, fn.Pos(), byPlace)
	for _, e := range v.errs[first:] {
		if !within(e.Pos, fn) {
			break
		}
		if !slices.ContainsFunc(inner, func(n ast.Node) bool { return within(e.Pos, n) }) {
			say(e.Pos, e.Msg)
		}
	}
	return why
}

// unusable says why a name cannot be built. The checker keeps quiet about what follows from an earlier error.
func (v *salvager) unusable(id *ast.Ident) string {
	obj := v.info.ObjectOf(id)
	if _, defines := v.info.Defs[id]; defines && obj == nil { // as in a type switch
		return ""
	}
	switch obj := obj.(type) {
	case *types.PkgName:
		if slices.Contains(v.source.missing, obj.Imported().Path()) {
			return v.source.noSource(obj.Imported().Path())
		}
		return ""
	case *types.Builtin, *types.Label:
		return ""
	case nil:
	default:
		if isValid(obj.Type()) {
			return ""
		}
	}
	return id.Name + " comes from code that has no source in this program"
}

// isValid reports whether the checker knew all of a type, short of the insides of the named types in it.
func isValid(t types.Type) bool {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return t.Kind() != types.Invalid
	case *types.Named:
		return t.Underlying() != types.Typ[types.Invalid]
	}
	return !slices.ContainsFunc(partsOf(t), func(part types.Type) bool { return !isValid(part) })
}
