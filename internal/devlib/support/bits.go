package support

import "math/bits"

// LeadingZeros is bits.LeadingZeros.
func LeadingZeros(x uint) int { return bits.LeadingZeros64(uint64(x)) }

// LeadingZeros8 is bits.LeadingZeros8.
func LeadingZeros8(x uint8) int { return bits.LeadingZeros32(uint32(x)) - 24 }

// LeadingZeros16 is bits.LeadingZeros16.
func LeadingZeros16(x uint16) int { return bits.LeadingZeros32(uint32(x)) - 16 }

// Len is bits.Len.
func Len(x uint) int { return 64 - bits.LeadingZeros64(uint64(x)) }

// Len8 is bits.Len8.
func Len8(x uint8) int { return 32 - bits.LeadingZeros32(uint32(x)) }

// Len16 is bits.Len16.
func Len16(x uint16) int { return 32 - bits.LeadingZeros32(uint32(x)) }

// Len32 is bits.Len32.
func Len32(x uint32) int { return 32 - bits.LeadingZeros32(x) }

// Len64 is bits.Len64.
func Len64(x uint64) int { return 64 - bits.LeadingZeros64(x) }

// OnesCount is bits.OnesCount.
func OnesCount(x uint) int { return bits.OnesCount64(uint64(x)) }

// OnesCount8 is bits.OnesCount8.
func OnesCount8(x uint8) int { return bits.OnesCount32(uint32(x)) }

// OnesCount16 is bits.OnesCount16.
func OnesCount16(x uint16) int { return bits.OnesCount32(uint32(x)) }

// TrailingZeros is bits.TrailingZeros.
func TrailingZeros(x uint) int { return TrailingZeros64(uint64(x)) }

// TrailingZeros8 is bits.TrailingZeros8.
func TrailingZeros8(x uint8) int { return TrailingZeros32(uint32(x) | 1<<8) }

// TrailingZeros16 is bits.TrailingZeros16.
func TrailingZeros16(x uint16) int { return TrailingZeros32(uint32(x) | 1<<16) }

// TrailingZeros32 is bits.TrailingZeros32.
func TrailingZeros32(x uint32) int { return bits.LeadingZeros32(bits.Reverse32(x)) }

// TrailingZeros64 is bits.TrailingZeros64.
func TrailingZeros64(x uint64) int { return bits.LeadingZeros64(bits.Reverse64(x)) }

// Reverse is bits.Reverse.
func Reverse(x uint) uint { return uint(bits.Reverse64(uint64(x))) }

// Reverse8 is bits.Reverse8.
func Reverse8(x uint8) uint8 { return uint8(bits.Reverse32(uint32(x)) >> 24) }

// Reverse16 is bits.Reverse16.
func Reverse16(x uint16) uint16 { return uint16(bits.Reverse32(uint32(x)) >> 16) }

// ReverseBytes is bits.ReverseBytes.
func ReverseBytes(x uint) uint { return uint(ReverseBytes64(uint64(x))) }

// ReverseBytes16 is bits.ReverseBytes16.
func ReverseBytes16(x uint16) uint16 { return x<<8 | x>>8 }

// ReverseBytes32 is bits.ReverseBytes32.
func ReverseBytes32(x uint32) uint32 {
	return RotateLeft32(x&0xff00ff00, 8) | RotateLeft32(x&0xff00ff, 24)
}

// ReverseBytes64 is bits.ReverseBytes64.
func ReverseBytes64(x uint64) uint64 {
	return uint64(ReverseBytes32(uint32(x)))<<32 | uint64(ReverseBytes32(uint32(x>>32)))
}

// RotateLeft is bits.RotateLeft.
func RotateLeft(x uint, k int) uint { return uint(RotateLeft64(uint64(x), k)) }

// RotateLeft8 is bits.RotateLeft8.
func RotateLeft8(x uint8, k int) uint8 { return x<<(uint32(k)&7) | x>>(8-uint32(k)&7) }

