package amd64

import (
	"encoding/binary"
	"math/bits"

	"github.com/gpurepl/gpurepl/internal/host/native/lir"
)

type register = lir.Register

const none register = -1

// An operand is what a ModRM byte names: a register, memory, or one of the constants after the code.
type operand struct {
	kind        operandKind
	base, index register
	scale       uint8
	offset      int64 // or the number of the constant
}

type operandKind uint8

const (
	direct operandKind = iota
	indirect
	pooled
)

func reg(r register) operand { return operand{kind: direct, base: r & 15, index: none} }

func memory(base register, offset int64) operand {
	return operand{kind: indirect, base: base, index: none, offset: offset}
}

func (o operand) is(r register) bool { return o.kind == direct && o.base == r&15 }

// extension returns the bits R, X and B of a prefix.
func extension(r register, rm operand) (rxb byte) {
	for _, each := range [3]register{r, rm.index, rm.base} {
		if rxb <<= 1; each != none {
			rxb |= byte(each >> 3 & 1)
		}
	}
	return rxb
}

// A size is that of the operands of an integer instruction.
type size uint8

const (
	byteSize size = iota
	wordSize
	longSize
	quadSize
)

// plain writes an instruction without a VEX prefix. An opcode over 0xff starts with the escape 0x0f.
// r may be the digit that continues the opcode.
func (a *assembler) plain(s size, opcode uint16, r register, rm operand) {
	if s == wordSize {
		a.bytes(0x66)
	}
	rex := extension(r, rm)
	if s == quadSize {
		rex |= 8
	}
	if rex != 0 || s == byteSize { // without a prefix, four of the byte registers are other ones
		a.bytes(0x40 | rex)
	}
	if opcode > 0xff {
		a.bytes(0x0f)
	}
	a.bytes(byte(opcode))
	a.modRM(r, rm)
}

// A vexOpcode is an instruction with a VEX prefix, as the manual lists it.
type vexOpcode struct {
	prefix, escape, opcode byte
	wide                   bool
}

// The values of a vexOpcode's prefix and escape.
const (
	noPrefix, prefix66, prefixF3, prefixF2 = 0, 1, 2, 3
	escape0F, escape0F38, escape0F3A       = 1, 2, 3
)

// vex writes r = o(v, rm). An instruction that has no v takes 0.
func (a *assembler) vex(o vexOpcode, r, v register, rm operand) {
	rxb, last := extension(r, rm), ^byte(v)&15<<3|o.prefix
	switch {
	case o.wide:
		a.bytes(0xc4, ^rxb<<5|o.escape, 0x80|last)
	case rxb&3 != 0 || o.escape != escape0F:
		a.bytes(0xc4, ^rxb<<5|o.escape, last)
	default:
		a.bytes(0xc5, ^rxb<<5&0x80|last)
	}
	a.bytes(o.opcode)
	a.modRM(r, rm)
}

func (a *assembler) modRM(r register, rm operand) {
	field, base := byte(r&7)<<3, byte(rm.base&7)
	switch rm.kind {
	case direct:
		a.bytes(0xc0 | field | base)
		return
	case pooled: // no instruction that has an immediate takes one
		a.bytes(field | 5)
		a.constantUses = append(a.constantUses, reference{len(a.text), int(rm.offset)})
		a.long(0)
		return
	}
	const hasIndexByte, needsOffset = 4, 5
	var mode byte
	if rm.offset != int64(int8(rm.offset)) {
		mode = 0x80
	} else if rm.offset != 0 || base == needsOffset {
		mode = 0x40
	}
	switch {
	case rm.index != none:
		a.bytes(mode|field|hasIndexByte, byte(bits.TrailingZeros8(rm.scale))<<6|byte(rm.index&7)<<3|base)
	case base == hasIndexByte:
		a.bytes(mode|field|base, 0x24)
	default:
		a.bytes(mode | field | base)
	}
	switch mode {
	case 0x40:
		a.bytes(byte(rm.offset))
	case 0x80:
		a.long(rm.offset)
	}
}

func (a *assembler) bytes(b ...byte) { a.text = append(a.text, b...) }
func (a *assembler) long(n int64)    { a.text = binary.LittleEndian.AppendUint32(a.text, uint32(n)) }
func (a *assembler) quad(n int64)    { a.text = binary.LittleEndian.AppendUint64(a.text, uint64(n)) }

// A reference is a 32-bit distance, at an offset of the text, to a label or a constant.
type reference struct{ at, to int }

func (a *assembler) patch(at, to int) { binary.LittleEndian.PutUint32(a.text[at:], uint32(to-at-4)) }

// constant returns 16 bytes of memory that start with these bits.
func (a *assembler) constant(bits int64) operand {
	n, ok := a.constantNumbers[bits]
	if !ok {
		n = len(a.constants)
		a.constants, a.constantNumbers[bits] = append(a.constants, bits), n
	}
	return operand{kind: pooled, base: none, index: none, offset: int64(n)}
}

// align pads the text with instructions that do nothing.
func (a *assembler) align(to int) {
	nops := [...]string{
		1: "\x90", "\x66\x90", "\x0f\x1f\x00", "\x0f\x1f\x40\x00", "\x0f\x1f\x44\x00\x00", "\x66\x0f\x1f\x44\x00\x00",
		"\x0f\x1f\x80\x00\x00\x00\x00", "\x0f\x1f\x84\x00\x00\x00\x00\x00",
	}
	for len(a.text)%to != 0 {
		a.text = append(a.text, nops[min(to-len(a.text)%to, len(nops)-1)]...)
	}
}
