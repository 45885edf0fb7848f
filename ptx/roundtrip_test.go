package ptx

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func clearPositions(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		clearPositions(v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			clearPositions(v.Index(i))
		}
	case reflect.Struct:
		if v.Type() == reflect.TypeFor[Pos]() {
			v.SetZero()
		}
		for i := range v.NumField() {
			clearPositions(v.Field(i))
		}
	}
}

func roundTrip(t *testing.T, m *Module) {
	t.Helper()
	text := m.String()
	again, err := Parse("printed.ptx", text)
	if err != nil {
		t.Fatalf("%v\n%.3000s", err, text)
	}
	clearPositions(reflect.ValueOf(m))
	clearPositions(reflect.ValueOf(again))
	if !reflect.DeepEqual(m, again) {
		t.Fatalf("the tree changes when printed and parsed:\n%.3000s\nthen:\n%.3000s", text, again)
	}
}

// anyText holds for all input: an error has a place, and else the tree can be checked and round-trips.
func anyText(t *testing.T, src string) (parsed bool) {
	t.Helper()
	m, err := Parse("", src)
	if err == nil {
		err = Check(m)
		roundTrip(t, m)
	}
	var e *Error
	if err != nil && (!errors.As(err, &e) || e.Pos.Line < 1 || e.Pos.Line > 1+strings.Count(src, "\n")) {
		t.Fatalf("the error has no place in the text: %v\n%s", err, src)
	}
	return m != nil
}

func TestSamplesRoundTrip(t *testing.T) {
	for _, name := range []string{"testdata/syntax.ptx", "testdata/clang.ptx"} {
		m := mustParse(t, readFile(t, name))
		if err := Check(m); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		roundTrip(t, m)
	}
}

func TestMutatedText(t *testing.T) {
	words := regexp.MustCompile(`\s*([\w$%]+|\.\w+|"[^"]*"|.)`).FindAllString(readFile(t, "testdata/syntax.ptx"), -1)
	rng := rand.New(rand.NewPCG(1, 2))
	parsed := 0
	for range 3000 {
		mutant := slices.Clone(words)
		i, other := rng.IntN(len(words)), words[rng.IntN(len(words))]
		mutant[i] = []string{"", other, words[i] + other, words[i] + words[i]}[rng.IntN(4)]
		if anyText(t, strings.Join(mutant, "")) {
			parsed++
		}
	}
	if parsed < 300 {
		t.Errorf("only %d mutants parse, too few to test the printer and the checker", parsed)
	}
}

func randomOperand(rng *rand.Rand, depth int) Operand {
	name := func() Name { return []Name{"a", "%r10", "$L__BB0_1", "v.x", "_x", "generic"}[rng.IntN(6)] }
	number := func() int64 { return int64(rng.Uint64()) >> rng.IntN(64) }
	choices := []Operand{
		name(), Not(name()), Neg(name()), Int(number()), Float32(rng.Uint32()), Float64(rng.Uint64()),
		Address{name(), number()}, Address{Offset: number()}, Ref{Name: name(), Offset: number() | 1},
		Element{name(), name(), number()}, Pair{name(), name()},
	}
	if depth > 0 {
		choices = append(choices, Vector{randomOperand(rng, depth-1), name()}, Coords{name(), randomOperand(rng, depth-1)})
	}
	return choices[rng.IntN(len(choices))]
}

// A file's name is the user's text, so it takes any bytes.
func TestRandomTrees(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		in := NewInstr([]string{"ret", "add.s32", "ld.shared::cta.L2::128B.b8", "tex.2d.v4"}[rng.IntN(4)])
		for range rng.IntN(5) {
			in.Args = append(in.Args, randomOperand(rng, 2))
		}
		in.Guard = []Operand{nil, Name("p"), Not("%p1")}[rng.IntN(3)]
		text := make([]byte, rng.IntN(12))
		for i := range text {
			text[i] = []byte{byte(rng.Uint32()), '"', '\\', '\n', '7'}[rng.IntN(5)]
		}
		roundTrip(t, &Module{Version: Version{8, rng.IntN(9)}, Target: []string{"sm_80"}, Decls: []Decl{
			&File{Index: 1, Name: string(text)},
			&Func{Name: "f", Body: &Block{Stmts: []Stmt{&Label{Name: "L"}, &Block{Stmts: []Stmt{in}}}}},
		}})
	}
}

func TestCommentsStayComments(t *testing.T) {
	m := mustParse(t, header)
	m.Decls = []Decl{&Comment{Text: "größe\n.entry evil {}\r.entry worse {}"}}
	text := m.String()
	if len(mustParse(t, text).Decls) != 0 || strings.ContainsAny(text, "ö\r") {
		t.Errorf("the comment leaks or is not ASCII:\n%s", text)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(readFile(f, "testdata/syntax.ptx"))
	f.Add(header + ".entry k(.param .u64 p) { .reg .b64 r<2>; L: ld.param.u64 r1, [p+8]; @!q bra L; }")
	f.Add(header + ".global .u64 x[2] = {generic(x)+(1 ? 2 : 3), 0xFF(x)};")
	f.Add(".version 8.0\n.target unknown")
	f.Fuzz(func(t *testing.T, src string) { anyText(t, src) })
}
