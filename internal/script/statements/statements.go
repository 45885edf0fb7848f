// Package statements keeps what a debugger needs to know of go/ssa's functions: where each statement
// starts, and which value each variable has.
//
//	load -> Table.Take -> (functions as without debug information)
//	              Table.Of -> the kernel front end's notes
package statements

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"sync"

	"golang.org/x/tools/go/ssa"
)

// A Table has the references to source that were taken out of a program's functions.
// The zero value is empty. It is safe for use from several goroutines.
type Table struct {
	mu    sync.Mutex
	refs  map[*ssa.Function]map[ssa.Instruction][]*ssa.DebugRef // by the instruction that followed them
	files []*ast.File
}

// Take removes the DebugRefs from a package that was built in debug mode, and keeps them. So the
// same functions serve with a debugger and without, and no other stage has to see through them.
func (t *Table) Take(pkg *ssa.Package, files []*ast.File) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.files = append(t.files, files...); t.refs == nil {
		t.refs = map[*ssa.Function]map[ssa.Instruction][]*ssa.DebugRef{}
	}
	for _, member := range pkg.Members {
		switch member := member.(type) {
		case *ssa.Function:
			t.take(member)
		case *ssa.Type:
			if named, ok := member.Type().(*types.Named); ok {
				for method := range named.Methods() {
					t.take(pkg.Prog.FuncValue(method))
				}
			}
		}
	}
}

func isRef(instr ssa.Instruction) bool {
	_, ok := instr.(*ssa.DebugRef)
	return ok
}

// take also visits the closures and the generic instances that fn uses.
func (t *Table) take(fn *ssa.Function) {
	if _, seen := t.refs[fn]; seen || fn == nil {
		return
	}
	refs := map[ssa.Instruction][]*ssa.DebugRef{}
	t.refs[fn] = refs
	var operands []*ssa.Value
	for _, b := range fn.Blocks {
		var waiting []*ssa.DebugRef
		for _, instr := range b.Instrs {
			if ref, ok := instr.(*ssa.DebugRef); ok {
				if users := ref.X.Referrers(); users != nil && slices.Contains(*users, instr) {
					*users = slices.DeleteFunc(*users, isRef)
				}
				waiting = append(waiting, ref)
				continue
			}
			if waiting != nil {
				refs[instr], waiting = waiting, nil
			}
			for _, operand := range instr.Operands(operands[:0]) {
				if used, ok := (*operand).(*ssa.Function); ok && (used.Pkg == nil || used.Pkg == fn.Pkg) {
					t.take(used)
				}
			}
		}
		if slices.ContainsFunc(b.Instrs, isRef) {
			b.Instrs = slices.DeleteFunc(b.Instrs, isRef)
		}
	}
}

// Lines returns, for each file, the lines at which a statement that has code starts, in order.
func (t *Table) Lines(fset *token.FileSet) map[string][]int {
	t.mu.Lock()
	defer t.mu.Unlock()
	lines := map[string][]int{}
	for _, file := range t.files {
		for _, s := range spansOf(file, true) {
			at := fset.Position(s.start)
			lines[at.Filename] = append(lines[at.Filename], at.Line)
		}
	}
	for name, list := range lines {
		slices.Sort(list)
		lines[name] = slices.Compact(list)
	}
	return lines
}

// A span is a simple statement, or the head of a compound one.
type span struct{ start, end token.Pos }

// spansOf lists those below a node, with those of its function literals if deep.
func spansOf(root ast.Node, deep bool) (spans []span) {
	heads := map[token.Pos]bool{} // the statements within a head count as part of it
	add := func(n ast.Node, end token.Pos, parts ...ast.Stmt) {
		if n.Pos().IsValid() && !heads[n.Pos()] {
			spans = append(spans, span{n.Pos(), end})
		}
		for _, part := range parts {
			if part != nil {
				heads[part.Pos()] = true
			}
		}
	}
	ast.Inspect(root, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit:
			return deep || n == root
		case *ast.IfStmt:
			add(n, n.Body.Lbrace, n.Init)
		case *ast.ForStmt:
			add(n, n.Body.Lbrace, n.Init, n.Post)
		case *ast.RangeStmt:
			add(n, n.Body.Lbrace)
		case *ast.SwitchStmt:
			if n.Init != nil || n.Tag != nil {
				add(n, n.Body.Lbrace, n.Init)
			}
		case *ast.TypeSwitchStmt:
			add(n, n.Body.Lbrace, n.Init, n.Assign)
		case *ast.CaseClause:
			if n.List != nil {
				add(n, n.Colon)
			}
		case *ast.DeclStmt:
			if decl, ok := n.Decl.(*ast.GenDecl); ok && decl.Tok == token.VAR {
				add(n, n.End())
			}
		case *ast.AssignStmt, *ast.ExprStmt, *ast.IncDecStmt, *ast.ReturnStmt, *ast.DeferStmt, *ast.GoStmt, *ast.SendStmt:
			add(n, n.End())
		}
		return true
	})
	return spans
}
