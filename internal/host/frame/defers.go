package frame

import (
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/host/abi"
)

// Defers says where a frame keeps the calls that its function has deferred.
type Defers struct {
	Pending   uintptr // the offset of a word with a bit for each of the Calls that is still to be made
	Calls     []DeferredCall
	Recovered uintptr // the address of the code that returns after a recovery
}

// A DeferredCall is one defer statement.
type DeferredCall struct {
	// Defer runs the statement for the activation of c, given a Record with its operands.
	Defer  func(c *abi.Context, record unsafe.Pointer) bool
	Record *abi.Type
	Cells  []Cell
}

// A Cell holds one scalar of a record.
type Cell struct {
	abi.Scalar
	At uintptr // in the frame of pointers if it is one, or else in that of words
}

// Gather returns a new Record with the operands that a frame holds.
func (d *DeferredCall) Gather(words, pointers unsafe.Pointer) unsafe.Pointer {
	record := d.Record.New()
	for _, cell := range d.Cells {
		if field := unsafe.Add(record, cell.Offset); cell.IsPointer() {
			*(*unsafe.Pointer)(field) = *(*unsafe.Pointer)(unsafe.Add(pointers, cell.At))
		} else {
			held := unsafe.Slice((*byte)(unsafe.Add(words, cell.At)), cell.Size())
			copy(unsafe.Slice((*byte)(field), len(held)), held)
		}
	}
	return record
}
