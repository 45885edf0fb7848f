// Package fpu names the floating-point instructions that Go has no operator for:
//
//	libdevice, devmath -> (this package) -> one PTX instruction in a kernel, or the Go body on the host
//
// The //gpu:ptx line of each function gives its opcode. The kernel compiler emits it with the
// result first and the arguments in order, and never reads the body. The simulator calls the bodies.
//
// The exact functions give the GPU's bits, but for NaN payloads. The bodies of those named Approx
// round the true value, where the hardware may be off by as much as PTX allows, so their last bits differ.
package fpu

import "embed"

// Source holds the declarations, for the kernel compiler.
//
//go:embed exact.go approx.go half.go
var Source embed.FS
