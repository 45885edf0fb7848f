package host

import (
	"go/types"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host/abi"
)

// An address computes a pointer that is not nil, or panics.
type address func(*Activation) unsafe.Pointer

// address returns the value of the pointer v.
func (b *OpBuilder) address(v ssa.Value) address {
	if postponed := b.addresses[v]; postponed != nil {
		return postponed
	}
	p := b.slot(v)
	return func(a *Activation) unsafe.Pointer {
		pointer := word(a.slots[p])
		if pointer == nil {
			NilDereference()
		}
		return pointer
	}
}

func (b *OpBuilder) computeAddress(v ssa.Value) address {
	if instr, ok := v.(*ssa.FieldAddr); ok {
		base, offset := b.address(instr.X), b.FieldOffset(pointee(instr.X.Type()), instr.Field)
		return func(a *Activation) unsafe.Pointer { return unsafe.Add(base(a), offset) }
	}
	instr := v.(*ssa.IndexAddr)
	i := b.integer(instr.Index)
	if _, ok := instr.X.Type().Underlying().(*types.Slice); ok {
		x, size := b.slot(instr.X), b.elem(instr.X.Type()).Size()
		return func(a *Activation) unsafe.Pointer {
			s := at[abi.Slice](a, x)
			return unsafe.Add(s.Data, i.below(a, s.Len)*size)
		}
	}
	array := pointee(instr.X.Type()).Underlying().(*types.Array)
	base, length, size := b.address(instr.X), int(array.Len()), b.elem(array).Size()
	return func(a *Activation) unsafe.Pointer { return unsafe.Add(base(a), i.below(a, length)*size) }
}

// FieldOffset returns where a field of a struct starts.
func (k Linker) FieldOffset(t types.Type, field int) uintptr {
	shape, s := k.machine.types.Shape(t), t.Underlying().(*types.Struct)
	// The type data of a compiled struct may come from another system, where it has other private fields.
	if compiled := shape.Reflect(); compiled.Name() != "" && s.Field(field).Name() != "_" {
		if f, ok := compiled.FieldByName(s.Field(field).Name()); ok && len(f.Index) == 1 {
			return f.Offset
		}
	}
	return shape.Offset(field)
}

// elem returns the shape of the elements of an array, a slice, a map or a channel.
func (b *OpBuilder) elem(t types.Type) *abi.Type {
	return b.machine.types.Shape(t.Underlying().(interface{ Elem() types.Type }).Elem())
}

// below returns n as an index into something of that length.
func (n integer) below(a *Activation, length int) uintptr {
	i := n.get(a)
	if uint(i) >= uint(length) {
		n.outOfRange(i, length)
	}
	return uintptr(i)
}

func (n integer) outOfRange(i, length int) {
	if n.signed() {
		IndexOutOfRange(i, length)
	}
	IndexOutOfRange(uint(i), length)
}

func (b *OpBuilder) takeAddress(v ssa.Value) Op {
	address, dst := b.computeAddress(v), b.slot(v)
	return func(a *Activation) { *at[unsafe.Pointer](a, dst) = address(a) }
}

func (b *OpBuilder) load(instr *ssa.UnOp) Op {
	address, dst := b.address(instr.X), b.Operand(instr)
	return func(a *Activation) { dst.Shape.Copy(a.slots[dst.Slot], address(a)) }
}

// IsBlank reports whether address is that of a blank field, in which a literal stores nothing.
func IsBlank(address ssa.Value) bool {
	f, ok := address.(*ssa.FieldAddr)
	return ok && pointee(f.X.Type()).Underlying().(*types.Struct).Field(f.Field).Name() == "_"
}

func (b *OpBuilder) store(instr *ssa.Store) Op {
	address, x := b.address(instr.Addr), b.Operand(instr.Val)
	if IsBlank(instr.Addr) {
		return func(*Activation) {}
	}
	return func(a *Activation) { x.Shape.Copy(address(a), a.slots[x.Slot]) }
}

func (b *OpBuilder) field(instr *ssa.Field) Op {
	x, offset, dst := b.slot(instr.X), b.FieldOffset(instr.X.Type(), instr.Field), b.Operand(instr)
	return func(a *Activation) { dst.Shape.Copy(a.slots[dst.Slot], unsafe.Add(a.slots[x], offset)) }
}

func (b *OpBuilder) index(instr *ssa.Index) Op {
	x, i, dst := b.slot(instr.X), b.integer(instr.Index), b.Operand(instr)
	array, ok := instr.X.Type().Underlying().(*types.Array)
	if !ok {
		return func(a *Activation) {
			s := *at[string](a, x)
			*at[byte](a, dst.Slot) = s[i.below(a, len(s))]
		}
	}
	length := int(array.Len())
	return func(a *Activation) {
		dst.Shape.Copy(a.slots[dst.Slot], unsafe.Add(a.slots[x], i.below(a, length)*dst.Shape.Size()))
	}
}
