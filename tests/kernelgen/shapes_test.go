package kernelgen

import "fmt"

// The statements here have the shapes that particular passes look for, or must keep their hands off.

// oddLoop has a counter that may wrap, is tested at the end, or has another variable following it.
func (g *generator) oddLoop() {
	i, j := g.newName(), g.newName()
	limit := pick(g, "5", "16", "min(m, 9)", "t&7", "len(view)", "min(n, 21)")
	typ := "int"
	switch g.IntN(7) {
	case 0:
		typ = pick(g, "int32", "uint32", "uint8", "int16")
		g.line("for %s, %s := %s(n)-3, 0; %[1]s %[4]s %[3]s(n)+2 && %[2]s < 9; %[1]s, %[2]s = %[1]s+%[5]d, %[2]s+1 {",
			i, j, typ, pick(g, "<", "<=", "!="), 1+g.IntN(3))
	case 1:
		g.line("for %s, %s := %s, 0; %[2]s < %[4]s; %[1]s, %[2]s = %[1]s+%[5]s, %[2]s+1 {",
			i, j, g.small(), limit, pick(g, "m", "n", "-2", "1<<29", "1<<62", j, "t"))
	case 2:
		g.line("for %s, %s := 0, %s; %[1]s < %[2]s; %[1]s, %[2]s = %[1]s+1, %[2]s-1 {", i, j, limit)
	case 3:
		g.line("for %s, %s := 0, 1; %[1]s < %[3]s; %[1]s, %[2]s = %[2]s, %[1]s+%[2]s {", i, j, limit)
	case 4:
		typ = pick(g, "int32", "uint32", "uint64")
		g.line("for %s := range %s(max(0, %s)) { %s := int(%[1]s) * m", i, typ, limit, j)
	case 5:
		g.line("for %s := 0; %[1]s < %s; %[1]s += 4 { %[3]s := %[1]s + 3", i,
			pick(g, "len(own)", "min(len(a), 16)", "min(n, 12)"), j)
	default:
		g.line("for %s := 0; ; { %s := %[1]s; {", j, i)
		g.sealedBlock(variable{j, "int", true}, variable{i, typ, true})
		g.line("if %s += %d; %[1]s %[3]s %s { break } }", j, 1+g.IntN(3), pick(g, ">", ">="), limit)
		return
	}
	g.block(variable{j, "int", true}, variable{i, typ, true})
}

// tightLoop is small enough to be versioned, unrolled, scheduled and widened.
func (g *generator) tightLoop() {
	i, sum, at := g.newName(), g.newName(), g.newName()
	g.line("var %s int32", sum)
	g.line("for %s := %s; %[1]s < %[3]s; %[1]s += %[4]d {", i, pick(g, "0", "0", "t&3", "m&7"),
		pick(g, "12", "min(n, 37)", "len(view)", "int(d[0]&31)", "min(len(a), 50)"), pick(g, 1, 1, 1, 2, 4))
	g.scope = append(g.scope, variable{i, "int", true})
	for range 1 + g.IntN(2) {
		switch to := pick(g, "own", "view", "tile"); g.IntN(4) {
		case 0:
			g.line("{ %s := int(d[%s])", at, g.index("d"))
			g.line("%s += a[%s] }", sum, pick(g, at, at+"+"+i, at+"-1", "min("+i+", "+at+")"))
		case 1:
			g.line("%s[%s] += %s + 1", to, pick(g, i, g.index(to)), sum)
		case 2:
			g.line("%s ^= %s[%s]", sum, to, g.index(to))
		default:
			g.line("%s = %[1]s*3 + a[%s]", sum, g.index("a"))
		}
	}
	g.scope[len(g.scope)-1] = variable{sum, "int32", false}
	g.line("}")
}

// jumps writes control flow other than nested loops and conditionals.
func (g *generator) jumps() {
	i, j, label := g.newName(), g.newName(), "L"+g.newName()
	switch g.IntN(4) {
	case 0: // a cycle with two entries
		g.line("{ %s := %s & 3; if %s { goto %sb }", i, g.small(), g.condition(0), label)
		g.line("%sa: %s += 2; {", label, i)
		g.sealedBlock(variable{i, "int", true})
		g.line("%sb: %s--; {", label, i)
		g.sealedBlock(variable{i, "int", true})
		g.line("if %s < 5 { goto %sa } }", i, label)
	case 1:
		g.line("switch %s {\ncase 0, 3: {", g.small())
		g.sealedBlock()
		g.line("%s\ncase 1: {", pick(g, "", "fallthrough"))
		g.sealedBlock()
		g.line("default: p.lo++ }")
	default:
		g.line("%s: for %s := range %s(%s & 3) { for %s := range %s(%[2]s + 2) {",
			label, i, pick(g, "", "upTo"), g.small(), j, pick(g, "", "upTo"))
		g.line("if %s+%s == t&7 { %s %s }; {", i, j, pick(g, "break", "continue"), label)
		g.sealedBlock(variable{i, "int", true}, variable{j, "int", true})
		g.line("} }")
	}
}

// indirect works through pointers, function values and values too large for registers.
func (g *generator) indirect() {
	x := g.newName()
	switch g.IntN(6) {
	case 0:
		place := func() string { return pick(g, "&own[t&7]", "&own[3]", "&local[2]", "&tile[t&3]", "&p.w[1]", "nil") }
		g.line("var %s *int32 = %s; if %s { %[1]s = %[4]s }", x, place(), g.condition(1), place())
		g.line(pick(g, "*%s += %s", "if %s != nil { atomicAdd(%[1]s, %s) }"), x, g.expr("int32", 1))
	case 1:
		g.line("%s := [...]func(int){p.grow, func(v int) { own[v&7]++ }, func(v int) { p.lo ^= v + int(%s) }}",
			x, g.expr("int8", 1))
		g.line("%s[uint(%s)%%3](%s)", x, g.small(), g.small())
	case 2:
		g.line("%s := big; big = shifted(big, %s); if %s { %[1]s, big = big, %[1]s }", x, g.small(), g.condition(0))
		g.declare("int16", fmt.Sprintf("%s[%s&63]", x, g.small()))
	case 3:
		typ := pick(g, "uint8", "int8", "int16", "uint16", "uint64")
		g.line("%s := sharedQuad[%s](); *%[1]s = [4]%[2]s{%s, 1, %s}", x, typ, g.expr(typ, 1), g.expr(typ, 1))
		g.line("%s[%s&3]--", x, g.small())
		g.declare("int", fmt.Sprintf("int(%s[0]) + int(%[1]s[1])*3 - int(%[1]s[2]) ^ int(%[1]s[3])", x))
	case 4:
		g.line("own[0], own[1], own[2], own[3] = local[0], own[0], %s, own[%s&3]", g.expr("int32", 1), g.small())
	default:
		g.line("%s := [2]bool{%s, %s}", x, g.condition(1), g.condition(0))
		g.line("if %s[t&1] != %[1]s[0] || %[1]s == [2]bool{true} { p.hi++ }", x)
	}
}
