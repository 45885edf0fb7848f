package debug

import (
	"go/types"

	"github.com/gpurepl/gpurepl/internal/kernel"
)

// dynamicType returns the type in an interface, or nil.
func (v value) dynamicType(t *thread) types.Type {
	if types.Identical(v.typ, types.Typ[types.UntypedNil]) {
		return nil
	}
	tag := v.read(t, piece{size: kernel.TagBytes, ofInterface: true})
	if tag == 0 {
		return nil
	}
	all := t.note(t.statement()).DynamicTypes
	if tag > uint64(len(all)) {
		panic(mistake{errAbsent})
	}
	return all[tag-1]
}

// held returns the value in an interface whose dynamic type is typ.
func (v value) held(typ types.Type) value {
	return inMemory(typ, func(t *thread) uint64 {
		box := v.read(t, piece{offset: kernel.BoxOffset, size: 8, pointer: true, ofInterface: true, holds: typ})
		if box == 0 {
			panic(mistake{errAbsent})
		}
		return box
	})
}

// asserted returns v.(want).
func (v value) asserted(want types.Type) value {
	result := v
	if !types.IsInterface(want) {
		result = v.held(want)
	}
	return value{typ: want, read: func(t *thread, p piece) uint64 {
		switch have := v.dynamicType(t); {
		case have == nil:
			fail("the interface is nil, not %s", kernel.RuntimeName(want))
		case !types.Identical(have, want) && (!types.IsInterface(want) || !types.AssignableTo(have, want)):
			fail("the interface holds %s, not %s", kernel.RuntimeName(have), kernel.RuntimeName(want))
		}
		return result.read(t, p)
	}}
}

// concrete returns what an interface holds now, and any other value as it is. Its type is nil for a nil interface.
func (v value) concrete(t *thread) value {
	if !types.IsInterface(v.typ) && !types.Identical(v.typ, types.Typ[types.UntypedNil]) {
		return v
	}
	return v.held(v.dynamicType(t))
}

// equalInterfaces compares two values of which at least one is an interface.
func equalInterfaces(t *thread, x, y value) bool {
	x, y = x.concrete(t), y.concrete(t)
	switch {
	case x.typ == nil || y.typ == nil:
		return x.typ == y.typ
	case !types.Identical(x.typ, y.typ):
		return false
	case !types.Comparable(x.typ):
		fail("comparing uncomparable type %s", kernel.RuntimeName(x.typ))
	}
	return equal(x, y)(t)
}
