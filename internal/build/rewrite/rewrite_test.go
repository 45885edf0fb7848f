package rewrite

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func rewritten(t *testing.T, src string, o Options) string {
	t.Helper()
	f, err := Parse(filepath.Join(os.TempDir(), "x.go"), []byte(src))
	if err != nil {
		t.Fatal(err)
	}
	return string(f.Rewrite(nil, o))
}

var probeNames = regexp.MustCompile(`Answer\(\w+\{\}, \d+, \d+, "([^"]*)"`)

// A variable that is copied although it changes would give a later launch its old value.
func TestWhatProbesTell(t *testing.T) {
	for body, want := range map[string]string{
		"a := 1; use(func() { use(a, top) })":                           "a",
		"a := 1; use(func() { a := 2; use(a) })":                        "",
		"a := 1; use(func() { use(a) }); a = 2":                         "&a",
		"a := 1; use(func() { use(a) }); (a)++":                         "&a",
		"a := 1; use(func() { use(a) }); a, b := 2, 3":                  "&a",
		"a := 1; use(&a, func() { use(a) })":                            "&a",
		"a := 1; use(func() { use(a) }); for a = range 3 {}":            "&a",
		"a := 1; use(func() { use(a) }); select { case a = <-c: }":      "&a",
		"for a := range 3 { use(func() { use(a) }) }":                   "a",
		"var a T; use(func() { use(a) }); a.Change()":                   "&a",
		"a := f(); use(func() { use(a) }); a[0] = 1":                    "&a",
		"var a [2]int; use(a[:], func() { use(a) })":                    "&a",
		"a, b := make([]int, 1), &T{}; use(func() { a[0] = b.x })":      "a b",
		"a := make(Named, 1); use(func() { use(a) }); a.Grow()":         "&a",
		"use(func() { use(result, slice[0]) })":                         "&result slice",
		"const a = 1; type b int; use(func() { use(b(a)) })":            "",
		"switch a := f().(type) { case int: use(func() { use(a) }) }":   "a",
		"a := 1; use(func(b int) { use(func() { use(a, b) }) }); _ = a": "a|a b",
	} {
		var got []string
		src := "package p\nvar top int\nfunc g(slice []int) (result int) { " + body + " }"
		for _, match := range probeNames.FindAllStringSubmatch(rewritten(t, src, Options{GoVersion: "go1.22"}), -1) {
			got = append(got, match[1])
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%s: got %q, want %q", body, got, want)
		}
	}
	old := rewritten(t, "package p; func g() { for a := range s { use(func() { use(a) }) } }", Options{GoVersion: "go1.21"})
	if got := probeNames.FindStringSubmatch(old)[1]; got != "&a" {
		t.Errorf("a loop's one variable: got %q", got)
	}
}

func TestOnlySequencesThatAreKeptGetProbes(t *testing.T) {
	for body, want := range map[string]bool{
		"for range slices.All(s) {}":           false,
		"use(slices.Sorted(slices.Values(s)))": false,
		"slices.Backward(s)(yield)":            false,
		"slices := own{}; use(slices.All(s))":  false,
		"use(slices.Chunk(s, 2))":              true,
		"use(slices.Values[[]int])":            true,
		"for range wrap(slices.All(s)) {}":     true,
	} {
		got := rewritten(t, `package p; import "slices"; func g() { `+body+" }", Options{})
		if strings.Contains(got, IteratorsPath) != want {
			t.Errorf("%s became\n%s", body, got)
		}
	}
}

// places lists the identifiers of a file where the compiler would say that they are.
func places(t *testing.T, src string) (list []string) {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, filepath.Join(os.TempDir(), "x.go"), src, 0)
	if err != nil {
		t.Fatalf("%v\n%s", err, src)
	}
	for node := range ast.Preorder(file) {
		if id, ok := node.(*ast.Ident); ok && id.Name != "_" {
			list = append(list, fmt.Sprint(id.Name, " ", fset.Position(id.Pos())))
		}
	}
	slices.Sort(list)
	return list
}

// FuzzRewrite wants a file that parses to parse afterwards, with each of its names where it was.
func FuzzRewrite(f *testing.F) {
	own, _ := filepath.Glob("*.go")
	for _, name := range own {
		text, _ := os.ReadFile(name)
		f.Add(string(text))
	}
	f.Add("package main\r\nimport (\"gpu\"; \"log\"; \"os\")\r\nfunc ptx()\r\nfunc main() { defer os.Exit(1); log.Fatal(gpu.X) } // end")
	f.Add("package p\nfunc (T[_, E]) m() {}\nfunc (_ *T[A, B]) n() { f(func() {}, func() { type A int }) }")
	f.Fuzz(func(t *testing.T, src string) {
		file, err := Parse("x.go", []byte(src))
		if err != nil || file.Fault() != nil || strings.Contains(src, "line ") && !strings.HasPrefix(src, "package rewrite") ||
			strings.HasPrefix(src, "\uFEFF") {
			t.Skip("not a clean file without line directives")
		}
		after := places(t, rewritten(t, src, Options{Own: true, Registers: []int{0}, Probed: file.Generics()}))
		for _, place := range places(t, src) {
			if _, found := slices.BinarySearch(after, place); !found {
				t.Errorf("%s has moved", place)
			}
		}
	})
}
