package abi

import "unsafe"

// The runtime marks each of these functions as one whose name and signature must stay.

//go:linkname addReflectOff reflect.addReflectOff
func addReflectOff(p unsafe.Pointer) int32

//go:linkname unsafeNew reflect.unsafe_New
func unsafeNew(t *Type) unsafe.Pointer

//go:linkname typedmemmove reflect.typedmemmove
//go:noescape
func typedmemmove(t *Type, dst, src unsafe.Pointer)

//go:linkname typedmemclr reflect.typedmemclr
//go:noescape
func typedmemclr(t *Type, p unsafe.Pointer)

//go:linkname typedslicecopy reflect.typedslicecopy
//go:noescape
func typedslicecopy(elem *Type, dst, src Slice) int

//go:linkname makeslice runtime.makeslice
func makeslice(elem *Type, length, capacity int) unsafe.Pointer

//go:linkname growslice runtime.growslice
func growslice(data unsafe.Pointer, length, oldCapacity, added int, elem *Type) Slice

//go:linkname getitab runtime.getitab
func getitab(iface, t *Type, mayFail bool) *Table

//go:linkname mapaccess2 runtime.mapaccess2
func mapaccess2(t *Type, m, key unsafe.Pointer) (unsafe.Pointer, bool)

//go:linkname mapassign runtime.mapassign
func mapassign(t *Type, m, key unsafe.Pointer) unsafe.Pointer

//go:linkname mapdelete runtime.mapdelete
func mapdelete(t *Type, m, key unsafe.Pointer)

// A Goroutine is the start of the runtime's record of a goroutine. Its address identifies the
// goroutine for as long as that runs.
type Goroutine struct{ _, stackTop uintptr }

// Current returns the calling goroutine.
func Current() *Goroutine

// StackUsed returns the depth in bytes of the stack of g, which must be the calling goroutine.
func (g *Goroutine) StackUsed() uintptr {
	var here byte
	return g.stackTop - uintptr(unsafe.Pointer(&here))
}
