package rewrite

import (
	"fmt"
	"go/ast"
	"regexp"
	"strings"
)

// process has the program and its tests wait for the device when they end.
func (r *rewriter) process() {
	before := len(r.edits)
	isTest := strings.HasSuffix(r.name, "_test.go")
	ast.PreorderStack(r.syntax, nil, func(node ast.Node, stack []ast.Node) bool {
		switch n := node.(type) {
		case *ast.FuncDecl:
			if n.Recv != nil || n.Body == nil {
				break
			}
			if n.Name.Name == "main" && r.syntax.Name.Name == "main" {
				r.insert(n.Body.Lbrace+1, "_gpureplProcess.Start(); defer _gpureplProcess.End();")
			} else if isTest && testName.MatchString(n.Name.Name) {
				r.watch(n.Type, n.Body)
			}
		case *ast.CallExpr:
			r.exits(n, stack)
			if sel, ok := n.Fun.(*ast.SelectorExpr); ok && isTest && (sel.Sel.Name == "Run" || sel.Sel.Name == "Fuzz") && len(n.Args) > 0 {
				if subtest, ok := n.Args[len(n.Args)-1].(*ast.FuncLit); ok {
					r.watch(subtest.Type, subtest.Body)
				}
			}
		}
		return true
	})
	if len(r.edits) > before {
		r.insert(r.syntax.Name.End(), fmt.Sprintf("; import _gpureplProcess %q", processPath))
	}
}

var testName = regexp.MustCompile(`^(Test|Benchmark)($|\P{Ll})`)

// watch makes a test answer for the kernels that it launches.
func (r *rewriter) watch(sig *ast.FuncType, body *ast.BlockStmt) {
	if len(sig.Params.List) == 0 {
		return
	}
	first := sig.Params.List[0]
	pointer, ok := first.Type.(*ast.StarExpr)
	if !ok || len(first.Names) == 0 && len(sig.Params.List) > 1 {
		return
	}
	if t := r.selects(pointer.X); t == "testing.T" || t == "testing.B" {
		r.insert(body.Lbrace+1, "_gpureplProcess.Watch("+r.parameterName(first)+");")
	}
}

// exits handles a call that may end the program.
func (r *rewriter) exits(call *ast.CallExpr, stack []ast.Node) {
	_, isStatement := stack[len(stack)-1].(*ast.ExprStmt)
	switch r.selects(call.Fun) {
	case "os.Exit":
		if len(call.Args) == 1 {
			// The function is what is wrapped, since the call may be deferred.
			r.insert(call.Fun.Pos(), "_gpureplProcess.Exit(")
			r.insert(call.Fun.End(), ")")
		}
	case "log.Fatal", "log.Fatalf", "log.Fatalln":
		switch stack[len(stack)-2].(type) {
		case *ast.BlockStmt, *ast.CaseClause, *ast.CommClause:
			if isStatement {
				r.insert(call.Pos(), "_gpureplProcess.Finish();")
			}
		}
	}
}
