// Package arm64 encodes lir for 64-bit Arm processors.
package arm64

import (
	"encoding/binary"
	"math/bits"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/host/abi"
	"github.com/gpurepl/gpurepl/internal/host/frame"
	"github.com/gpurepl/gpurepl/internal/host/native/lir"
)

type register = lir.Register

// The registers with a job. abi.Enter knows those of the frames, the fuel and the reason.
const (
	spare      register = 16 // and the reason for a return to Go
	scratch    register = 17
	callTarget register = 19
	words      register = 23
	pointers   register = 24
	fuel       register = 25
	closure    register = 26
	far        register = 27 // for addresses that no instruction can hold
	zero, sp   register = 31, 31

	scratchFloat = lir.FirstFloat + 30
	spareFloat   = lir.FirstFloat + 31
)

// Processor describes the registers.
func Processor() *lir.Processor {
	p := &lir.Processor{
		Closure: closure, CallTarget: callTarget, SpareInt: spare, SpareFloat: spareFloat,
		NewAssembler: func() lir.Assembler { return &assembler{labels: map[lir.Label]int{}} },
	}
	for r := range spare {
		p.Ints = append(p.Ints, r)
	}
	p.Ints = append(p.Ints, callTarget, 20, 21, 22)
	for r := lir.FirstFloat; r < scratchFloat; r++ {
		p.Floats = append(p.Floats, r)
	}
	return p
}

type assembler struct {
	text   []uint32
	labels map[lir.Label]int
	jumps  []jump
}

type jump struct {
	at int
	to lir.Label
}

// noRoom is the label of the code that passes a call on to Go.
const noRoom lir.Label = -1

// The argument area is above the saved link register.
const argumentArea = 8

// op writes an instruction with the usual fields for its destination and two sources.
func (a *assembler) op(opcode uint32, d, n, m register) {
	a.text = append(a.text, opcode|uint32(m&31)<<16|uint32(n&31)<<5|uint32(d&31))
}

// Opcodes that are used in several places.
const (
	opAdd, opSub, opSubSettingFlags, opOr = 0x8b000000, 0xcb000000, 0xeb000000, 0xaa000000
	opJump, opJumpIf, opJumpThrough       = 0x14000000, 0x54000000, 0xd61f0000
	opReturn                              = 0xd65f03c0
)

func (a *assembler) CheckRoom(need frame.Size, wordsEnd int64) {
	check := func(base register, bytes uintptr, end int64) {
		a.addImmediate(spare, base, int64(bytes))
		a.access(load(lir.Int, lir.Whole), scratch, sp, argumentArea+end)
		a.op(opSubSettingFlags, zero, spare, scratch)
		a.jump(opJumpIf|uint32(higher), noRoom)
	}
	if check(words, need.Words, wordsEnd); need.Pointers > 0 {
		check(pointers, need.Pointers, abi.PointersEndOffset)
	}
}

func (a *assembler) Bind(l lir.Label, _ bool) int {
	a.labels[l] = len(a.text)
	return 4 * len(a.text)
}

func (a *assembler) jump(opcode uint32, to lir.Label) {
	a.jumps = append(a.jumps, jump{len(a.text), to})
	a.text = append(a.text, opcode)
}

func (a *assembler) Jump(to lir.Label) { a.jump(opJump, to) }

func (a *assembler) Branch(v *lir.Value, args []lir.Location, negated bool, to lir.Label) {
	var holds condition
	if v.Op == lir.Burn {
		a.withImmediate(opSubSettingFlags, fuel, fuel, v.Int)
		holds = greaterOrEqual
	} else {
		holds = a.compare(v.Cond, args[0], args[1])
	}
	if negated {
		holds ^= 1
	}
	a.jump(opJumpIf|uint32(holds), to)
}

func (a *assembler) Call(callee *lir.Callee, site *frame.Site) {
	a.moveFrames(site.Size, 1)
	const opAddressOf = 0x10000000
	returnAddress := len(a.text)
	a.op(opAddressOf, spare, 0, 0)
	a.access(store(lir.Int, lir.Whole), spare, words, 0)
	if callee.Native {
		a.op(opJumpThrough, 0, callTarget, 0)
	} else {
		a.returnToGo(callee.Reason)
	}
	address := uintptr(unsafe.Pointer(site))
	a.text = append(a.text, uint32(address), uint32(address>>32))
	a.text[returnAddress] |= uint32(len(a.text)-returnAddress) << 5
	a.moveFrames(site.Size, -1)
}

func (a *assembler) moveFrames(by frame.Size, direction int64) {
	if a.addImmediate(words, words, direction*int64(by.Words)); by.Pointers > 0 {
		a.addImmediate(pointers, pointers, direction*int64(by.Pointers))
	}
}

func (a *assembler) returnToGo(reason abi.Reason) {
	a.loadImmediate(spare, int64(reason))
	a.text = append(a.text, opReturn)
}

func (a *assembler) Return() {
	a.access(load(lir.Int, lir.Whole), spare, words, 0)
	a.op(opJumpThrough, 0, spare, 0)
}

func (a *assembler) Finish() ([]byte, error) {
	a.Bind(noRoom, false)
	a.returnToGo(abi.GoCall)
	const conditionalBits, plainBits = 19, 26
	if len(a.text) >= 1<<(conditionalBits-1) {
		return nil, lir.ErrTooLarge
	}
	for _, j := range a.jumps {
		if distance := uint32(a.labels[j.to] - j.at); a.text[j.at] == opJump {
			a.text[j.at] |= distance & (1<<plainBits - 1)
		} else {
			a.text[j.at] |= distance & (1<<conditionalBits - 1) << 5
		}
	}
	return binary.Append(nil, binary.LittleEndian, a.text)
}

