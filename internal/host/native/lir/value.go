package lir

import (
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/host/abi"
	"github.com/gpurepl/gpurepl/internal/host/frame"
)

// A Type says which registers and which part of a frame can hold a value.
type Type uint8

// The types.
const (
	Void Type = iota
	Int
	Pointer
	Float32
	Float64
)

// IsFloat reports whether t is one of the floating-point types.
func (t Type) IsFloat() bool { return t >= Float32 }

// A Width is the size and the sign of an integer in memory.
type Width uint8

// The widths. Whole is also that of pointers and floats.
const (
	Whole Width = iota
	U8
	S8
	U16
	S16
	U32
	S32
)

// Bits returns the size of an integer of that width.
func (w Width) Bits() int { return [...]int{64, 8, 8, 16, 16, 32, 32}[w] }

// Signed reports whether a narrow integer is extended with its sign.
func (w Width) Signed() bool { return w == S8 || w == S16 || w == S32 }

// An Op is what a Value computes or does. The comments name its Args in order.
type Op uint8

// The operations.
const (
	Const       Op = iota // Int has the bits; it belongs to no block
	Local                 // the address Int bytes into the frame of words; it belongs to no block
	PointerCell           // the address Int bytes into the frame of pointers, only to load and store; likewise
	Phi                   // one for each predecessor

	Add // x, y; these four also take floats
	Sub
	Mul
	Div // y is not 0, and the least integer divided by -1 is itself
	Rem
	DivUnsigned
	RemUnsigned
	MulHigh
	MulHighUnsigned
	And
	Or
	Xor
	ShiftLeft // x, n; n is below 64
	ShiftRight
	ShiftRightSigned
	RotateRight   // x, n; modulo 64
	Extend        // x, from its low Width
	LeadingZeros  // x
	TrailingZeros // x
	OnesCount     // x
	ReverseBytes  // x

	Negate      // x; this group takes floats
	Abs         // x
	Sqrt        // x
	Floor       // x
	Ceil        // x
	Trunc       // x
	RoundToEven // x
	Min         // x, y, as Go's built-in
	FusedMulAdd // x, y, z

	Convert     // x, between the floats, or between one and int64 as Go converts on this processor
	Reinterpret // x, with the same bits
	Compare     // x, y; 1 if Cond holds, else 0
	Select      // x, y, a, b; a if Cond holds, else b
	Offset      // base [, index]; the address base + index*Scale + Int

	Load  // base [, index], as for Offset
	Alloc // a zero variable of type Shape

	// The rest are never merged, and all but the first two are never dropped.

	Result    // the register at Int of the Call before it, or of the function's caller; see Closure
	Arguments // the address of the argument area, until the next call
	Store     // value, base [, index]
	Check     // x, y, and the arguments of Call, which is made and does not return unless Cond holds
	Call      // the closure, the address of the code, and the arguments in registers
	Keep      // x, which the collector must see until here
	Poll      // burns Int of fuel

	// One of these ends each block.

	Jump
	If      // x, y; to the first successor if Cond holds
	Burn    // takes Int from the fuel; to the first successor if any is left
	Reenter // to the first successor; Go can start the second, when nothing is in a register
	Return  // the results in registers, as Call.Convention has them
	Nowhere // after a call that does not return
)

// Closure is the Int of the Result that is a function's own value.
const Closure = -1

// A Cond compares two values. On floats, Ge means "not Lt" and Gt means "not Le", so they hold for NaN.
type Cond uint8

// The conditions, each beside its negation.
const (
	Eq Cond = iota
	Ne
	Lt
	Ge
	Le
	Gt
	Below
	AboveOrEq
	BelowOrEq
	Above
)

// Not returns the negation of c.
func (c Cond) Not() Cond { return c ^ 1 }

// mirrored returns the condition for exchanged integers.
func (c Cond) mirrored() Cond {
	return [...]Cond{Eq, Ne, Gt, Le, Ge, Lt, Above, BelowOrEq, AboveOrEq, Below}[c]
}

