package support

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

// outcome returns the results of a call, or its panic.
func outcome(f any, args []reflect.Value) (text string) {
	defer func() {
		if r := recover(); r != nil {
			text = fmt.Sprint(r)
		}
	}()
	for _, v := range reflect.ValueOf(f).Call(args) {
		text += fmt.Sprint(v, " ")
	}
	return text
}

func TestBits(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for i, pair := range [][2]any{
		{LeadingZeros, bits.LeadingZeros}, {LeadingZeros8, bits.LeadingZeros8}, {LeadingZeros16, bits.LeadingZeros16},
		{Len, bits.Len}, {Len8, bits.Len8}, {Len16, bits.Len16},
		{Len32, bits.Len32}, {Len64, bits.Len64}, {OnesCount, bits.OnesCount},
		{OnesCount8, bits.OnesCount8}, {OnesCount16, bits.OnesCount16}, {TrailingZeros, bits.TrailingZeros},
		{TrailingZeros8, bits.TrailingZeros8}, {TrailingZeros16, bits.TrailingZeros16},
		{TrailingZeros32, bits.TrailingZeros32},
		{TrailingZeros64, bits.TrailingZeros64}, {Reverse, bits.Reverse}, {Reverse8, bits.Reverse8},
		{Reverse16, bits.Reverse16}, {ReverseBytes, bits.ReverseBytes}, {ReverseBytes16, bits.ReverseBytes16},
		{ReverseBytes32, bits.ReverseBytes32}, {ReverseBytes64, bits.ReverseBytes64}, {RotateLeft, bits.RotateLeft},
		{RotateLeft8, bits.RotateLeft8}, {RotateLeft16, bits.RotateLeft16}, {RotateLeft32, bits.RotateLeft32},
		{RotateLeft64, bits.RotateLeft64}, {Add, bits.Add}, {Add32, bits.Add32},
		{Add64, bits.Add64}, {Sub, bits.Sub}, {Sub32, bits.Sub32},
		{Sub64, bits.Sub64}, {Mul, bits.Mul}, {Mul32, bits.Mul32},
		{Div, bits.Div}, {Div32, bits.Div32}, {Div64, bits.Div64},
		{Rem, bits.Rem}, {Rem32, bits.Rem32}, {Rem64, bits.Rem64},
	} {
		signature := reflect.TypeOf(pair[0])
		hasCarry := signature.NumIn() == 3 && signature.NumOut() == 2 && outcome(pair[1], zeros(signature)) == "0 0 "
		for range 500 {
			args := zeros(signature)
			for j := range args {
				n := uint64(int64(r.Uint64()) >> r.IntN(64))
				if hasCarry && j == 2 {
					n &= 1
				}
				args[j] = reflect.ValueOf(n).Convert(signature.In(j))
			}
			if got, want := outcome(pair[0], args), outcome(pair[1], args); got != want {
				t.Fatalf("function %d, a %v, of %v: got %s, want %s", i, signature, args[0], got, want)
			}
		}
	}
}

func zeros(signature reflect.Type) (args []reflect.Value) {
	for t := range signature.Ins() {
		args = append(args, reflect.Zero(t))
	}
	return args
}

func TestStrings(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	const edges = "a\x80\x8f\x90\x9f\xa0\xbf\xc0\xc2\xe0\xed\xef\xf0\xf4\xf5"
	text := func() (s string) {
		for range 1 + r.IntN(4) {
			s += edges[r.IntN(len(edges)):][:1]
		}
		return s
	}
	for range 50000 {
		a, b := text(), text()
		want, size := utf8.DecodeRuneInString(a)
		if got, next := DecodeRune("x"+a, 1); got != want || next != 1+size {
			t.Fatalf("%q starts with %U to %d, want %U of %d bytes", a, got, next, want, size)
		}
		if got := CompareStrings(a, b); max(-1, min(got, 1)) != strings.Compare(a, b) {
			t.Fatalf("CompareStrings(%q, %q) = %d", a, b, got)
		}
	}
}

func TestDivideComplex(t *testing.T) {
	var all []complex128
	parts := []float64{0, math.Copysign(0, -1), 1, -2, 0x1p1000, math.Inf(1), math.Inf(-1), math.NaN()}
	for _, re := range parts {
		for _, im := range parts {
			all = append(all, complex(re, im))
		}
	}
	for _, x := range all {
		for _, y := range all {
			if got := complex(DivideComplex(real(x), imag(x), real(y), imag(y))); fmt.Sprint(got) != fmt.Sprint(x/y) {
				t.Errorf("%v / %v = %v, want %v", x, y, got, x/y)
			}
		}
	}
}
