//go:build amd64 || arm64

package abi

import (
	"math/bits"
	"reflect"
	"slices"
	"sync/atomic"
	"unsafe"
)

// A Func is what a script's function value points to; its captured values follow it in memory.
// To compiled code it is an ordinary function.
type Func struct {
	code    unsafe.Pointer // forward
	reflect unsafe.Pointer // if not nil, the function value that forward jumps to
	Callee  *Callee
}

// A Callee is what all the values of one function have in common.
type Callee struct {
	// Entry is the address at which the owner's native code calls the function. It is CallGo
	// while the function has no such code.
	Entry      atomic.Uintptr
	Owner      uint64
	Convention *Convention // nil if the signature has none
	Handler    Handler
	hasFloats  bool
}

// A Handler runs the calls that compiled code makes of a Func.
type Handler interface {
	// CallWithRegisters serves a signature that travels in registers. r lies on the stack.
	CallWithRegisters(r *Registers)
	// CallWithValues serves any other, which is t.
	CallWithValues(f *Func, t *Type, args []reflect.Value) []reflect.Value
}

// NewCallee returns a Callee that has no native code.
func NewCallee(owner uint64, convention *Convention, handler Handler) *Callee {
	c := &Callee{Owner: owner, Convention: convention, Handler: handler}
	c.Entry.Store(CallGo)
	if convention != nil {
		c.hasFloats = slices.ContainsFunc(slices.Concat(convention.Args, convention.Results), Place.IsFloat)
	}
	return c
}

// Init makes f a function of type t.
func (f *Func) Init(t *Type, callee *Callee) {
	f.code, f.Callee = forwardCode, callee
	if !callee.Convention.InRegisters() {
		body := func(args []reflect.Value) []reflect.Value { return callee.Handler.CallWithValues(f, t, args) }
		f.reflect = Unpack(reflect.MakeFunc(t.Reflect(), body).Interface()).Data
	}
}

// FuncOf returns the Func that a function value is, or nil for a compiled function. It must not be nil.
func FuncOf(funcValue unsafe.Pointer) *Func {
	if *(*unsafe.Pointer)(funcValue) != forwardCode {
		return nil
	}
	return (*Func)(funcValue)
}

// FuncCode returns the first word of every Func.
func FuncCode() uintptr { return uintptr(forwardCode) }

var forwardCode, firstStub = codeAddresses()

// Current returns the calling goroutine.
func Current() *Goroutine

func codeAddresses() (forward, stubs unsafe.Pointer)

// Registers holds the arguments of a call, and then its results.
type Registers struct {
	Func *Func
	Bank *Bank
	// Pointers stands in for those of Bank.Ints that hold pointers, where the collector sees them.
	Pointers [IntRegisters]unsafe.Pointer
}

// A Bank holds the bits of the registers.
type Bank struct {
	Ints   [IntRegisters]uint64
	Floats [FloatRegisters]uint64
}

// callback is where forward goes with a call in registers. It saves those, and calls calledFunc.
func callback() //nolint:unused // only assembly can call it

var calledFunc = called //nolint:unused // likewise

// called hands a call on. Nothing may interrupt it while a pointer is only in the bank, and the
// runtime never interrupts a nosplit function.
//
//go:nosplit
//go:norace
//go:nocheckptr
func called(f *Func, bank *Bank) { //nolint:unused // see calledFunc
	var r Registers
	r.Func, r.Bank = f, bank
	convention := f.Callee.Convention
	for mask := convention.argPointers; mask != 0; mask &= mask - 1 {
		i := bits.TrailingZeros32(mask)
		r.Pointers[i] = *(*unsafe.Pointer)(unsafe.Pointer(&bank.Ints[i]))
	}
	f.Callee.Handler.CallWithRegisters((*Registers)(OnlyBorrowed(unsafe.Pointer(&r))))
	for mask := convention.resultPointers; mask != 0; mask &= mask - 1 {
		i := bits.TrailingZeros32(mask)
		bank.Ints[i] = uint64(uintptr(r.Pointers[i]))
	}
}

// OnlyBorrowed hides p from escape analysis. Whatever gets the result must not keep it.
//
//go:nosplit
//go:norace
//go:nocheckptr
func OnlyBorrowed(p unsafe.Pointer) unsafe.Pointer {
	address := uintptr(p)
	return *(*unsafe.Pointer)(unsafe.Pointer(&address))
}

// Get copies the register of p into the value at dst.
func (r *Registers) Get(p Place, dst unsafe.Pointer) {
	switch dst = unsafe.Add(dst, p.Offset); {
	case p.IsPointer():
		*(*unsafe.Pointer)(dst) = r.Pointers[p.Register]
	case p.IsFloat():
		store(dst, p.Size(), r.Bank.Floats[p.Register])
	default:
		store(dst, p.Size(), r.Bank.Ints[p.Register])
	}
}

// Set is the reverse of Get.
func (r *Registers) Set(p Place, src unsafe.Pointer) {
	switch src = unsafe.Add(src, p.Offset); {
	case p.IsPointer():
		r.Pointers[p.Register] = *(*unsafe.Pointer)(src)
	case p.IsFloat():
		r.Bank.Floats[p.Register] = load(src, p.Size())
	default:
		r.Bank.Ints[p.Register] = load(src, p.Size())
	}
}

// madeFunc is what a function value from reflect.MakeFunc points to.
type madeFunc struct {
	_    [4]uintptr
	_    *Type
	body func([]reflect.Value) []reflect.Value
}

// BodyOf returns the function that reflect.MakeFunc has wrapped to make f. Calling that saves a
// third of the time and of the stack of an interpreted call.
func BodyOf(f func()) func([]reflect.Value) []reflect.Value {
	return (*(**madeFunc)(unsafe.Pointer(&f))).body
}
