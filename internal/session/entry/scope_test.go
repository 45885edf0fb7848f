package entry

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gpurepl/gpurepl/internal/script/load"
)

// scopeAfter checks entries, which are separated by "|", as if each had run. It returns the last one's steps.
func scopeAfter(t *testing.T, entries string) (s *Scope, last []*Step) {
	t.Helper()
	program := load.NewProgram(load.Config{})
	s = NewScope(program, program.Importer("."))
	for i, text := range strings.Split(entries, "|") {
		var err error
		if last, err = s.Check(fmt.Sprint("entry", i+1), text); err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		s.Settle(last, len(last), false)
	}
	return s, last
}

func TestSplit(t *testing.T) {
	kinds := []string{"import", "statement", "func", "const", "type", "var"}
	for text, want := range map[string]string{
		"package main\nimport \"fmt\"\nfunc main() {}": "import 2:1, func 3:1",
		"x := 1; func() {}(); func (T) M() {}":         "statement 1:1, statement 1:9, func 1:21",
		"var (\n\ta int\n\tb = 2\n)\nconst (c; d)":     "var 2:2, var 3:2, const 5:1",
		"a(); defer b(); c()":                          "statement 1:1, statement 1:6",
		"\uFEFFtype T int\r\n// nothing more":          "type 1:6",
		"f(]":                                          "entry:1:3: syntax error: unexpected ]",
	} {
		pieces, err := split("entry", text)
		var got []string
		for _, p := range pieces {
			got = append(got, fmt.Sprintf("%s %d:%d", kinds[p.kind], p.pos.Line, p.pos.Column))
		}
		if strings.Join(got, ", ") != want && fmt.Sprint(err) != want {
			t.Errorf("%q: got %v, %v, want %s", text, got, err, want)
		}
	}
}

func TestWhatFollowsADefinition(t *testing.T) {
	const animals = "type Base struct{}|func (Base) Name() int { return 1 }|type Dog struct{ Base }|type Cat struct{ Base }|" +
		"func dog(d Dog) int { return d.Name() }|func cat(c Cat) int { return c.Name() }|"
	for entries, want := range map[string]string{
		"func a() {}|func b() { a() }|func c() { b() }|func other() {}|func a() {}": "a b c",
		"const n = 1|func f() int { return n }|const n = 2":                         "f",
		"x := 1|func f() { _ = x }|x := 2":                                          "",
		"x := 1|func f() { _ = x }|x := 2.5":                                        "f",
		"x := 1|func f() int { return x }|x := 2.5":                                 "note",
		"1|func f() int { return it }|2":                                            "",
		"func g() {}|1|func f() int { g(); return it }|2|func g() {}":               "g note",
		animals + "func (Dog) Name() int { return 2 }":                              "dog",
		animals + "func (Dog) Bark() {}":                                            "",
		animals + "type D = Dog|func (D) Name() int { return 2 }":                   "dog",
		animals + "func (Dog) Name() string { return `` }":                          "note",
		// The pointer's method takes Dog out of the interface, so Dog is declared again.
		animals + "var i interface{ Name() int } = Dog{}|d := Dog{}|func (*Dog) Name() int { return 2 }": "note",
	} {
		_, steps := scopeAfter(t, entries)
		var got []string
		for _, step := range steps {
			for _, pair := range step.Redefined {
				got = append(got, pair.New.Name())
			}
			got = append(got, slices.Repeat([]string{"note"}, len(step.Notes))...)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %q", entries, got, want)
		}
	}
}

func TestFailedStepsAreTakenBack(t *testing.T) {
	s, _ := scopeAfter(t, "type T int|x := 1")
	steps, err := s.Check("entry", "y := 2; x := `s`\nfunc (T) M() {}\n3")
	if err != nil {
		t.Fatal(err)
	}
	s.Settle(steps, 1, false)
	for expr, want := range map[string]string{"y": "int", "x": "int", "T.M": "", "it": ""} {
		if got, _ := s.TypeOf(expr); got != want {
			t.Errorf("%s has the type %q, want %q", expr, got, want)
		}
	}
}

