package gpu

import (
	"math"

	"github.com/gpurepl/gpurepl/internal/devlib/fpu"
)

// Asm runs inline PTX, which must be a constant, and returns its result. In the text, %0 is the
// result and the arguments follow from %1. If T is a struct, its fields come first, one number each.
//
//	hi := gpu.Asm[uint32]("mul.hi.u32 %0, %1, %2;", a, b)
//
// A bool is a predicate, a float an .f32 or .f64, and a pointer a generic address. Integers and the
// half types are .b16, .b32 or .b64. The operands are checked when the kernel is compiled.
func Asm[T any](ptx string, args ...any) T { panic(onHost("Asm")) }

// AsmDo is Asm without a result: the arguments are numbered from %0.
func AsmDo(ptx string, args ...any) { panic(onHost("AsmDo")) }

// Unroll asks for the innermost loop around the call to be unrolled n times. The constant n is 1
// to keep the loop as it is, and 0 to unroll all of a constant number of iterations.
// On the host it does nothing.
func Unroll(n int) {}

// FastExp is the hardware's approximation of e**x, like CUDA's __expf. As with all Fast functions,
// subnormal numbers count as zero, and the host and the simulator may differ from a GPU in the last bits.
func FastExp(x float32) float32 { return fpu.Exp2Approx32(x * math.Log2E) }

// FastExp2 is the hardware's approximation of 2**x.
func FastExp2(x float32) float32 { return fpu.Exp2Approx32(x) }

// FastLog is the hardware's approximation of the natural logarithm, like CUDA's __logf.
func FastLog(x float32) float32 { return fpu.Log2Approx32(x) * math.Ln2 }

// FastLog2 is the hardware's approximation of the binary logarithm.
func FastLog2(x float32) float32 { return fpu.Log2Approx32(x) }

// FastPow is the hardware's approximation of x**y for positive x, like CUDA's __powf.
func FastPow(x, y float32) float32 { return fpu.Exp2Approx32(y * fpu.Log2Approx32(x)) }

// FastSin is the hardware's approximation of the sine, which is good between -Pi and Pi.
func FastSin(x float32) float32 { return fpu.SinApprox32(x) }

// FastCos is the hardware's approximation of the cosine, which is good between -Pi and Pi.
func FastCos(x float32) float32 { return fpu.CosApprox32(x) }

// FastDiv is the hardware's approximation of x/y, like CUDA's __fdividef.
func FastDiv(x, y float32) float32 { return fpu.DivApprox32(x, y) }

// FastSqrt is the hardware's approximation of the square root.
func FastSqrt(x float32) float32 { return fpu.SqrtApprox32(x) }

// FastRsqrt is the hardware's approximation of 1/sqrt(x).
func FastRsqrt(x float32) float32 { return fpu.RsqrtApprox32(x) }

// FastCMul returns a * b, computed in float32. The operator keeps Go's bits, which take float64.
func FastCMul(a, b complex64) complex64 {
	return complex(fpu.FMA32(real(a), real(b), -imag(a)*imag(b)), fpu.FMA32(real(a), imag(b), imag(a)*real(b)))
}
