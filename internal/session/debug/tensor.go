package debug

import "go/types"

// A tensorView is a gpu.Tensor, taken apart.
type tensorView struct {
	elements       sequence
	offset, rank   func(t *thread) uint64
	sizes, strides sequence
}

func tensorOf(v value) tensorView {
	layout := v.field(1)
	return tensorView{
		sequenceOf(v.field(0)), layout.field(0).integer(), layout.field(1).integer(),
		sequenceOf(layout.field(2)), sequenceOf(layout.field(3)),
	}
}

func (s sequence) integerAt(t *thread, i int64) int64 {
	return int64(s.element(func(*thread) int64 { return i }).integer()(t))
}

func tensorMethod(name string, typ types.Type, receiver value, args []value) value {
	x := tensorOf(receiver)
	switch name {
	case "Rank":
		return computed(typ, x.rank)
	case "Dim":
		return computed(typ, func(t *thread) uint64 {
			axis := args[0].integer()(t)
			if axis >= x.rank(t) {
				fail("a tensor of %d axes has no axis %d", x.rank(t), int64(axis))
			}
			return uint64(x.sizes.integerAt(t, int64(axis)))
		})
	case "Len":
		return computed(typ, func(t *thread) uint64 {
			n := int64(1)
			for axis := range int64(x.rank(t)) {
				n *= x.sizes.integerAt(t, axis)
			}
			return uint64(n)
		})
	case "At":
		return x.elements.element(func(t *thread) int64 { return x.position(t, args) })
	}
	return value{}
}

func (x tensorView) position(t *thread, indices []value) int64 {
	if rank := x.rank(t); rank != uint64(len(indices)) {
		fail("the tensor has %d axes, and is given %d indices", rank, len(indices))
	}
	at := int64(x.offset(t))
	for axis, index := range indices {
		i, n := int64(index.integer()(t)), x.sizes.integerAt(t, int64(axis))
		if i < 0 || i >= n {
			fail("index out of range [%d] with length %d on axis %d", i, n, axis)
		}
		at += i * x.strides.integerAt(t, int64(axis))
	}
	return at
}

// spellTensor prints a tensor as nested slices.
func (p *printer) spellTensor(v value) string {
	x, t := tensorOf(v), p.thread
	var spell func(axis, at int64) string
	spell = func(axis, at int64) string {
		if axis == int64(x.rank(t)) {
			return p.spell(x.elements.element(func(*thread) int64 { return at }))
		}
		stride := x.strides.integerAt(t, axis)
		return p.spellList(x.sizes.integerAt(t, axis), func(i int64) string { return spell(axis+1, at+i*stride) })
	}
	if x.rank(t) == 0 {
		return "[]"
	}
	return spell(0, int64(x.offset(t)))
}
