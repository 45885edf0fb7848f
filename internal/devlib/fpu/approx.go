package fpu

import "math"

// flush replaces a subnormal number with a zero of its sign, as the .ftz instructions do.
func flush(x float32) float32 {
	if Abs32(x) < 0x1p-126 {
		return WithSign32(x, 0)
	}
	return x
}

// Exp2Approx32 returns 2**x within 2 ulp. Subnormal results become zero.
//
//gpu:ptx ex2.approx.ftz.f32
func Exp2Approx32(x float32) float32 { return flush(float32(math.Exp2(float64(x)))) }

// Log2Approx32 returns the binary logarithm, within 2**-22 on (0.5, 2) and a relative 2**-22
// elsewhere. Subnormal arguments count as zero.
//
//gpu:ptx lg2.approx.ftz.f32
func Log2Approx32(x float32) float32 { return float32(math.Log(float64(flush(x))) * math.Log2E) }

// RcpApprox32 returns 1/x within 1 ulp. Subnormal arguments and results count as zero.
//
//gpu:ptx rcp.approx.ftz.f32
func RcpApprox32(x float32) float32 { return flush(1 / flush(x)) }

// RsqrtApprox32 returns 1/sqrt(x) within a relative 2**-22.9. Subnormal arguments count as zero.
//
//gpu:ptx rsqrt.approx.ftz.f32
func RsqrtApprox32(x float32) float32 { return RsqrtSubnormalApprox32(flush(x)) }

// RsqrtSubnormalApprox32 is RsqrtApprox32 for subnormal arguments too, at three more instructions.
//
//gpu:ptx rsqrt.approx.f32
func RsqrtSubnormalApprox32(x float32) float32 { return float32(1 / math.Sqrt(float64(x))) }

// SqrtApprox32 returns the square root within a relative 2**-23. Subnormal arguments count as zero.
//
//gpu:ptx sqrt.approx.ftz.f32
func SqrtApprox32(x float32) float32 { return Sqrt32(flush(x)) }

// SinApprox32 returns the sine, within 2**-20.5 for |x| up to 2π.
//
//gpu:ptx sin.approx.ftz.f32
func SinApprox32(x float32) float32 { return float32(math.Sin(float64(flush(x)))) }

// CosApprox32 returns the cosine, within 2**-20.5 for |x| up to 2π.
//
//gpu:ptx cos.approx.ftz.f32
func CosApprox32(x float32) float32 { return float32(math.Cos(float64(x))) }

// TanhApprox32 returns the hyperbolic tangent within a relative 2**-11. It needs sm_75.
//
//gpu:ptx tanh.approx.f32
func TanhApprox32(x float32) float32 { return float32(math.Tanh(float64(x))) }

// DivApprox32 returns a * (1/b), within 2 ulp for |b| from 2**-126 to 2**126. Subnormal arguments
// and results count as zero.
//
//gpu:ptx div.approx.ftz.f32
func DivApprox32(a, b float32) float32 { return flush(flush(a) * RcpApprox32(b)) }

// highWord keeps what the float64 approximations read and write: the upper 32 bits of a normal number.
func highWord(x float64) float64 {
	switch {
	case x != x:
		return x
	case math.Abs(x) < 0x1p-1022:
		return math.Copysign(0, x)
	}
	return math.Float64frombits(math.Float64bits(x) >> 32 << 32)
}

// RcpApprox64 returns 1/x to about 20 bits. Subnormal arguments and results count as zero.
//
//gpu:ptx rcp.approx.ftz.f64
func RcpApprox64(x float64) float64 { return highWord(1 / highWord(x)) }

// RsqrtApprox64 returns 1/sqrt(x) to about 20 bits. Subnormal arguments count as zero.
//
//gpu:ptx rsqrt.approx.ftz.f64
func RsqrtApprox64(x float64) float64 { return highWord(1 / math.Sqrt(highWord(x))) }
