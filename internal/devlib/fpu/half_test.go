package fpu

import (
	"math"
	"math/big"
	"math/rand/v2"
	"sort"
	"testing"
)

type halfFormat struct {
	format16
	widen         func(uint16) float32
	narrow        func(float32) uint16
	add, sub, mul func(a, b uint16) uint16
	fma           func(a, b, c uint16) uint16
}

var halfFormats = []halfFormat{
	{binary16, FromF16, ToF16, AddF16, SubF16, MulF16, FMAF16},
	{bfloat16, FromBF16, ToBF16, AddBF16, SubBF16, MulBF16, FMABF16},
}

// magnitude is what the standard says that the bits mean. Infinity gets the value that would follow the largest.
func (f halfFormat) magnitude(bits uint16) float64 {
	exponent, significand := int(bits>>f.format16), float64(bits&(1<<f.format16-1))
	if exponent > 0 {
		significand += float64(int(1) << f.format16)
	}
	return math.Ldexp(significand, max(exponent, 1)-1+f.leastExponent()-int(f.format16))
}

// nearest rounds a number that is not zero by searching among all values.
func (f halfFormat) nearest(x *big.Float) uint16 {
	size := new(big.Float).Abs(x)
	bits := uint16(sort.Search(int(f.infinity()), func(i int) bool {
		order := size.Cmp(big.NewFloat((f.magnitude(uint16(i)) + f.magnitude(uint16(i+1))) / 2))
		return order < 0 || order == 0 && i%2 == 0
	}))
	if x.Signbit() {
		return bits | sign16
	}
	return bits
}

func TestEveryHalfConverts(t *testing.T) {
	for _, f := range halfFormats {
		for bits := range uint16(sign16) {
			x := f.widen(bits)
			switch {
			case bits > f.infinity():
				if x == x || f.narrow(x) != nan16 {
					t.Fatalf("%#x gives %v, and that %#x", bits, x, f.narrow(x))
				}
			case f.narrow(x) != bits || f.narrow(-x) != bits|sign16 || f.widen(bits|sign16) != -x:
				t.Fatalf("%#x gives %v, and that %#x", bits, x, f.narrow(x))
			case bits < f.infinity():
				tie := float32((f.magnitude(bits) + f.magnitude(bits+1)) / 2)
				below, above := math.Nextafter32(tie, 0), math.Nextafter32(tie, math.MaxFloat32)
				got := [3]uint16{f.narrow(below), f.narrow(tie), f.narrow(above)}
				if float64(x) != f.magnitude(bits) || got != [3]uint16{bits, bits + bits&1, bits + 1} {
					t.Fatalf("%#x is %v, and the numbers around the next tie round to %#x", bits, x, got)
				}
			}
		}
	}
}

func TestHalfArithmeticRoundsOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	exact := func() *big.Float { return new(big.Float).SetPrec(600) }
	for _, f := range halfFormats {
		draw := func() (uint16, *big.Float) {
			bits := uint16(1+random.IntN(int(f.infinity())-1)) | uint16(random.IntN(2))<<15
			return bits, big.NewFloat(float64(f.widen(bits)))
		}
		for range 10_000 {
			a, x := draw()
			b, y := draw()
			c, z := draw()
			for got, want := range map[uint16]*big.Float{
				f.add(a, b): exact().Add(x, y), f.sub(a, b): exact().Sub(x, y), f.mul(a, b): exact().Mul(x, y),
				f.narrow(f.widen(a) / f.widen(b)): exact().Quo(x, y), f.fma(a, b, c): exact().Add(exact().Mul(x, y), z),
			} {
				if want.Sign() != 0 && got != f.nearest(want) {
					t.Fatalf("from %#x, %#x and %#x: got %#x for %v, want %#x", a, b, c, got, want, f.nearest(want))
				}
			}
		}
	}
}
