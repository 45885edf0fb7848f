package ptxgen

import (
	"fmt"
	"strconv"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/ptx"
)

var spaceNames = [...]ptx.Space{ir.Global: ptx.Global, ir.Shared: ptx.Shared, ir.Local: ptx.Local}

// classes has the prefix and the type of the registers that hold each IR type.
var classes = [...]struct {
	prefix string
	typ    ptx.Type
}{
	ir.Bool: {"%p", ptx.Pred}, ir.I32: {"%r", ptx.B32}, ir.I64: {"%rd", ptx.B64},
	ir.F32: {"%f", ptx.F32}, ir.F64: {"%fd", ptx.F64},
}

// typed returns an opcode with a type: for an integer, of the kind 's', 'u' or 'b'.
func typed(opcode string, kind byte, t ir.Type) string {
	switch {
	case t == ir.Bool:
		return opcode + ".pred"
	case t.IsFloat() && kind != 'b':
		kind = 'f'
	}
	return opcode + "." + string(kind) + strconv.Itoa(int(t.Bits()))
}

func memoryType(t ir.Type, w ir.Width) ptx.Type {
	if t == ir.Bool {
		return ptx.U8
	}
	return [...]ptx.Type{
		ptx.Type(typed("", 'u', t)[1:]), ir.U8: ptx.U8, ir.S8: ptx.S8, ir.U16: ptx.U16, ir.S16: ptx.S16,
	}[w]
}

// passedType is the type of a .func's parameter, as nvcc declares it.
func passedType(t ir.Type) ptx.Type {
	if t.Size() == 8 {
		return ptx.B64
	}
	return ptx.B32
}

// class returns the type of the register that holds v. Shared memory has 32-bit addresses.
func (f *function) class(v *ir.Value) ir.Type {
	switch {
	case v.Type != ir.Ptr:
		return v.Type
	case f.spaces[v.ID] == ir.Shared:
		return ir.I32
	}
	return ir.I64
}

func (f *function) temp(t ir.Type) ptx.Name {
	f.registers[t]++
	return numbered(classes[t].prefix, f.registers[t]-1)
}

func numbered(prefix string, n int) ptx.Name { return ptx.Name(prefix + strconv.Itoa(n)) }

// reg returns v's register, and notes that v is needed.
func (f *function) reg(v *ir.Value) ptx.Name {
	f.used[v.ID] = true
	return f.names[v.ID]
}

// operand is reg, but gives a number as itself.
func (f *function) operand(v *ir.Value) ptx.Operand {
	if v.Op == ir.Const {
		switch v.Type {
		case ir.I32, ir.I64:
			return ptx.Int(v.Int)
		case ir.F32:
			return ptx.Float32(v.Int)
		case ir.F64:
			return ptx.Float64(v.Int)
		}
	}
	return f.reg(v)
}

// double returns a float64 constant. An instruction has room for the high half only; any other
// number costs two moves, unless it comes from constant memory.
func (f *function) double(x ptx.Float64) ptx.Operand {
	const maxPooled = 1024
	i, ok := f.doubles[x]
	if uint32(x) == 0 || !ok && len(f.doubles) == maxPooled {
		return x
	}
	if f.pool == nil {
		f.pool = &ptx.Var{
			Space: ptx.Const, Align: 8, Type: ptx.F64, Name: "$doubles", Dims: []int64{0}, Init: ptx.Vector{},
		}
		f.declare(f.pool)
	}
	if !ok {
		i = f.pool.Dims[0]
		f.doubles[x], f.pool.Dims[0], f.pool.Init = i, i+1, append(f.pool.Init.(ptx.Vector), x)
	}
	return f.compute(ir.F64, "ld.const.f64", ptx.Address{Base: ptx.Name(f.pool.Name), Offset: 8 * i})
}

// in returns v, which if it is a pointer is converted to a space that includes its own.
func (f *function) in(space ir.Space, v *ir.Value) ptx.Operand {
	own := f.spaces[v.ID]
	if v.Type != ir.Ptr || own == space || own == ir.Global {
		return f.operand(v)
	}
	address := f.reg(v)
	if own == ir.Shared {
		address = f.compute(ir.I64, "cvt.u64.u32", address)
	}
	return f.compute(ir.I64, fmt.Sprintf("cvta.%s.u64", spaceNames[own]), address)
}

// word returns v in a form that can go to memory or to another function.
func (f *function) word(v *ir.Value) ptx.Operand {
	if v.Type == ir.Bool {
		return f.compute(ir.I32, "selp.u32", ptx.Int(1), ptx.Int(0), f.reg(v))
	}
	return f.in(ir.Generic, v)
}

// fromWord is the reverse: load sets the register that it is given.
func (f *function) fromWord(v *ir.Value, load func(ptx.Name)) {
	if v.Type != ir.Bool {
		load(f.names[v.ID])
		return
	}
	word := f.temp(ir.I32)
	load(word)
	f.emit("setp.ne.u32", f.names[v.ID], word, ptx.Int(0))
}

// address returns a memory operand, and the modifier of its space.
func (f *function) address(p *ir.Value) (ptx.Address, string) {
	base, offset := p.Base()
	if offset != int64(int32(offset)) {
		base, offset = p, 0
	}
	address := ptx.Address{Base: f.reg(base), Offset: offset}
	if f.spaces[p.ID] == ir.Generic {
		return address, ""
	}
	return address, "." + string(spaceNames[f.spaces[p.ID]])
}

// narrowed returns the I32 that the I64 v is known to be an extension of, with its kind, 's' or 'u'.
func narrowed(v *ir.Value) (*ir.Value, byte) {
	switch v.Op {
	case ir.SExt:
		return v.Args[0], 's'
	case ir.ZExt:
		return v.Args[0], 'u'
	}
	return nil, 0
}

// lowWord returns the low half of an I64.
func (f *function) lowWord(v *ir.Value) ptx.Operand {
	if short, _ := narrowed(v); short != nil {
		return f.operand(short)
	}
	return f.compute(ir.I32, "cvt.u32.u64", f.operand(v))
}
