package sessiongen

import (
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
)

// grammar has the choices for each <symbol>. The names are few, so that most definitions replace one.
// Nothing panics, and nothing recurses: M calls f, N calls M and f, and h calls all of these.
// An entry need not compile, since that must then change nothing.
var grammar = map[string][]string{
	"entry": {
		"<type>", "<method>", "<method>", "<method>", "<func>", "<func>", "<const>", "<variable>", "<variable>",
		"<statement>", "<statement>", "<show>", "<show>", "<show>", "<show>", "<group>",
	},
	"group": {
		"<func>\n<init>", "<init>\n<init>", "<method>\nvar <x> = <call>", "<type>\n<method>", "<func>\n<method>",
		"var a = b + tick()\nvar b = tick()", "var a, b = b + tick(), tick() * 2", "var _, <x> = tick(), tick()",
		"var _ = tick()\nvar <x> = tick()", "<statement>\n<show>", "func init() { <x> += tick() }\nvar <x> = <h>",
	},
	"init": {"func init() { <x> += tick() }", "func init() { fmt.Println(<h>) }", "var <x> = tick() + <h>"},

	"type": {
		"type A struct{ n int }", "type A struct{ n, m int }", "type A struct{ n int; r [K]int }",
		"type B struct{ A }", "type B struct{ A; m int }", "type B struct{ A; n int }", "type D struct{ m int }",
		"type C struct{ B }", "type C struct{ B; D }", "type C struct{ A; D }", "type E = B",
		"type I interface{ M() int }", "type I interface{ M() int; N() int }", "type G[T any] struct{ B; item T }",
	},
	"method": {
		"func (r <T>) M() int { return r.n + <f> }", "func (<T>) M() int { return <f> }",
		"func (r <T>) N() int { return r.M()*2 + <f> }", "func (r <T>) N() int { return <digit> }",
		"func (r <T>) M() int { return <digit>00 }", "func (r *<T>) Add(by ...int) { r.n += len(by) + <digit> }",
		"func (r <T>) N() int { return r.n - <digit> }", "<rare>",
	},
	"rare": {
		"func (r *<T>) M() int { return <digit>0 }", "func (r <T>) M() int8 { return <digit> }",
		"func (<T>) n() int { return 5 }", "func (r G[T]) M() int { return <digit>1 }",
		"func (r <T>) String() string { return \"s<digit>\" }", "func (D) M() int { return 77 }",
	},
	"func": {
		"func f() int { return <leaf> + <leaf> }", "func f() int { a_1, K_1 := 100, 200; return <leaf> + a_1 + K_1 }",
		"func h() int { return <call> + <f> }", "func h() int { f_1 := <call>; return f_1 + f() }",
		"func use(v <T>) int { return v.<M>() + <digit> }", "func use(v <T>) int { return v.n + v.A.n }",
		"func via[T I](v T) int { return v.M() + <digit> }", "func dyn(v I) int { return v.M() + <f> }",
		"func f() int { fmt := <digit>; return fmt + len(strconv.Itoa(<leaf>)) }",
	},
	"const": {"const K = <digit>", "const (K = iota + 1; L)", "const L = K * <digit>"},
	"variable": {
		"<x> := <h>", "var <x> = tick() + <h>", "<x> := int8(<digit>)", "var <x> int", "a, b := <h>, <h>",
		"<v> := <literal>", "var <v> = <literal>", "<v> := &<literal>", "var i I = <value>", "var i I = &<literal>",
		"g := f", "g := h", "g := func() int { return <h> }", "var g = <value>.M", "p := &<x>", "a_1 := <digit>",
		"g := func() int { return <value>.M() + <leaf> }", "var o any = <value>", "<x>, c := <h>, <h>",
	},
	"statement": {
		"<x> += <h>", "<v>.n += <digit>", "<v>.Add(1, 2)", "*p++", "for range 2 { <x> += <h> }", "i = <value>",
		"<v>.A = A{n: <digit>}", "if a := <h>; a > 3 { fmt.Println(a) }", "defer fmt.Println(<h>); <x>++",
	},
	"show": {
		"<h>", "<h>", "fmt.Println(<h>, <h>)", "<value>", "g()", "i.M()", "it", "it + <digit>", "fmt.Println(it)",
		"<v>.A", "*p", "strconv.Atoi(\"<digit>\")", "_, ok := o.(I); fmt.Println(ok)",
	},

	"h":     {"<f>", "h()", "<call>", "<call>"},
	"call":  {"<value>.<M>()", "<value>.<M>()", "use(<value>)", "via(<value>)", "dyn(<value>)", "<value>.n", "i.M()"},
	"f":     {"<leaf>", "f()"},
	"leaf":  {"<digit>", "int(<x>)", "int(<x>)", "K", "L"},
	"value": {"<v>", "<v>", "(<literal>)"},
	"literal": {
		"A{n: <digit>}", "B{A: A{n: <digit>}}", "<T>{}", "<T>{}", "C{B: B{A: A{n: <digit>}}}", "B{A{<digit>}}", "G[int]{}",
	},
	"T": {"A", "B", "B", "C", "C", "E"},
	"M": {"M", "M", "N"},
	"x": {"a", "b"},
	"v": {"u", "w"},
}

// opening gives most names a first meaning.
var opening = []string{
	"var ticks int\nfunc tick() int { ticks++; fmt.Println(\"tick\", ticks); return ticks }",
	"const K, L = 2, 3", "var a, b = 1, tick()", "func f() int { return K }",
	"type A struct{ n int }\ntype B struct{ A }\ntype C struct{ B }\ntype D struct{ m int }\ntype E = B",
	"func (r A) M() int { return r.n + 1 }\nfunc (r A) N() int { return 2 }\nfunc (r *A) Add(by ...int) { r.n++ }",
	"type I interface{ M() int }\nvar u, w = B{}, C{}\nvar i I = w\nvar g, p = f, &a",
	"func h() int { return w.M() }\nfunc use(v B) int { return v.M() }",
	"func via[T I](v T) int { return v.M() }\nfunc dyn(v I) int { return v.M() }",
}

var symbol = regexp.MustCompile(`<\w+>`)

func expand(random *rand.Rand, text string) string {
	return symbol.ReplaceAllStringFunc(text, func(name string) string {
		if name == "<digit>" {
			return strconv.Itoa(1 + random.IntN(9))
		}
		choices := grammar[strings.Trim(name, "<>")]
		return expand(random, choices[random.IntN(len(choices))])
	})
}

// generate returns the entries of a session.
func generate(seed int) []string {
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	entries := append([]string{}, opening...)
	for range 5 + random.IntN(30) {
		entries = append(entries, expand(random, "<entry>"))
	}
	return append(entries, "fmt.Println(a, b, h(), i.M(), g())")
}
