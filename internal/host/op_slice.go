package host

import (
	"fmt"
	"go/types"
	"reflect"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host/abi"
)

// bounds are the indices of a slice expression. Those that are not given have no kind.
type bounds struct{ low, high, max integer }

func (n integer) or(a *Activation, absent int) int {
	if n.kind == reflect.Invalid {
		return absent
	}
	return n.get(a)
}

// apply slices s, whose elements have the given size.
func (b *bounds) apply(a *Activation, s abi.Slice, size uintptr, isSlice bool) abi.Slice {
	low, high, limit := b.low.or(a, 0), b.high.or(a, s.Len), b.max.or(a, s.Cap)
	if uint(limit) > uint(s.Cap) || uint(high) > uint(limit) || uint(low) > uint(high) {
		b.outOfRange(s.Cap, low, high, limit, isSlice)
	}
	if low < limit { // an empty result must not point past the end
		s.Data = unsafe.Add(s.Data, uintptr(low)*size)
	}
	return abi.Slice{Data: s.Data, Len: high - low, Cap: limit - low}
}

func boundsOf(instr *ssa.Slice, operand func(ssa.Value) integer) *bounds {
	optional := func(v ssa.Value) integer {
		if v == nil {
			return integer{}
		}
		return operand(v)
	}
	return &bounds{optional(instr.Low), optional(instr.High), optional(instr.Max)}
}

// BoundsOutOfRange returns the function that panics for the wrong indices of a slice expression.
func (k Linker) BoundsOutOfRange(instr *ssa.Slice) func(capacity, low, high, limit int) {
	if isMake(instr) {
		return func(capacity, _, high, _ int) { lengthOutOfRange(high, capacity) }
	}
	indices := boundsOf(instr, func(v ssa.Value) integer { return integer{kind: k.Shape(v.Type()).Kind()} })
	_, isSlice := instr.X.Type().Underlying().(*types.Slice)
	return func(capacity, low, high, limit int) { indices.outOfRange(capacity, low, high, limit, isSlice) }
}

// isMake reports whether go/ssa has made instr of a make with a constant capacity.
func isMake(instr *ssa.Slice) bool {
	alloc, ok := instr.X.(*ssa.Alloc)
	return ok && alloc.Comment == "makeslice"
}

func (b *OpBuilder) slice(instr *ssa.Slice) Op {
	indices, dst := boundsOf(instr, b.integer), b.slot(instr)
	switch t := instr.X.Type().Underlying().(type) {
	case *types.Slice:
		x, size := b.slot(instr.X), b.elem(t).Size()
		return func(a *Activation) { *at[abi.Slice](a, dst) = indices.apply(a, *at[abi.Slice](a, x), size, true) }
	case *types.Pointer:
		array := t.Elem().Underlying().(*types.Array)
		base, length, size := b.address(instr.X), int(array.Len()), b.elem(array).Size()
		if isMake(instr) {
			return func(a *Activation) {
				checked := make([]struct{}, indices.high.get(a), length)
				*at[abi.Slice](a, dst) = abi.Slice{Data: base(a), Len: len(checked), Cap: length}
			}
		}
		return func(a *Activation) {
			*at[abi.Slice](a, dst) = indices.apply(a, abi.Slice{Data: base(a), Len: length, Cap: length}, size, false)
		}
	}
	x := b.slot(instr.X)
	return func(a *Activation) {
		s := *at[string](a, x)
		whole := abi.Slice{Data: unsafe.Pointer(unsafe.StringData(s)), Len: len(s), Cap: len(s)}
		part := indices.apply(a, whole, 1, false)
		*at[string](a, dst) = unsafe.String((*byte)(part.Data), part.Len)
	}
}

// outOfRange panics as Go does for the first index that is wrong.
func (b *bounds) outOfRange(capacity, low, high, limit int, isSlice bool) {
	show := func(n integer, i int) (text string, negative bool) {
		if n.signed() {
			return strconv.Itoa(i), i < 0
		}
		return strconv.FormatUint(uint64(i), 10), false
	}
	extent := " with length "
	if isSlice {
		extent = " with capacity "
	}
	// Each form has the words for an index that is too large, and for a negative one.
	var index integer
	var i, bound int
	var form [2]string
	switch three := b.max.kind != reflect.Invalid; {
	case three && uint(limit) > uint(capacity):
		index, i, bound, form = b.max, limit, capacity, [2]string{"[::X]" + extent + "Y", "[::X]"}
	case three && uint(high) > uint(limit):
		index, i, bound, form = b.high, high, limit, [2]string{"[:X:Y]", "[:X:]"}
	case three:
		index, i, bound, form = b.low, low, high, [2]string{"[X:Y:]", "[X::]"}
	case uint(high) > uint(capacity):
		index, i, bound, form = b.high, high, capacity, [2]string{"[:X]" + extent + "Y", "[:X]"}
	default:
		index, i, bound, form = b.low, low, high, [2]string{"[X:Y]", "[X:]"}
	}
	text, negative := show(index, i)
	if negative {
		form[0] = form[1]
	}
	bounds := strings.NewReplacer("X", text, "Y", strconv.Itoa(bound)).Replace(form[0])
	panic(runtimeError("runtime error: slice bounds out of range " + bounds))
}

func (b *OpBuilder) makeSlice(instr *ssa.MakeSlice) Op {
	elem, length, capacity, dst := b.elem(instr.Type()), b.integer(instr.Len), b.integer(instr.Cap), b.slot(instr)
	return func(a *Activation) { *at[abi.Slice](a, dst) = elem.MakeSlice(length.get(a), capacity.get(a)) }
}

func (b *OpBuilder) sliceToArray(instr *ssa.SliceToArrayPointer) Op {
	x, dst, length := b.slot(instr.X), b.slot(instr), pointee(instr.Type()).Underlying().(*types.Array).Len()
	return func(a *Activation) {
		s := at[abi.Slice](a, x)
		if int64(s.Len) < length {
			const message = "cannot convert slice with length %d to array or pointer to array with length %d"
			panic(runtimeError("runtime error: " + fmt.Sprintf(message, s.Len, length)))
		}
		*at[unsafe.Pointer](a, dst) = s.Data
	}
}
