package kernelgen

import (
	"fmt"
	"strconv"
	"strings"
)

func isFloat(typ string) bool { return strings.HasPrefix(typ, "float") }

func bitsOf(typ string) int {
	if n, err := strconv.Atoi(strings.TrimLeft(typ, "uint")); err == nil {
		return n
	}
	return 64
}

// constant returns a number of the type, often one at an edge.
func (g *generator) constant(typ string) string {
	if isFloat(typ) {
		return pick(g, "0.5", "3", "0.1", "1e10", "1e-30", "4")
	}
	bits := bitsOf(typ)
	if typ[0] != 'u' {
		bits--
	}
	top := uint64(1)<<bits - 1
	n := pick(g, 1, 2, 3, 7, 10, 16, 100, 1<<31-1, 1<<31, 1<<32, top, top/2+1, g.Uint64())
	if n &= top; n == 0 {
		n = 5
	}
	if typ[0] != 'u' && g.IntN(4) == 0 {
		return fmt.Sprint("(-", n, ")")
	}
	return fmt.Sprint(n)
}

// expr returns an expression that is not constant and cannot fault.
func (g *generator) expr(typ string, depth int) string {
	if depth == 0 || g.IntN(6) == 0 {
		v := pick(g, g.scope...)
		if isFloat(v.typ) && !isFloat(typ) {
			return fmt.Sprintf("%s(whole(float64(%s)))", typ, v.name)
		}
		return typ + "(" + v.name + ")"
	}
	x, y := g.expr(typ, depth-1), g.constant(typ)
	if g.IntN(2) == 0 {
		y = g.expr(typ, depth-1)
	}
	switch kind := g.IntN(12); {
	case kind == 0:
		return fmt.Sprintf("%s(%s, %s)", pick(g, "min", "max"), x, y)
	case kind == 1:
		return fmt.Sprintf("%s(%s)", typ, g.expr(pick(g, intTypes...), depth-1))
	case isFloat(typ) && kind == 2:
		return fmt.Sprintf("%s(math.%s(float64(%s)))", typ, pick(g, "Sqrt", "Abs", "Floor", "Trunc"), x)
	case isFloat(typ):
		return fmt.Sprintf("%s(%s %s %s)", typ, x, pick(g, "+", "-", "*", "/"), y)
	case kind == 2:
		return fmt.Sprintf("(%s(%s))", pick(g, "-", "^"), x)
	case kind == 3, kind == 4:
		return fmt.Sprintf("(%s %s %s)", x, pick(g, "/", "%"), g.constant(typ))
	case kind == 5:
		count := pick(g, strconv.Itoa(g.IntN(bitsOf(typ))), g.expr("uint8", 1)+"%70", "("+g.expr("uint64", 1)+")")
		return fmt.Sprintf("(%s %s (%s))", x, pick(g, "<<", ">>"), count)
	case kind == 6:
		return fmt.Sprintf("%s(bits.%s(uint64(%s)))", typ,
			pick(g, "OnesCount64", "TrailingZeros64", "Len64", "ReverseBytes64"), x)
	}
	return fmt.Sprintf("(%s %s %s)", x, pick(g, "+", "+", "-", "*", "*", "&", "|", "^", "&^"), y)
}

// small returns an int of the kind that indices are made of.
func (g *generator) small() string {
	var fixed []string
	for i, v := range g.scope {
		if v.fixed && (i == 0 || i > 2) {
			fixed = append(fixed, "int("+v.name+")")
		}
	}
	if g.IntN(2) == 0 {
		return fixed[len(fixed)-1]
	}
	return pick(g, fixed...)
}

// index returns an index of the named slice or array that is usually, but not always, in range.
func (g *generator) index(of string) string {
	x, y := g.small(), g.small()
	if short := len(of) > 1 && of != "big"; short && g.IntN(4) > 0 {
		return pick(g, x+"&3", fmt.Sprintf("uint(%s)%%5", g.expr("int", 1)),
			fmt.Sprintf("min(max(%s, 0), len(%s)-1)", x, of))
	}
	switch g.IntN(12) {
	case 0:
		return fmt.Sprintf("%s*m + %s", x, y)
	case 1:
		return fmt.Sprintf("%s + %d", x, g.IntN(5)-1)
	case 2:
		return fmt.Sprintf("len(%s) - 1 - %s", of, x)
	case 3:
		return fmt.Sprintf("%s*%d + %s", x, 1+g.IntN(3), y)
	case 4:
		return fmt.Sprintf("(%s) & 63", g.expr(pick(g, intTypes...), 2))
	case 5:
		return fmt.Sprintf("%s/3 + m%%5", x)
	case 7:
		return fmt.Sprintf("(%s+%d)*m + %s", x, g.IntN(3)-1, y)
	case 6:
		return x + " - n + 20"
	}
	return x
}

func (g *generator) condition(depth int) string {
	switch kind := g.IntN(8); {
	case depth > 0 && kind < 3:
		return fmt.Sprintf("%s(%s %s %s)", pick(g, "", "!"), g.condition(depth-1),
			pick(g, "&&", "||"), g.condition(depth-1))
	case kind == 3:
		return fmt.Sprintf("within(%s, 1, %s)", g.small(), pick(g, "n", "m", "len(a)-1", "len(view)"))
	case kind < 6:
		return fmt.Sprintf("%s %s %s", g.small(), pick(g, "<", "<=", ">", "==", "!="),
			pick(g, "n", "m", "0", "3", "len(b)", "len(own)-1"))
	}
	typ := pick(g, append(floatTypes, intTypes...)...)
	return fmt.Sprintf("%s %s %s", g.expr(typ, 1), pick(g, "<", "<=", ">", ">=", "==", "!="), g.expr(typ, 1))
}
