package host_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// TestNativeUnderPressure compares the tiers on random functions that keep more values alive than
// there are registers, and shuffle them through loops, branches and calls.
func TestNativeUnderPressure(t *testing.T) {
	seeds := 3
	if full {
		seeds = 150
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			file := writeScript(t, crowdedProgram(uint64(seed)))
			want, err := runProcess(t, file, interpreted)
			if err != nil {
				t.Fatalf("%v\n%s", err, want)
			}
			for _, setting := range []string{allNative, takenOver} {
				if got, err := runProcess(t, file, setting); err != nil || string(got) != string(want) {
					t.Errorf("with %s: %v and\n%s\nwant\n%s", setting, err, got, want)
				}
			}
		})
	}
}

var crowdedTypes = []string{"int", "int8", "uint16", "int32", "uint32", "uint64", "float32", "float64", "*int", "pair", "[3]int16"}

// A crowd writes one function.
type crowd struct {
	*rand.Rand
	strings.Builder
	variables map[string][]string // by type
	earlier   [][]string          // the types of the parameters, and results, of the functions before it
}

func crowdedProgram(seed uint64) string {
	c := &crowd{Rand: rand.New(rand.NewPCG(seed, 1))}
	c.WriteString("package main\nimport \"fmt\"\ntype pair struct { n int32; x float64 }\nvar table [16]int\n")
	for len(c.earlier) < 8 {
		c.function()
	}
	c.WriteString("func main() {\n")
	c.declare(nil)
	for i := range c.earlier {
		c.call(i)
		c.printf("fmt.Println(%s, table)", c.everything())
	}
	return c.String() + "}\n"
}

func (c *crowd) printf(format string, args ...any) { fmt.Fprintf(&c.Builder, format+"\n", args...) }
func (c *crowd) pick(list ...string) string        { return list[c.IntN(len(list))] }
func (c *crowd) variable(typ string) string        { return c.pick(c.variables[typ]...) }

// declare adds one to five variables of each type to the parameters.
func (c *crowd) declare(params []string) {
	c.variables = map[string][]string{}
	for i, typ := range params {
		c.variables[typ] = append(c.variables[typ], fmt.Sprint("p", i))
	}
	most := 1 + c.IntN(5)
	for i, typ := range crowdedTypes {
		for j := range 1 + c.IntN(most) {
			name, n := fmt.Sprintf("v%d_%d", i, j), c.IntN(100)
			initial := map[string]string{"*int": "&table[%d%%16]", "pair": "pair{%d, 0.5}", "[3]int16": "[3]int16{1: %d}"}[typ]
			if initial == "" {
				initial = typ + "(%d)"
			}
			c.printf("%s := "+initial, name, n)
			c.variables[typ] = append(c.variables[typ], name)
		}
	}
}

func (c *crowd) everything() string {
	var all []string
	for _, typ := range crowdedTypes {
		for _, name := range c.variables[typ] {
			all = append(all, strings.Repeat("*", strings.Count(typ, "*"))+name)
		}
	}
	return strings.Join(all, ", ")
}

func (c *crowd) function() {
	var types, params, results []string
	for i := range 1 + c.IntN(24) {
		types = append(types, c.pick(crowdedTypes...))
		params = append(params, fmt.Sprint("p", i, " ", types[i]))
	}
	c.printf("func f%d(%s) (%s) {", len(c.earlier), strings.Join(params, ", "), strings.Join(types, ", "))
	c.declare(types)
	c.statements(4+c.IntN(12), 0)
	c.printf("if table[0]%%64 == 1 { fmt.Println(%s) }", c.everything())
	for _, typ := range types {
		results = append(results, c.variable(typ))
	}
	c.printf("return %s\n}", strings.Join(results, ", "))
	c.earlier = append(c.earlier, types)
}

func (c *crowd) call(function int) {
	var args, results []string
	for _, typ := range c.earlier[function] {
		args, results = append(args, c.variable(typ)), append(results, c.variable(typ))
	}
	c.printf("%s = f%d(%s)", strings.Join(results, ", "), function, strings.Join(args, ", "))
}

func (c *crowd) statements(n, loops int) {
	for range n {
		typ, number := c.pick(crowdedTypes...), c.pick(crowdedTypes[:8]...)
		switch x, y, z := c.variable(typ), c.variable(typ), c.variable(typ); c.IntN(12) {
		case 0, 1:
			c.printf("%s, %s, %s = %[2]s, %[3]s, %[1]s", x, y, z)
		case 2:
			c.printf("if %s %s %s {", c.expression(number, 1), c.pick("<", ">=", "==", "!="), c.expression(number, 1))
			c.statements(c.IntN(min(n, 3)), loops)
			c.printf("} else {")
			c.statements(c.IntN(min(n, 3)), loops)
			c.printf("}")
		case 3:
			if loops < 3 {
				c.printf("for i := range %d {\n%s += i", 2+c.IntN(3), c.variable("int"))
				c.statements(1+c.IntN(6), loops+1)
				c.printf("if %s&7 == 0 { %s }\n}", c.variable("int"), c.pick("break", "continue"))
			}
		case 4:
			if len(c.earlier) > 0 && loops < 2 {
				c.call(c.IntN(min(len(c.earlier), 3)))
			}
		case 5:
			c.printf("*%s += %s\n%s = %s", c.variable("*int"), c.expression("int", 1), c.variable("*int"),
				c.pick("new(int)", "&table["+c.variable("uint16")+"%16]"))
		case 6:
			c.printf("%s.n, %s[%s%%3] = %s, int16(%[4]s)", c.variable("pair"), c.variable("[3]int16"), c.variable("uint32"), c.expression("int32", 1))
		default:
			c.printf("%s = %s", c.variable(number), c.expression(number, 3))
		}
	}
}

func (c *crowd) expression(typ string, depth int) string {
	if depth == 0 {
		integers := []string{c.variable(c.pick(crowdedTypes[:6]...)), "*" + c.variable("*int"), c.variable("pair") + ".n"}
		return c.pick(c.variable(typ), c.variable(typ), typ+"("+c.pick(integers...)+")")
	}
	x, y := c.expression(typ, depth-1), c.expression(typ, c.IntN(depth))
	if strings.HasPrefix(typ, "float") {
		return fmt.Sprintf(c.pick("(%s + %s)", "(%s - %s)", "(%s / 8 * 0.3 - %s)", "min(%s, %s)", "(1.5 - max(%s, -%s))"), x, y)
	}
	return fmt.Sprintf(c.pick("(%s + %s)", "(%s - %s)", "(%s * %s)", "(%s ^ %s)", "(%s &^ %s)", "(%s / (%s | 1))", "(%s %% (%s | 1))",
		"(%s << (%s & 63))", "(%s >> (%s & 15))", "(%s / 7 + %s %% 10)", "(100 - %s*5 + %s)", "max(%s, %s)"), x, y)
}
