// Native code writes these functions out, so each is compared with a call of it through a variable.
package main

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"unicode"
	"unicode/utf8"
)

var differences, cases int

func same[T comparable](got, want T) {
	if cases++; got != want {
		differences++
		fmt.Println("case", cases, "gives", got, "and not", want)
	}
}

func sameBits(got, want float64) { same(math.Float64bits(got), math.Float64bits(want)) }

var (
	floatMin, floatMax, round, isInf = math.Min, math.Max, math.Round, math.IsInf
	add64                            = bits.Add64
	decode, decodeString, runeLen    = utf8.DecodeRune, utf8.DecodeRuneInString, utf8.RuneLen

	little, big binary.ByteOrder = binary.LittleEndian, binary.BigEndian

	mappings = []func(rune) rune{unicode.ToLower, unicode.ToUpper}
	classes  = []func(rune) bool{
		unicode.IsDigit, unicode.IsLetter, unicode.IsLower, unicode.IsUpper, unicode.IsPunct, unicode.IsSpace,
	}
)

func numbers() {
	var edges []float64
	for _, x := range []float64{0, 5e-324, 0.5, 1, 1.5, 2.5, 1<<52 - 0.5, 1<<52 + 1, 1<<53 - 1, math.Inf(1), math.NaN()} {
		for _, near := range []float64{x, math.Nextafter(x, 0), math.Nextafter(x, math.Inf(1))} {
			edges = append(edges, near, -near)
		}
	}
	for _, x := range edges {
		for i, y := range edges {
			sameBits(math.Min(x, y), floatMin(x, y))
			sameBits(math.Max(x, y), floatMax(x, y))
			sameBits(math.Round(x), round(x))
			same(math.IsInf(x, i%3-1), isInf(x, i%3-1))
			a, b, carry := math.Float64bits(x)>>1<<1, ^math.Float64bits(y), uint64(i&1)
			same(fmt.Sprint(bits.Add64(a, b, carry)), fmt.Sprint(add64(a, b, carry)))
		}
	}
}

func byteOrders() {
	got, want := make([]byte, 40), make([]byte, 40)
	for i := range 2000 {
		x, at := uint64(i)*0x9e3779b97f4a7c15, i%5
		binary.LittleEndian.PutUint16(got[at:], uint16(x))
		binary.LittleEndian.PutUint32(got[at+3:], uint32(x))
		binary.NativeEndian.PutUint64(got[at+8:], x)
		binary.BigEndian.PutUint16(got[at+17:], uint16(x))
		binary.BigEndian.PutUint32(got[at+20:], uint32(x))
		binary.BigEndian.PutUint64(got[at+25:], x)
		little.PutUint16(want[at:], uint16(x))
		little.PutUint32(want[at+3:], uint32(x))
		little.PutUint64(want[at+8:], x)
		big.PutUint16(want[at+17:], uint16(x))
		big.PutUint32(want[at+20:], uint32(x))
		big.PutUint64(want[at+25:], x)
		same(string(got), string(want))
		b := got[i%32:]
		same(binary.LittleEndian.Uint16(b), little.Uint16(b))
		same(binary.LittleEndian.Uint32(b), little.Uint32(b))
		same(binary.LittleEndian.Uint64(b), little.Uint64(b))
		same(binary.BigEndian.Uint16(b), big.Uint16(b))
		same(binary.BigEndian.Uint32(b), big.Uint32(b))
		same(binary.BigEndian.Uint64(b), big.Uint64(b))
		var local [8]byte
		binary.BigEndian.PutUint64(local[:], x)
		same(local[7], byte(x))
	}
	defer func() { fmt.Println(recover()) }()
	for n := 5000; ; n-- {
		binary.BigEndian.PutUint32(got[:min(n, 40)], 1)
	}
}

func text() {
	for r := rune(-3); r < 2000; r++ {
		got := [...]bool{
			unicode.IsDigit(r), unicode.IsLetter(r), unicode.IsLower(r), unicode.IsUpper(r), unicode.IsPunct(r), unicode.IsSpace(r),
		}
		for i, class := range classes {
			same(got[i], class(r))
		}
		same(unicode.ToLower(r), mappings[0](r))
		same(unicode.ToUpper(r), mappings[1](r))
		same(utf8.RuneLen(r), runeLen(r))
		s := string(r%300) + "z"
		s = s[min(int(r+3)%4, len(s)):]
		same(fmt.Sprint(utf8.DecodeRuneInString(s)), fmt.Sprint(decodeString(s)))
		same(fmt.Sprint(utf8.DecodeRune([]byte(s))), fmt.Sprint(decode([]byte(s))))
	}
}

func main() {
	numbers()
	byteOrders()
	text()
	fmt.Println(differences, "of", cases, "differ")
}