// RotateLeft16 is bits.RotateLeft16.
func RotateLeft16(x uint16, k int) uint16 { return x<<(uint32(k)&15) | x>>(16-uint32(k)&15) }

// RotateLeft32 is bits.RotateLeft32.
func RotateLeft32(x uint32, k int) uint32 { return x<<(uint32(k)&31) | x>>(32-uint32(k)&31) }

// RotateLeft64 is bits.RotateLeft64.
func RotateLeft64(x uint64, k int) uint64 { return x<<(uint32(k)&63) | x>>(64-uint32(k)&63) }

// Add is bits.Add.
func Add(x, y, carry uint) (sum, carryOut uint) {
	s, c := Add64(uint64(x), uint64(y), uint64(carry))
	return uint(s), uint(c)
}

// Add32 is bits.Add32.
func Add32(x, y, carry uint32) (sum, carryOut uint32) {
	wide := uint64(x) + uint64(y) + uint64(carry)
	return uint32(wide), uint32(wide >> 32)
}

// Add64 is bits.Add64.
func Add64(x, y, carry uint64) (sum, carryOut uint64) {
	part := x + y
	sum = part + carry
	return sum, one(part < x) | one(sum < part)
}

// Sub is bits.Sub.
func Sub(x, y, borrow uint) (diff, borrowOut uint) {
	d, b := Sub64(uint64(x), uint64(y), uint64(borrow))
	return uint(d), uint(b)
}

// Sub32 is bits.Sub32.
func Sub32(x, y, borrow uint32) (diff, borrowOut uint32) {
	wide := uint64(x) - uint64(y) - uint64(borrow)
	return uint32(wide), uint32(wide >> 63)
}

// Sub64 is bits.Sub64.
func Sub64(x, y, borrow uint64) (diff, borrowOut uint64) {
	part := x - y
	return part - borrow, one(x < y) | one(part < borrow)
}

func one(truth bool) uint64 {
	if truth {
		return 1
	}
	return 0
}

// Mul is bits.Mul.
func Mul(x, y uint) (hi, lo uint) {
	h, l := bits.Mul64(uint64(x), uint64(y))
	return uint(h), uint(l)
}

// Mul32 is bits.Mul32.
func Mul32(x, y uint32) (hi, lo uint32) {
	wide := uint64(x) * uint64(y)
	return uint32(wide >> 32), uint32(wide)
}

// Div is bits.Div.
func Div(hi, lo, y uint) (quo, rem uint) {
	q, r := Div64(uint64(hi), uint64(lo), uint64(y))
	return uint(q), uint(r)
}

// Div32 is bits.Div32.
func Div32(hi, lo, y uint32) (quo, rem uint32) {
	checkQuotient(uint64(hi), uint64(y))
	wide := uint64(hi)<<32 | uint64(lo)
	return uint32(wide / uint64(y)), uint32(wide % uint64(y))
}

// Div64 is bits.Div64.
func Div64(hi, lo, y uint64) (quo, rem uint64) {
	checkQuotient(hi, y)
	if hi == 0 {
		return lo / y, lo % y
	}
	// Long division, a bit at a time: the quotient enters lo as the dividend leaves it.
	for range 64 {
		carry := hi >> 63
		hi, lo = hi<<1|lo>>63, lo<<1
		if carry != 0 || hi >= y {
			hi, lo = hi-y, lo|1
		}
	}
	return lo, hi
}

func checkQuotient(hi, y uint64) {
	if y == 0 {
		panic("runtime error: integer divide by zero")
	}
	if hi >= y {
		panic("runtime error: integer overflow")
	}
}

// Rem is bits.Rem.
func Rem(hi, lo, y uint) uint { return uint(Rem64(uint64(hi), uint64(lo), uint64(y))) }

// Rem32 is bits.Rem32.
func Rem32(hi, lo, y uint32) uint32 { return uint32((uint64(hi)<<32 | uint64(lo)) % uint64(y)) }

// Rem64 is bits.Rem64.
func Rem64(hi, lo, y uint64) uint64 {
	_, rem := Div64(hi%y, lo, y)
	return rem
}