func TestDrop(t *testing.T) {
	const launcher = "x := 1|func f() { gpu.For(1, func(int) { _ = x }) }|x := 1.5"
	for entries, dropped := range map[string]bool{
		"x := 1|x := 2":                      false,
		"x := 1|x := 1.5":                    true,
		launcher:                             true,
		"x := 1|func() { _ = x }()|x := 1.5": true,
		"x := 1|sort.Slice(nil, func(int, int) bool { return x > 0 })|x := 1.5": true,
		"x := 1|go func() { _ = x }()|x := 1.5":                                 false,
		"x := 1|go gpu.For(1, func(int) { _ = x })|x := 1.5":                    false,
		"x := 1|time.AfterFunc(0, func() { _ = x })|x := 1.5":                   false,
		"x := 1|gpu.Compile(func() { _ = x })|x := 1.5":                         false,
		"x := 1|slices.Insert([]func(){}, 0, func() { _ = x })|x := 1.5":        false,
		"x := 1|func f() func() { return func() { _ = x } }|x := 1.5":           false,
		"x := 1|type T int|func (T) M() int { return x }|type T uint|x := 1.5":  false,
	} {
		s, _ := scopeAfter(t, entries)
		isX := func(d Dropped) bool { return d.Variable.Name() == "x" }
		if got := slices.ContainsFunc(s.Drop(false), isX); got != dropped {
			t.Errorf("%s: dropped is %v", entries, got)
		}
	}
	if s, _ := scopeAfter(t, launcher); len(s.Drop(true)) != 0 || len(s.Drop(false)) != 1 || len(s.Drop(false)) != 0 {
		t.Error("want x dropped once, when no goroutine can be in the earlier f")
	}
}

func TestScript(t *testing.T) {
	s, _ := scopeAfter(t, "var n = 1|type T int|func (T) M() int { return 1 }|T(n).M()|it + 1|func (T) M() int { return 2 }")
	const want = `package main

import (
	"fmt"
)

// At the prompt M had several definitions. This is the one that holds.
var T_M_now func(r T) int

func (r T) M() int { return T_M_now(r) }

var n = 1

type T int

func (T) M_1() int { return 1 }

func (T) M_2() int { return 2 }

func main() {
	T_M_now = (T).M_1
	it := T(n).M()
	fmt.Println(it)
	fmt.Println(it + 1)
	T_M_now = (T).M_2
}
`
	if got, warnings := s.Script(); got != want || warnings != nil {
		t.Errorf("got %q and\n%s", warnings, got)
	}
}

func TestCompletesLocalNames(t *testing.T) {
	s, _ := scopeAfter(t, "type P struct{ Mass int }")
	for text, want := range map[string]string{
		"func f() {\n\ttotal := 0\n\ttot":                                                "total",
		"func f() {\n\tvar total int\n\tif total > 0 {\n\t\treturn tot":                  "total",
		"func f() (total int) {\n\tfor i := 0; i < tot":                                  "total",
		"func f(ps []P) {\n\tfor _, planet := range ps {\n\t\tplanet.Ma":                 "Mass",
		"func (planet P) f() {\n\tswitch {\n\tcase plane":                                "planet",
		"func f[Total any](v any) {\n\tswitch total := v.(type) {\n\tcase int:\n\t\ttot": "total",
		"gpu.For(4, func(index int) {\n\ttotal := inde":                                  "index",
		"gpu.For(4, func(i int) {\n\ttotal := i\n\tfmt.Println(1, tot":                   "total",
		"func f() {\n\tif total := 1; tot":                                               "total",
		"func f() {\n\t{\n\t\ttotal := 1\n\t}\n\ttot":                                    "",
		"func f() {\n\ttotal := nope()\n\tx := []int{tot":                                "total",
		"func g() {}\nfunc f(total int) {\n\tdefer func() {\n\t\ttot":                    "total",
		"func f(total int) {\n\tfor tot":                                                 "total",
		"func f(total int) {\n\tgo tot":                                                  "total",
	} {
		if _, names := s.Complete(text); strings.Join(names, " ") != want {
			t.Errorf("Complete(%q) = %v, want %q", text, names, want)
		}
	}
}
