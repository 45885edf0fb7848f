package standard

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"sort"
	"testing"
	"unicode/utf8"
)

var complexFunctions = map[string][2]func(complex128) complex128{
	"Acos": {CmplxAcos, cmplx.Acos}, "Acosh": {CmplxAcosh, cmplx.Acosh}, "Asin": {CmplxAsin, cmplx.Asin},
	"Asinh": {CmplxAsinh, cmplx.Asinh}, "Atan": {CmplxAtan, cmplx.Atan}, "Atanh": {CmplxAtanh, cmplx.Atanh},
	"Cos": {CmplxCos, cmplx.Cos}, "Cosh": {CmplxCosh, cmplx.Cosh}, "Cot": {CmplxCot, cmplx.Cot},
	"Exp": {CmplxExp, cmplx.Exp}, "Log": {CmplxLog, cmplx.Log}, "Log10": {CmplxLog10, cmplx.Log10},
	"Sin": {CmplxSin, cmplx.Sin}, "Sinh": {CmplxSinh, cmplx.Sinh}, "Sqrt": {CmplxSqrt, cmplx.Sqrt},
	"Tan": {CmplxTan, cmplx.Tan}, "Tanh": {CmplxTanh, cmplx.Tanh},
	"Pow": {
		func(z complex128) complex128 { return CmplxPow(z, 1.5-0.25i) },
		func(z complex128) complex128 { return cmplx.Pow(z, 1.5-0.25i) },
	},
}

func TestComplexFunctions(t *testing.T) {
	parts := []float64{0, 1e-3, 0.5, 0.9, 1.25, 3, 25, math.Inf(1), math.NaN()}
	for _, x := range parts {
		parts = append(parts, -x)
	}
	for name, f := range complexFunctions {
		for _, x := range parts {
			for _, y := range parts {
				z := complex(x, y)
				got, want := f[0](z), f[1](z)
				near := func(a, b float64) bool {
					if x != x || y != y { // which has no sign to pass on
						a, b = math.Abs(a), math.Abs(b)
					}
					return a == b || a != a && b != b || math.Abs(a-b) <= 1e-9*(1+min(math.Abs(b), 1e300))
				}
				// Where package cmplx gives up, there is nothing to compare with.
				if !cmplx.IsNaN(want) && (!near(real(got), real(want)) || !near(imag(got), imag(want))) {
					t.Errorf("%s%v = %v, want %v", name, z, got, want)
				}
			}
		}
	}
}

func TestComplexRootOfExtremes(t *testing.T) {
	for _, z := range []complex128{
		complex(math.MaxFloat64, math.MaxFloat64), complex(-5e-324, 5e-324), -1e-310 - 1e-300i,
	} {
		if got, want := CmplxSqrt(z), cmplx.Sqrt(z); !(cmplx.Abs(got/want-1) < 1e-12) {
			t.Errorf("Sqrt%v = %v, want %v", z, got, want)
		}
	}
}

func TestUTF8(t *testing.T) {
	edges := []byte{'a', 0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc1, 0xc2, 0xe0, 0xed, 0xef, 0xf0, 0xf4, 0xf5}
	r := rand.New(rand.NewPCG(1, 2))
	pair := func(r rune, size int) [2]int { return [2]int{int(r), size} }
	for range 100_000 {
		p := make([]byte, r.IntN(6))
		for i := range p {
			p[i] = edges[r.IntN(len(edges))]
		}
		if pair(UTF8DecodeRune(p)) != pair(utf8.DecodeRune(p)) ||
			pair(UTF8DecodeLastRune(p)) != pair(utf8.DecodeLastRune(p)) ||
			UTF8FullRune(p) != utf8.FullRune(p) || UTF8Valid(p) != utf8.Valid(p) ||
			UTF8RuneCountInString(string(p)) != utf8.RuneCount(p) {
			t.Fatalf("% x is decoded wrongly", p)
		}
	}
	for c := rune(-1); c <= utf8.MaxRune+1; c += 1 + c>>16&0xf {
		if !bytes.Equal(UTF8AppendRune(nil, c), utf8.AppendRune(nil, c)) || UTF8RuneLen(c) != utf8.RuneLen(c) {
			t.Fatalf("%U is encoded wrongly", c)
		}
	}
}

func TestByteOrders(t *testing.T) {
	const v = 0x0102030405060708
	little, big := BinaryLittleEndianAppendUint64(nil, v), BinaryBigEndianAppendUint64(nil, v)
	if binary.LittleEndian.Uint64(little) != v || binary.BigEndian.Uint64(big) != v ||
		BinaryLittleEndianUint64(little) != v || BinaryBigEndianUint64(big) != v {
		t.Errorf("got % x and % x", little, big)
	}
}

func TestMergeSortIsStable(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for n := 0; n < 20_000; n += 1 + n/4 {
		list, keys := make([][2]int, n), 1+r.IntN(n+1)
		for i := range list {
			list[i] = [2]int{r.IntN(keys), i}
		}
		want := slices.Clone(list)
		sort.SliceStable(want, func(i, j int) bool { return want[i][0] < want[j][0] })
		mergeSort(n, func(i, j int) bool {
			return list[i][0] < list[j][0]
		}, func(i, j int) { list[i], list[j] = list[j], list[i] })
		if !slices.Equal(list, want) {
			t.Fatalf("%d elements with %d keys are sorted wrongly", n, keys)
		}
	}
}
