package sim

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/gpurepl/gpurepl/internal/sim/alu"
	"github.com/gpurepl/gpurepl/ptx"
)

// A variable is a named piece of memory.
type variable struct {
	decl        *ptx.Var
	space       ptx.Space // a function's parameters are in Local
	addr        uint64    // in its space; in Local, from the start of the frame
	size, align uint64
	dims        []uint64
	region      *region // of one in Global
}

const (
	maxVariableBytes = 1 << 40
	maxAlign         = 1 << 16
)

func (v *variable) elementSize() uint64 { return uint64(v.decl.Type.Size() * max(v.decl.Vector, 1)) }

// naturalAlign suits the widest access that fits in v. Hand-written PTX counts on it
// for byte arrays, which ptxas often keeps in registers.
func (v *variable) naturalAlign() uint64 { return max(v.align, min(v.size&-v.size, 16)) }

func isDynamicShared(d *ptx.Var) bool {
	return d.Space == ptx.Shared && len(d.Dims) > 0 && d.Dims[0] == 0
}

// newVariable works out a variable's size.
func newVariable(u *unit, d *ptx.Var) *variable {
	v := &variable{decl: d, space: d.Space}
	switch {
	case d.Type == "texref" || d.Type == "samplerref" || d.Type == "surfref":
		u.fail(d.Pos, "the simulator has no textures or surfaces (.%s %s)", d.Type, d.Name)
	case d.Type.Size() == 0 || d.Type == ptx.Pred:
		u.fail(d.Pos, "%s cannot have the type .%s in memory", d.Name, d.Type)
	case d.Count != 0:
		u.fail(d.Pos, "only registers can be declared as %s<%d>", d.Name, d.Count)
	case d.Align&(d.Align-1) != 0 || d.Align > maxAlign:
		u.fail(d.Pos, "the alignment of %s must be a power of two up to %d", d.Name, maxAlign)
	}
	v.size = v.elementSize()
	v.align = max(v.size, uint64(d.Align))
	for i, n := range d.Dims {
		if list, ok := d.Init.(ptx.Vector); ok && i == 0 && n == 0 {
			n = int64(len(list))
		}
		if overflow, size := bits.Mul64(v.size, uint64(n)); overflow != 0 || size > maxVariableBytes {
			u.fail(d.Pos, "%s is too large", d.Name)
		}
		v.size *= uint64(n)
		v.dims = append(v.dims, uint64(n))
	}
	if d.Init != nil && d.Space != ptx.Global && d.Space != ptx.Const {
		u.fail(d.Pos, "%s is in .%s memory, and so cannot have an initial value", d.Name, d.Space)
	}
	return v
}

// newStatic gives a place to a variable that is not part of a frame.
func (l *linker) newStatic(u *unit, d *ptx.Var) *variable {
	v := newVariable(u, d)
	switch {
	case d.Space == ptx.Global:
		v.region = l.allocate(max(v.size, 1))
		v.addr, v.region.variable = v.region.base, v
	case d.Space == ptx.Const:
		v.addr = alignUp(l.constBytes, v.naturalAlign())
		if l.constBytes = v.addr + v.size; l.constBytes > l.constants.size {
			u.fail(d.Pos, "%s takes constant memory over the limit of %d bytes", d.Name, maxConstBytes)
		}
	case isDynamicShared(d):
		v.addr = dynamicSlot << sharedSlotShift
	case d.Space == ptx.Shared:
		if len(l.shared) == paramBase>>sharedSlotShift {
			u.fail(d.Pos, "a module may have %d shared variables", len(l.shared)-dynamicSlot-1)
		}
		v.addr = uint64(len(l.shared)) << sharedSlotShift
		l.shared = append(l.shared, v)
	default:
		u.fail(d.Pos, "%s must be declared inside a function, since it is in .%s", d.Name, d.Space)
	}
	return v
}

// initialize stores the initial value of a variable in global or constant memory.
func (l *linker) initialize(u *unit, sc *scope, v *variable) {
	memory := l.constants.data[min(v.addr, l.constants.size):]
	if v.region != nil {
		memory = v.region.data
	}
	dims := v.dims
	if v.decl.Vector != 0 {
		dims = append(slices.Clone(dims), uint64(v.decl.Vector))
	}
	width := v.decl.Type.Size()
	var fill func(memory []byte, dims []uint64, value ptx.Operand)
	fill = func(memory []byte, dims []uint64, value ptx.Operand) {
		list, isList := value.(ptx.Vector)
		switch {
		case !isList && len(memory) >= width:
			var word [8]byte
			binary.LittleEndian.PutUint64(word[:], l.initialValue(u, sc, v.decl, value))
			copy(memory[:width], word[:])
		case !isList || len(dims) == 0 || uint64(len(list)) > dims[0]:
			u.fail(v.decl.Pos, "the initial value of %s has too many elements", v.decl.Name)
		default:
			for i, element := range list {
				step := uint64(len(memory)) / dims[0]
				fill(memory[uint64(i)*step:][:step], dims[1:], element)
			}
		}
	}
	fill(memory[:v.size], dims, v.decl.Init)
}

func (l *linker) initialValue(u *unit, sc *scope, d *ptx.Var, value ptx.Operand) uint64 {
	ref, isRef := value.(ptx.Ref)
	if name, ok := value.(ptx.Name); ok {
		ref, isRef = ptx.Ref{Name: name}, true
	}
	if !isRef {
		n, err := alu.Const(value, d.Type)
		if err != nil {
			u.fail(d.Pos, "the initial value of %s: %v", d.Name, err)
		}
		return n
	}
	s := sc.lookup(string(ref.Name), anywhere)
	if s == nil || s.variable != nil && s.variable.space == ptx.Local {
		u.fail(d.Pos, "the initial value of %s names %s, which is not a declared function or static variable",
			d.Name, ref.Name)
	}
	addr := l.address(ref.Name, s)
	if ref.Generic && s.variable != nil {
		addr = l.generic(s.variable)
	}
	if addr += uint64(ref.Offset); ref.Mask != 0 {
		return addr & ref.Mask >> bits.TrailingZeros64(ref.Mask)
	}
	return addr
}

// address returns the address of a function, or of a variable in its own space.
func (l *linker) address(name ptx.Name, s *symbol) uint64 {
	switch {
	case s.function != nil:
		s.function.addressTaken = true
		return functionWindow + uint64(s.function.id)*functionAlign
	case s.variable != nil:
		return s.variable.addr
	}
	l.unresolved = append(l.unresolved, string(name))
	return 0
}
