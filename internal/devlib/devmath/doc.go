// Package devmath is Go's package math as kernels get it:
//
//	math.X in a kernel -> compile -> (this package).X -> libdevice
//
// It has every function of package math, with the same signature and special cases, but for those
// that the compiler turns into single instructions: Abs, Ceil, Copysign, FMA, Floor, RoundToEven,
// Sqrt, Trunc and the conversions to and from bits. Only those may be called on package math here.
// Package math documents them all.
package devmath

import "embed"

// Source holds the functions, for the kernel compiler.
//
//go:embed elementary.go format.go erfinv.go bessel.go
var Source embed.FS
