package host

import (
	"fmt"
	"go/ast"
	"go/token"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host/abi"
	"github.com/gpurepl/gpurepl/internal/system/bug"
)

// unsafeBuiltin returns the op of a function of package unsafe.
func (b *OpBuilder) unsafeBuiltin(name string, args []ssa.Value, in []Slot, dst Slot) Op {
	var n integer
	if len(args) > 1 {
		n = integer{in[1], b.Shape(args[1].Type()).Kind()}
	}
	constant := func(size uintptr) Op { return func(a *Activation) { *at[uintptr](a, dst) = size } }
	switch name {
	case "Add":
		return func(a *Activation) { *at[unsafe.Pointer](a, dst) = unsafe.Add(word(a.slots[in[0]]), n.get(a)) }
	case "String":
		return func(a *Activation) { *at[string](a, dst) = unsafe.String(*at[*byte](a, in[0]), n.get(a)) }
	case "Slice":
		size := b.elem(args[0].Type()).Size()
		return func(a *Activation) {
			p, length := word(a.slots[in[0]]), n.get(a)
			_ = unsafe.Slice((*struct{})(p), length)
			if size > 0 && uintptr(length) > -uintptr(p)/size && length > 0 {
				panic(runtimeError("runtime error: unsafe.Slice: len out of range"))
			}
			*at[abi.Slice](a, dst) = abi.Slice{Data: p, Len: length, Cap: length}
		}
	case "SliceData", "StringData":
		return mapped(dst, in[0], func(s sequence) unsafe.Pointer { return s.data })
	// The rest are constants except in a generic function.
	case "Sizeof":
		return constant(b.Shape(args[0].Type()).Size())
	case "Alignof":
		return constant(uintptr(b.Shape(args[0].Type()).Reflect().Align()))
	case "Offsetof":
		return constant(b.offsetof(args[0]))
	}
	panic(bug.New("the interpreter", fmt.Errorf("unexpected built-in function %s", name)))
}

// offsetof returns the offset of the field that v selects, with those of the embedded structs
// that the selector does not name.
func (b *OpBuilder) offsetof(v ssa.Value) (offset uintptr) {
	named := map[token.Pos]bool{}
	ast.Inspect(b.fn.Syntax(), func(n ast.Node) bool {
		if selector, ok := n.(*ast.SelectorExpr); ok {
			named[selector.Sel.Pos()] = true
		}
		return true
	})
	if load, ok := v.(*ssa.UnOp); ok {
		v = load.X
	}
	for last := v.Pos(); v.Pos() == last || !named[v.Pos()]; {
		switch f := v.(type) {
		case *ssa.Field:
			offset, v = offset+b.FieldOffset(f.X.Type(), f.Field), f.X
		case *ssa.FieldAddr:
			offset, v = offset+b.FieldOffset(pointee(f.X.Type()), f.Field), f.X
		default:
			return offset
		}
	}
	return offset
}
