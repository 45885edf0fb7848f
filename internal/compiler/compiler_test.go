package compiler_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/compiler"
	"github.com/gpurepl/gpurepl/internal/compiler/frontend"
	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/compiler/ptxgen"
	"github.com/gpurepl/gpurepl/internal/kernel"
	"github.com/gpurepl/gpurepl/internal/script/load"
	"github.com/gpurepl/gpurepl/internal/testkit/ptxtest"
	"github.com/gpurepl/gpurepl/ptx"
)

const speedCases = "../../tests/testdata/cases/speed/"

var hopper = compiler.Target{SM: 90}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func loadFile(name string) (*ssa.Package, string) {
	src := string(must(os.ReadFile(name)))
	return must(load.Source(name, src)), src
}

func kernelOf(body string) *ssa.Function {
	const header = `package main; import ("gpu"; "gpu/libdevice"; "math"); var _, _, _ = gpu.LaneID, libdevice.Expf, math.Sqrt; `
	return must(load.Source("k.go", header+body)).Func("k")
}

func analyze(t testing.TB, request frontend.Request) *compiler.Unit {
	t.Helper()
	unit, err := compiler.Analyze(request, ptxgen.Backend{})
	if err != nil {
		t.Fatal(err)
	}
	unit.Trace = func(pass string, f *ir.Func) {
		if err := f.Verify(); err != nil {
			t.Fatalf("after %s: %v\n%s", pass, err, f.Dump())
		}
	}
	return unit
}

// params makes a parameter buffer: slices of the given length that lie apart, and n for every integer.
func params(plan kernel.Plan, length, n int) []byte {
	buffer := make([]byte, plan.ParamBytes)
	for i, in := range plan.Inputs {
		switch {
		case in.Kind == kernel.Slice:
			binary.LittleEndian.PutUint64(buffer[in.Offset:], uint64(i+1)<<40)
			binary.LittleEndian.PutUint64(buffer[in.Offset+8:], uint64(length))
		case in.Kind == kernel.Value && in.Size == 8:
			binary.LittleEndian.PutUint64(buffer[in.Offset:], uint64(n))
		}
	}
	return buffer
}

func shape(gridX, gridY, blockX, blockY int) kernel.Shape {
	return kernel.Shape{Grid: [3]int{gridX, gridY, 1}, Block: [3]int{blockX, blockY, 1}}
}

func TestRefusals(t *testing.T) {
	pkg, src := loadFile("testdata/refused.go")
	lines := strings.Split(src, "\n")
	for name := range pkg.Members {
		if !strings.HasPrefix(name, "no") {
			continue
		}
		_, err := compiler.Analyze(frontend.Request{Func: pkg.Func(name)}, ptxgen.Backend{})
		refusal, ok := errors.AsType[*frontend.Error](err)
		if !ok {
			t.Errorf("%s: got %v, want a refusal", name, err)
			continue
		}
		if _, want, marked := strings.Cut(lines[refusal.Pos.Line-1], "// "); !marked ||
			!strings.Contains(refusal.Message, want) {
			t.Errorf("%s: %v", name, err)
		}
	}
	_, err := compiler.Analyze(frontend.Request{Func: pkg.Func("outer")}, ptxgen.Backend{})
	chain := `^testdata/refused.go:27:17: .*\n\tin noMap, called by inner at .*:\d+:30\n\tin inner, called by outer at .*:\d+:30$`
	if !regexp.MustCompile(chain).MatchString(fmt.Sprint(err)) {
		t.Errorf("the call chain is wrong: %v", err)
	}
	_, err = compiler.Analyze(frontend.Request{Func: kernelOf("func k(int) { gpu.SyncThreads() }"), Mode: frontend.For},
		ptxgen.Backend{})
	if !strings.Contains(fmt.Sprint(err), "use gpu.Launch") {
		t.Errorf("a barrier in gpu.For: %v", err)
	}
}

// TestLaunchProofs pins how many checks are left when a launch is in range, and when it is one element short.
func TestLaunchProofs(t *testing.T) {
	for _, c := range []struct {
		file, name string
		shape      kernel.Shape
		length, n  int
	}{
		{"matmul_naive", "matmul", shape(7, 7, 16, 16), 100 * 100, 100},
		{"matmul_tiled", "matmul", shape(4, 4, 32, 32), 128 * 128, 128},
		{"nbody", "accelerate", shape(3, 1, 128, 1), 384, 0},
		{"stencil2d", "diffuse", shape(2, 7, 32, 8), 50 * 50, 50},
		{"transpose", "transpose", shape(2, 2, 32, 8), 50 * 50, 50},
	} {
		pkg, _ := loadFile(speedCases + c.file + ".go")
		unit := analyze(t, frontend.Request{Func: pkg.Func(c.name)})
		if code := must(unit.Code(hopper, c.shape, params(unit.Plan, c.length, c.n))); len(code.Checks) > 0 {
			t.Errorf("%s keeps checks: %v", c.file, code.RemainingChecks())
		}
		if code := must(unit.Code(hopper, c.shape, params(unit.Plan, c.length-1, c.n))); len(code.Checks) == 0 {
			t.Errorf("%s has no checks although its slices are too short", c.file)
		}
		ptxtest.Assemble(t, must(unit.General(compiler.Target{SM: 75})).PTX)
	}
}

