package frontend

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

func (f *frame) index(v ssa.Value) index {
	return index{f.convert(f.value(v), v.Type(), types.Typ[types.Int])[0], is(v.Type(), types.IsUnsigned)}
}

func (f *frame) checkedIndex(v ssa.Value, length *ir.Value) *ir.Value {
	i := f.index(v)
	f.checkBounds(kernel.Index, i, length)
	return i.Value
}

// asSlice returns a slice, or a pointer to an array as one.
func (f *frame) asSlice(v ssa.Value) value {
	if _, ok := v.Type().Underlying().(*types.Pointer); !ok {
		return f.value(v)
	}
	n := f.Int64(elemOf(v.Type()).Underlying().(*types.Array).Len())
	return value{f.pointer(v), n, n}
}

func (f *frame) indexAddr(v *ssa.IndexAddr) *ir.Value {
	s := f.asSlice(v.X)
	return f.element(s[0], f.checkedIndex(v.Index, s[1]), elemOf(v.Type()))
}

func (f *frame) indexValue(v *ssa.Index) value {
	x, elem := f.value(v.X), v.Type()
	array, ok := v.X.Type().Underlying().(*types.Array)
	if !ok {
		return f.view(f.element(f.bytesOf(x), f.checkedIndex(v.Index, x[1]), elem), elem)
	}
	i := f.checkedIndex(v.Index, f.Int64(array.Len()))
	if f.layouts.of(array).large {
		return f.view(f.element(x[0], i, elem), elem)
	}
	if n := int64(len(f.layouts.of(elem).scalars)); i.Op == ir.Const && 0 <= i.Int && i.Int < array.Len() {
		return x[i.Int*n:][:n:n]
	}
	spilled := f.temporary(array)
	f.store(spilled, array, x)
	return f.view(f.element(spilled, i, elem), elem)
}

func (f *frame) slice(v *ssa.Slice) value {
	s := f.asSlice(v.X)
	length, capacity := s[1], s[len(s)-1]
	_, ofSlice := v.X.Type().Underlying().(*types.Slice)
	limit, order := kernel.SliceLen, kernel.SliceOrder
	if ofSlice {
		limit = kernel.SliceCap
	}
	bound := func(x ssa.Value, kind kernel.FaultKind, limit *ir.Value) *ir.Value {
		i := f.index(x)
		f.checkBounds(kind, i, limit)
		return i.Value
	}
	if v.Max != nil {
		if limit = kernel.Slice3Len; ofSlice {
			limit = kernel.Slice3Cap
		}
		capacity = bound(v.Max, limit, capacity)
		limit, order = kernel.Slice3Max, kernel.Slice3Order
	}
	if v.High != nil {
		length = bound(v.High, limit, capacity)
	}
	low := f.Int64(0)
	if v.Low != nil {
		low = bound(v.Low, order, length)
	}
	if is(v.Type(), types.IsString) {
		return value{f.Binary(ir.Add, s[0], low), f.Binary(ir.Sub, length, low)}
	}
	return value{f.element(s[0], low, elemOf(v.Type())), f.Binary(ir.Sub, length, low), f.Binary(ir.Sub, capacity, low)}
}

var position = scalar{typ: ir.I64}

// startRange returns a string and the address of the position in it.
func (f *frame) startRange(v *ssa.Range) value {
	if !is(v.X.Type(), types.IsString) {
		refuse(f.Pos, noMaps)
	}
	at := f.temporary(types.Typ[types.Int])
	f.storeZero(at, types.Typ[types.Int])
	return append(value{at}, f.value(v.X)...)
}

func (f *frame) nextRune(v *ssa.Next) value {
	iterator := f.value(v.Iter)
	at, s := f.loadScalar(iterator[0], position), iterator[1:]
	more := f.Binary(ir.Lt, at, s[1])
	decoded := f.If(more,
		func() value { return f.callSupport("DecodeRune", s, value{at}) },
		func() value { return value{f.Const(ir.I32, 0), at} })
	f.Emit(ir.Store, ir.Void, iterator[0], decoded[1])
	// The tuple has no room for the parts that the loop leaves out.
	result := value{more}
	for i, part := range []*ir.Value{at, decoded[0]} {
		if len(f.layouts.of(v.Type()).fields[i+1].scalars) > 0 {
			result = append(result, part)
		}
	}
	return result
}

func (f *frame) builtin(call *ssa.Call, name string) value {
	args := call.Call.Args
	switch name {
	case "len", "cap":
		return value{f.measure(args[0], name == "cap")}
	case "min", "max":
		result := f.value(args[0])
		for _, arg := range args[1:] {
			result = f.extreme(name == "min", call.Type(), result, f.value(arg))
		}
		return result
	case "copy":
		dst, src := f.value(args[0]), f.value(args[1])
		from, n := src[0], f.Binary(ir.Min, dst[1], src[1])
		if is(args[1].Type(), types.IsString) {
			from = f.bytesOf(src)
		}
		f.move(dst[0], from, n, elemOf(args[0].Type()))
		return value{n}
	case "clear":
		if _, ok := args[0].Type().Underlying().(*types.Slice); !ok {
			refuse(f.Pos, noMaps)
		}
		s, elem := f.value(args[0]), elemOf(args[0].Type())
		f.Repeat(s[1], func(i *ir.Value) { f.storeZero(f.element(s[0], i, elem), elem) })
	case "real":
		return f.value(args[0])[:1]
	case "imag":
		return f.value(args[0])[1:]
	case "complex":
		return value{f.scalar(args[0]), f.scalar(args[1])}
	case "Sizeof": // of a type parameter; go/types has folded the others
		return value{f.Int64(f.layouts.of(args[0].Type()).size)}
	case "ssa:wrapnilchk":
		return value{f.pointer(args[0])}
	case "ssa:deferstack":
		return f.zero(call.Type())
	case "append":
		return f.append(args[0], args[1])
	case "print", "println":
		refuse(f.Pos, "kernels cannot use the built-in %s: use fmt.Println", name)
	case "delete":
		refuse(f.Pos, noMaps)
	case "close":
		refuse(f.Pos, noChannels)
	case "panic":
		refuse(f.Pos, "kernels cannot defer panic itself: defer a function that panics")
	case "recover":
		refuse(f.Pos, "kernels cannot use recover: gpu.Try catches a fault on the host")
	default:
		refuse(f.Pos, noUnsafe)
	}
	return nil
}

func (f *frame) measure(v ssa.Value, capacity bool) *ir.Value {
	t := v.Type().Underlying()
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem().Underlying()
	}
	switch t := t.(type) {
	case *types.Array:
		return f.Int64(t.Len())
	case *types.Map:
		refuse(f.Pos, noMaps)
	case *types.Chan:
		refuse(f.Pos, noChannels)
	}
	if capacity {
		f.needCapacity(t)
		return f.value(v)[2]
	}
	return f.value(v)[1]
}
