package ptxgen

import (
	"strings"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/ptx"
)

// The IR keeps a 16-bit float in the low half of an I32, and PTX wants it in a register of its own size.

// The first architectures that have an instruction.
const (
	firstWithPackedConversion = 80
	firstWithBFloatFMA        = 80 // and the conversion to it
	firstWithBFloatAdd        = 90 // and sub, mul and the atomic
)

// native emits an instruction that the device library names.
func (f *function) native(v *ir.Value) {
	opcode, d := string(v.Aux.(ir.Text)), f.names[v.ID]
	switch {
	case opcode == "cvt.f32.bf16":
		f.emit("mov.b32", d, f.widenBFloat(f.operand(v.Args[0])))
	case opcode == "cvt.f32.f16":
		f.emit(opcode, d, f.short(f.operand(v.Args[0])))
	case strings.Contains(opcode, "f16x2"):
		var args []ptx.Operand
		for _, a := range v.Args {
			args = append(args, f.inRegister(a))
		}
		f.emit(opcode, append([]ptx.Operand{d}, args...)...)
	case strings.Contains(opcode, "f16"):
		f.half(opcode, d, f.operands(d, v.Args)[1:]...)
	default:
		f.emit(opcode, f.operands(d, v.Args)...)
	}
}

// inRegister is operand, for instructions that take no constant.
func (f *function) inRegister(v *ir.Value) ptx.Operand {
	if v.Op == ir.Const {
		return f.compute(v.Type, typed("mov", 'b', v.Type), f.operand(v))
	}
	return f.reg(v)
}

// half emits an instruction whose result is a 16-bit float.
func (f *function) half(opcode string, d ptx.Name, args ...ptx.Operand) {
	operation, _, _ := strings.Cut(opcode, ".")
	if strings.Contains(opcode, "bf16") && !f.hasBFloat(operation) {
		f.roundToBFloat(d, f.inFloat32(operation, args))
		return
	}
	result := f.shortTemp()
	operands := []ptx.Operand{result}
	for _, a := range args {
		if operation != "cvt" {
			a = f.short(a)
		}
		operands = append(operands, a)
	}
	f.emit(opcode, operands...)
	f.emit("cvt.u32.u16", d, result)
}

func (g *generator) hasBFloat(operation string) bool {
	return g.SM >= firstWithBFloatAdd || g.SM >= firstWithBFloatFMA && (operation == "cvt" || operation == "fma")
}

// inFloat32 does an operation on bfloat16 numbers so that rounding its result gives the right one.
func (f *function) inFloat32(operation string, args []ptx.Operand) ptx.Operand {
	if operation == "cvt" {
		return args[0]
	}
	wide := make([]ptx.Operand, len(args))
	for i, a := range args {
		wide[i] = f.widenBFloat(a)
	}
	if operation != "fma" {
		return f.compute(ir.F32, operation+".rn.f32", wide...) // with over twice the digits, rounding twice is safe
	}
	// An inexact result gets its last bit set, which keeps it off the ties of the second rounding.
	below, above := f.compute(ir.F32, "fma.rm.f32", wide...), f.compute(ir.F32, "fma.rp.f32", wide...)
	result := f.compute(ir.I32, "fma.rz.f32", wide...)
	f.emitIf(f.compute(ir.Bool, "setp.ne.f32", below, above), "or.b32", result, result, ptx.Int(1))
	return result
}

func (f *function) widenBFloat(x ptx.Operand) ptx.Name {
	return f.compute(ir.I32, "shl.b32", x, ptx.Int(16))
}

func (f *function) roundToBFloat(d ptx.Name, x ptx.Operand) {
	const nan, justUnderHalf = 0x7fff, 0x7fff
	if f.hasBFloat("cvt") {
		f.half("cvt.rn.bf16.f32", d, x)
		return
	}
	word := f.compute(ir.I32, "mov.b32", x)
	odd := f.compute(ir.I32, "bfe.u32", word, ptx.Int(16), ptx.Int(1))
	raised := f.compute(ir.I32, "add.u32", f.compute(ir.I32, "add.u32", word, ptx.Int(justUnderHalf)), odd)
	rounded := f.compute(ir.I32, "shr.u32", raised, ptx.Int(16))
	f.emit("selp.b32", d, ptx.Int(nan), rounded, f.compute(ir.Bool, "setp.nan.f32", word, word))
}

func (f *function) addHalfAtomically(format string, d ptx.Name, space string, at ptx.Address, x ptx.Operand) {
	old := f.shortTemp()
	if format == "f16" || f.hasBFloat("add") {
		f.emit("atom"+space+".add.noftz."+format, old, at, f.short(x))
		f.emit("cvt.u32.u16", d, old)
		return
	}
	again, seen, sum := f.newLabel(), f.shortTemp(), f.temp(ir.I32)
	f.emit("ld.relaxed.gpu"+space+".b16", old, at)
	f.place(again)
	f.emit("mov.b16", seen, old)
	f.emit("cvt.u32.u16", d, seen)
	f.half("add.rn.bf16", sum, d, x)
	f.emit("atom"+space+".cas.b16", old, at, seen, f.short(sum))
	f.branchIf(f.compute(ir.Bool, "setp.ne.b16", old, seen), again)
}

const shortPrefix = "%h"

func (f *function) shortTemp() ptx.Name {
	f.shorts++
	return numbered(shortPrefix, f.shorts-1)
}

// short returns the low half of a word in a 16-bit register.
func (f *function) short(x ptx.Operand) ptx.Name {
	result := f.shortTemp()
	f.emit("cvt.u16.u32", result, x)
	return result
}
