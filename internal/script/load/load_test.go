package load

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/go/ssa"
	"golang.org/x/tools/go/ssa/ssautil"
	"golang.org/x/tools/txtar"

	"github.com/gpurepl/gpurepl/stdlib"
)

func TestEveryPackageLoadsAlone(t *testing.T) {
	for _, path := range NewProgram(Config{}).Importable() {
		canonical, _ := stdlib.Resolve(path)
		if data, _ := stdlib.TypeData(canonical); data == nil && stdlib.Source(canonical) == nil && path != "unsafe" {
			t.Logf("%s is not in this build", path)
			continue
		}
		if _, err := NewProgram(Config{}).Import(path); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestHybridPackages(t *testing.T) {
	pkg, err := Source("x.go", `package main
import ("errors"; "iter"; "os"; "slices"; "strings"; "sync")
func main() {
	var words iter.Seq[string] = strings.SplitSeq("b a", " ")
	sync.OnceValue(func() []string { return slices.Sorted(words) })()
	errors.AsType[*os.PathError](errors.New("x"))
}`)
	if err != nil {
		t.Fatal(err)
	}
	hasBody := map[string]bool{}
	for fn := range ssautil.AllFunctions(pkg.Prog) {
		hasBody[fn.String()] = fn.Blocks != nil
	}
	for name, want := range map[string]bool{
		"slices.Sorted[string]": true, "sync.OnceValue[[]string]": true, "errors.New": false, "sync.OnceFunc": false,
	} {
		if got, ok := hasBody[name]; !ok || got != want {
			t.Errorf("%s: found %v, has a body %v", name, ok, got)
		}
	}
}

func TestSavedFiles(t *testing.T) {
	const clean = "package main\n\nfunc main() {\n\tnope()\n}\n"
	for name, src := range map[string]string{
		"clean":           clean,
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"BOM":             "\uFEFF" + clean,
		"no last newline": strings.TrimSpace(clean),
		"BOM and #!":      "\uFEFF#!/usr/bin/env gpurepl\npackage main\nfunc main() {\n\tnope()\n}",
	} {
		if _, err := Source("a b.go", src); err == nil || err.Error() != "a b.go:4:2: undefined: nope" {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	nested := func(n int) string {
		return "package main\nvar x = " + strings.Repeat("(", n) + "1" + strings.Repeat(")", n)
	}
	for _, c := range []struct{ src, want string }{
		{"package main\nimport \"C\"", "x.go:2:8: could not import C (cgo is not available"},
		{"package main\nimport _ \"example.com/x\"", "could not import example.com/x (no go.mod here requires it"},
		{"package main\nimport _ \"json\"", `did you mean "encoding/json"?`},
		{"package main\nimport _ \"" + stdlib.Module + "/internal/script/layercore\"", "not available"},
		{"package main\n//go:embed x\nvar s string", "x.go:2:1: go:embed is not available"},
		{"package main\nfunc f() {", "x.go:2:11: syntax error: expected '}'"},
		{"package main\nvar a int\nvar a int", "x.go:3:5: a redeclared in this block\n\tx.go:2:5: other declaration of a"},
		{"package main\n" + strings.Repeat("var _ = a\n", 20), "x.go:12:9: too many errors"},
		{"\xff\xfep\x00", "UTF-16"},
		{strings.Repeat(" ", MaxBytes+1), "limit of 16 MiB"},
		{nested(MaxDepth), "limit of 2000 levels"},
		{"package main\nfunc f(x int) {" + strings.Repeat("if x > 0 && x < 9 { x++ }\n", maxBranches/2+1) + "}", "2:1: this declaration has more than the limit of 10000 branches"},
		{nested(200_000), "nesting depth"},
	} {
		if _, err := Source("x.go", c.src); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.60q: got %v, want %q", c.src, err, c.want)
		}
	}
}

func TestAllow(t *testing.T) {
	p := NewProgram(Config{Allow: func(path string) bool { return path == "slices" }})
	if _, err := p.Import("slices"); err != nil {
		t.Errorf("a layer may import what the script may not: %v", err)
	}
	if _, err := p.Import("sort"); err == nil || !strings.Contains(err.Error(), "allowed packages are slices") {
		t.Errorf("import of sort: %v", err)
	}
}

func TestModule(t *testing.T) {
	files, err := txtar.FS(txtar.Parse([]byte(`
-- go.mod --
module example.com/m
go 1.26
-- app/a.go --
#!/usr/bin/env gpurepl
package main
import "example.com/m/lib"
func main() { lib.F(); b() }
-- app/b.go --
package main
func b() {}
-- app/b_test.go --
broken
-- app/b_plan9.go --
broken
-- app/ignored.go --
//go:build ignore

package other
-- lib/lib.go --
package lib
func F() {}
-- cycle/a.go --
package main
import _ "example.com/m/cycle/b"
-- cycle/b/b.go --
package b
import _ "example.com/m/cycle/c"
-- cycle/c/c.go --
package c
import _ "example.com/m/cycle/b"
-- missing/a.go --
package main
import _ "example.com/m/nope"
-- empty/README --
`)))
	dir := filepath.Join(t.TempDir(), "my scripts")
	if err == nil {
		err = os.CopyFS(dir, files)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(filepath.Join(dir, "app"))
	p := NewProgram(Config{})
	pkg, err := p.Path(".")
	if err != nil {
		t.Fatal(err)
	}
	if lib := p.SSA.Package(pkg.Pkg.Imports()[0]); !p.Interpreted(lib) || lib.Members["F"].(*ssa.Function).Blocks == nil {
		t.Error("lib is not interpreted")
	}
	for path, want := range map[string]string{
		"a.go":       "a.go:4:24: undefined: b",
		"../cycle":   "c.go:2:10: could not import example.com/m/cycle/b (import cycle not allowed",
		"../missing": "could not import example.com/m/nope",
		"../empty":   "no Go files in ../empty",
		"nope.go":    "nope.go: ",
	} {
		if _, err := NewProgram(Config{}).Path(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
}

func TestEmbedRefusals(t *testing.T) {
	t.Chdir(t.TempDir())
	for src, want := range map[string]string{
		"//go:embed nope\nvar s string":                "x.go:2:1: go:embed nope: matches 0 files",
		"//go:embed ../x.go\nvar s string":             "matches 0 files",
		"//go:embed\nvar s string":                     "needs the names of files",
		"//go:embed .\nvar s embed.FS":                 "cannot be the directory itself",
		"//go:embed x.go\nvar s = 1":                   "must stand alone",
		"func f() {\n//go:embed x.go\nvar s string\n}": "must stand alone",
		"//go:embed x.go\nvar s int":                   "x.go:3:10: cannot convert",
	} {
		if err := os.WriteFile("x.go", []byte("package main\n"+src), 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := NewProgram(Config{}).Path("x.go"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", src, err, want)
		}
	}
}

func FuzzSource(f *testing.F) {
	f.Add("package main\nimport \"slices\"\nfunc main() { for range slices.Values([]int{1}) {} }")
	f.Add("#!x\npackage p\ntype T[E any] struct{ next *T[E] }\nvar v T[int]")
	f.Fuzz(func(t *testing.T, src string) {
		if pkg, err := Source("x.go", src); (pkg == nil) == (err == nil) {
			t.Errorf("got %v and %v", pkg, err)
		}
	})
}

// BenchmarkLoad shows that the cost of a function does not depend on how many there are.
func BenchmarkLoad(b *testing.B) {
	for _, functions := range []int{100, 1000, 10000} {
		var src strings.Builder
		src.WriteString("package main\nfunc f0(s []int) int { return 0 }\n")
		for i := range functions {
			fmt.Fprintf(&src, "func f%d(s []int) (n int) { for _, v := range s { n += v }; return n + f%d(s) }\n", i+1, i)
		}
		b.Run(fmt.Sprint(functions), func(b *testing.B) {
			for b.Loop() {
				if _, err := Source("x.go", src.String()); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*functions), "µs/function")
		})
	}
}
