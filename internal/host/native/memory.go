package native

import (
	"go/types"
	"reflect"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host"
	"github.com/gpurepl/gpurepl/internal/host/native/lir"
)

// address returns the value of a pointer, which is checked.
func (in *instance) address(v ssa.Value) *lir.Value {
	p := in.scalar(v)
	switch v.(type) {
	case *ssa.Alloc, *ssa.FieldAddr, *ssa.IndexAddr:
	case *ssa.FreeVar:
		if in.fn.Parent() == nil { // the receiver of a method value, and not a captured variable
			in.checkNotNil(p)
		}
	default:
		in.checkNotNil(p)
	}
	return p
}

// The size from which a variable counts toward runaway recursion, and the most that one call's do.
const heavyVariable, heaviestCall = 512, 128 << 10

func (in *instance) alloc(instr *ssa.Alloc) value {
	layout := in.Layout(pointee(instr))
	if layout.Size() > heavyVariable {
		// Frames may take a quarter of what activations may.
		in.Padding = min(in.Padding+layout.Size()/4, heaviestCall/4)
	}
	p := value{in.Alloc(layout)}
	// After a recovery it is the interpreter that returns the results.
	if in.resumption != nil && slices.ContainsFunc(*instr.Referrers(), in.isInRecover) {
		in.resumption.publish(instr, p)
	}
	if in.deferrals != nil {
		in.noteResult(instr, p, nil)
	}
	return p
}

func (in *instance) isInRecover(instr ssa.Instruction) bool { return instr.Block() == in.fn.Recover }

func (in *instance) dereference(instr *ssa.UnOp) value {
	p, s := in.address(instr.X), in.shapeOf(instr.Type())
	if known, ok := in.cells[p]; ok {
		return known
	}
	if s.large && in.isUsedAtOnce(instr) {
		return value{p}
	}
	return in.load(s, p)
}

// isUsedAtOnce reports whether a large value is done with before anything can change its memory.
func (in *instance) isUsedAtOnce(v ssa.Value) bool {
	if soleUser(v) != in.next {
		return false
	}
	switch user := in.next.(type) {
	case *ssa.Store, *ssa.BinOp:
		return true
	case *ssa.Field, *ssa.Index:
		return !in.shapeOf(user.(ssa.Value).Type()).large
	}
	return false
}

func (in *instance) assign(instr *ssa.Store) {
	if host.IsBlank(instr.Addr) {
		return
	}
	p, s, x := in.address(instr.Addr), in.shapeOf(instr.Val.Type()), in.value(instr.Val)
	in.store(s, p, x)
	if in.deferrals != nil {
		in.noteResult(instr.Addr, value{p}, x)
	}
	if !s.large && setsOnce(instr) {
		in.cells[p] = x
	}
}

// checkedIndex returns the value of v, as an index into something of that length.
func (in *instance) checkedIndex(v ssa.Value, length *lir.Value) *lir.Value {
	i := in.scalar(v)
	if inRange := in.Compare(lir.Below, i, length); isSigned(in.kindOf(v)) {
		in.Check(inRange, host.IndexOutOfRange[int], i, length)
	} else {
		in.Check(inRange, host.IndexOutOfRange[uint], i, length)
	}
	return i
}

func (in *instance) sizeOfElem(t types.Type) int64 { return int64(in.shapeOf(elemOf(t)).typ.Size()) }

func (in *instance) indexAddr(instr *ssa.IndexAddr) *lir.Value {
	if in.kindOf(instr.X) == reflect.Slice {
		s := in.value(instr.X)
		return in.Element(s[0], in.checkedIndex(instr.Index, s[1]), in.sizeOfElem(instr.X.Type()))
	}
	array, base := pointee(instr.X).Underlying().(*types.Array), in.address(instr.X)
	return in.Element(base, in.checkedIndex(instr.Index, in.Int(array.Len())), in.sizeOfElem(array))
}

func (in *instance) index(instr *ssa.Index) value {
	x, elem := in.value(instr.X), in.shapeOf(instr.Type())
	array, ok := instr.X.Type().Underlying().(*types.Array)
	if !ok {
		return in.load(elem, in.Element(x[0], in.checkedIndex(instr.Index, x[1]), 1))
	}
	whole, i, size := in.shapeOf(array), in.checkedIndex(instr.Index, in.Int(array.Len())), int64(elem.typ.Size())
	if i.Op == lir.Const && uint64(i.Int) < uint64(array.Len()) {
		return in.part(whole, x, uintptr(i.Int*size), elem)
	}
	p := in.Element(in.inMemory(whole, x)[0], i, size)
	if elem.large {
		return value{p}
	}
	return in.load(elem, p)
}

func (in *instance) slice(instr *ssa.Slice) value {
	var s value
	size := int64(1)
	switch t := instr.X.Type().Underlying().(type) {
	case *types.Slice:
		s, size = in.value(instr.X), in.sizeOfElem(t)
	case *types.Pointer:
		array := t.Elem().Underlying().(*types.Array)
		s, size = value{in.address(instr.X), in.Int(array.Len()), in.Int(array.Len())}, in.sizeOfElem(array)
	default:
		text := in.value(instr.X)
		s = value{text[0], text[1], text[1]}
	}
	bound := func(v ssa.Value, absent *lir.Value) *lir.Value {
		if v == nil {
			return absent
		}
		return in.scalar(v)
	}
	low, high, limit := bound(instr.Low, in.Int(0)), bound(instr.High, s[1]), bound(instr.Max, s[2])
	fail := in.BoundsOutOfRange(instr)
	check := func(given ssa.Value, index, most *lir.Value) {
		if given != nil {
			in.Check(in.Compare(lir.BelowOrEq, index, most), fail, s[2], low, high, limit)
		}
	}
	check(instr.Max, limit, s[2])
	check(instr.High, high, limit)
	check(instr.Low, low, high)

	skipped := low
	if !low.IsConst(0) { // an empty result must not point past the end
		skipped = in.Select(in.Compare(lir.Ne, low, limit), low, in.Int(0))
	}
	result := value{in.Element(s[0], skipped, size), in.Op(lir.Sub, high, low), in.Op(lir.Sub, limit, low)}
	return result[:len(in.shapeOf(instr.Type()).scalars)]
}
