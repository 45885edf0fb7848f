package kernelgen

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// prelude is what every generated kernel may use. The kernels avoid what Go leaves open: a
// statement has at most one operation that can fault, and every float product is rounded.
const prelude = `
type item struct {
	tag  uint8
	pos  [3]float32
	id   int64
	next int16
}

type pair struct {
	lo, hi int
	w      [4]int32
}

func (p *pair) grow(by int) { p.hi += by; p.w[by&3]++ }

func (p pair) swapped() pair { p.lo, p.hi = p.hi, p.lo; return p }

func canon(x float64) uint64 {
	if x != x {
		return 1
	}
	return math.Float64bits(x)
}

func whole(x float64) int {
	if x > -1e9 && x < 1e9 {
		return int(x)
	}
	return 7
}

func within(i, lo, hi int) bool { return i >= lo && i < hi }

func walk(s []int32, depth int) (sum int) {
	if depth <= 0 || len(s) == 0 {
		return bits.Len(uint(len(s)))
	}
	s[0]++
	return int(s[0]) + walk(s[1:], depth-1)
}

func upTo(n int) func(func(int) bool) {
	return func(yield func(int) bool) {
		for i := 0; i < n && yield(i); i++ {
		}
	}
}

func shifted(x [70]int16, by int) [70]int16 {
	x[by&63] = x[69] + int16(by)
	return x
}

func apply(n int, f func(int)) {
	for i := range n {
		f(i)
	}
}
`

const (
	outWords  = 8  // of each thread
	ownWords  = 12 // likewise
	signature = "out []uint64, own, a []int32, b []float32, c []item, d []uint8, n, m int"
)

var (
	intTypes   = []string{"int", "int", "int", "int32", "uint32", "uint64", "int8", "uint8", "int16", "uint16"}
	floatTypes = []string{"float32", "float64"}
)

type variable struct {
	name, typ string
	fixed     bool // a loop depends on it
}

// A generator writes one kernel.
type generator struct {
	*rand.Rand
	text   strings.Builder
	scope  []variable
	names  int
	loops  int
	sealed bool // no break or continue may leave the current block
	budget int
}

func pick[T any](g *generator, from ...T) T { return from[g.IntN(len(from))] }

func (g *generator) line(format string, args ...any) { fmt.Fprintf(&g.text, format+"\n", args...) }

// generateKernel returns the body of one thread, t, which has out and own to itself.
func generateKernel(seed uint64, name string) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1))}
	g.budget = 6 + g.IntN(30)
	g.scope = []variable{{"t", "int", true}, {"n", "int", true}, {"m", "int", true}}
	g.line("func %s(t int, %s) {", name, signature)
	g.line("var p pair; var local [6]int32; var big [70]int16; view, tile := own[2:], sharedRow(); _, _, " +
		"_, _, _ = p, local, big, view, tile")
	g.declare("float32", "float32(t) / 3")
	for g.budget > 0 {
		g.statement()
	}
	g.recordScope(0)
	g.record("uint64(p.lo^p.hi) + uint64(p.w[t&3]) + uint64(len(view))")
	g.line("}")
	return g.text.String()
}

func (g *generator) newName() string {
	g.names++
	return fmt.Sprint("v", g.names)
}

func (g *generator) declare(typ, value string) {
	name := g.newName()
	g.line("var %s %s = %s; _ = %[1]s", name, typ, value)
	g.scope = append(g.scope, variable{name: name, typ: typ})
}

func (g *generator) record(value string) {
	g.line("out[%d] = out[%[1]d]*31 + %s", g.IntN(outWords), value)
}

func (g *generator) recordScope(from int) {
	for _, v := range g.scope[from:] {
		if isFloat(v.typ) {
			g.record("canon(float64(" + v.name + "))")
		} else if !v.fixed {
			g.record("uint64(" + v.name + ")")
		}
	}
}

// block writes the inside of braces that are already open, and closes them.
func (g *generator) block(vars ...variable) {
	outer := len(g.scope)
	g.scope = append(g.scope, vars...)
	for _, v := range vars {
		g.line("_ = %s", v.name)
	}
	for range 1 + g.IntN(4) {
		g.statement()
	}
	g.recordScope(outer)
	g.scope = g.scope[:outer]
	g.line("}")
}

func (g *generator) sealedBlock(vars ...variable) {
	defer func(sealed bool) { g.sealed = sealed }(g.sealed)
	g.sealed = true
	g.block(vars...)
}

func (g *generator) statement() {
	g.budget--
	kind := g.IntN(26)
	if g.budget < 0 {
		kind %= 12
	}
	switch kind {
	case 0, 1:
		typ := pick(g, append(floatTypes, intTypes...)...)
		g.declare(typ, g.expr(typ, 3))
	case 2, 3, 4:
		if v := pick(g, g.scope...); !v.fixed {
			g.line("%s %s %s", v.name, pick(g, "=", "+=", "-="), g.expr(v.typ, 2))
		}
	case 5, 6, 7, 8:
		g.load()
	case 9, 10:
		g.store()
	case 11:
		g.mayFault()
	case 12, 13:
		g.branch()
	case 14:
		g.call()
	case 15, 16:
		g.indirect()
	case 17, 18:
		g.tightLoop()
	default:
		if g.loops < 3 {
			g.loops++
			pick(g, g.loop, g.loop, g.loop, g.loop, g.oddLoop, g.oddLoop, g.jumps)()
			g.loops--
		}
	}
}

