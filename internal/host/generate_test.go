package host_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// TestGeneratedPrograms compares random programs with what the Go toolchain makes of them.
func TestGeneratedPrograms(t *testing.T) {
	seeds := 2
	if full {
		seeds = 40
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			compareWithToolchain(t, generate(uint64(seed), 25))
		})
	}
}

func compareWithToolchain(t *testing.T, src string) {
	t.Helper()
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("no go command:", err)
	}
	file := writeScript(t, src)
	binary, flags := filepath.Join(t.TempDir(), "reference.exe"), ""
	if runtime.GOARCH == "arm64" {
		// Go fuses floats there unless it is told not to, and scripts never do. And under qemu, Go 1.26's
		// optimised code for seeds 3, 27 and 29 disagrees with its own unoptimised code, and with amd64's.
		flags = "-d=fmahash=n -N -l"
	}
	build := exec.Command("go", "build", "-gcflags="+flags, "-o", binary, file)
	build.Env = append(os.Environ(), "GOARCH="+runtime.GOARCH)
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%.2000s", err, out)
	}
	want, err := emulated(t.Context(), binary).CombinedOutput()
	if err != nil {
		t.Fatalf("compiled: %v\n%.2000s", err, want)
	}
	got, err := runProcess(t, file)
	gotLines, wantLines := strings.Split(string(got), "\n"), strings.Split(string(want), "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			kept := filepath.Join(t.ArtifactDir(), "main.go")
			t.Fatalf("line %d of the output of %s (%v) is\n%s\nbut the compiled program prints\n%s",
				i+1, kept, os.WriteFile(kept, []byte(src), 0o644), gotLines[i], wantLines[i])
		}
	}
	if err != nil || len(got) != len(want) {
		t.Fatalf("%v after %d of %d bytes of output", err, len(got), len(want))
	}
}

const preamble = `package main

import (
	"errors"
	"fmt"
	"slices"
)

type level int16

func (l level) String() string { return fmt.Sprint("L", int(l)) }

type point struct {
	x    int
	w    [3]uint8
	name string
}

func (p point) size() int     { p.x++; return p.x + len(p.name) }
func (p *point) move(by int)  { p.x += by; p.w[1]++ }
func (l level) size() int     { return int(l) / 3 }
func (p point) Error() string { return p.name }

type sizer interface{ size() int }

type outer struct {
	point
	f float32
}

type integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

func mix[T integer](a, b T) (r T) {
	defer func() { r ^= 5 }()
	return a*3 - b>>1
}

func pick[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

func swap[A, B any](a A, b B) (B, A) { return b, a }

func total(xs ...int) (sum int) {
	for _, x := range xs {
		sum += x
	}
	return
}

func upTo(n int) func(func(int) bool) {
	return func(yield func(int) bool) {
		for i := 0; i < n && yield(i); i++ {
		}
	}
}

func short(s string) string { return s[max(0, len(s)-6):] }

func as(err error) (p point) {
	errors.As(err, &p)
	return p
}

var _ = slices.Clone[[]int]
`

var (
	integerTypes = strings.Fields("int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 uintptr level")
	otherTypes   = strings.Fields("float32 float64 bool string point")
	valueTypes   = slices.Concat(integerTypes, otherTypes, []string{"int", "int", "int"})
)

// A generator writes programs whose output the spec fixes: expressions have no effects and cannot
// panic, loops are short, and products of floats are rounded so that they cannot fuse.
type generator struct {
	*rand.Rand
	strings.Builder
	variables map[string][]string // by type
	names     int
	loops     []string // the labels in scope
}

func generate(seed uint64, functions int) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1))}
	g.WriteString(preamble)
	for i := range functions {
		g.function(i)
	}
	g.line("func main() {")
	for i := range functions {
		g.line("fmt.Println(%d, f%d(%d))", i, i, g.IntN(100))
	}
	g.line("}")
	return g.String()
}

func (g *generator) line(format string, args ...any) { fmt.Fprintf(&g.Builder, format+"\n", args...) }

func oneOf[T any](g *generator, list ...T) T { return list[g.IntN(len(list))] }

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) function(n int) {
	g.variables = map[string][]string{"int": {"arg", "result"}}
	g.line("func f%d(arg int) (result int) {", n)
	var all []string
	for _, t := range valueTypes {
		v := g.name("v")
		g.line("var %s %s = %s", v, t, g.literal(t))
		g.variables[t], all = append(g.variables[t], v), append(all, v)
	}
	g.line("array, list, table := [4]int{1, 2}, []int{3, 4, 5}, map[int8]int{1: 1}")
	g.line("embedding, pointer := outer{}, &point{name: \"p\"}")
	g.line("var boxed any\nvar sized sizer = level(7)\nvar later []func() int")
	for range 6 + g.IntN(6) {
		g.statement(3)
	}
	g.line("for _, f := range later {\nresult += f()\n}")
	g.line(`fmt.Printf("%%v %%v %%v %%+v %%v %%T %%#v %%v\n", array, list, table, embedding.w, *pointer, boxed, boxed, sized.size())`)
	g.line("fmt.Println(%s)\nreturn result + arg\n}", strings.Join(all, ", "))
}

