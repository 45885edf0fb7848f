package kernelgen

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// A dataGenerator writes a kernel for the world. A statement follows at most one path that can fault.
type dataGenerator struct {
	generator
	// crowded says that several threads run it, so that it shares only what no thread writes, and atomics.
	crowded bool
}

// generateDataKernel returns a kernel, and how many threads run it.
func generateDataKernel(seed uint64, name string) (source string, threads int) {
	g := &dataGenerator{generator: generator{Rand: rand.New(rand.NewPCG(seed, 2))}}
	g.budget, g.crowded = 3+g.IntN(8), g.IntN(4) == 0
	g.scope = []variable{{"t", "int", true}, {"n", "int", true}, {"p", "*node", false}, {"q", "*node", false}}
	g.line("func %s(out []int, p, q *node, h holder, hp *holder, nodes []node, s shape, n int) {", name)
	g.line("t := thread(); var own node; var kept [3]shape; _, _, _ = t, own, kept")
	for g.budget > 0 {
		g.statement()
	}
	g.line("}")
	if threads = 1; g.crowded {
		threads = 5
	}
	return g.text.String(), threads
}

func (g *dataGenerator) one(from ...string) string { return pick(&g.generator, from...) }

func (g *dataGenerator) note(format string, args ...any) {
	v := g.newName()
	g.line("%s := int(%s); out[t] = 31*out[t] + %[1]s", v, fmt.Sprintf(format, args...))
	g.scope = append(g.scope, variable{v, "int", true})
}

// named returns a variable of a type, or else the fallback.
func (g *dataGenerator) named(typ, fallback string) string {
	found := slices.DeleteFunc(slices.Clone(g.scope), func(v variable) bool { return v.typ != typ })
	if len(found) == 0 {
		return fallback
	}
	return found[len(found)-1-min(g.IntN(len(found)), g.IntN(len(found)))].name
}

func (g *dataGenerator) number() string {
	x := g.named("int", "")
	return g.one(x, x, fmt.Sprintf("(%s+%d)", x, g.IntN(5)), fmt.Sprint(g.IntN(3)))
}

func (g *dataGenerator) within(list string) string {
	return fmt.Sprintf("%s[at(%s, len(%[1]s))]", list, g.number())
}

func (g *dataGenerator) holder() string { return g.one("h", "hp", "hp", "g") }

func (g *dataGenerator) condition() string {
	return g.one(g.number()+"&1 == 0", g.number()+" < n", g.named("*node", "")+" == "+g.pointer(), "q != nil")
}

// pointer returns an expression that cannot fault.
func (g *dataGenerator) pointer() string {
	v := g.named("*node", "")
	switch g.IntN(16) {
	case 0, 1:
		return "&" + g.within("nodes")
	case 2, 3:
		return g.within(g.holder() + ".ps")
	case 4:
		return g.one("&hp.n", "&h.n", "&hp.n", "&h.n", "&g.n")
	case 5:
		return "&own"
	case 6:
		return fmt.Sprintf("either(%s&1 == 0, %s, %s)", g.number(), v, g.one("nil", g.named("*node", ""), "gp"))
	case 7:
		return g.one("gp", "gp", fmt.Sprintf("far(%s, %s&3)", v, g.number()))
	}
	return v
}

func (g *dataGenerator) shape() string {
	x := g.number()
	switch g.IntN(12) {
	case 0:
		return g.within(g.holder() + ".shapes")
	case 1:
		return g.within("kept")
	case 2:
		return "shape(square{" + x + "})"
	case 3:
		return fmt.Sprintf("shape(mixed{int8(%s), float64(%[1]s&63), %[1]s > 1})", x)
	case 4:
		return "shape(" + g.one(g.pointer(), "empty{}", "nil") + ")"
	case 5:
		return "shape(wrap{" + g.named("shape", "s") + "})"
	case 6:
		return g.one("gs", "gs", fmt.Sprintf("grown(s, %s&3)", x))
	}
	return g.named("shape", "s")
}

