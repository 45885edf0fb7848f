package rewrite

import (
	"fmt"
	"go/ast"
	"slices"
	"strings"

	"github.com/gpurepl/gpurepl/internal/system/lazy"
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
			switch name := n.Name.Name; {
			case name == "main" && r.syntax.Name.Name == "main":
				r.insert(n.Body.Lbrace+1, "_gpureplProcess.Start(); defer _gpureplProcess.End();")
			case !isTest || !testName().MatchString(name):
			case strings.HasPrefix(name, "Example"):
				r.insert(n.Body.Lbrace+1, "defer _gpureplProcess.EndExample();")
			case name == "TestMain" && r.firstParameter(n.Type) == "testing.M":
				r.insert(n.Body.Lbrace+1, "defer _gpureplProcess.EndTests();")
			default:
				r.watch(n.Type, n.Body)
			}
		case *ast.CallExpr:
			r.exits(n, stack)
			if subtest := subtestOf(n); isTest && subtest != nil {
				r.watch(subtest.Type, subtest.Body)
			}
		}
		return true
	})
	if len(r.edits) > before {
		r.insert(r.syntax.Name.End(), fmt.Sprintf("; import _gpureplProcess %q", processPath))
	}
}

var testName = lazy.Regexp(`^(Test|Benchmark|Fuzz|Example)($|\P{Ll})`)

// subtestOf returns the literal that a call such as t.Run runs, or nil.
func subtestOf(call *ast.CallExpr) (literal *ast.FuncLit) {
	sel, ok := call.Fun.(*ast.SelectorExpr)
	if ok && (sel.Sel.Name == "Run" || sel.Sel.Name == "Fuzz") && len(call.Args) > 0 {
		literal, _ = call.Args[len(call.Args)-1].(*ast.FuncLit)
	}
	return literal
}

// firstParameter returns a name such as "testing.T" if a function first takes a pointer to that type.
func (f *File) firstParameter(sig *ast.FuncType) string {
	if len(sig.Params.List) > 0 {
		if pointer, ok := sig.Params.List[0].Type.(*ast.StarExpr); ok {
			return f.selects(pointer.X)
		}
	}
	return ""
}

// watch makes a test answer for the kernels that it launches.
func (r *rewriter) watch(sig *ast.FuncType, body *ast.BlockStmt) {
	if !slices.Contains([]string{"testing.T", "testing.B", "testing.F"}, r.firstParameter(sig)) {
		return
	}
	// Of several unnamed parameters, one alone cannot be given a name.
	if first := sig.Params.List[0]; len(first.Names) > 0 || len(sig.Params.List) == 1 {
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
