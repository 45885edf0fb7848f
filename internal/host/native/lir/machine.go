package lir

import (
	"errors"
	"slices"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/host/abi"
	"github.com/gpurepl/gpurepl/internal/host/frame"
)

// A Register is the processor's own number of one, plus FirstFloat for the floating-point ones.
type Register int8

// FirstFloat is floating-point register 0.
const FirstFloat Register = 32

// A Processor is what the allocator of registers must know of one.
type Processor struct {
	// Ints and Floats can hold values. They start with those that carry arguments, in Go's order.
	Ints, Floats []Register
	Closure      Register // has the function value at a call
	CallTarget   Register // has the address of native code at a call, and carries no argument
	// The spare registers are for cycles of moves. No Move changes them otherwise.
	SpareInt, SpareFloat Register
	NewAssembler         func() Assembler
}

// A LocationKind says where an operand is.
type LocationKind uint8

// The kinds of Location.
const (
	InRegister     LocationKind = iota
	InWords                     // Int bytes into the frame of words
	InPointers                  // Int bytes into the frame of pointers
	Immediate                   // its bits are Int
	WordAddress                 // it is the address Int bytes into the frame of words
	PointerAddress              // likewise, and only as the base of an address
)

// A Location is an operand of an instruction.
type Location struct {
	Kind     LocationKind
	Type     Type
	Register Register
	Int      int64
}

// A Label numbers a place in the code.
type Label int

// An Assembler encodes the instructions of one processor.
//
// Operands are in registers, with these exceptions. The second operand of Add, Sub, Mul, And, Or,
// Xor, of Div on floats, and of a comparison of integers may be in a frame, or an Immediate that
// is a float or fits 32 bits. So may the count of a shift and the integer of a Store be Immediates.
// The base of an address may be one in a frame. The result may share a register with any operand.
type Assembler interface {
	// CheckRoom calls the function through Go instead, if its frame does not fit.
	// wordsEnd is the offset of the limit in the frame of abi.Enter.
	CheckRoom(need frame.Size, wordsEnd int64)
	// Bind returns the offset of the label in the code.
	Bind(l Label, startsLoop bool) int
	Move(dst, src Location)
	Instruction(v *Value, dst Location, args []Location)
	Jump(to Label)
	// Branch jumps if the condition of an If holds, or fuel is left after a Burn; or, if negated, not.
	Branch(v *Value, args []Location, negated bool, to Label)
	// Call has its arguments in place.
	Call(callee *Callee, site *frame.Site)
	Return()
	// Finish fails if the code is too large.
	Finish() ([]byte, error)
}

// ErrTooLarge is why a function stays with the interpreter.
var ErrTooLarge = errors.New("it is too large for native code")

// The most that one frame holds, in bytes.
const (
	MaxWords    = 96 << 10
	MaxPointers = 16 << 10
)

// Optimize runs the passes that know no processor.
func (f *Func) Optimize() {
	f.simplify()
	const deepest = 8 // variables that hold the addresses of variables
	for i := 0; i < deepest && f.promote(); i++ {
		f.simplify()
	}
	threaded := f.threadJumps()
	if selected := f.selectValues(); threaded || selected {
		f.simplify()
	}
}

// Assemble turns f into executable code, and uses it up.
func (f *Func) Assemble(p *Processor) (*frame.Code, error) {
	f.expand()
	f.splitEdges()
	f.sort(inGivenOrder)
	f.dropUnused()
	f.spreadCold()
	f.findLoops()
	// A cold block stays beside its branch and a loop together, which keeps lifetimes short.
	f.sort(func(a, b *Block) bool { return a.Cold && !b.Cold || a.Cold == b.Cold && a.depth() > b.depth() })
	f.findLoops()

	a := allocateRegisters(f, p)
	layout := a.layOut()
	if layout.Words > MaxWords || layout.Pointers > MaxPointers {
		return nil, ErrTooLarge
	}
	f.Retain(unsafe.Pointer(layout))
	pure := f.isPure()
	text, err := a.emit(p.NewAssembler(), layout, pure)
	if err != nil {
		return nil, err
	}
	executable, err := abi.NewExecutable(text)
	if err != nil {
		return nil, err
	}
	if f.Defers != nil {
		f.Defers.Recovered += executable.Address()
	}
	room := layout.Plus(frame.Size{Words: headerBytes})
	return &frame.Code{Executable: executable, Room: room, Pure: pure, Keeps: f.keeps}, nil
}

// isPure reports whether f itself writes nothing but its frame and the argument area.
func (f *Func) isPure() bool {
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if v.Op == Store && !slices.Contains([]Op{Local, PointerCell, Arguments}, v.address()[0].base().Op) {
				return false
			}
		}
	}
	return true
}