// block writes the inside of braces that are already open, and closes them.
func (g *dataGenerator) block(vars ...variable) {
	outer := len(g.scope)
	g.scope = append(g.scope, vars...)
	for range 1 + g.IntN(3) {
		g.statement()
	}
	g.scope = g.scope[:outer]
	g.line("}")
}

func (g *dataGenerator) statement() {
	g.budget--
	kinds := []func(){
		g.pointers, g.pointers, g.access, g.access, g.access, g.access, g.interfaces, g.interfaces, g.others,
	}
	if g.budget > 0 {
		kinds = append(kinds, g.control, g.control, g.control)
	}
	pick(&g.generator, kinds...)()
}

func (g *dataGenerator) pointers() {
	switch v := g.named("*node", ""); g.IntN(7) {
	case 0, 1, 2:
		g.declare("*node", g.pointer())
	case 3, 4:
		g.line("if %s { %s = %s }", g.condition(), v, g.pointer())
	case 5:
		g.line("own.%s = %s", g.one("next", "other"), g.pointer())
	default:
		g.note("flag(%s == %s)", v, g.pointer())
	}
}

// access goes through a pointer, which it mostly guards.
func (g *dataGenerator) access() {
	v, outer := g.named("*node", ""), len(g.scope)
	g.line("if %s != nil || %t {", v, g.IntN(10) == 0)
	for range 1 + g.IntN(3) {
		g.through(v)
	}
	g.scope = g.scope[:outer]
	g.line("if n > %d { %s = %s.%s } }", g.IntN(12), v, v, g.one("next", "other"))
}

func (g *dataGenerator) through(v string) {
	kind := g.IntN(16)
	if g.crowded {
		kind %= 6
	}
	numbers := g.one(v+".val", v+".val", "*"+v+".ref", g.within(v+".data"))
	switch kind {
	case 0:
		g.note("%s.key + len(%[1]s.data) + len(%[1]s.kids)", v)
	case 1, 2:
		g.line("atomicAdd(&%s.hits, int32(%s))", v, g.number())
	case 3:
		g.note("flag(%s == %s)", g.within(v+".kids"), g.pointer())
	case 4:
		g.note("areaOf(%s.shape, %s)", v, g.number())
	case 5:
		g.note("%s.f(%s)", v, g.number())
	case 6, 7, 8:
		g.note("%s", numbers)
	case 9, 10, 11:
		g.line("%s = %s + 100", numbers, g.number())
	case 12:
		g.line("%s += int16(%s)", g.within(v+".arr"), g.number())
	case 13:
		g.note("int(%s.hits) + int(%s)", v, g.within(v+".arr"))
	case 14:
		g.line("own = *%s", v)
	default:
		g.note("flag(%s.ref == &%s.val) + *%[1]s.ref", v, g.one("p", "hp.n", "nodes[1]"))
	}
}

func (g *dataGenerator) interfaces() {
	switch x := g.shape(); g.IntN(9) {
	case 0:
		g.declare("shape", x)
	case 1:
		g.line("%s = %s", g.named("shape", "s"), x)
		g.note("areaOf(%s, 1)", g.named("shape", "s"))
	case 2, 3:
		g.line("%s = %s", g.within("kept"), x)
		g.note("areaOf(%s, 2)", g.within("kept"))
	case 4:
		g.note(g.one("areaOf(%s, n)", "areaOf(%s, n)", "%s.area(n)"), x)
	case 5:
		g.note("flag(%s == %s)", x, g.shape())
	case 6:
		g.line("switch x := %s.(type) { case square: out[t] += x.side; case *node: q = x; case wrap: s = x.inner", x)
		g.line("case nil, empty: out[t]-- }")
	case 7:
		g.note("flag(errors.Is(%s, %s))", g.failure(), g.one("errA", "errB", "short{1, 2}", g.failure()))
	default:
		g.line("if e, ok := %s.(short); ok { out[t] += e.by * e.of }", g.failure())
	}
}

