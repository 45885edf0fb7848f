package load

import (
	"fmt"
	"strings"
	"testing"
)

func TestHints(t *testing.T) {
	const header = `package main; import "gpu"; func f(a *gpu.Array[int], m gpu.Tensor[int], h gpu.BFloat16) {`
	for statement, want := range map[string]string{
		"_ = a[0]":              "use a.At(i) and a.Set(i, v), or in a kernel a.Data()[i]",
		"_ = len(a)":            "use a.Len()",
		"_ = a.Slice(0, 1)[1:]": "use a.Slice(0, 1).Slice(low, high)",
		"for range a {}":        "over a.ToHost() on the host",
		"_ = m[0]":              "use m.At(i, j) and m.Put(v, i, j)",
		"_ = len(m)":            "use m.Dim(axis) or m.Len()",
		"_ = h * h":             "use its methods Add, Sub, Mul, Div and Neg",
		"_ = float64(h)":        "use h.Float32()",
		"_ = gpu.Float16(1.5)":  "use gpu.ToFloat16, which takes a float32",
		"_ = h[0]":              "(variable of struct type gpu.BFloat16)",
	} {
		if _, err := Source("f.go", header+statement+"}"); !strings.HasSuffix(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want the ending %q", statement, err, want)
		}
	}
}
