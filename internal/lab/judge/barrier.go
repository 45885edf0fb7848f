package judge

import (
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/gpurepl/gpurepl/internal/sim/report"
)

// strayBarrier reports a barrier that only some threads of a block came to because a condition kept the
// others out. To the simulator that looks like an early return, which is fine, so the source decides.
func (w *worker) strayBarrier(l launch) *report.Report {
	if !w.job.Strict || len(l.ThinBarriers) == 0 {
		return nil
	}
	fset, v := w.session.Program.Fset, findVariation(w.source)
	for _, thin := range l.ThinBarriers {
		problem := &report.Report{
			Kind: report.BarrierDivergence, Kernel: l.Profile.Kernel, Pos: l.call.Pos,
			Summary: "a barrier is under a condition that differs between threads",
			Hint: "CUDA leaves that undefined, and it can hang. " +
				"Guard the work, and put the barrier where every thread passes.",
		}
		var calls []inspector.Cursor
		for _, place := range thin.Places {
			call, found := v.callAt(fset, place)
			if !found {
				continue
			}
			if problem.Parties == nil {
				problem.Parties = []report.Party{{Place: place, Text: l.attendance(thin)}}
			}
			if cause := v.cause(call); cause != nil {
				at := fset.Position(cause.Pos())
				problem.Parties = []report.Party{
					{Place: place, Text: l.attendance(thin)},
					{Place: report.Place{File: at.Filename, Line: at.Line, Col: at.Column}, Text: "this keeps the others away"},
				}
				return problem
			}
			calls = append(calls, call)
		}
		if neverReturnsEarly(l.Profile.Kernel, calls) {
			return problem
		}
	}
	return nil
}

// neverReturnsEarly reports whether no return can end a thread on its way through a chain of calls, of which
// the innermost comes first. One in a helper ends the thread only if nothing follows the helper's call.
func neverReturnsEarly(kernel string, calls []inspector.Cursor) bool {
	for i, call := range slices.Backward(calls) {
		function := enclosingFunction(call)
		if decl, ok := function.Node().(*ast.FuncDecl); i == len(calls)-1 && (!ok || decl.Name.Name != kernel) {
			return false // the chain does not reach the kernel, so nothing is known
		}
		for r := range function.Preorder((*ast.ReturnStmt)(nil)) {
			if enclosingFunction(r) == function {
				return false
			}
		}
		if followed(call, function) {
			break
		}
	}
	return len(calls) > 0
}

// followed reports whether a thread goes on in a function after a call there, whatever that returns.
func followed(call, function inspector.Cursor) bool {
	for c := call; c != function; c = c.Parent() {
		_, next := c.NextSibling()
		switch kind, _ := c.ParentEdge(); {
		case kind == edge.BlockStmt_List && next, kind == edge.ForStmt_Body, kind == edge.RangeStmt_Body:
			return true
		}
	}
	return false
}

func enclosingFunction(c inspector.Cursor) inspector.Cursor {
	for function := range c.Enclosing((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil)) {
		return function
	}
	return c
}

func (v *variation) callAt(fset *token.FileSet, place report.Place) (call inspector.Cursor, found bool) {
	for c := range v.root.Preorder((*ast.CallExpr)(nil)) {
		start, end := fset.Position(c.Node().Pos()), fset.Position(c.Node().(*ast.CallExpr).Lparen)
		if start.Filename == place.File && end.Line == place.Line &&
			(start.Line < end.Line || start.Column <= place.Col) &&
			place.Col <= end.Column {
			return c, true
		}
	}
	return call, false
}

// cause returns what keeps some threads from a call, without making them return.
func (v *variation) cause(call inspector.Cursor) ast.Node {
	for c := call; c.Node() != nil; c = c.Parent() {
		switch c.Node().(type) {
		case *ast.FuncDecl, *ast.FuncLit:
			return nil
		case *ast.ForStmt, *ast.RangeStmt:
			if leap := v.leap(c, call); leap != nil {
				return leap
			}
		}
		if cause := v.condition(c); cause != nil && !othersReturn(c) {
			return cause
		}
	}
	return nil
}

// leap returns a break or a continue by which some threads miss a call in a loop.
func (v *variation) leap(loop, call inspector.Cursor) ast.Node {
	for c := range loop.Preorder((*ast.BranchStmt)(nil)) {
		branch := c.Node().(*ast.BranchStmt)
		if branch.Tok == token.FALLTHROUGH || branch.Tok == token.CONTINUE && branch.Pos() > call.Node().Pos() ||
			!v.leaves(c, loop) {
			continue
		}
		if cause := v.guard(c, nil); cause != nil && cause.Pos() > loop.Node().Pos() {
			return branch
		}
	}
	return nil
}

// leaves reports whether the branch statement at c is for the loop, or for something outside it.
func (v *variation) leaves(c, loop inspector.Cursor) bool {
	branch := c.Node().(*ast.BranchStmt)
	if branch.Label != nil {
		label := v.info.Uses[branch.Label].Pos()
		return label < loop.Node().Pos() || label > loop.Node().End()
	}
	targets := []ast.Node{(*ast.ForStmt)(nil), (*ast.RangeStmt)(nil)}
	if branch.Tok == token.BREAK {
		targets = append(targets, (*ast.SwitchStmt)(nil), (*ast.TypeSwitchStmt)(nil))
	}
	for target := range c.Enclosing(targets...) {
		return target == loop
	}
	return false
}

// othersReturn reports whether c is one arm of an if whose other arm ends in a return.
func othersReturn(c inspector.Cursor) bool {
	choice, ok := c.Parent().Node().(*ast.IfStmt)
	if !ok {
		return false
	}
	other := choice.Body
	if c.Node() == choice.Body {
		other, _ = choice.Else.(*ast.BlockStmt)
	}
	if other == nil || len(other.List) == 0 {
		return false
	}
	_, returns := other.List[len(other.List)-1].(*ast.ReturnStmt)
	return returns
}
