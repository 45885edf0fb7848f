// Package amd64 encodes lir for x86-64 processors that have AVX2, BMI2 and FMA.
package amd64

import (
	"math"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/gpurepl/gpurepl/internal/host/abi"
	"github.com/gpurepl/gpurepl/internal/host/frame"
	"github.com/gpurepl/gpurepl/internal/host/native/lir"
)

const (
	rax register = iota
	rcx
	rdx
	rbx
	rsp
	rbp
	rsi
	rdi
	r8
	r9
	r10
	r11
	words    // r12; this and the next three are as abi.Enter has them
	pointers // r13
	spare    // r14
	fuel     // r15

	// rdx, the closure register, is scratch too: division needs it anyway.

	spareFloat = lir.FirstFloat + 15 // Go wants zero there, which abi.Enter restores
)

// Processor describes the registers. It is nil if this processor lacks an instruction.
func Processor() *lir.Processor {
	if x := cpu.X86; !x.HasAVX2 || !x.HasBMI1 || !x.HasBMI2 || !x.HasFMA || !x.HasPOPCNT {
		return nil
	}
	p := &lir.Processor{
		Ints:    []register{rax, rbx, rcx, rdi, rsi, r8, r9, r10, r11, rbp},
		Closure: rdx, CallTarget: rbp, SpareInt: spare, SpareFloat: spareFloat,
		NewAssembler: func() lir.Assembler {
			return &assembler{labels: map[lir.Label]int{}, constantNumbers: map[int64]int{}}
		},
	}
	for r := lir.FirstFloat; r < spareFloat; r++ {
		p.Floats = append(p.Floats, r)
	}
	return p
}

type assembler struct {
	text            []byte
	labels          map[lir.Label]int
	labelUses       []reference
	constants       []int64
	constantNumbers map[int64]int
	constantUses    []reference
}

// noRoom is the label of the code that passes a call on to Go.
const noRoom lir.Label = -1

// The argument area is above the return address into abi.Enter.
const argumentArea = 8

// Opcodes that are used in several places.
const (
	opStore, opLoad, opAddress = 0x89, 0x8b, 0x8d
	opJumpThrough, jumpDigit   = 0xff, 4
	opReturn                   = 0xc3
)

func (a *assembler) CheckRoom(need frame.Size, wordsEnd int64) {
	check := func(base register, bytes uintptr, end int64) {
		a.plain(quadSize, opAddress, spare, memory(base, int64(bytes)))
		a.arithmetic(compareDigit, spare, memory(rsp, argumentArea+end))
		a.jumpIf(above, noRoom)
	}
	if check(words, need.Words, wordsEnd); need.Pointers > 0 {
		check(pointers, need.Pointers, abi.PointersEndOffset)
	}
}

func (a *assembler) Bind(l lir.Label, startsLoop bool) int {
	if startsLoop {
		a.align(32)
	}
	a.labels[l] = len(a.text)
	return len(a.text)
}

func (a *assembler) refer(l lir.Label) {
	a.labelUses = append(a.labelUses, reference{len(a.text), int(l)})
	a.long(0)
}

func (a *assembler) Jump(to lir.Label) {
	a.bytes(0xe9)
	a.refer(to)
}

func (a *assembler) jumpIf(c condition, to lir.Label) {
	a.bytes(0x0f, 0x80|byte(c))
	a.refer(to)
}

func (a *assembler) Branch(v *lir.Value, args []lir.Location, negated bool, to lir.Label) {
	holds := greaterOrEqual
	if v.Op == lir.Burn {
		a.withImmediate(subDigit, fuel, v.Int)
	} else {
		holds = a.compare(v.Cond, args[0], args[1])
	}
	if negated {
		holds ^= 1
	}
	a.jumpIf(holds, to)
}

func (a *assembler) Call(callee *lir.Callee, site *frame.Site) {
	a.bytes(0x4c, opAddress, 0x35) // lea spare, [rip+...]
	returnAddress := len(a.text)
	a.long(0)
	a.moveFrames(addDigit, site.Size)
	a.plain(quadSize, opStore, spare, memory(words, 0))
	if callee.Native {
		a.plain(longSize, opJumpThrough, jumpDigit, reg(rbp))
	} else {
		a.returnToGo(callee.Reason)
	}
	a.quad(int64(uintptr(unsafe.Pointer(site))))
	a.patch(returnAddress, len(a.text))
	a.moveFrames(subDigit, site.Size)
}

func (a *assembler) moveFrames(digit register, by frame.Size) {
	if a.withImmediate(digit, words, int64(by.Words)); by.Pointers > 0 {
		a.withImmediate(digit, pointers, int64(by.Pointers))
	}
}

func (a *assembler) returnToGo(reason abi.Reason) {
	a.loadImmediate(spare, int64(reason))
	a.bytes(opReturn)
}

