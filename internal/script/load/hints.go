package load

import (
	"fmt"
	"regexp"
	"sync"
)

// A hint says what to write where package gpu has a method and people try an operator.
// Its pattern matches go/types' words, which are all that it gives.
type hint struct {
	pattern *regexp.Regexp
	advice  string // a template for Expand
}

var hints = sync.OnceValue(func() (list []hint) {
	operand := func(typ string) string { return fmt.Sprintf(`(?P<x>.+) \([a-z ]+ of (?:[a-z]+ )?type %s\)`, typ) }
	const halfType = `gpu\.(?P<half>B?Float16)`
	array, tensor, half := operand(`\*gpu\.Array\[.*\]`), operand(`gpu\.Tensor\[.*\]`), operand(halfType)
	const noSlice, noNumber = "a device array is no slice: ", "a half is a struct: "
	for _, row := range [][2]string{
		{"cannot index " + array, noSlice + "use $x.At(i) and $x.Set(i, v), or in a kernel $x.Data()[i]"},
		{"cannot range over " + array, noSlice + "range over $x.Data() in a kernel, and over $x.ToHost() on the host"},
		{"cannot slice " + array, noSlice + "use $x.Slice(low, high)"},
		{"invalid argument: " + array + " for built-in (?:len|cap)", noSlice + "use $x.Len()"},
		{"cannot index " + tensor, "a tensor is no slice: use $x.At(i, j) and $x.Put(v, i, j)"},
		{"invalid argument: " + tensor + " for built-in len", "a tensor is no slice: use $x.Dim(axis) or $x.Len()"},
		{"operator . not defined on " + half, noNumber + "use its methods Add, Sub, Mul, Div and Neg"},
		{"cannot convert " + half + " to type float(?:32|64)", noNumber + "use $x.Float32()"},
		{"cannot convert .* to type " + halfType, noNumber + "use gpu.To$half, which takes a float32"},
	} {
		list = append(list, hint{regexp.MustCompile(row[0] + "$"), row[1]})
	}
	return list
})

// hintFor returns what to add to an error of the type checker, which is mostly nothing.
func hintFor(message string) string {
	for _, h := range hints() {
		if match := h.pattern.FindStringSubmatchIndex(message); match != nil {
			return string(h.pattern.ExpandString([]byte("\n\t"), h.advice, message, match))
		}
	}
	return ""
}
