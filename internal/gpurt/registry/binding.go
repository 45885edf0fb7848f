package registry

import (
	"runtime"
	"sync"
	"unsafe"
	"weak"
)

// The method value of a type parameter is a closure that the compiler writes, so it can have no probe.
// gpurepl build has it noted where it is made instead:
//
//	gpu.For(n, Bound(k.Run, file, k, "Run"))

// A Binding is what such a value was made of.
type Binding struct {
	File     Part
	Receiver any
	Method   string

	value weak.Pointer[byte] // tells it from a later object at the same address
}

var bindings sync.Map // the address of a function value, to its *Binding

// Bind notes what a function value was made of, for as long as that lives.
func Bind(value unsafe.Pointer, b *Binding) {
	b.value = weak.Make((*byte)(value))
	bindings.Store(uintptr(value), b)
	runtime.AddCleanup((*byte)(value), func(address uintptr) { bindings.CompareAndDelete(address, b) }, uintptr(value))
}

// BindingOf returns what Bind has noted, or nil.
func BindingOf(value unsafe.Pointer) *Binding {
	if b, ok := bindings.Load(uintptr(value)); ok && b.(*Binding).value.Value() == (*byte)(value) {
		return b.(*Binding)
	}
	return nil
}
