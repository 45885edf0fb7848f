package abi

import (
	"sync"
	"unsafe"
)

// ReceiverIn returns the address of the receiver in a compiled method value, where it follows the code's address.
func ReceiverIn(value unsafe.Pointer) unsafe.Pointer {
	return unsafe.Add(value, unsafe.Sizeof(uintptr(0)))
}

type specimen [3]uint16

func (specimen) method() {}

// FindsReceivers checks ReceiverIn on a method value that this program's compiler has made.
var FindsReceivers = sync.OnceValue(func() bool {
	receiver := specimen{0x6770, 0x7572, 0x6570}
	return *(*specimen)(ReceiverIn(Unpack(receiver.method).Data)) == receiver
})