func TestInstructions(t *testing.T) {
	for _, c := range []struct{ about, source, has, lacks string }{
		{"fusion", `func k(x []float32) { x[0] = x[1]*x[2] + x[3] }`, `fma.rn.f32`, `mul`},
		{"a conversion forbids fusion", `func k(x []float32) { x[0] = float32(x[1]*x[2]) + x[3] }`, `mul.rn.f32`, `fma`},
		{"so do two that cancel", `func k(x []float32) { x[0] = float32(float64(x[1]*x[2])) + x[3] }`, `mul.rn.f32`, `fma|f64`},
		{"a 32-bit root", `func k(x []float32) { x[0] = float32(math.Sqrt(float64(x[1]))) }`, `sqrt.rn.f32`, `f64`},
		{"division by a constant", `func k(x []int) { x[0] = x[1]/7 + x[2]%1000 }`, `mul.hi.s64`, `div|rem`},
		{"no negation that ptxas misfolds", `func k(x []int32, y []int) { x[0] += -int32(y[0]) >> 14 }`, `not.b32`, `neg.s32|sub.s32`},
		{"narrowing", `func k(x []int32, n int) { x[gpu.GlobalIdx().X/n] = 1 }`, `div.u32`, `div.[su]64`},
		{"read-only loads", `func k(x, y []int32) { y[1] = x[1] }`, `ld.global.nc`, ``},
		{"wide accesses", `func k(x, y [][4]float32) { i := gpu.ThreadIdx().X; y[i] = x[i] }`, `(?s)ld.global.nc.v4.f32.*st.global.v4.f32`, ``},
		{"a row as a slice", `func k(a, x []int32, n int) { r := gpu.LaneID(); for i, v := range a[r*n : (r+1)*n] { x[i] += v } }`, ``, `fault`},
		{"rows that are aligned", `func k(x, y []int32, n int) { i := gpu.LaneID()*n; y[i], y[i+1] = x[i], x[i+1] }`, `ld.global.nc.v2`, ``},
		{"no wide access off alignment", `func k(x, y [][3]float32) { i := gpu.ThreadIdx().X; y[i] = x[i] }`, ``, `\.v[24]`},
		{"local arrays in registers", `func k(x []int32) { var a [8]int32; for i := range a { a[i] = x[i] }; for i, v := range a { x[7-i] = v } }`, ``, `local`},
		{"closures inlined", `func k(x []int) { n := 0; f := func() { n++ }; f(); f(); x[0] = n }`, `\[%rd\d+\], 2;`, `local|call`},
		{"a switch over the functions that reach it",
			`func k(x []int) { g := func(f func(int) int) func(int) int { return func(i int) int { return f(i) } }
			x[0] = g([2]func(int) int{func(i int) int { return -i }, func(i int) int { return i * i }}[x[1]])(x[2]) }`,
			`mul.lo`, `call`},
		{"branches to selects", `func k(x []int32) { v := x[0]; if v&1 == 0 { v *= 3 } else { v ^= 5 }; x[0] = v }`, `selp`, `bra`},
		{"shared addresses", `func k(x []int32) { s := gpu.Shared[[32]int32]()[:]; s[gpu.LaneID()] = 1; x[0] = s[3] }`, `st.shared`, `cvta`},
		{"a loop kept rolled", `func k(x []int32) { for i := range 4 { gpu.Unroll(1); x[i] = 1 } }`, `nounroll`, `(?s)st.global.*st.global`},
		{"a loop unrolled on request", `func k(x []bool) { for i := range x { gpu.Unroll(6); x[i] = true } }`, `(?s)(st.global.*){7}`, `(?s)(st.global.*){8}`},
		{"one load of one address", `func k(x []int32) { x[0] = x[5] + x[5]*x[5] }`, ``, `(?s)ld.global.*ld.global`},
		{"only the math that is called", `func k(x []float32) { x[0] = libdevice.Expf(x[1]) }`, `ex2.approx`, `lg2|\.func`},
		{"a type that is known costs nothing", `func k(x []int) { x[0] = size(x[1]) + size(float32(1)) }
			func size[T any](v T) int { switch v := any(v).(type) { case int: return v; case float32: return 4 }; panic(v) }`,
			`add.s64 %rd\d+, %rd\d+, 4;`, `local|bra|selp`},
		{"a value in an interface stays in registers", `func k(x []int32) { var v any = [2]int32{}
			for _, n := range x[1:] { if v = n; n > 0 { v = [2]int32{n, x[0]} } }
			if pair, ok := v.([2]int32); ok { x[0] = pair[0] * pair[1] } }`, `mul.lo`, `local`},
		{"rows are in global memory", `func k(x []int32, rows [][]int32) { x[0] = rows[x[1]][2] }`, `ld.global.u32`, `ld\.u\d|cvta`},
		{"line information", `func k(x []int32) { x[0] = 1 }`, `(?s)\.file 1 "k.go".*\.loc 1 1 `, ``},
	} {
		unit := analyze(t, frontend.Request{Func: kernelOf(c.source)})
		text := must(unit.Code(hopper, shape(1, 1, 32, 1), params(unit.Plan, 200, 4))).PTX
		if !regexp.MustCompile(c.has).MatchString(text) ||
			c.lacks != "" && regexp.MustCompile(c.lacks).MatchString(text) {
			t.Errorf("%s: want %q and not %q in\n%s", c.about, c.has, c.lacks, text)
		}
	}
}