func (g *generator) literal(t string) string {
	switch t {
	case "bool":
		return oneOf(g, "true", "false")
	case "string":
		return oneOf(g, `""`, `"a"`, `"héllo"`, `"\xff\x00"`)
	case "point":
		return fmt.Sprintf("point{x: %d, name: %s}", g.IntN(9), g.literal("string"))
	case "float32", "float64":
		return oneOf(g, "0.1", "1", "-2.5", "1e10", "3.0/7", "16777217")
	}
	if strings.HasPrefix(t, "u") {
		return oneOf(g, "0", "1", "2", "7", "255", "^"+t+"(0)", "^"+t+"(0)/2")
	}
	return oneOf(g, "0", "1", "-1", "3", "127", "-128", "100")
}

// place returns something of type t that can be assigned to.
func (g *generator) place(t string, depth int) string {
	if depth > 0 && g.IntN(3) == 0 {
		switch i := g.expr("int", depth-1); t {
		case "int":
			return oneOf(g, "array["+i+"&3]", "list[uint("+i+")%3]", "table[int8("+i+")]", "pointer.x", "embedding.x", g.place("point", 0)+".x")
		case "uint8":
			return oneOf(g, "pointer", "embedding") + ".w[uint(" + i + ")%3]"
		case "float32":
			return "embedding.f"
		case "point":
			return oneOf(g, "(*pointer)", "embedding.point")
		}
	}
	return oneOf(g, g.variables[t]...)
}

// expr returns an expression of type t that is not a constant.
func (g *generator) expr(t string, depth int) string {
	if depth <= 0 || g.IntN(5) == 0 {
		return g.place(t, depth)
	}
	x, y := g.expr(t, depth-1), g.expr(t, depth-1)
	if g.IntN(12) == 0 {
		return fmt.Sprintf("pick(%s, %s, %s)", g.expr("bool", depth-1), x, y)
	}
	if g.IntN(3) == 0 && t != "point" {
		y = t + "(" + g.literal(t) + ")"
	}
	n := g.expr(oneOf(g, integerTypes...), depth-1)
	switch t {
	case "bool":
		of := oneOf(g, valueTypes...)
		operator := oneOf(g, "==", "!=")
		if of != "bool" && of != "point" {
			operator = oneOf(g, operator, "<", "<=", ">", ">=")
		}
		comparison := fmt.Sprintf("(%s %s %s)", g.expr(of, depth-1), operator, g.expr(of, depth-1))
		return oneOf(g, comparison, comparison, "(!"+x+")", "("+x+" && "+y+")", "("+x+" || "+y+")", "(boxed == any("+n+"))")
	case "string":
		return oneOf(g, "short("+x+" + "+y+")", "string(rune("+n+"))", "string([]rune("+x+"))", "min("+x+", "+y+")", "short(fmt.Sprint("+n+"))")
	case "point":
		return oneOf(g, "(point{x: int("+n+"), w: "+x+".w, name: "+y+".name})", "as(fmt.Errorf(\"%w\", "+x+"))")
	case "float32", "float64":
		return oneOf(g, t+"("+x+oneOf(g, " + ", " - ", " * ", " / ")+y+")", "(-"+x+")", t+"("+n+")", t+"("+g.expr(oneOf(g, "float32", "float64"), depth-1)+")", "max("+x+", "+y+")")
	}
	forms := []string{
		"(" + x + oneOf(g, " + ", " - ", " * ", " & ", " | ", " ^ ", " &^ ") + y + ")",
		"(" + x + oneOf(g, " / ", " % ") + "(" + y + " | 1))",
		"(" + x + oneOf(g, " << ", " >> ") + oneOf(g, "("+n+" & 71)", "3", "0") + ")",
		"(" + oneOf(g, "-", "^") + x + ")", t + "(" + n + ")", oneOf(g, "min", "max", "mix") + "(" + x + ", " + y + ")",
	}
	if t == "int" {
		forms = append(forms, oneOf(g, "len("+g.expr("string", depth-1)+")", "len(table)", "sized.size()", "embedding.size()", "total("+x+", "+y+")", "total(list...)", "point.size("+g.expr("point", depth-1)+")"))
	}
	return oneOf(g, forms...)
}

// block writes statements with some more int variables in scope.
func (g *generator) block(depth int, ints ...string) {
	outer := g.variables["int"]
	g.variables["int"] = slices.Concat(outer, ints)
	for _, v := range ints {
		g.line("_ = %s", v)
	}
	for range 1 + g.IntN(3) {
		g.statement(depth - 1)
	}
	g.variables["int"] = outer
}

