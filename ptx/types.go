package ptx

// Type is a PTX type, spelled as in PTX without the dot.
type Type string

// The types that registers and variables can have, and the alternate float
// formats that live in registers of a bit type.
const (
	Pred   Type = "pred"
	B8     Type = "b8"
	B16    Type = "b16"
	B32    Type = "b32"
	B64    Type = "b64"
	B128   Type = "b128"
	U8     Type = "u8"
	U16    Type = "u16"
	U32    Type = "u32"
	U64    Type = "u64"
	S8     Type = "s8"
	S16    Type = "s16"
	S32    Type = "s32"
	S64    Type = "s64"
	F16    Type = "f16"
	F16x2  Type = "f16x2"
	F32    Type = "f32"
	F64    Type = "f64"
	BF16   Type = "bf16"
	BF16x2 Type = "bf16x2"
	TF32   Type = "tf32"
)

// Bits returns the width of t, or 0 if t is no type. An opaque type, such as
// texref, counts as its 64-bit handle.
func (t Type) Bits() int {
	switch t {
	case Pred, "b1":
		return 1
	case "u2", "s2":
		return 2
	case "u4", "s4":
		return 4
	case B8, U8, S8, "e4m3", "e5m2":
		return 8
	case B16, U16, S16, F16, BF16, "e4m3x2", "e5m2x2":
		return 16
	case B32, U32, S32, F32, F16x2, BF16x2, TF32, "u16x2", "s16x2":
		return 32
	case B64, U64, S64, F64, "texref", "samplerref", "surfref":
		return 64
	case B128:
		return 128
	}
	return 0
}

// Size returns the bytes that a value of type t takes in memory.
func (t Type) Size() int { return (t.Bits() + 7) / 8 }

// Signed reports whether t is a signed integer type.
func (t Type) Signed() bool {
	switch t {
	case "s2", "s4", S8, S16, S32, S64, "s16x2":
		return true
	}
	return false
}

// Float reports whether t is a floating-point type, packed or not.
func (t Type) Float() bool {
	switch t {
	case F16, F16x2, F32, F64, BF16, BF16x2, TF32, "e4m3", "e5m2", "e4m3x2", "e5m2x2":
		return true
	}
	return false
}

// untyped reports whether t is one of the bit types.
func (t Type) untyped() bool {
	switch t {
	case B8, B16, B32, B64, B128:
		return true
	}
	return false
}

func (t Type) packedIntegers() bool { return t == "u16x2" || t == "s16x2" }