// TestLateConstants has loads that turn out to be constants only after the last folding.
func TestLateConstants(t *testing.T) {
	unit := analyze(t, frontend.Request{Func: kernelOf(`func k(x []int32, y []float64) {
		x[0] = 300; v := x[0]
		x[1], x[2], x[3] = int32(int8(v)), v/x[0]+v>>x[0], gpu.Shuffle(v, int(v))
		y[0] = 2; w := y[0]
		y[1], y[2], y[3] = float64(v)+float64(float32(w)), math.Floor(w)*-w, max(w, y[5])+float64(int(w)+int(math.Float64bits(w))) }`)})
	text := must(unit.Code(hopper, shape(1, 1, 32, 1), params(unit.Plan, 200, 0))).PTX
	if _, err := ptx.Parse("k.ptx", text); err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	ptxtest.Assemble(t, text)
}

func TestFaithfulKeepsAccesses(t *testing.T) {
	unit := analyze(t, frontend.Request{Func: kernelOf(`func k(x [][2]int32) { p := x[1]; x[0][0] = p[0] + x[1][0] }`)})
	text := must(unit.Code(compiler.Target{SM: 90, Faithful: true}, shape(1, 1, 32, 1), params(unit.Plan, 2, 0))).PTX
	if n := strings.Count(text, "ld.global.u32"); n != 3 {
		t.Errorf("%d loads, want 3:\n%s", n, text)
	}
}

func TestVariantsFollowFactsNotValues(t *testing.T) {
	unit := analyze(t, frontend.Request{Func: kernelOf(`func k(x []int, n int) { x[n] = n * n * n }`)})
	variants := map[*kernel.Code]bool{}
	for n := -5; n < 1<<62; n += 1 + max(n, 0)/3 {
		for _, length := range []int{10, 1000, 1 << 33} {
			code := must(unit.Code(hopper, shape(1, 1, 32, 1), params(unit.Plan, length, n)))
			if variants[code] = true; (n < 0 || n >= length) && len(code.Checks) == 0 {
				t.Fatalf("x[%d] of %d is not checked", n, length)
			}
		}
	}
	if len(variants) < 2 || len(variants) > 10 {
		t.Errorf("%d variants", len(variants))
	}
}

// TestDeadCycleWithTwoEntries has a counter whose phi loses its first value.
func TestDeadCycleWithTwoEntries(t *testing.T) {
	unit := analyze(t, frontend.Request{Func: kernelOf(`func k(x []int) {
		var never [1]bool
		if i := 0; never[0] {
			if x[0] > 0 { goto count }
		store:
			x[i] = 1
		count:
			if i++; i < 3 { goto store }
		} }`)})
	if text := must(unit.General(hopper)).PTX; strings.Contains(text, "st.global") {
		t.Errorf("the dead loop is left:\n%s", text)
	}
}

// TestDoublingClosures has closures whose calls would inline to 2^24 copies.
func TestDoublingClosures(t *testing.T) {
	src := "func k(a []int) { f0 := func(x int) int { return x + a[2] }\n"
	for i := 1; i <= 24; i++ {
		src += fmt.Sprintf("f%d := func(x int) int { if x == 0 { return 1 }; return f%d(x-1) + f%[2]d(x-2) }\n", i, i-1)
	}
	unit := must(compiler.Analyze(frontend.Request{Func: kernelOf(src + "a[0] = f24(a[1]) }")}, ptxgen.Backend{}))
	if text := must(unit.General(hopper)).PTX; !strings.Contains(text, "call") || len(text) > 4<<20 {
		t.Errorf("%d bytes of PTX", len(text))
	}
}

