package value

import (
	"fmt"
	"go/types"
	"math"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/kernel"
	"github.com/gpurepl/gpurepl/internal/script/load"
)

func TestConvert(t *testing.T) {
	for _, c := range []struct {
		arg  any
		to   types.BasicKind
		want string
	}{
		{-128, types.Int8, "-128"},
		{128, types.Int8, "128 overflows int8"},
		{-1, types.Uint64, "-1 overflows uint64"},
		{math.MaxUint32, types.Uint32, "4294967295"},
		{1<<60 + 1<<36 + 1, types.Float32, fmt.Sprint(float32(1<<60 + 1<<37))}, // rounding twice gives 1<<60
		{3, types.Complex64, "(3+0i)"},
		{0.1, types.Float32, "0.1"},
		{1 + 2i, types.Complex64, "(1+2i)"},
		{1.0, types.Int, "refused"},
		{1.0, types.Complex128, "refused"},
		{int64(1), types.Int, "refused"},
		{1, types.Bool, "refused"},
	} {
		from := types.Universe.Lookup(fmt.Sprintf("%T", c.arg)).Type()
		src := BoxingOf(c.arg).Addr(c.arg, new(unsafe.Pointer))
		got, dst := "refused", unsafe.Pointer(new(Number))
		if Convertible(from, c.to) {
			err := Convert(dst, c.to, src, from)
			if got = fmt.Sprint(Box(types.Typ[c.to], dst)); err != nil {
				got = err.Error()
			}
		}
		if got != c.want {
			t.Errorf("%T %[1]v to %v: got %s, want %s", c.arg, types.Typ[c.to], got, c.want)
		}
	}
}

func TestSourceVariables(t *testing.T) {
	pkg, err := load.Source("k.go", `package k
type pair struct { a uint8; b float64 }
func f() int { return 1 }
func fill(p *[2]int) int { p[0] = 1; return 0 }
func init() { byInit[1] = 2 }
var (
	zero    [2]bool
	big     uint64 = 1<<64 - 1
	pairs   = [3]pair{{1, 0.5}, 2: {b: -2}}
	copied  = big
	called  = [2]int{1, f()}
	derived = called
	escaped [2]int
	_       = fill(&escaped)
	byInit  [2]int
	nested  = []int{f()}
	huge    [1 << 40]byte
)`)
	if err != nil {
		t.Fatal(err)
	}
	s := NewSource(pkg, nil)
	for name, want := range map[string]string{
		"zero": "[false false]", "big": "18446744073709551615", "copied": "18446744073709551615",
		"pairs":  "[{1 0.5} {0 0} {0 -2}]",
		"called": "", "derived": "", "escaped": "", "byInit": "", "nested": "", "huge": "",
	} {
		g := pkg.Members[name].(*ssa.Global)
		err := s.Check(&kernel.Plan{Inputs: []kernel.Input{{Place: &kernel.Place{Kind: kernel.Global, Var: g}}}})
		if want == "" {
			if err == nil || !strings.Contains(err.Error(), "reads "+name) {
				t.Errorf("%s: got the error %v", name, err)
			}
		} else if got := fmt.Sprint(s.Box(pointee(g), s.Global(g))); err != nil || got != want {
			t.Errorf("%s: got %s and %v, want %s", name, got, err, want)
		}
	}
}
