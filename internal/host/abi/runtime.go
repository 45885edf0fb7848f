package abi

import "unsafe"

// The runtime offers each of these functions to other packages by this name.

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

//go:linkname makemap runtime.makemap
func makemap(t *Type, hint int, buffer unsafe.Pointer) unsafe.Pointer

//go:linkname mapaccess2 runtime.mapaccess2
func mapaccess2(t *Type, m, key unsafe.Pointer) (unsafe.Pointer, bool)

//go:linkname mapassign runtime.mapassign
func mapassign(t *Type, m, key unsafe.Pointer) unsafe.Pointer

//go:linkname mapaccess2Fast32 runtime.mapaccess2_fast32
func mapaccess2Fast32(t *Type, m unsafe.Pointer, key uint32) (unsafe.Pointer, bool)

//go:linkname mapaccess2Fast64 runtime.mapaccess2_fast64
func mapaccess2Fast64(t *Type, m unsafe.Pointer, key uint64) (unsafe.Pointer, bool)

//go:linkname mapaccess2FastString runtime.mapaccess2_faststr
func mapaccess2FastString(t *Type, m unsafe.Pointer, key string) (unsafe.Pointer, bool)

//go:linkname mapassignFast32 runtime.mapassign_fast32
func mapassignFast32(t *Type, m unsafe.Pointer, key uint32) unsafe.Pointer

//go:linkname mapassignFast64 runtime.mapassign_fast64
func mapassignFast64(t *Type, m unsafe.Pointer, key uint64) unsafe.Pointer

//go:linkname mapassignFastString runtime.mapassign_faststr
func mapassignFastString(t *Type, m unsafe.Pointer, key string) unsafe.Pointer

//go:linkname mapdelete runtime.mapdelete
func mapdelete(t *Type, m, key unsafe.Pointer)

//go:linkname mapiterinit runtime.mapiterinit
func mapiterinit(t *Type, m unsafe.Pointer, it *MapIterator)

//go:linkname mapiternext runtime.mapiternext
func mapiternext(it *MapIterator)

//go:linkname writeBarrier runtime.writeBarrier
var writeBarrier struct {
	_ [4]byte
	_ uint64
}

// A Goroutine is the start of the runtime's record of a goroutine. Its address identifies the
// goroutine for as long as that runs.
type Goroutine struct{ _, stackTop uintptr }

// StackUsed returns the depth in bytes of the stack of g, which must be the calling goroutine.
func (g *Goroutine) StackUsed() uintptr {
	var here byte
	return g.stackTop - uintptr(unsafe.Pointer(&here))
}

// DepthOf returns a number that stands for an address in the stack of g, wherever that moves.
//
//go:nosplit
//go:norace
func (g *Goroutine) DepthOf(p unsafe.Pointer) uintptr { return g.stackTop - uintptr(p) }

// AtDepth is the reverse of DepthOf. g must be the calling goroutine.
//
//go:nosplit
//go:norace
//go:nocheckptr
func (g *Goroutine) AtDepth(depth uintptr) unsafe.Pointer {
	address := g.stackTop - depth
	return *(*unsafe.Pointer)(unsafe.Pointer(&address))
}
