//go:build amd64 || arm64

package abi

import (
	"sync/atomic"
	"unsafe"
)

// Go's runtime knows nothing of code that is made in the process. So that code runs inside the
// frame of Enter, never moves the stack pointer, and returns to Enter for each call of a Go
// function, which then has an ordinary caller. Its own frames lie in two arrays: pointers in one on
// the goroutine's stack, where the collector sees them, and all else in one of words.
//
// A call puts its return address in the first word of the callee's frame. Arguments and results
// travel as Go passes them, so one call sequence serves native code and Go alike.

// A Context is the state of native code that has been entered.
type Context struct {
	Words        uintptr // the address of the innermost frame of words, as of the last return to Enter
	Pointers     uintptr // the offset of the innermost frame of pointers, likewise
	WordsEnd     uintptr
	PointerBytes uintptr // the size of their array
	Stopped      *atomic.Bool
}

// A Reason is why native code returns to Enter.
type Reason uintptr

// The reasons. Enter deals with the first two itself.
const (
	GoCall     Reason = iota // unless the Context is stopped, which is checked again afterwards
	HelperCall               // a call that is part of one step: a stop meanwhile only takes the fuel away
	Returned
	OutOfFuel
	Failed // or stopped
)

// The frame of Enter starts with the argument area, which has room for the callee's spilled
// registers too. These are the offsets of what follows it.
const (
	WordsEndOffset     = MaxStackBytes + 8*(IntRegisters+FloatRegisters)
	PureWordsEndOffset = WordsEndOffset + 8 // the same, except under TryPure
	PointersEndOffset  = PureWordsEndOffset + 8
	ContextOffset      = PointersEndOffset + 8
	fuelOffset         = ContextOffset + 8
)

// Fuel is roughly the number of instructions after which native code lets the runtime have a turn.
const Fuel = 1 << 18

// Enter jumps to native code, with arg as its first argument. pointers is the array on the stack.
//
//go:noescape
func Enter(c *Context, code uintptr, pointers, arg unsafe.Pointer) Reason

// The room that TryPure has for frames, in bytes.
const PureWords, PurePointers = 512, 256

// TryPure is Enter for pure code, which writes nothing but its frames, and so can be dropped at any
// point and run again. Nothing interrupts it, so it needs no Context and hides its pointers. It gives
// up if the code needs Go, or calls a function that is not pure: such a one finds no room.
//
//go:noescape
func TryPure(code uintptr, arg unsafe.Pointer) (returned bool)

// CallGo can stand where the address of native code is expected, and calls the function value
// in the closure register. Leave is the return address of the outermost frame.
var CallGo, Leave = exitAddresses()

func exitAddresses() (callGo, leave uintptr)

// WriteBarrier returns the address of a 32-bit flag. While that is zero, which can change only
// during a call of Go, pointers may be stored in the heap as numbers are.
func WriteBarrier() uintptr { return uintptr(unsafe.Pointer(&writeBarrier)) }