func (g *dataGenerator) failure() string {
	return g.one("attempt("+g.number()+")", g.within(g.holder()+".errs"))
}

func (g *dataGenerator) others() {
	kind, v, rows := g.IntN(12), g.newName(), g.holder()+".rows"
	if g.crowded {
		kind %= 4
	}
	switch kind {
	case 0:
		g.note("visit(%s, %s&3)", g.pointer(), g.number())
	case 1:
		g.line("atomicAdd(&%s, 2)", g.one("g.n.hits", "hp.n.hits", "hp.table[3]", "g.table[n&3]", "h.table[3]"))
	case 2:
		g.line("%s := append(make([]*node, 0, n+2), p, %s)", v, g.pointer())
		g.declare("*node", g.within(v))
	case 3:
		g.line(`if %s == 2 { panic(fmt.Sprintf("at %%d of %%v", t, n > 3)) }`, g.number())
	case 4:
		g.line("for _, x := range %s { out[t] = 3*out[t] + x }", g.within(rows))
	case 5:
		g.line("if %s := %s; len(%[1]s) < cap(%[1]s) { out[t] += len(append(%[1]s, %[3]s)) }",
			v, g.within(rows), g.number())
	case 6:
		g.line("%s(%s)", g.one("slices.Sort", "slices.Reverse", "clear"), g.within(rows))
	case 7:
		g.note("int(%s.n.hits) + %[1]s.n.val + int(%s)", g.holder(), g.within(g.holder()+".table"))
	case 8:
		row := g.within(rows)
		g.line("%s := make([]int, len(%s)*(hp.n.key+5)); copy(%[1]s, %[2]s)", v, row)
		g.note("len(%s) + slices.Index(%[1]s, 5)", v)
	case 9:
		g.line("{ whole := &%s; %s := *whole; %[2]s.val += 7; *whole = %[2]s }", g.within("nodes"), v)
	case 10:
		g.line("if %s := new(short); errors.As(%s, %[1]s) { out[t] += %[1]s.by }", v, g.failure())
		g.line("if %s == 3 { panic(during{%s}) }", g.number(), g.failure())
	default:
		g.line("%s := *hp; hp.n.val++; out[t] += %[1]s.n.val + int(%[1]s.table[n])", v)
	}
}

// mayDangle sometimes keeps a node past its iteration. The kernel must then be right or be refused.
func (g *dataGenerator) mayDangle(counter string) {
	if g.IntN(6) == 0 {
		g.line("%s = &node{key: %s, next: q}", g.one(g.named("*node", ""), "own.next"), counter)
	}
}

func (g *dataGenerator) control() {
	i := g.newName()
	counter := variable{i, "int", true}
	switch g.IntN(8) {
	case 0, 1:
		g.line("if %s {", g.condition())
		g.block()
	case 2, 3:
		g.line("for %s := range %s&3 { _ = %[1]s", i, g.number())
		g.mayDangle(i)
		g.block(counter)
	case 4, 5:
		g.line("{ %s := 0; if %s { goto %[1]sb }; %[1]sa: {", i, g.condition())
		g.mayDangle(i)
		g.block(counter)
		g.line("%sb: {", i)
		g.block(counter)
		g.line("if %s++; %[1]s < 3 { goto %[1]sa } }", i)
	case 6:
		g.line("%s := func() (r int) { defer func(x int) { r = 2*r + x }(%s); if %s { return 1 }",
			i, g.number(), g.condition())
		g.line("defer func() { r += n }(); {")
		g.block()
		g.line("return 2 }()")
		g.note("%s", i)
	default:
		g.line("var %sf func(int); %[1]sf = func(%[1]s int) { if %[1]s > 0 { %[1]sf(%[1]s - 1) }; {", i)
		g.block(counter)
		g.line("}; %sf(%s&1)", i, g.number())
	}
}