// TestDoublingStructs compares, copies and clears structs with 2^16 fields in all.
func TestDoublingStructs(t *testing.T) {
	src := "type A0 struct{ x int8 }; type B0 struct{ y bool }\n"
	for i := 1; i <= 16; i++ {
		src += fmt.Sprintf("type A%d struct{ a A%d; b B%[2]d }; type B%[1]d struct{ b B%[2]d; a A%[2]d }\n", i, i-1)
	}
	src += "func k(x []A16) { if x[0] == x[1] { x[2], x[3] = x[4], A16{} } }"
	unit := must(compiler.Analyze(frontend.Request{Func: kernelOf(src)}, ptxgen.Backend{}))
	if text := must(unit.General(hopper)).PTX; len(text) > 1<<20 {
		t.Errorf("%d bytes of PTX", len(text))
	}
}

// TestDoublingCalls has a call tree that would inline to 2^40 copies.
// TestCodeGrowsWithTheTypes has types that each call and compare an interface which may hold any of them.
func TestCodeGrowsWithTheTypes(t *testing.T) {
	size := func(n int) int {
		src, cases := "type node interface{ depth() int }\n", ""
		for i := range n {
			src += fmt.Sprintf("type t%d struct{ in node }; "+
				"func (t t%[1]d) depth() int { return t.in.depth() + %[1]d }\n", i)
			cases += fmt.Sprintf("case %d: n = &t%[1]d{}; m = t%[1]d{n}\n", i)
		}
		src += "func k(x []int) { var n, m node; switch x[0] {" + cases + "}; if m != n { x[1] = m.depth() } }"
		return len(must(analyze(t, frontend.Request{Func: kernelOf(src)}).General(hopper)).PTX)
	}
	if few, many := size(20), size(60); many > 4*few {
		t.Errorf("%d bytes of PTX for 20 types, and %d for 60", few, many)
	}
}

func TestDoublingCalls(t *testing.T) {
	src := "func f0(x int) int { return x*x + 1 }\n"
	for i := 1; i <= 40; i++ {
		src += fmt.Sprintf("func f%d(x int) int { return f%d(f%[2]d(x)) }\n", i, i-1)
	}
	unit := must(compiler.Analyze(frontend.Request{Func: kernelOf(src + "func k(x []int) { x[0] = f40(x[1]) }")},
		ptxgen.Backend{}))
	if text := must(unit.General(hopper)).PTX; !strings.Contains(text, "call") || len(text) > 8<<20 {
		t.Errorf("%d bytes of PTX", len(text))
	}
}

func compileOnce(fn *ssa.Function, s kernel.Shape, length, n int) {
	unit := must(compiler.Analyze(frontend.Request{Func: fn}, ptxgen.Backend{}))
	must(unit.Code(hopper, s, params(unit.Plan, length, n)))
}

func BenchmarkTiledMatmul(b *testing.B) {
	pkg, _ := loadFile(speedCases + "matmul_tiled.go")
	for b.Loop() {
		compileOnce(pkg.Func("matmul"), shape(64, 64, 32, 32), 2048*2048, 2048)
	}
}

// BenchmarkSize shows how compile time grows with the number of loops, branches and accesses.
func BenchmarkSize(b *testing.B) {
	for _, parts := range []int{10, 100, 1000} {
		var body strings.Builder
		for i := range parts {
			fmt.Fprintf(&body, "for j := range n { sum += x[j*%d+t] }\nif sum > %[1]d { y[t+%[1]d] = sum }\n", i)
		}
		fn := kernelOf("func k(x, y []float32, n int) { t := gpu.GlobalIdx().X; var sum float32\n" +
			body.String() + "}")
		b.Run(fmt.Sprint(parts), func(b *testing.B) {
			for b.Loop() {
				compileOnce(fn, shape(1, 1, 32, 1), 1<<20, 100)
			}
		})
	}
}

// BenchmarkProof is the cost of a launch whose numbers are new but whose variant exists.
func BenchmarkProof(b *testing.B) {
	pkg, _ := loadFile(speedCases + "matmul_naive.go")
	unit := must(compiler.Analyze(frontend.Request{Func: pkg.Func("matmul")}, ptxgen.Backend{}))
	for n := 0; b.Loop(); n++ {
		must(unit.Code(hopper, shape(64, 64, 16, 16), params(unit.Plan, 1<<24+n, 1000)))
	}
}
