// Package status lays out the record in which a launch reports its faults and its output:
//
//	ptxgen (writes it) -> device or simulator -> gpurt (reads it)
package status

// Record is the status record of one launch, as it lies in device memory. The runtime zeroes it,
// sets Notify and the output buffer, and passes its address as the Status input. Kernels touch it
// only with atomics, and only when they fault, print or use SyncGrid. Code given a zero address traps
// on a fault.
type Record struct {
	Faults uint64 // how many threads faulted
	// Words holds the first fault without a lock. Each word is the atomic maximum of
	// ^key<<16 | 16 bits of payload, so the lowest thread key wins in all of them alike.
	Words [FaultWords]uint64
	// Notify is zero or the device address of a 32-bit flag, which a fault sets to 1.
	// With the flag in mapped host memory, a wait reads no record unless something faulted.
	Notify uint64
	Output uint64 // device address of the output buffer
	Cap    uint64 // its size in bytes
	// Used is the bytes asked for so far. A call that would pass Cap is dropped; if it starts at
	// least PrintHeader bytes before Cap, it writes a header with the site EndOfOutput.
	Used    uint64
	Dropped uint64 // how many calls were dropped
	// Blocks and Rounds are the barrier for the whole launch. The last block to end zeroes Blocks.
	Blocks, Rounds uint64
}

// Offsets of Record's fields, for the compiler.
const (
	RecordFaults  = 0
	RecordWords   = 8
	RecordNotify  = RecordWords + 8*FaultWords
	RecordOutput  = RecordNotify + 8
	RecordCap     = RecordOutput + 8
	RecordUsed    = RecordCap + 8
	RecordDropped = RecordUsed + 8
	RecordBlocks  = RecordDropped + 8
	RecordRounds  = RecordBlocks + 8
	RecordSize    = RecordRounds + 8
)

const (
	// FaultWords is the number of 16-bit pieces of a fault: two of the site, four of each operand.
	FaultWords = 10
	// KeyBits is the width of a thread's key, which is its block's number times the block's size
	// plus its number in the block. Under gpu.For that is the index.
	KeyBits = 48
	// PrintHeader is the size of what starts each print record: the key and the site, 8 bytes each.
	PrintHeader = 16
	// EndOfOutput is the site of the header after the last whole record of a full buffer.
	EndOfOutput = 1<<64 - 1
	// Symbol names the 64-bit global in which a Go function that PTX calls finds the address
	// of its Record, and the last parameter of a Go kernel. A linked function's symbol is
	// Symbol + "_" + Code.Entry.
	Symbol = "gpurepl_status"
)

// A Fault is the first fault of a launch.
type Fault struct {
	Key  uint64
	Site int
	X, Y int64 // operands, whose meaning depends on the site's kind
}

// First decodes the first fault. Faults must not be zero.
func (r *Record) First() Fault {
	piece := func(words []uint64) (v uint64) {
		for i, w := range words {
			v |= w & 0xffff << (16 * i)
		}
		return v
	}
	return Fault{
		Key:  ^r.Words[0] >> (64 - KeyBits),
		Site: int(piece(r.Words[:2])),
		X:    int64(piece(r.Words[2:6])),
		Y:    int64(piece(r.Words[6:])),
	}
}
