// Package libdevice is C's math library for kernels, in float64 (Exp) and float32 (Expf). The
// same functions work on the host.
//
// They are ordinary Go, which the kernel compiler compiles along with the kernel that calls them:
//
//	mathgen -> coefficients -> (this package) -> compile -> PTX
//
// Each function's error is within the bound that CUDA gives for its namesake, in units in the last
// place (ulp) of the true value. Zeros, infinities and NaN follow Annex F of C99; no function sets
// an error number or a flag. docs/performance.md has the measured errors and speeds.
package libdevice

// The code is written for a GPU. Float32 functions use no float64. A short if is meant to become a
// select, and rare arguments go to functions marked gpu:noinline. Every fused multiply-add is
// spelled out, and a product that must be rounded first is wrapped in a conversion, so that all
// targets round alike.

//go:generate go run github.com/gpurepl/gpurepl/internal/tools/mathgen
