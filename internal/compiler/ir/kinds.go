package ir

// This file has the enumerations that the Int of a Value can hold.

// Register names a value that the hardware gives each thread, as an I32.
type Register int64

// The registers. The first four are followed by their Y and Z.
const (
	ThreadX Register = 3 * iota
	BlockX
	BlockDimX
	GridDimX
	Lane
	DynamicSharedBytes
	StackPointer // moves with the depth of calls, in either direction
)

// Along returns the register for an axis from 0 to 2, given the one for X.
func (r Register) Along(axis int) Register { return r + Register(axis) }

// Split is the reverse of Along. A register that has no axes is its own X.
func (r Register) Split() (x Register, axis int) { return r - r%3, int(r % 3) }

// Register returns the register of a Special.
func (v *Value) Register() Register { return Register(v.Int) }

// Width says how an I32 is kept in memory.
type Width int64

// The widths. Every other type is kept Whole.
const (
	Whole Width = iota
	U8
	S8
	U16
	S16
)

// Width returns the width of a load or a store.
func (v *Value) Width() Width { return Width(v.Int) }

// StoredSize returns the bytes that a value of type t and width w takes in memory.
func StoredSize(t Type, w Width) int64 { return [...]int64{t.Size(), 1, 1, 2, 2}[w] }

// AtomicKind is the operation of an Atomic.
type AtomicKind int64

// The kinds of Atomic. All but AtomicStore give the old value.
const (
	AtomicAdd AtomicKind = iota
	AtomicMin
	AtomicMax
	AtomicMinU
	AtomicMaxU
	AtomicAnd
	AtomicOr
	AtomicXor
	AtomicExchange
	AtomicCAS // old, new
	AtomicLoad
	AtomicStore
	AtomicAddF16 // on the 16 bits of a float, in an I32
	AtomicAddBF16
)

// AtomicKind returns the kind of an Atomic.
func (v *Value) AtomicKind() AtomicKind { return AtomicKind(v.Int) }

// ShuffleKind says how a Shuffle finds its source lane. One outside 0 to 31 gives the thread's own value.
type ShuffleKind int64

// The kinds of Shuffle.
const (
	ShuffleLane ShuffleKind = iota
	ShuffleUp
	ShuffleDown
	ShuffleXor
)

// ShuffleKind returns the kind of a Shuffle.
func (v *Value) ShuffleKind() ShuffleKind { return ShuffleKind(v.Int) }

// VoteKind is the question of a Vote or a BlockVote. For a block, a ballot gives the number of true votes.
type VoteKind int64

// The kinds of Vote.
const (
	VoteBallot VoteKind = iota
	VoteAny
	VoteAll
)

// VoteKind returns the kind of a Vote.
func (v *Value) VoteKind() VoteKind { return VoteKind(v.Int) }
