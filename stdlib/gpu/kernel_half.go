package gpu

import (
	"fmt"

	"github.com/gpurepl/gpurepl/internal/devlib/fpu"
)

// The two types are structs so that a + b does not compile as integer arithmetic, and their fields
// differ so that one does not convert to the other. Div rounds to float32 first, which has over
// twice their digits and so changes nothing.

const halfSign = 0x8000

// Float16 is an IEEE binary16 number: 11 significant bits, and at most 65504. Each operation
// rounds once, and gives the same bits on the host and on every device, NaN payloads aside. == compares bits.
type Float16 struct{ f16 uint16 }

// ToFloat16 returns the Float16 nearest to x, or of two the even one.
func ToFloat16(x float32) Float16 { return Float16{fpu.ToF16(x)} }

// Float16FromBits returns the number with these bits.
func Float16FromBits(b uint16) Float16 { return Float16{b} }

// Float32 returns x exactly.
func (x Float16) Float32() float32 { return fpu.FromF16(x.f16) }

// Bits returns the bits of x.
func (x Float16) Bits() uint16 { return x.f16 }

// String returns x as its float32 prints.
func (x Float16) String() string { return fmt.Sprint(x.Float32()) }

// Add returns x + y.
func (x Float16) Add(y Float16) Float16 { return Float16{fpu.AddF16(x.f16, y.f16)} }

// Sub returns x - y.
func (x Float16) Sub(y Float16) Float16 { return Float16{fpu.SubF16(x.f16, y.f16)} }

// Mul returns x * y. It is never fused with a later Add.
func (x Float16) Mul(y Float16) Float16 { return Float16{fpu.MulF16(x.f16, y.f16)} }

// Div returns x / y.
func (x Float16) Div(y Float16) Float16 { return ToFloat16(x.Float32() / y.Float32()) }

// FMA returns x*y + z, rounded once.
func (x Float16) FMA(y, z Float16) Float16 { return Float16{fpu.FMAF16(x.f16, y.f16, z.f16)} }

// Neg returns -x.
func (x Float16) Neg() Float16 { return Float16{x.f16 ^ halfSign} }

// Less reports whether x < y, which is false if either is NaN.
func (x Float16) Less(y Float16) bool { return x.Float32() < y.Float32() }

// BFloat16 is the upper half of a float32: the same range, with 8 significant bits.
// It has the methods and the guarantees of Float16.
type BFloat16 struct{ bf16 uint16 }

// ToBFloat16 returns the BFloat16 nearest to x, or of two the even one.
func ToBFloat16(x float32) BFloat16 { return BFloat16{fpu.ToBF16(x)} }

// BFloat16FromBits returns the number with these bits.
func BFloat16FromBits(b uint16) BFloat16 { return BFloat16{b} }

// Float32 returns x exactly.
func (x BFloat16) Float32() float32 { return fpu.FromBF16(x.bf16) }

// Bits returns the bits of x.
func (x BFloat16) Bits() uint16 { return x.bf16 }

// String returns x as its float32 prints.
func (x BFloat16) String() string { return fmt.Sprint(x.Float32()) }

// Add returns x + y.
func (x BFloat16) Add(y BFloat16) BFloat16 { return BFloat16{fpu.AddBF16(x.bf16, y.bf16)} }

// Sub returns x - y.
func (x BFloat16) Sub(y BFloat16) BFloat16 { return BFloat16{fpu.SubBF16(x.bf16, y.bf16)} }

// Mul returns x * y. It is never fused with a later Add.
func (x BFloat16) Mul(y BFloat16) BFloat16 { return BFloat16{fpu.MulBF16(x.bf16, y.bf16)} }

// Div returns x / y.
func (x BFloat16) Div(y BFloat16) BFloat16 { return ToBFloat16(x.Float32() / y.Float32()) }

// FMA returns x*y + z, rounded once.
func (x BFloat16) FMA(y, z BFloat16) BFloat16 { return BFloat16{fpu.FMABF16(x.bf16, y.bf16, z.bf16)} }

// Neg returns -x.
func (x BFloat16) Neg() BFloat16 { return BFloat16{x.bf16 ^ halfSign} }

// Less reports whether x < y, which is false if either is NaN.
func (x BFloat16) Less(y BFloat16) bool { return x.Float32() < y.Float32() }