func (a *assembler) Return() { a.plain(longSize, opJumpThrough, jumpDigit, memory(words, 0)) }

func (a *assembler) Finish() ([]byte, error) {
	a.Bind(noRoom, false)
	a.returnToGo(abi.GoCall)
	for _, use := range a.labelUses {
		a.patch(use.at, a.labels[lir.Label(use.to)])
	}
	a.align(16)
	for _, use := range a.constantUses {
		a.patch(use.at, len(a.text)+16*use.to)
	}
	for _, bits := range a.constants {
		a.quad(bits)
		a.quad(0)
	}
	return a.text, nil
}

// operand returns l, which must not be an address or an integer Immediate.
func (a *assembler) operand(l lir.Location) operand {
	switch l.Kind {
	case lir.InWords:
		return memory(words, l.Int)
	case lir.InPointers:
		return memory(pointers, l.Int)
	case lir.Immediate:
		return a.constant(l.Int)
	}
	return reg(l.Register)
}

func (a *assembler) Move(dst, src lir.Location) {
	switch {
	case dst.Kind == lir.InRegister && dst.Type.IsFloat():
		a.loadFloat(dst.Register, src)
	case dst.Kind == lir.InRegister:
		a.load(dst.Register, src)
	case src.Kind == lir.InRegister && src.Type.IsFloat():
		a.vex(scalar(floatStore, lir.Float64), src.Register, 0, a.operand(dst))
	case src.Kind == lir.InRegister:
		a.plain(quadSize, opStore, src.Register, a.operand(dst))
	default:
		a.load(rdx, src)
		a.plain(quadSize, opStore, rdx, a.operand(dst))
	}
}

// load leaves the flags alone.
func (a *assembler) load(dst register, src lir.Location) {
	switch src.Kind {
	case lir.Immediate:
		a.loadImmediate(dst, src.Int)
	case lir.WordAddress:
		a.plain(quadSize, opAddress, dst, memory(words, src.Int))
	default:
		a.copy(dst, a.operand(src))
	}
}

func (a *assembler) copy(dst register, src operand) {
	if !src.is(dst) {
		a.plain(quadSize, opLoad, dst, src)
	}
}

func (a *assembler) loadImmediate(dst register, n int64) {
	switch {
	case 0 <= n && n <= math.MaxUint32:
		if dst >= r8 {
			a.bytes(0x41)
		}
		a.bytes(0xb8 | byte(dst&7))
		a.long(n)
	case n == int64(int32(n)):
		a.plain(quadSize, 0xc7, 0, reg(dst))
		a.long(n)
	default:
		a.bytes(0x48|byte(dst>>3), 0xb8|byte(dst&7))
		a.quad(n)
	}
}

func (a *assembler) Instruction(v *lir.Value, dst lir.Location, args []lir.Location) {
	switch d := dst.Register; {
	case v.Op == lir.Store:
		a.store(v, args[0], address(v, args[1:]))
	case v.Op == lir.Load && v.Type.IsFloat():
		a.vex(scalar(floatLoad, v.Type), d, 0, address(v, args))
	case v.Op == lir.Load:
		a.extend(v.Width, d, address(v, args))
	case v.Op == lir.Offset:
		a.plain(quadSize, opAddress, d, address(v, args))
	case v.Op == lir.Arguments:
		a.plain(quadSize, opAddress, d, memory(rsp, argumentArea))
	case v.Op == lir.Convert || v.Op == lir.Reinterpret:
		a.cast(v.Op, dst, args[0])
	case v.Type.IsFloat():
		a.float(v, d, args)
	default:
		a.integer(v, d, args)
	}
}

func address(v *lir.Value, args []lir.Location) operand {
	m := memory(args[0].Register, v.Int)
	switch args[0].Kind {
	case lir.WordAddress:
		m = memory(words, args[0].Int+v.Int)
	case lir.PointerAddress:
		m = memory(pointers, args[0].Int+v.Int)
	}
	if len(args) > 1 {
		m.index, m.scale = args[1].Register, v.Scale
	}
	return m
}

func (a *assembler) store(v *lir.Value, x lir.Location, to operand) {
	if x.Type.IsFloat() {
		a.vex(scalar(floatStore, x.Type), x.Register, 0, to)
		return
	}
	if x.Kind == lir.Immediate {
		a.loadImmediate(spare, x.Int)
		x.Register = spare
	}
	switch v.Width.Bits() {
	case 8:
		a.plain(byteSize, opStore-1, x.Register, to)
	case 16:
		a.plain(wordSize, opStore, x.Register, to)
	case 32:
		a.plain(longSize, opStore, x.Register, to)
	default:
		a.plain(quadSize, opStore, x.Register, to)
	}
}
