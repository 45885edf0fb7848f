// Package support is Go source that the kernel compiler compiles in place of package math/bits and
// of the parts of Go's run time that kernels need:
//
//	go/ssa -> frontend (calls these by name) -> ir
//
// The functions of math/bits that are missing here are single instructions.
package support

import "embed"

// Source holds the functions, for the compiler.
//
//go:embed bits.go runtime.go
var Source embed.FS
