package display

import (
	"bytes"
	"fmt"
	"html"
	"reflect"
	"slices"
	"strings"

	"github.com/gpurepl/gpurepl/stdlib"
)

// A tensor is a gpu.Tensor of any element type.
type tensor struct {
	name  string
	shape []int
	at    reflect.Value
}

func asTensor(v reflect.Value) (t tensor, ok bool) {
	if v.Type().PkgPath() != stdlib.GPU || !strings.HasPrefix(v.Type().Name(), "Tensor[") || v.IsZero() {
		return t, false
	}
	shape := v.Interface().(interface{ Shape() []int }).Shape()
	return tensor{v.Type().String(), shape, v.MethodByName("At")}, true
}

// How many rows or columns, and how many matrices of a tensor with more axes, are shown at each end.
const (
	edge       = 6
	planesEdge = 2
	gap        = -1 // stands for those between
)

// ends returns the indices that are shown of n.
func ends(n, edge int) (shown []int) {
	for i := 0; i < n; i++ {
		if i == edge && n > 2*edge+1 {
			shown, i = append(shown, gap), n-edge
		}
		shown = append(shown, i)
	}
	return shown
}

// noMath has the classes that keep MathJax 3 and 2 from taking the text between two dollar signs for a formula.
const noMath = "mathjax_ignore tex2jax_ignore"

// table reads only the elements that it shows. It has a table for each matrix of the last two axes.
func (t tensor) table() []byte {
	var out bytes.Buffer
	fmt.Fprintf(&out, "<div class=%q><code>%s</code> of shape %v", noMath, html.EscapeString(t.name), t.shape)
	outer := t.shape[:max(len(t.shape)-2, 0)]
	planes := 1
	for _, n := range outer {
		planes *= n
	}
	for _, plane := range ends(planes, planesEdge) {
		if plane == gap {
			out.WriteString("<div>⋮</div>")
			continue
		}
		index := make([]int, len(outer))
		for axis, n := range slices.Backward(outer) {
			index[axis], plane = plane%n, plane/n
		}
		t.writeMatrix(&out, index)
	}
	return append(out.Bytes(), "</div>"...)
}

func (t tensor) writeMatrix(out *bytes.Buffer, outer []int) {
	cell := func(tag, text string) { fmt.Fprintf(out, "<%s>%s</%[1]s>", tag, html.EscapeString(text)) }
	columns, rows, corner := ends(t.shape[len(t.shape)-1], edge), [][]int{nil}, ""
	if len(t.shape) > 1 {
		rows = nil
		for _, row := range ends(t.shape[len(outer)], edge) {
			rows = append(rows, []int{row})
		}
	}
	if len(outer) > 0 {
		corner = fmt.Sprint(outer)
	}
	out.WriteString(`<table style="margin: 0.5em 0"><thead><tr>`)
	cell("th", corner)
	for _, column := range columns {
		cell("th", label(column))
	}
	out.WriteString("</tr></thead><tbody>")
	for _, row := range rows {
		out.WriteString("<tr>")
		cell("th", label(row...))
		for _, column := range columns {
			cell("td", t.element(slices.Concat(outer, row, []int{column})))
		}
		out.WriteString("</tr>")
	}
	out.WriteString("</tbody></table>")
}

func label(index ...int) string {
	switch {
	case len(index) == 0:
		return ""
	case index[0] == gap:
		return "…"
	}
	return fmt.Sprint(index[0])
}

func (t tensor) element(index []int) string {
	if slices.Contains(index, gap) {
		return "…"
	}
	return fmt.Sprintf("%+v", t.at.CallSlice([]reflect.Value{reflect.ValueOf(index)})[0])
}
