package entry

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/script/load"
)

// checkStatements makes a step of a statement piece, whose top-level := variables become the session's.
// It returns the names that now mean something else to the declarations that use them.
// The entry's last statement shows the results of a call, and with keep set leaves its value in it.
func (s *Scope) checkStatements(step *Step, source *piece, last, keep bool) (retyped []string, err error) {
	p, err := source.parse(s.program.Fset)
	if err != nil {
		return nil, err
	}
	u := s.check(p)
	if stmt, ok := p.body()[0].(*ast.ExprStmt); ok && !p.jumps {
		// Whether the expression has values decides how it must be wrapped.
		u.forgive(func(e types.Error) bool { return e.Pos == stmt.Pos() && strings.HasSuffix(e.Msg, "is not used") })
		if len(u.errs) == 0 {
			step.Values = shownTypes(u.info, stmt.X, last)
		}
		if len(step.Values) > 0 {
			const collect = "func(v ...interface{}) []interface{} { return v }"
			head := "func " + FuncName + "() []interface{} { return " + collect + "("
			if p, err = source.parseBetween(s.program.Fset, head, ") }"); err != nil {
				return nil, err
			}
			u = s.check(p)
			for i := range u.errs {
				const wrapper = " in argument to (func(v ...interface{}) []interface{} literal)"
				u.errs[i].Msg = strings.Replace(u.errs[i].Msg, wrapper, "", 1)
			}
		}
	}
	if len(u.errs) > 0 {
		return nil, s.report(u)
	}

	fresh, operators := s.promote(u, p)
	promoted := map[types.Object]bool{}
	for _, obj := range fresh {
		promoted[obj] = true
	}
	v, _ := s.record(u, p, promoted)
	v.defines, v.edits, v.prints = fresh, operators, len(step.Values)
	step.versions = []*version{v}
	it := s.newLast(u, p.base, step.Values)
	if it != nil && last && keep {
		v.last, fresh = it, []types.Object{it}
	}

	pkg := s.program.Build(u.pkg, append(u.files(), load.Declare(u.info, fresh)), u.info)
	v.code = []*ssa.Function{pkg.Func(FuncName)}
	if step.Calls = v.code; v.last != nil {
		step.Last = pkg.Var(lastName)
	}
	for _, obj := range fresh {
		s.bind(step, obj.Name(), &binding{object: obj, automatic: obj == v.last})
		if len(s.usersOf(obj.Name())) > 0 {
			retyped = append(retyped, obj.Name())
		}
	}
	return retyped, nil
}

// promote returns the new variables of p's top-level := statements, and where those operators stand.
// A variable of the same name and type as one of the session's is made to be that one.
func (s *Scope) promote(u *unit, p parsed) (fresh []types.Object, operators []span) {
	reused := map[types.Object]types.Object{}
	for _, stmt := range p.body() {
		assign, ok := stmt.(*ast.AssignStmt)
		if !ok || assign.Tok != token.DEFINE {
			continue
		}
		operators = append(operators, span{p.offset(assign.TokPos), p.offset(assign.TokPos) + len(":=")})
		for _, lhs := range assign.Lhs {
			id := lhs.(*ast.Ident)
			obj := u.info.Defs[id]
			if obj == nil || id.Name == "_" {
				continue
			}
			// As a use and not a definition, go/ssa gives it no local storage.
			delete(u.info.Defs, id)
			u.info.Uses[id] = obj
			old, ok := s.objectOf(id.Name).(*types.Var)
			if ok && types.Identical(old.Type(), obj.Type()) && !s.bindings[id.Name].automatic {
				reused[obj] = old
			} else {
				fresh = append(fresh, obj)
			}
		}
	}
	for id, obj := range u.info.Uses {
		if old := reused[obj]; old != nil {
			u.info.Uses[id] = old
		}
	}
	return fresh, operators
}

func (s *Scope) objectOf(key string) types.Object {
	if b := s.bindings[key]; b != nil {
		return b.object
	}
	return nil
}

// shownTypes returns the types of the values to show for an expression statement. A call's results
// are shown only at the end of an entry, and the counts that fmt's printing functions return never are.
func shownTypes(info *types.Info, expr ast.Expr, last bool) []types.Type {
	if call, ok := ast.Unparen(expr).(*ast.CallExpr); ok && (!last && hasEffect(info, call) || isPrinting(info, call)) {
		return nil
	}
	return valueTypes(info.TypeOf(expr))
}

// hasEffect reports whether Go allows call as a statement.
func hasEffect(info *types.Info, call *ast.CallExpr) bool {
	if fun := info.Types[call.Fun]; !fun.IsBuiltin() {
		return !fun.IsType()
	}
	name := types.ExprString(call.Fun)
	return name == "copy" || name == "recover"
}

func valueTypes(t types.Type) []types.Type {
	tuple, ok := t.(*types.Tuple)
	if !ok {
		return []types.Type{t}
	}
	var list []types.Type
	for v := range tuple.Variables() {
		list = append(list, v.Type())
	}
	return list
}

func isPrinting(info *types.Info, call *ast.CallExpr) bool {
	sel, ok := call.Fun.(*ast.SelectorExpr)
	if !ok {
		return false
	}
	fn := info.Uses[sel.Sel]
	return fn != nil && fn.Pkg() != nil && fn.Pkg().Path() == "fmt" &&
		(strings.HasPrefix(fn.Name(), "Print") || strings.HasPrefix(fn.Name(), "Fprint"))
}
