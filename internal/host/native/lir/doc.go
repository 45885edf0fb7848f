// Package lir is the low-level form of host code, and all that turns it into machine code but the
// encoding of instructions:
//
//	native (go/ssa) -> Builder -> simplify, promote, branches -> expand -> registers -> Assembler
//
// It is in SSA form, and has only values that fit a register. Integers of all widths are kept
// extended to 64 bits. The collector sees a value of type Pointer whenever Go is called, so that
// must be nil or point into an object from the moment that it is made.
package lir
