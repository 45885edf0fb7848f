package fpu

import "math"

// The functions on 16-bit floats take and return their bits: F16 is IEEE binary16, and BF16 is bfloat16.
// Where a GPU lacks one of the instructions, the back end gives the same bits another way.

// A format16 is a 16-bit float with that many bits of fraction.
type format16 int

const (
	binary16 format16 = 10
	bfloat16 format16 = 7
)

const (
	sign16 = 0x8000
	nan16  = 0x7fff // the one that a GPU's arithmetic gives
)

func (f format16) infinity() uint16 { return nan16 >> f << f }

// leastExponent is that of the normal numbers.
func (f format16) leastExponent() int { return 2 - 1<<(14-f) }

// round returns the nearest number, or of two the even one.
func (f format16) round(x float64) uint16 {
	if x != x {
		return nan16
	}
	word := math.Float64bits(x)
	exponent := max(int(word>>52&0x7ff)-1023, f.leastExponent())
	if exponent > 1-f.leastExponent() {
		return uint16(word>>48)&sign16 | f.infinity()
	}
	scale := math.Float64frombits(uint64(1023+int(f)-exponent) << 52)
	significand := uint16(math.RoundToEven(math.Abs(x) * scale))
	// The significand's leading bit, and any carry from rounding, add to the exponent.
	return uint16(word>>48)&sign16 | (uint16(exponent-f.leastExponent())<<f + significand)
}

// ToF16 rounds to nearest even.
//
//gpu:ptx cvt.rn.f16.f32
func ToF16(x float32) uint16 { return binary16.round(float64(x)) }

// FromF16 is exact.
//
//gpu:ptx cvt.f32.f16
func FromF16(x uint16) float32 {
	const rebias = 0x1p112 // from the exponent of binary16 to that of float32, for subnormal numbers too
	word := uint32(x&sign16)<<16 | uint32(x&^sign16)<<13
	if x&^sign16 >= binary16.infinity() {
		return math.Float32frombits(word | 0xff<<23)
	}
	return math.Float32frombits(word) * rebias
}

// AddF16 returns a + b. As float32 has over twice the digits, rounding to it first changes nothing.
//
//gpu:ptx add.rn.f16
func AddF16(a, b uint16) uint16 { return ToF16(FromF16(a) + FromF16(b)) }

// SubF16 returns a - b.
//
//gpu:ptx sub.rn.f16
func SubF16(a, b uint16) uint16 { return ToF16(FromF16(a) - FromF16(b)) }

// MulF16 returns a * b.
//
//gpu:ptx mul.rn.f16
func MulF16(a, b uint16) uint16 { return ToF16(FromF16(a) * FromF16(b)) }

// FMAF16 returns a*b + c, rounded once.
//
//gpu:ptx fma.rn.f16
func FMAF16(a, b, c uint16) uint16 {
	return binary16.round(fmaToOdd(FromF16(a), FromF16(b), FromF16(c)))
}

// ToBF16 rounds to nearest even.
//
//gpu:ptx cvt.rn.bf16.f32
func ToBF16(x float32) uint16 { return bfloat16.round(float64(x)) }

// FromBF16 is exact.
//
//gpu:ptx cvt.f32.bf16
func FromBF16(x uint16) float32 { return math.Float32frombits(uint32(x) << 16) }

// AddBF16 returns a + b.
//
//gpu:ptx add.rn.bf16
func AddBF16(a, b uint16) uint16 { return ToBF16(FromBF16(a) + FromBF16(b)) }

// SubBF16 returns a - b.
//
//gpu:ptx sub.rn.bf16
func SubBF16(a, b uint16) uint16 { return ToBF16(FromBF16(a) - FromBF16(b)) }

// MulBF16 returns a * b.
//
//gpu:ptx mul.rn.bf16
func MulBF16(a, b uint16) uint16 { return ToBF16(FromBF16(a) * FromBF16(b)) }

// FMABF16 returns a*b + c, rounded once.
//
//gpu:ptx fma.rn.bf16
func FMABF16(a, b, c uint16) uint16 {
	return bfloat16.round(fmaToOdd(FromBF16(a), FromBF16(b), FromBF16(c)))
}
