// Package ir is the kernel compiler's intermediate form:
//
//	go/ssa -> frontend -> ir -> opt -> ptxgen -> PTX
//
// It is SSA over scalars and knows neither Go nor a target. Structs are taken apart before they get
// here, and integers narrower than 32 bits are held in I32, extended as their type asks.
// Effects happen in the order of a block's values. A failed Check ends the thread, so that
// index checks do not cut the control flow graph into pieces.
//
// Values have no lists of uses. A pass replaces one by turning it into a Copy, and
// Func.ResolveCopies then updates the users. Func.Dump and Parse go to and from a text form.
package ir