// A Value is an instruction and its result.
type Value struct {
	Op      Op
	Type    Type
	Width   Width
	Cond    Cond
	Scale   uint8
	Barrier bool // a Store of a pointer where the collector looks
	Boxes   bool // an Alloc of one scalar, which only the Store after it writes
	Int     int64
	Args    []*Value
	Call    *Callee
	Shape   *abi.Type
	Source  *frame.Source

	id      int
	block   *Block
	forward *Value // what has taken its place
}

// A Callee says how a Call is made.
type Callee struct {
	// Native code is jumped to. Otherwise the call returns to abi.Enter with the Reason.
	Native     bool
	Reason     abi.Reason
	Convention *abi.Convention
	Borrows    uint64         // the Args of which it keeps no copy, a bit for each
	Function   unsafe.Pointer // for a Check, the function value to call
}

// IsConst reports whether v is the integer or the pointer n.
func (v *Value) IsConst(n int64) bool { return v.Op == Const && v.Int == n && !v.Type.IsFloat() }

// InPlainVariable reports whether v points into an Alloc that holds no pointers.
func (v *Value) InPlainVariable() bool { return v.base().Op == Alloc && !v.base().Shape.HasPointers() }

// base returns the address of which v is an Offset, or v.
func (v *Value) base() *Value {
	for v.Op == Offset {
		v = v.Args[0]
	}
	return v
}

// floating reports whether v belongs to no block, and is made wherever it is needed.
func (v *Value) floating() bool { return v.Op <= PointerCell }

// address returns the Args of a Load, a Store or an Offset that make up its address.
func (v *Value) address() []*Value {
	if v.Op == Store {
		return v.Args[1:]
	}
	return v.Args
}

func (v *Value) current() *Value {
	for v.forward != nil {
		v = v.forward
	}
	return v
}

// updateArgs replaces each argument that something has taken the place of.
func (v *Value) updateArgs() {
	for i, arg := range v.Args {
		v.Args[i] = arg.current()
	}
}

// A Block is a sequence of values that runs from its start to its End.
type Block struct {
	Phis, Values []*Value
	End          *Value
	Preds, Succs []*Block
	Cold         bool // it seldom runs

	index       int // in Func.Blocks, or -1 if it cannot be reached
	dominator   *Block
	enter, exit int // of a walk over the dominator tree
	loop        *loop
}

// A Func is one unit of native code.
type Func struct {
	Blocks []*Block // the entry first
	// Convention is that of a function that native code calls, which checks that its frame fits.
	// Any other is entered from Go with one pointer.
	Convention *abi.Convention
	// Padding is added to the frame, to count memory that each call takes elsewhere.
	Padding uintptr
	// Defers, if not nil, gets the address of what follows a Reenter.
	Defers *frame.Defers

	keeps        []unsafe.Pointer
	values       int
	constants    map[constant]*Value
	localBytes   int64
	scratch      int64 // where that starts, once it has
	pointerCells int
}

type constant struct {
	op   Op
	typ  Type
	bits int64
}

// headerBytes is the room for the return address at the start of each frame of words.
const headerBytes = 8

// NewBlock returns a block that nothing leads to yet.
func (f *Func) NewBlock() *Block {
	b := new(Block)
	f.Blocks = append(f.Blocks, b)
	return b
}

// NewPhi adds a phi to b. Each jump to b must add an argument to it.
func (f *Func) NewPhi(b *Block, t Type) *Value {
	phi := f.newValue(Value{Op: Phi, Type: t, block: b})
	b.Phis = append(b.Phis, phi)
	return phi
}

// Retain keeps what p points to alive for as long as the code.
func (f *Func) Retain(p unsafe.Pointer) { f.keeps = append(f.keeps, p) }

func (f *Func) newValue(v Value) *Value {
	v.id = f.values
	f.values++
	return &v
}

func (f *Func) constant(op Op, t Type, bits int64) *Value {
	key := constant{op, t, bits}
	v := f.constants[key]
	if v == nil {
		v = f.newValue(Value{Op: op, Type: t, Int: bits})
		f.constants[key] = v
	}
	return v
}

// all yields the phis of b, its values and its end.
func (b *Block) all(yield func(*Value) bool) {
	for _, list := range [2][]*Value{b.Phis, b.Values} {
		for _, v := range list {
			if !yield(v) {
				return
			}
		}
	}
	yield(b.End)
}
