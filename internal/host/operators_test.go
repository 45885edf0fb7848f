package host_test

import (
	"fmt"
	"strings"
	"testing"
)

// TestOperators proves the subset of Go that yaegi is given: each operator on each basic type, in
// each form of statement, and each conversion between numbers, on awkward values.
func TestOperators(t *testing.T) {
	const ordered = " == != < <= > >="
	type class struct{ types, values, constant, unary, binary string }
	classes := []class{
		{"int int8 int16 int32 int64", "0, 1, -1, 7, -64, least[T](), least[T]()-1", "3", "- ^", "+ - * / % & | ^ &^ << >>" + ordered},
		{"uint uint8 uint16 uint32 uint64 uintptr", "0, 1, 7, 64, least[T](), ^T(0), least[T]()+least[T]()>>24+1", "3", "- ^", "+ - * / % & | ^ &^ << >>" + ordered},
		{"float32 float64", "0, T(-zero), 0.1, -3, 1e-40, 3e38, T(1/zero), T(zero/zero)", "0.1", "-", "+ - * /" + ordered},
		{"complex64 complex128", "0, 1i, 3-4i, T(complex(1/zero, 0)), T(complex(zero/zero, 1))", "2i", "-", "+ - * / == !="},
		{"string", `"", "a", "ab", "\xff"`, `"a"`, "", "+" + ordered},
		{"bool", "false, true", "true", "!", "== !="},
	}
	var b strings.Builder
	b.WriteString(`package main
import "fmt"
var zero float64
func least[T ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr]() (x T) {
	for x = 1; x<<1 != 0; x <<= 1 {
	}
	return x
}
func each[T any](name string, values []T, f func(x, y T) []any) {
	for _, x := range values {
		for _, y := range values {
			func() {
				defer func() { if r := recover(); r != nil { fmt.Println(name, x, y, r) } }()
				fmt.Println(name, x, y, f(x, y))
			}()
		}
	}
}
func main() {
`)
	for _, c := range classes {
		for typ := range strings.FieldsSeq(c.types) {
			fmt.Fprintf(&b, "{\ntype T = %s\nconst k T = %s\nvalues := []T{%s}\n", typ, c.constant, c.values)
			check := func(name, body string) {
				fmt.Fprintf(&b, "each(%q, values, func(x, y T) (r []any) {\nv := k\n_ = v\n%s\n})\n", typ+" "+name, strings.ReplaceAll(body, "?", name))
			}
			for operator := range strings.FieldsSeq(c.unary) {
				check(operator, "return []any{?x, ?v}")
			}
			for operator := range strings.FieldsSeq(c.binary) {
				if strings.Contains(ordered+" ", " "+operator+" ") {
					check(operator, "for range 2 {\nif x ? y {\nr = append(r, 1)\n}\nif x ? k {\nr = append(r, 2)\n}\n}\nreturn append(r, x ? y, x ? k, v ? y, v ? k)")
				} else {
					check(operator, "return []any{x ? y, x ? k, v ? y, v ? k, (x ? k) ? k, (x ? k) ? y}")
				}
			}
			if strings.Contains(typ, "int") {
				check("to", "return []any{int8(x), int16(x), int32(x), int(x), uint8(x), uint16(x), uint32(x), uint(x), float32(x), float64(x), string(rune(x)), int8(-3) >> uint8(y), uint16(v) << uint64(y)}")
			} else if strings.Contains(typ, "float") {
				check("to", "if x > -100 && x < 100 {\nr = []any{int8(x), int16(x), int32(x), int(x), uint8(x*x/99), uint(x*x)}\n}\nreturn append(r, float32(x), float64(x), min(x, y), max(x, y), complex(x, y))")
			}
			b.WriteString("}\n")
		}
	}
	compareWithToolchain(t, b.String()+"}\n")
}
