package judge

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/gpurepl/gpurepl/stdlib"
)

// A variation knows what in a program may differ between the threads of a block. It ignores the
// order of statements, and so errs towards differing.
type variation struct {
	info    *types.Info
	root    inspector.Cursor
	varies  map[types.Object]bool          // variables, and functions whose results do
	bodies  map[types.Object]*ast.FuncType // of functions, and of variables that hold a closure
	changed bool
}

func findVariation(source *checked) *variation {
	v := &variation{
		info: source.info, root: inspector.New(source.files).Root(), changed: true,
		varies: map[types.Object]bool{}, bodies: map[types.Object]*ast.FuncType{},
	}
	for c := range v.root.Preorder((*ast.FuncType)(nil)) {
		v.bodies[v.function(c)] = c.Node().(*ast.FuncType)
	}
	delete(v.bodies, nil)
	for v.changed {
		v.changed = false
		for c := range v.root.Preorder() {
			v.spread(c)
		}
	}
	return v
}

// function returns what names the function around c, if anything does.
func (v *variation) function(c inspector.Cursor) types.Object {
	for c := range c.Enclosing((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil)) {
		if decl, ok := c.Node().(*ast.FuncDecl); ok {
			return v.info.Defs[decl.Name]
		}
		switch kind, i := c.ParentEdge(); kind {
		case edge.AssignStmt_Rhs:
			return v.variable(c.Parent().Node().(*ast.AssignStmt).Lhs[i])
		case edge.ValueSpec_Values:
			return v.variable(c.Parent().Node().(*ast.ValueSpec).Names[i])
		}
		break
	}
	return nil
}

// variable returns the one of which e is a part. Memory behind a slice or a pointer is none:
// all threads see the same there.
func (v *variation) variable(e ast.Expr) types.Object {
	var whole ast.Expr
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return v.info.ObjectOf(e)
	case *ast.IndexExpr:
		whole = e.X
	case *ast.SelectorExpr:
		whole = e.X
	default:
		return nil
	}
	if t := v.info.TypeOf(whole); t != nil {
		switch t.Underlying().(type) {
		case *types.Array, *types.Struct:
			return v.variable(whole)
		}
	}
	return nil
}

func (v *variation) mark(obj types.Object) {
	if obj != nil && !v.varies[obj] {
		v.varies[obj], v.changed = true, true
	}
}

// spread marks what the statement or call at c makes differ.
func (v *variation) spread(c inspector.Cursor) {
	flow := func(to []ast.Expr, from ...ast.Expr) {
		for i, target := range to {
			sources := from
			if len(from) == len(to) {
				sources = from[i : i+1]
			}
			if slices.ContainsFunc(sources, v.differs) || v.guard(c, v.variable(target)) != nil {
				v.mark(v.variable(target))
			}
		}
	}
	switch n := c.Node().(type) {
	case *ast.AssignStmt:
		flow(n.Lhs, n.Rhs...)
	case *ast.IncDecStmt:
		flow([]ast.Expr{n.X})
	case *ast.RangeStmt:
		flow([]ast.Expr{n.Key, n.Value}, n.X)
	case *ast.ValueSpec:
		var names []ast.Expr
		for _, name := range n.Names {
			names = append(names, name)
		}
		flow(names, n.Values...)
	case *ast.ReturnStmt:
		f := v.function(c)
		bare := len(n.Results) == 0 && f != nil && slices.ContainsFunc(v.fields(v.bodies[f].Results), v.marked)
		if bare || slices.ContainsFunc(n.Results, v.differs) || v.guard(c, nil) != nil {
			v.mark(f)
		}
	case *ast.CallExpr:
		if callee := v.bodies[v.callee(n.Fun)]; callee != nil {
			params := v.fields(callee.Params)
			for i, arg := range n.Args {
				if len(params) > 0 && v.differs(arg) {
					v.mark(params[min(i, len(params)-1)])
				}
			}
		}
	}
}

func (v *variation) marked(obj types.Object) bool { return v.varies[obj] }

func (v *variation) fields(list *ast.FieldList) (objects []types.Object) {
	for i := 0; list != nil && i < len(list.List); i++ {
		for _, name := range list.List[i].Names {
			objects = append(objects, v.info.Defs[name])
		}
	}
	return objects
}

func (v *variation) callee(e ast.Expr) types.Object {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return origin(v.info.Uses[e])
	case *ast.SelectorExpr:
		return origin(v.info.Uses[e.Sel])
	case *ast.IndexExpr:
		return v.callee(e.X)
	}
	return nil
}

func origin(obj types.Object) types.Object {
	if f, ok := obj.(*types.Func); ok {
		return f.Origin()
	}
	return obj
}

// sameForBlock lists the functions of package gpu that give all threads of a block one result.
var sameForBlock = []string{
	"BlockIdx", "BlockDim", "GridDim", "GlobalDim", "Shared", "DynamicShared", "DynamicSharedAt",
	"SyncThreadsOr", "SyncThreadsAnd", "SyncThreadsCount",
}

func (v *variation) differs(e ast.Expr) (found bool) {
	if e == nil {
		return false
	}
	ast.Inspect(e, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit:
			return false
		case *ast.CallExpr:
			f, ok := v.callee(n.Fun).(*types.Func)
			if ok && f.Pkg() != nil && f.Pkg().Path() == stdlib.GPU && f.Signature().Recv() == nil {
				found = found || !slices.Contains(sameForBlock, f.Name())
				return false
			}
		case *ast.Ident:
			found = found || v.varies[origin(v.info.Uses[n])]
		}
		return !found
	})
	return found
}

// guard returns what lets only some threads reach c within its function, if anything does.
// Where a variable is given, only conditions within its scope count.
func (v *variation) guard(c inspector.Cursor, variable types.Object) ast.Node {
	for ; c.Node() != nil; c = c.Parent() {
		switch c.Node().(type) {
		case *ast.FuncDecl, *ast.FuncLit:
			return nil
		}
		if cause := v.condition(c); cause != nil && (variable == nil || variable.Pos() < c.Node().Pos()) {
			return cause
		}
	}
	return nil
}

// condition returns what differs in the decision of c's parent to run c.
func (v *variation) condition(c inspector.Cursor) ast.Node {
	kind, _ := c.ParentEdge()
	var conditions []ast.Expr
	switch parent := c.Parent().Node().(type) {
	case *ast.IfStmt:
		if kind == edge.IfStmt_Body || kind == edge.IfStmt_Else {
			conditions = []ast.Expr{parent.Cond}
		}
	case *ast.BinaryExpr:
		if kind == edge.BinaryExpr_Y && (parent.Op == token.LAND || parent.Op == token.LOR) {
			conditions = []ast.Expr{parent.X}
		}
	case *ast.SwitchStmt:
		for i := 0; kind == edge.SwitchStmt_Body && i < len(parent.Body.List); i++ {
			conditions = append(append(conditions, parent.Tag), parent.Body.List[i].(*ast.CaseClause).List...)
		}
	case *ast.ForStmt:
		if kind != edge.ForStmt_Init {
			conditions = []ast.Expr{parent.Cond}
		}
	case *ast.RangeStmt:
		if kind == edge.RangeStmt_Body {
			conditions = []ast.Expr{parent.X}
		}
	}
	if i := slices.IndexFunc(conditions, v.differs); i >= 0 {
		return conditions[i]
	}
	return nil
}
