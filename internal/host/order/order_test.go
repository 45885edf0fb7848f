package order

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"testing"

	"golang.org/x/tools/go/ssa"
	"golang.org/x/tools/go/ssa/ssautil"
)

func build(t *testing.T, body string) *ssa.Function {
	const prelude = `package p
var n int
var m map[string]int
func call() int
func use(...any)
func f(b []byte) {`
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "p.go", prelude+body+"}", 0)
	if err != nil {
		t.Fatal(err)
	}
	pkg, _, err := ssautil.BuildPackage(new(types.Config), fset, types.NewPackage("p", ""), []*ast.File{file}, 0)
	if err != nil {
		t.Fatal(err)
	}
	return pkg.Func("f")
}

func TestSchedule(t *testing.T) {
	for body, want := range map[string]string{
		"use(n, call())":            "call load use",
		"use(n); call()":            "load use call",
		`use(m["a"], call())`:       "call load lookup use",
		"use(string(b), call())":    "call convert use",
		"use(m[string(b)], call())": "load convert lookup call use",
		"use(n == 0, call())":       "load call use",
	} {
		var steps []string
		for _, instr := range Of(build(t, body))[0] {
			switch instr := instr.(type) {
			case *ssa.Call:
				steps = append(steps, instr.Call.Value.Name())
			case *ssa.UnOp:
				steps = append(steps, "load")
			case *ssa.Lookup:
				steps = append(steps, "lookup")
			case *ssa.Convert:
				steps = append(steps, "convert")
			}
		}
		if got := strings.Join(steps, " "); got != want {
			t.Errorf("%s runs as %q, want %q", body, got, want)
		}
	}
}

func TestFlow(t *testing.T) {
	fn := build(t, "for range b { for call() > 0 { n++ } }; use()")
	flow := NewFlow(fn)
	if len(flow.Headers) != 2 || len(flow.Postorder) != len(fn.Blocks) {
		t.Errorf("%d loops in %d blocks of %d", len(flow.Headers), len(flow.Postorder), len(fn.Blocks))
	}
	for _, b := range fn.Blocks {
		if want := b.Index > 0 && len(b.Succs) > 0; flow.InLoop[b] != want {
			t.Errorf("block %s is in a loop: %v", b.Comment, !want)
		}
	}
}

func TestLoopSizeLeavesOutWhatFollows(t *testing.T) {
	size := func(body string) int { return LoopSize(build(t, body).Blocks[1], 1000) }
	short, long := size("for range b { call() }"), size("for range b { call(); call() }; for range b { call() }")
	if short < 3 || long != short+1 {
		t.Errorf("loops of one call and of two have %d and %d instructions", short, long)
	}
}
