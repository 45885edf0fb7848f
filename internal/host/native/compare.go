package native

import (
	"go/token"
	"go/types"
	"reflect"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host/abi"
	"github.com/gpurepl/gpurepl/internal/host/native/lir"
)

func (in *instance) comparison(instr *ssa.BinOp) value {
	if instr.Op != token.EQL && instr.Op != token.NEQ {
		return value{in.ordered(instr.Op, in.kindOf(instr.X), in.value(instr.X), in.value(instr.Y))}
	}
	test := func() []*lir.Value {
		same := in.equal(instr.X.Type(), in.value(instr.X), in.value(instr.Y))
		if instr.Op == token.NEQ {
			same = in.not(same)
		}
		return value{same}
	}
	if in.kindOf(instr.X) == reflect.Interface && !is[*ssa.Const](instr.X) && !is[*ssa.Const](instr.Y) {
		return in.unlessOutdated(instr, test, instr.X, instr.Y)
	}
	return test()
}

func (u *unit) ordered(operator token.Token, kind reflect.Kind, x, y value) *lir.Value {
	if kind == reflect.String {
		kind, x, y = reflect.Int, value{u.compareStrings(x, y)}, value{u.Int(0)}
	}
	if operator == token.GTR || operator == token.GEQ {
		x, y = y, x
	}
	strict, orEqual := lir.Lt, lir.Le
	if isInteger(kind) && !isSigned(kind) {
		strict, orEqual = lir.Below, lir.BelowOrEq
	}
	if operator == token.LSS || operator == token.GTR {
		return u.Compare(strict, x[0], y[0])
	}
	return u.Compare(orEqual, x[0], y[0])
}

func anysEqual(x, y any) bool { return x == y }

func (u *unit) equal(t types.Type, x, y value) *lir.Value {
	s := u.shapeOf(t)
	switch kind := s.typ.Kind(); {
	case kind == reflect.String:
		return u.equalStrings(x, y)
	case kind == reflect.Slice, kind == reflect.Interface && (x[0].IsConst(0) || y[0].IsConst(0)):
		return u.Compare(lir.Eq, x[0], y[0]) // with nil
	case kind == reflect.Interface:
		xType, yType := u.dynamicType(t, x), u.dynamicType(t, y)
		sameValue := func() *lir.Value { return u.Lend(anysEqual, xType, x[1], yType, y[1])[0] }
		return u.both(u.Compare(lir.Eq, xType, yType), sameValue)
	case kind == reflect.Struct && !s.large && !equalsByScalar(t):
		return u.equalFields(t, x, y)
	case s.large || !equalsByScalar(t):
		at := u.inMemory(s, x, y)
		same := u.Lend((*abi.Type).Equal, u.typeValue(s.typ), at[0], at[1])[0]
		u.Keep(flatten([]value{x, y}))
		return same
	}
	same := u.Int(1)
	for i := range x {
		if next := u.Compare(lir.Eq, x[i], y[i]); i == 0 {
			same = next
		} else {
			same = u.Op(lir.And, same, next)
		}
	}
	return same
}

// both is first && second.
func (u *unit) both(first *lir.Value, second func() *lir.Value) *lir.Value {
	return u.Choose(first, func() []*lir.Value { return value{second()} }, lir.Just(u.Int(0)))[0]
}

// equalFields stops at the first that differs, since a later one may panic.
func (u *unit) equalFields(t types.Type, x, y value) *lir.Value {
	fields, same := t.Underlying().(*types.Struct), u.Int(1)
	for i := range fields.NumFields() {
		field := fields.Field(i)
		of := func(x value) value { return u.part(u.shapeOf(t), x, u.FieldOffset(t, i), u.shapeOf(field.Type())) }
		if field.Name() != "_" {
			same = u.both(same, func() *lir.Value { return u.equal(field.Type(), of(x), of(y)) })
		}
	}
	return same
}

// equalsByScalar reports whether values of type t are equal when each of their scalars is.
func equalsByScalar(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return t.Info()&types.IsString == 0
	case *types.Interface:
		return false
	case *types.Array:
		return equalsByScalar(t.Elem())
	case *types.Struct:
		for f := range t.Fields() {
			if f.Name() == "_" || !equalsByScalar(f.Type()) {
				return false
			}
		}
	}
	return true
}