func (g *generator) load() {
	switch g.IntN(9) {
	case 0, 1:
		g.declare("int32", "a["+g.index("a")+"]")
	case 2:
		g.declare("float32", "b["+g.index("b")+"]")
	case 3:
		g.declare("uint8", "d["+g.index("d")+"]")
	case 4:
		e := g.newName()
		g.line("%s := c[%s]", e, g.index("c"))
		g.declare("int",
			fmt.Sprintf("int(%s.id) + int(%[1]s.tag) - int(%[1]s.next) + whole(float64(%[1]s.pos[t%%3]))", e))
	case 5:
		from := pick(g, "own", "view", "local", "tile")
		g.declare("int32", from+"["+g.index(from)+"]")
	case 6:
		g.declare("int16", "big["+g.index("big")+"]")
	case 7:
		at := g.newName()
		g.line("%s := d[%s]", at, g.index("d"))
		g.declare("int32", "a["+at+"]")
	default:
		at := g.newName()
		g.line("%s := 4 * (%s & 7)", at, g.small())
		for i := range 4 {
			g.declare("float32", fmt.Sprintf("b[%s+%d]", at, i))
		}
	}
}

func (g *generator) store() {
	switch to := pick(g, "own", "own", "view", "local", "tile", "big", "p"); to {
	case "big":
		g.line("big[%s] = %s", g.index(to), g.expr("int16", 2))
	case "tile":
		g.line("*(*[4]int32)(tile[4*(%s&1):]) = p.w", g.small())
		g.line("tile[%s] += %s", g.index(to), g.expr("int32", 2))
	case "p":
		g.line(pick(g, "p.grow(%s)", "p = p.swapped(); p.lo += %s"), g.expr("int", 2))
	default:
		g.line("%s[%s] %s %s", to, g.index(to), pick(g, "=", "+="), g.expr("int32", 2))
	}
}

func (g *generator) mayFault() {
	typ := pick(g, intTypes...)
	switch g.IntN(8) {
	case 7:
		row, x := g.newName(), g.small()
		g.line("%s := a[%s*m : (%[2]s+1)*m]", row, x)
		g.declare("int32", fmt.Sprintf("%s[%s]", row, g.index(row)))
	case 0, 1:
		g.declare(typ, fmt.Sprintf("%s %s %s", g.expr(typ, 2), pick(g, "/", "%"), g.expr(typ, 1)))
	case 2:
		g.declare(typ, fmt.Sprintf("%s %s (%s)", g.expr(typ, 2), pick(g, "<<", ">>"), g.small()))
	case 3:
		g.line("view = %s[%s&3 : %s]", pick(g, "own", "local", "view", "tile"),
			g.small(), pick(g, "5", "5", g.index("local")))
	case 4:
		g.line("copy(%s[%s&3:], %s)", pick(g, "own", "local"), g.small(), pick(g, "view", "own[1:]", "local[:]", "a"))
	case 5:
		g.line("p.w = [4]int32(%s)", pick(g, "view", "own", "a"))
	default:
		g.line("if %s == 3 && %s { panic(\"gave up\") }", g.small(), g.condition(1))
	}
}

func (g *generator) branch() {
	if g.loops > 0 && !g.sealed && g.IntN(3) == 0 {
		g.line("if %s { %s }", g.condition(1), pick(g, "break", "continue", "return"))
		return
	}
	g.line("if %s {", g.condition(2))
	g.block()
	if g.IntN(2) == 0 {
		text := strings.TrimSuffix(g.text.String(), "\n")
		g.text.Reset()
		g.line("%s else {", text)
		g.block()
	}
}

func (g *generator) call() {
	if g.IntN(3) == 0 {
		g.declare("int", fmt.Sprintf("walk(%s, %s&7)", pick(g, "view", "own", "local[:]"), g.small()))
		return
	}
	i, loops := g.newName(), g.loops
	if loops == 0 {
		g.line("apply(%s&3, func(%s int) { {", g.small(), i)
		g.block(variable{i, "int", true})
		g.line("})")
	}
}

func (g *generator) loop() {
	i, typ := g.newName(), "int"
	// n may be huge, so a loop that depends on it starts near its end.
	limit := pick(g, "4", "8", "13", "len(own)", "len(view)", "min(n, 11)", "min(m, 9)", "t&7", "("+g.small()+")&7")
	step := pick(g, "1", "1", "1", "2", "3", "4", "1+t&1")
	switch g.IntN(10) {
	case 9:
		g.line("for %s := t & 3; %[1]s < int(d[%s]&15); %[1]s += %[3]s {", i, g.small(), step)
	case 0, 1:
		g.line("for %s := range %s {", i, limit)
	case 2:
		g.line("for %s := range %s {", i, pick(g, "own", "view", "local", "a[:min(len(a), 10)]"))
	case 3:
		g.line("for %s := %s; %[1]s >= 0; %[1]s -= %[3]s {", i, limit, step)
	case 4:
		typ = pick(g, "int32", "int32", "uint32", "int8")
		g.line("for %s := %s(t & 3); %[1]s < %[2]s(max(0, %[3]s)); %[1]s++ {", i, typ, limit)
	case 5:
		g.line("for %s := n - 9; %[1]s %s n; %[1]s += %[3]s {", i, pick(g, "<", "<="), step)
	case 6:
		g.line("for %s := %s; %[1]s > 0; %[1]s /= 2 {", i, limit)
	default:
		g.line("for %s := %s; %[1]s %[3]s %s; %[1]s += %[5]s {", i,
			pick(g, "0", "0", "1", "t&3", "-1"), pick(g, "<", "<="), limit, step)
	}
	if g.IntN(8) == 0 {
		g.line("unroll(%d)", g.IntN(5))
	}
	g.block(variable{i, typ, true})
}
