package abi

import (
	"reflect"
	"unsafe"
)

// A Func is what a function value points to when it carries a tag. To compiled code it is an
// ordinary function; the interpreter reads the tag and skips the trip through package reflect.
type Func struct {
	code   unsafe.Pointer // forward
	target unsafe.Pointer // the function value that forward jumps to
	Tag    any
}

var forwardCode, firstStub = codeAddresses()

// Init makes f a function of type t that runs body.
func (f *Func) Init(t *Type, tag any, body func([]reflect.Value) []reflect.Value) {
	*f = Func{forwardCode, Unpack(reflect.MakeFunc(t.Reflect(), body).Interface()).Data, tag}
}

// TagOf returns the tag of a function value that is not nil, or nil if it is no *Func.
func TagOf(funcValue unsafe.Pointer) any {
	if *(*unsafe.Pointer)(funcValue) != forwardCode {
		return nil
	}
	return (*Func)(funcValue).Tag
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

func codeAddresses() (forward, stubs unsafe.Pointer)