// An accessKind is the opcode of a load or a store, without the bits that choose its kind of address.
type accessKind uint32

func store(t lir.Type, w lir.Width) accessKind {
	const opStore, ofFloat = 0x38000000, 1 << 26
	switch t {
	case lir.Float32:
		return opStore | 2<<30 | ofFloat
	case lir.Float64:
		return opStore | 3<<30 | ofFloat
	}
	return opStore | accessKind(bits.TrailingZeros(uint(w.Bits()/8)))<<30
}

func load(t lir.Type, w lir.Width) accessKind {
	if w.Signed() {
		return store(t, w) | 2<<22
	}
	return store(t, w) | 1<<22
}

func (k accessKind) size() int64 { return 1 << (k >> 30) }

func (a *assembler) access(k accessKind, r, base register, offset int64) {
	const scaledOffset = 1 << 24
	switch size := k.size(); {
	case offset >= 0 && offset%size == 0 && offset/size < 1<<12:
		a.op(uint32(k)|scaledOffset|uint32(offset/size)<<10, r, base, 0)
	case -256 <= offset && offset < 256:
		a.op(uint32(k)|uint32(offset)&0x1ff<<12, r, base, 0)
	default:
		a.loadImmediate(far, offset)
		a.op(uint32(k)|registerOffset, r, base, far)
	}
}

const registerOffset, scaleRegister = 0x00206800, 1 << 12

// address returns the base and the offset of v, with its index added to the base.
func (a *assembler) address(v *lir.Value, args []lir.Location) (base register, offset int64) {
	base, offset = args[0].Register, v.Int
	if args[0].Kind != lir.InRegister {
		base, offset = frameOf(args[0]), args[0].Int+v.Int
	}
	if len(args) > 1 {
		a.op(opAdd|uint32(bits.TrailingZeros8(v.Scale))<<10, spare, base, args[1].Register)
		base = spare
	}
	return base, offset
}

func (a *assembler) accessAt(k accessKind, r register, v *lir.Value, args []lir.Location) {
	if len(args) > 1 && args[0].Kind == lir.InRegister && v.Int == 0 && int64(v.Scale) == k.size() {
		a.op(uint32(k)|registerOffset|scaleRegister, r, args[0].Register, args[1].Register)
		return
	}
	base, offset := a.address(v, args)
	a.access(k, r, base, offset)
}

func frameOf(l lir.Location) register {
	if l.Kind == lir.InPointers || l.Kind == lir.PointerAddress {
		return pointers
	}
	return words
}

func (a *assembler) Move(dst, src lir.Location) {
	if dst.Kind != lir.InRegister {
		a.access(store(src.Type, lir.Whole), a.inRegister(src), frameOf(dst), dst.Int)
		return
	}
	switch d := dst.Register; {
	case src.Kind == lir.InRegister && src.Type.IsFloat():
		a.op(floatCopy|double, d, src.Register, 0)
	case src.Kind == lir.InRegister:
		a.op(opOr, d, zero, src.Register)
	case src.Kind == lir.Immediate && src.Type.IsFloat():
		a.loadImmediate(scratch, src.Int)
		a.op(floatFromBits|double|longInteger, d, scratch, 0)
	case src.Kind == lir.Immediate:
		a.loadImmediate(d, src.Int)
	case src.Kind == lir.WordAddress:
		a.addImmediate(d, words, src.Int)
	default:
		a.access(load(src.Type, lir.Whole), d, frameOf(src), src.Int)
	}
}

// inRegister returns the register of l, or puts l into a scratch one.
func (a *assembler) inRegister(l lir.Location) register {
	if l.Kind == lir.InRegister {
		return l.Register
	}
	into := lir.Location{Kind: lir.InRegister, Type: l.Type, Register: scratch}
	if l.Type.IsFloat() {
		into.Register = scratchFloat
	}
	a.Move(into, l)
	return into.Register
}

func (a *assembler) loadImmediate(d register, n int64) {
	const opSetOnes, opSetZeros, opKeep = 0x92800000, 0xd2800000, 0xf2800000
	rest := uint16(n >> 63)
	if n < 0 {
		a.op(opSetOnes|uint32(^uint16(n))<<5, d, 0, 0)
	} else {
		a.op(opSetZeros|uint32(uint16(n))<<5, d, 0, 0)
	}
	for i := uint32(1); i < 4; i++ {
		if part := uint16(n >> (16 * i)); part != rest {
			a.op(opKeep|i<<21|uint32(part)<<5, d, 0, 0)
		}
	}
}

func (a *assembler) Instruction(v *lir.Value, dst lir.Location, args []lir.Location) {
	switch d := dst.Register; {
	case v.Op == lir.Store:
		a.accessAt(store(args[0].Type, v.Width), a.inRegister(args[0]), v, args[1:])
	case v.Op == lir.Load:
		a.accessAt(load(v.Type, v.Width), d, v, args)
	case v.Op == lir.Offset:
		base, offset := a.address(v, args)
		a.addImmediate(d, base, offset)
	case v.Op == lir.Arguments:
		a.addImmediate(d, sp, argumentArea)
	case v.Op == lir.Convert || v.Op == lir.Reinterpret:
		a.cast(v.Op, dst, args[0])
	case v.Type.IsFloat():
		a.float(v, d, args)
	default:
		a.integer(v, d, args)
	}
}
