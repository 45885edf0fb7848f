package frontend

import (
	"go/types"
	"slices"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

func (s site) equal(t types.Type, x, y value) *ir.Value {
	l, all := s.layouts.of(t), s.Bool(true)
	if l.large {
		flag := s.temporary(boolType)
		s.store(flag, boolType, value{all})
		compareInMemory(s, t, value{x[0], y[0], flag})
		return s.view(flag, boolType)[0]
	}
	part := func(t types.Type, x, y value) {
		all = s.andThen(all, t, func() *ir.Value { return s.equal(t, x, y) })
	}
	switch u := t.Underlying().(type) {
	case *types.Interface:
		return s.equalInterfaces(t, x, y)
	case *types.Map:
		refuse(s.Pos, noMaps)
	case *types.Chan:
		refuse(s.Pos, noChannels)
	case *types.Slice:
		return s.Binary(ir.Eq, x[0], y[0])
	case *types.Struct:
		for _, f := range l.fields {
			if f.name != "_" {
				s.use(f)
				part(f.typ, f.of(x), f.of(y))
			}
		}
	case *types.Array:
		n := len(s.layouts.of(u.Elem()).scalars)
		for i := 0; i < len(x); i += n {
			part(u.Elem(), x[i:i+n], y[i:i+n])
		}
	default:
		if is(t, types.IsString) {
			return s.Imm(ir.Eq, s.callLibrary(supportPath, "CompareStrings", x, y)[0], 0)
		}
		if len(x) == 0 {
			refuse(s.Pos, noUnsafe)
		}
		for i := range x {
			all = s.Binary(ir.And, all, s.Binary(ir.Eq, x[i], y[i]))
		}
	}
	return all
}

var boolType = types.Typ[types.Bool]

// andThen is all && same(), for a comparison of type t. Only one that may fault needs a branch.
func (s site) andThen(all *ir.Value, t types.Type, same func() *ir.Value) *ir.Value {
	if s.layouts.of(t).interfaces == 0 {
		return s.Binary(ir.And, all, same())
	}
	return s.If(all, func() value { return value{same()} }, func() value { return value{s.Bool(false)} })[0]
}

// compareInMemory clears the flag at the third address if the values at the first two differ.
func compareInMemory(s site, t types.Type, at value) {
	l := s.layouts.of(t)
	if l.large {
		for _, f := range l.fields {
			s.use(f)
		}
		s.partByPart("compare", t, at, compareInMemory)
		return
	}
	same := func() *ir.Value { return s.equal(t, s.view(at[0], t), s.view(at[1], t)) }
	s.store(at[2], boolType, value{s.andThen(s.view(at[2], boolType)[0], t, same)})
}

// equalInterfaces compares two values of the interface type t.
func (s site) equalInterfaces(t types.Type, x, y value) *ir.Value {
	if s.inBox { // what they hold may hold a t again
		return s.helper("compare", t, slices.Concat(x, y), func(s site, args value) value {
			return value{s.equalInterfaces(t, args[:len(x)], args[len(x):])}
		}, scalar{typ: ir.Bool})[0]
	}
	sameType := s.Binary(ir.Eq, x[tagPart], y[tagPart])
	if x[tagPart].IsConst(0) || y[tagPart].IsConst(0) {
		return sameType
	}
	sw := &typeSwitch{
		results: []scalar{{typ: ir.Bool}},
		applies: s.implementers(t),
		each:    site.equalBoxes,
		other:   func(s site) value { return value{s.Bool(true)} },
		paired:  true,
	}
	return s.If(sameType,
		func() value { return s.switchOnType(sw, x, y) },
		func() value { return value{s.Bool(false)} })[0]
}

func (s site) equalBoxes(t types.Type) value {
	if !types.Comparable(t) {
		s.panicUnless(s.Bool(false), "runtime error: comparing uncomparable type "+kernel.RuntimeName(t))
		return value{s.Bool(false)}
	}
	s.inBox = true
	return value{s.equal(t, s.unbox(s.args[0], t), s.unbox(s.args[1], t))}
}
