package ir

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

const everyForm = `func k keeploads
param x ptr global
param n i64 length
param b i32 s8
result _ f32
var table global size 2 align 1 data 01ff
var rest shared size 0 align 16 dynamic
b0:
	v0 = loadvector.i32[u8]{x2} &table !readonly
	v1 = result.i32[1] v0
	v2 = native.f32{"a \"b\" } c"} -0:f32 #7fc00001:f32 +Inf:f64 input.i64[3] outer.ptr{"g"}
	v3 = call{"f"} nil true -1:i32 &rest
	v4 = result.i64 v3
	jump to b1
b1: rolled from b1 b0
	v6 = phi.i64 v7 v4 !signed !unsigned
	v7 = atomic.i64[cas] $x v6 $n
	v8 = lt.bool $b %thread.y
	check[4] v8 v7 !premise
	branch v8 to b1 b2
b2: from b1
	return v2
`

func TestEveryFormComesBack(t *testing.T) {
	f, err := Parse(strings.ReplaceAll("// a comment\n"+everyForm, "\n", "\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	if got := f.Dump(); got != everyForm {
		t.Errorf("got\n%s", got)
	}
}

func TestParseErrors(t *testing.T) {
	for text, want := range map[string]string{
		"":                                         "no func",
		"func k\nparam x i7":                       "line 2: unknown type i7",
		"func k\nparam x i32\nparam x i32":         "line 3: $x is defined twice",
		"func k\nvar a local size":                 "line 2: the line ends too soon",
		"func k\nreturn":                           "line 2: unexpected return",
		"func k\na:\nhalt":                         "line 3: unknown name halt",
		"func k\na:\nreturn y":                     "line 3: unknown name y",
		"func k\na:\nreturn add":                   "line 3: unknown value add",
		"func k\na:\nreturn !shiny":                "line 3: shiny is neither",
		"func k\na:\nreturn 1e99:f32":              "line 3: strconv.ParseFloat",
		"func k\na:\nx = const.i64\nreturn":        "line 3: const belongs in no block",
		"func k\na:\njump to b":                    "line 3: unknown block b",
		"func k\na:\njump to b\nb: from b\nreturn": "line 4: these are not the blocks that lead to b",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestVerifierRefuses(t *testing.T) {
	for body, want := range map[string]string{
		"":                                   "no terminator",
		"jump to a":                          "the entry has predecessors",
		"jump":                               "has the successors",
		"branch true to b b; b:; return":     "has the successors",
		"return; return":                     "misplaced",
		"fence; x = phi.i64; return":         "misplaced",
		"jump to b; b:; phi.i64 1 2; return": "has 1 predecessors",
		"x = add.i64 x 1; return":            "does not dominate",
		"add.i64 1 1:i32; return":            "wrong types",
		"shl.i64 1 1; return":                "wrong types",
		"lt.bool; return":                    "wrong types",
		"sqrt.i64 4; return":                 "wrong types",
		"store; return":                      "wrong types",
		"check true 1 2 3; return":           "wrong types",
		"copy.i64 1; return":                 "wrong types",

		"branch true to b c; b:; x = add.i64 1 1; jump to c; c:; return x": "does not dominate",
	} {
		_, err := Parse("func k\na:\n" + strings.ReplaceAll(body, ";", "\n"))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", body, err, want)
		}
	}
}

func TestEveryOperationHasItsRow(t *testing.T) {
	for op := Invalid + 1; op < opCount; op++ {
		if opNamed(op.String()) != op || (ops[op].wellTyped == nil) != (op.IsLeaf() || op == Copy) {
			t.Errorf("operation %d, %q, needs a name of its own and a signature", op, op)
		}
	}
}

// randomFunc nests conditionals and loops around instructions with awkward names, constants, flags and texts.
func randomFunc(r *rand.Rand) *Func {
	texts := []string{"", "x", "x", "x#2", "a b", `"`, "to", "é:", "\n", "\xff}"}
	text := func() string { return texts[r.IntN(len(texts))] }
	f := &Func{Name: text(), KeepLoads: r.IntN(2) == 0}
	b := f.At(f.NewBlock())
	var leaves []*Value
	for t := Bool; t <= Ptr; t++ {
		param := Parameter{text(), t, Width(r.IntN(5)), Space(r.IntN(4)), 0, r.IntN(2) == 0}
		variable := &Var{Name: text(), Space: Space(r.IntN(4)), Size: r.Int64(), Data: []byte(text())}
		leaves = append(leaves, f.AddParam(param), b.Address(variable), b.Register(Register(r.IntN(30))),
			f.Const(t, int64(r.Uint64())), f.Const(t, []int64{0, -1, math.MinInt64, 1}[r.IntN(4)]))
	}
	var fill func(depth int) []*Value
	fill = func(depth int) []*Value {
		last := leaves[r.IntN(len(leaves))]
		for range r.IntN(4) {
			switch choice := r.IntN(4); {
			case depth > 0 && choice == 0:
				arm := func() []*Value { return fill(depth - 1) }
				last = b.If(f.Param(0), arm, arm)[0]
			case depth > 0 && choice == 1:
				b.Repeat(f.Param(2), func(*Value) { fill(depth - 1) })
			default:
				last = b.EmitAux(Asm, Type(r.IntN(7)), r.Int64N(5)-2, Text(text()), last, leaves[r.IntN(len(leaves))])
				last.Flags = Flags(r.Uint32())
			}
		}
		return []*Value{b.EmitInt(Result, I64, 1, last)}
	}
	b.Emit(Return, Void, fill(3)...)
	return f
}

// outline lists all that the text form keeps, with places in the stead of names and IDs.
func outline(f *Func) []any {
	values := slices.Collect(f.All())
	list := []any{f.KeepLoads}
	for _, p := range f.Params {
		p.Name = ""
		list = append(list, p)
	}
	values = append(values, f.Leaves()...)
	for _, v := range values {
		list = append(list, v.Op, v.Type, v.Int, v.Flags, slices.Index(f.Blocks, v.Block))
		if variable := v.Var(); variable != nil {
			list = append(list, variable.Space, variable.Size, string(variable.Data))
		} else {
			list = append(list, v.Aux)
		}
		for _, a := range v.Args {
			list = append(list, slices.Index(values, a))
		}
	}
	for _, b := range f.Blocks {
		for _, other := range slices.Concat(b.Preds, []*Block{nil}, b.Succs) {
			list = append(list, slices.Index(f.Blocks, other))
		}
	}
	return list
}

func TestParseUndoesDump(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 300 {
		f := randomFunc(r)
		g, err := Parse(f.Dump())
		if err != nil {
			t.Fatalf("%v in\n%s", err, f.Dump())
		}
		if !reflect.DeepEqual(outline(f), outline(g)) {
			t.Fatalf("%s\ncomes back as\n%s", f.Dump(), g.Dump())
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(everyForm)
	f.Add(randomFunc(rand.New(rand.NewPCG(1, 1))).Dump())
	f.Fuzz(func(t *testing.T, text string) {
		first, err := Parse(text)
		if err != nil {
			return
		}
		second, err := Parse(first.Dump())
		if err != nil {
			t.Fatalf("%v in\n%s", err, first.Dump())
		}
		if first.Dump() != second.Dump() {
			t.Fatalf("%s\ncomes back as\n%s", first.Dump(), second.Dump())
		}
	})
}