func (g *generator) statement(depth int) {
	if depth > 0 && g.IntN(2) == 0 {
		oneOf(g, g.ifStatement, g.loop, g.loop, g.switchStatement, g.closure)(depth)
		return
	}
	t, u, n := oneOf(g, valueTypes...), oneOf(g, valueTypes...), oneOf(g, integerTypes...)
	switch g.IntN(12) {
	case 0:
		g.line("%s, %s = %s, %s", g.place(t, 1), g.place(t, 1), g.expr(t, 1), g.expr(t, 1))
	case 1:
		a, b, c := g.place("int", 0), g.place("int", 0), g.place("int", 0)
		g.line("%s, %s, %s = %s, %s, %s", a, b, c, b, c, a)
	case 2:
		g.line("%s, %s = swap(%s, %s)", g.place(t, 0), g.place(u, 0), g.expr(u, 2), g.expr(t, 2))
	case 3, 4:
		g.line("%s %s= %s", g.place(n, 2), oneOf(g, "+", "-", "*", "^", "|", "&^"), g.expr(n, 2))
	case 5:
		g.line("%s%s", g.place(n, 2), oneOf(g, "++", "--"))
	case 6:
		i := g.expr("int", 2)
		g.line("%s", oneOf(g, "list = append(list[:3], "+i+")", "list = slices.Clone(list[len(list)-3:])", "copy(list[1:], list)", "copy(array[:], list)",
			"delete(table, int8("+i+"))", "slices.Sort(list)", "pointer.move("+i+")", "embedding.move("+i+")", "array = [4]int{array[3], array[0], "+i+"}"))
	case 7:
		g.line("%s", oneOf(g, "boxed = "+g.expr(t, 2), "sized = "+oneOf(g, g.expr("level", 1), g.expr("point", 1), "pointer", "embedding"),
			"pointer = &"+g.place("point", 0), "later = append(later, "+oneOf(g, "sized", "pointer", "embedding")+".size)"))
	case 8:
		if len(g.loops) > 0 {
			g.line("if %s {\n%s %s\n}", g.expr("bool", 2), oneOf(g, "break", "continue"), oneOf(g, g.loops...))
		}
	default:
		g.line("%s = %s", g.place(t, 2), g.expr(t, 3))
	}
}

func (g *generator) ifStatement(depth int) {
	v := g.name("c")
	g.line("if %s := %s; %s {", v, g.expr("int", 1), g.expr("bool", 2))
	g.block(depth, v)
	if g.IntN(2) == 0 {
		g.line("} else {")
		g.block(depth, v)
	}
	g.line("}")
}

func (g *generator) loop(depth int) {
	label, i, x := g.name("L"), g.name("i"), g.name("x")
	ints := []string{i}
	g.line("%s:", label)
	switch g.IntN(5) {
	case 0:
		g.line("for %s, %s, turn := 0, 1, 0; turn < 4; %[1]s, %[2]s, turn = %[2]s, %[1]s+%[2]s, turn+1 {", i, x)
		ints = append(ints, x)
	case 1:
		g.line("for %s := range %s & 3 {", i, g.expr("int", 1))
	case 2:
		g.line("for %s, %s := range %s {", i, x, oneOf(g, "array", "list", "&array"))
		ints = append(ints, x)
	case 3:
		g.line("for %s, r := range %s {\nresult += int(r)", i, g.expr("string", 1))
	case 4:
		g.line("for %s := range upTo(3) {", i)
	}
	g.line("if arg == -12345 {\nbreak %s\n}", label)
	g.loops = append(g.loops, label)
	g.block(depth, ints...)
	g.loops = g.loops[:len(g.loops)-1]
	g.line("}")
}

func (g *generator) switchStatement(depth int) {
	if g.IntN(3) == 0 {
		g.line("switch v := boxed.(type) {\ncase nil, bool:\ncase int:\nresult += v\ncase sizer:\nresult += v.size()\ndefault:")
		g.block(depth)
		g.line("}")
		return
	}
	g.line("switch %s & 3 {", g.expr("int", 2))
	clauses := []string{"default:", "case 0, 3:", "case " + g.expr("int", 1) + ":"}
	for i, n := range g.Perm(len(clauses)) {
		g.line("%s", clauses[n])
		g.block(depth)
		if i < len(clauses)-1 && g.IntN(3) == 0 {
			g.line("fallthrough")
		}
	}
	g.line("}")
}

func (g *generator) closure(depth int) {
	loops, i := g.loops, g.expr("int", 1)
	g.loops = nil
	defer func() { g.loops = loops }()
	switch g.IntN(3) {
	case 0:
		g.line("later = append(later, func() int {\n%s++\nreturn %s\n})", g.place("int", 0), g.expr("int", 2))
	case 1:
		g.line("func() {\ndefer func(n int) {\nfmt.Println(n, recover())\n}(%s)", i)
		g.block(depth)
		g.line("result += %s\n}()", oneOf(g, "list["+i+"%5]", "7 / ("+i+" & 1)", "boxed.(int)", "len(array[:"+i+"%7])", "arg << ("+i+" % 2)",
			"boxed.(sizer).size()", "len(list[:3:3][1:2:"+i+"%5])", "len(make([]int, "+i+"%2))", "pick("+g.expr("bool", 1)+", pointer, nil).x"))
	case 2:
		done := g.name("done")
		g.line("%s := make(chan int)\ngo func(n int) {", done)
		g.block(depth, "n")
		g.line("%s <- n\n}(%s)\n%[1]sValue := <-%[1]s\nresult += %[1]sValue", done, i)
	}
}
