// Package standard is Go source that the kernel compiler compiles in place of parts of the standard library:
//
//	go/ssa -> frontend (finds cmplx.Sqrt as CmplxSqrt) -> ir
//
// Unlike the rest of the device library it keeps its index checks, since callers can get them wrong.
// None of it recurses or needs a heap.
package standard

import "embed"

// Source holds the functions, for the compiler.
//
//go:embed binary.go cmplx.go errors.go sort.go utf8.go
var Source embed.FS
