package frontend

import (
	"go/types"
	"slices"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/kernel"
	"github.com/gpurepl/gpurepl/internal/kernel/tensor"
	"github.com/gpurepl/gpurepl/stdlib"
)

// In a kernel a tensor is its scalars, and a view is arithmetic on them. All of it is written for
// any rank. The rank and the unit strides of a tensor from the host are compiled in, and then the
// choices fold away and leave what a programmer would have written: data[y*stride+x].

// viewMethods has the methods of arrays and tensors that have another body on the host.
var viewMethods = map[string]func(site) value{
	"Array.At":    func(s site) value { return s.load(s.arrayElement(), s.resultType()) },
	"Array.Set":   func(s site) value { s.store(s.arrayElement(), s.viewElem(), s.args[2]); return nil },
	"Array.Slice": site.arraySlice,

	"Tensor.Rank":      func(s site) value { return value{s.tensor().rank} },
	"Tensor.Dim":       site.tensorDim,
	"Tensor.Len":       site.tensorLen,
	"Tensor.At":        func(s site) value { return s.load(s.tensorElement(s.args[1]), s.resultType()) },
	"Tensor.Put":       func(s site) value { s.store(s.tensorElement(s.args[2]), s.viewElem(), s.args[1]); return nil },
	"Tensor.Ref":       func(s site) value { return value{s.tensorElement(s.args[1])} },
	"Tensor.Index":     site.tensorIndex,
	"Tensor.Slice":     site.tensorSlice,
	"Tensor.Transpose": site.tensorTranspose,
}

// viewElem returns T, in a method of an Array[T] or a Tensor[T].
func (s site) viewElem() types.Type { return s.fn.TypeArgs()[0] }

// require is a check with the words of package tensor.
func (s site) require(op ir.Op, x, y *ir.Value, words string) *ir.Value {
	return s.check(s.Binary(op, x, y), kernel.FaultSite{Kind: kernel.Worded, Format: words}, x, y)
}

// requireBound is require for what --bounds=off leaves out.
func (s site) requireBound(op ir.Op, x, limit *ir.Value, words string) {
	if check := s.require(op, x, limit, words); check != nil && s.request.NoBounds {
		check.Flags |= ir.Assumed
	}
}

func (s site) arrayElement() *ir.Value {
	data := s.arrayData()
	s.requireBound(ir.LtU, s.arg(1), data[1], tensor.BadIndex)
	return s.element(data[0], s.arg(1), s.viewElem())
}

func (s site) arraySlice() value {
	data, lo, hi := s.arrayData(), s.arg(1), s.arg(2)
	s.requireBound(ir.LeU, hi, data[1], tensor.BadEnd)
	s.requireBound(ir.LeU, lo, hi, tensor.BadOrder)
	header := s.local("the result of Slice", 16, 8)
	s.Emit(ir.Renew, ir.Void, header)
	s.Emit(ir.Store, ir.Void, header, s.element(data[0], lo, s.viewElem()))
	s.Emit(ir.Store, ir.Void, s.Offset(header, 8), s.Binary(ir.Sub, hi, lo))
	return value{header}
}

// A tensorValue has the scalars of a gpu.Tensor, in their order.
type tensorValue struct {
	array, offset, rank *ir.Value
	size, stride        value
}

// tensor returns a copy of the receiver.
func (s site) tensor() tensorValue {
	v := slices.Clone(s.args[0])
	return tensorValue{v[0], v[1], v[2], v[3:][:tensor.MaxRank], v[3+tensor.MaxRank:]}
}

func (t tensorValue) scalars() value {
	return slices.Concat(value{t.array, t.offset, t.rank}, t.size, t.stride)
}

// advance moves the first element by i steps.
func (s site) advance(t *tensorValue, i, stride *ir.Value) {
	t.offset = s.Binary(ir.Add, t.offset, s.Binary(ir.Mul, i, stride))
}

// pick returns list[axis].
func (s site) pick(list value, axis *ir.Value) *ir.Value {
	v := list[0]
	for i, other := range list {
		v = s.Choose(s.Imm(ir.Eq, axis, int64(i)), other, v)
	}
	return v
}

// replace sets list[axis].
func (s site) replace(list value, axis, v *ir.Value) {
	for i, old := range list {
		list[i] = s.Choose(s.Imm(ir.Eq, axis, int64(i)), v, old)
	}
}

func (s site) tensorDim() value {
	t := s.tensor()
	s.require(ir.LtU, s.arg(1), t.rank, tensor.BadAxis)
	return value{s.pick(t.size, s.arg(1))}
}

