package frontend

import (
	"go/types"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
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