func (s site) tensorLen() value {
	n := s.Int64(1)
	for _, size := range s.tensor().size {
		n = s.Binary(ir.Mul, n, size)
	}
	return value{n}
}

// tensorElement returns the address of the element that a slice of indices names.
func (s site) tensorElement(indices value) *ir.Value {
	t, count := s.tensor(), indices[1]
	s.require(ir.Eq, count, t.rank, tensor.BadCount)
	if count.Op != ir.Const || count.Int == 0 {
		s.require(ir.Lt, s.Int64(0), t.rank, tensor.BadAxis) // the zero tensor has no element
	}
	for axis := range tensor.MaxRank {
		step := func() value {
			i := s.loadScalar(indices[0], scalar{offset: 8 * int64(axis), typ: ir.I64})
			s.requireBound(ir.LtU, i, t.size[axis], tensor.OnAxis(tensor.BadIndex, axis))
			return value{s.Binary(ir.Add, t.offset, s.Binary(ir.Mul, i, t.stride[axis]))}
		}
		t.offset = s.If(s.Binary(ir.Lt, s.Int64(int64(axis)), count), step, func() value { return value{t.offset} })[0]
	}
	return s.element(s.loadScalar(t.array, scalar{typ: ir.Ptr}), t.offset, s.viewElem())
}

func (s site) tensorIndex() value {
	t := s.tensor()
	s.require(ir.Le, s.Int64(2), t.rank, tensor.BadRank)
	s.requireBound(ir.LtU, s.arg(1), t.size[0], tensor.OnAxis(tensor.BadIndex, 0))
	s.advance(&t, s.arg(1), t.stride[0])
	t.rank = s.Imm(ir.Add, t.rank, -1)
	t.size, t.stride = slices.Concat(t.size[1:], value{s.Int64(1)}), slices.Concat(t.stride[1:], value{s.Int64(0)})
	return t.scalars()
}

func (s site) tensorSlice() value {
	t, axis, lo, hi := s.tensor(), s.arg(1), s.arg(2), s.arg(3)
	onAxis := func(words string) string {
		if axis.Op != ir.Const {
			return words
		}
		return tensor.OnAxis(words, int(axis.Int))
	}
	s.require(ir.LtU, axis, t.rank, tensor.BadAxis)
	s.requireBound(ir.LeU, hi, s.pick(t.size, axis), onAxis(tensor.BadEnd))
	s.requireBound(ir.LeU, lo, hi, onAxis(tensor.BadOrder))
	s.advance(&t, lo, s.pick(t.stride, axis))
	s.replace(t.size, axis, s.Binary(ir.Sub, hi, lo))
	return t.scalars()
}

func (s site) tensorTranspose() value {
	t, a, b := s.tensor(), s.arg(1), s.arg(2)
	s.require(ir.LtU, a, t.rank, tensor.BadAxis)
	s.require(ir.LtU, b, t.rank, tensor.BadAxis)
	for _, list := range []value{t.size, t.stride} {
		ofA, ofB := s.pick(list, a), s.pick(list, b)
		s.replace(list, a, ofB)
		s.replace(list, b, ofA)
	}
	return t.scalars()
}

func isTensorLayout(t types.Type) bool {
	named, ok := t.(*types.Named)
	return ok && named.Obj().Name() == "Layout" && named.Obj().Pkg().Path() == stdlib.Module+"/internal/kernel/tensor"
}

// compiledIn returns the word at an offset of o, if o is the layout of a tensor of this launch and
// its form decides that word. Otherwise it returns nil.
func (e emitter) compiledIn(o *object, offset int64) *ir.Value {
	if !isTensorLayout(o.place.Type) || !e.readable(o) || e.request.Call.Args == nil {
		return nil
	}
	layout := o.place.TensorLayout(e.request.Call)
	if !e.guarded[o] {
		e.guarded[o] = true
		e.guards = append(e.guards, kernel.Guard{Kind: kernel.SameForm, Place: o.place, Form: layout.Form()})
	}
	const size, stride = int64(unsafe.Offsetof(layout.Size)), int64(unsafe.Offsetof(layout.Stride))
	switch {
	case offset == int64(unsafe.Offsetof(layout.Rank)):
		return e.Int64(int64(layout.Rank))
	case offset < size || layout.Rank == 0:
		return e.Int64(0)
	case offset < stride:
		if (offset-size)/8 >= int64(layout.Rank) {
			return e.Int64(1)
		}
	default:
		if axis := int(offset-stride) / 8; axis >= layout.Rank || layout.Stride[axis] == 1 {
			return e.Int64(int64(layout.Stride[axis]))
		}
	}
	return nil
}
