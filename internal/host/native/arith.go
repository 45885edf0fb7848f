package native

import (
	"go/token"
	"go/types"
	"reflect"
	"runtime"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host"
	"github.com/gpurepl/gpurepl/internal/host/abi"
	"github.com/gpurepl/gpurepl/internal/host/native/lir"
	"github.com/gpurepl/gpurepl/internal/host/order"
)

func (u *unit) kindOf(v ssa.Value) reflect.Kind { return u.shapeOf(v.Type()).typ.Kind() }

func isSigned(k reflect.Kind) bool  { return reflect.Int <= k && k <= reflect.Int64 }
func isInteger(k reflect.Kind) bool { return reflect.Int <= k && k <= reflect.Uintptr }
func isFloat(k reflect.Kind) bool   { return k == reflect.Float32 || k == reflect.Float64 }
func isComplex(k reflect.Kind) bool { return k == reflect.Complex64 || k == reflect.Complex128 }

// wrap returns the integer of that kind that x overflows to.
func (u *unit) wrap(k reflect.Kind, x *lir.Value) *lir.Value {
	_, width := lir.TypeOf(k)
	return u.Extend(width, x)
}

func (u *unit) not(x *lir.Value) *lir.Value { return u.Op(lir.Xor, x, u.Int(1)) }

func (in *instance) unary(instr *ssa.UnOp) value {
	switch instr.Op {
	case token.MUL:
		if order.OnlyForLength(instr) {
			return nil
		}
		return in.dereference(instr)
	case token.ARROW:
		return in.receive(instr)[0]
	case token.NOT:
		return value{in.not(in.scalar(instr.X))}
	case token.XOR:
		return value{in.wrap(in.kindOf(instr), in.Op(lir.Xor, in.scalar(instr.X), in.Int(-1)))}
	}
	if kind := in.kindOf(instr); isInteger(kind) {
		return value{in.wrap(kind, in.Op(lir.Sub, in.Int(0), in.scalar(instr.X)))}
	}
	var negated value
	for _, part := range in.value(instr.X) {
		negated = append(negated, in.Op(lir.Negate, part))
	}
	return negated
}

var operators = map[token.Token]lir.Op{
	token.ADD: lir.Add, token.SUB: lir.Sub, token.MUL: lir.Mul, token.QUO: lir.Div, token.REM: lir.Rem,
	token.AND: lir.And, token.OR: lir.Or, token.XOR: lir.Xor,
}

func (in *instance) binary(instr *ssa.BinOp) value {
	if instr.Op.Precedence() == token.EQL.Precedence() {
		return in.comparison(instr)
	}
	kind := in.kindOf(instr)
	if kind == reflect.String {
		return in.concatenate(instr)
	}
	x, y := in.value(instr.X), in.value(instr.Y)
	switch {
	case isComplex(kind):
		return in.complexOperator(instr.Op, x, y)
	case isFloat(kind):
		return value{in.Op(operators[instr.Op], x[0], y[0])}
	case instr.Op == token.SHL || instr.Op == token.SHR:
		if isSigned(in.kindOf(instr.Y)) {
			in.Check(in.Compare(lir.Ge, y[0], in.Int(0)), host.NegativeShift)
		}
		return value{in.shift(instr.Op, kind, x[0], y[0])}
	}
	return value{in.integerOperator(instr.Op, kind, x[0], y[0])}
}

func (u *unit) integerOperator(operator token.Token, kind reflect.Kind, x, y *lir.Value) *lir.Value {
	op := operators[operator]
	switch operator {
	case token.AND_NOT:
		return u.Op(lir.And, x, u.Op(lir.Xor, y, u.Int(-1)))
	case token.AND, token.OR, token.XOR:
		return u.Op(op, x, y)
	case token.QUO, token.REM:
		if u.Check(u.nonZero(y), host.DivideByZero); !isSigned(kind) {
			op += lir.DivUnsigned - lir.Div
		}
	}
	return u.wrap(kind, u.Op(op, x, y))
}

func (u *unit) shift(operator token.Token, kind reflect.Kind, x, n *lir.Value) *lir.Value {
	small := u.Compare(lir.Below, n, u.Int(64))
	switch {
	case operator == token.SHL:
		return u.wrap(kind, u.Select(small, u.Op(lir.ShiftLeft, x, n), u.Int(0)))
	case isSigned(kind):
		return u.Op(lir.ShiftRightSigned, x, u.Select(small, n, u.Int(63)))
	}
	return u.Select(small, u.Op(lir.ShiftRight, x, n), u.Int(0))
}

func multiplyComplex(x, y complex128) complex128 { return x * y }
func divideComplex(x, y complex128) complex128   { return x / y }

func (u *unit) complexOperator(operator token.Token, x, y value) value {
	if op := operators[operator]; op == lir.Add || op == lir.Sub {
		return value{u.Op(op, x[0], y[0]), u.Op(op, x[1], y[1])}
	}
	// Go multiplies and divides complex64 in 128 bits too.
	wide := u.convertEach(lir.Float64, flatten([]value{x, y}))
	var result value
	switch a, b, c, d := wide[0], wide[1], wide[2], wide[3]; {
	case operator == token.QUO:
		result = u.Help(divideComplex, wide...)
	case runtime.GOARCH != "amd64": // the interpreter's product is fused there
		result = u.Help(multiplyComplex, wide...)
	default:
		result = value{
			u.Op(lir.Sub, u.Op(lir.Mul, a, c), u.Op(lir.Mul, b, d)),
			u.Op(lir.Add, u.Op(lir.Mul, a, d), u.Op(lir.Mul, b, c)),
		}
	}
	return u.convertEach(x[0].Type, result)
}

func (u *unit) convertEach(to lir.Type, x value) value {
	converted := make(value, len(x))
	for i := range x {
		converted[i] = u.Cast(lir.Convert, to, x[i])
	}
	return converted
}

var concatenations = []any{
	2: func(a, b string) string { return a + b },
	3: func(a, b, c string) string { return a + b + c },
	4: func(a, b, c, d string) string { return a + b + c + d },
	5: func(a, b, c, d, e string) string { return a + b + c + d + e },
	6: func(a, b, c, d, e, f string) string { return a + b + c + d + e + f },
}

// concatenate leaves the parts of a + b as they are if its only use is to have more added.
func (in *instance) concatenate(instr *ssa.BinOp) value {
	parts := flatten([]value{in.value(instr.X), in.value(instr.Y)})
	more, _ := soleUser(instr).(*ssa.BinOp)
	continues := more != nil && more.Op == token.ADD && more.X == instr && more.Block() == instr.Block()
	if n := len(parts) / 2; !continues || n == len(concatenations)-1 {
		return in.Help(concatenations[n], parts...)
	}
	return parts
}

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
		return in.unlessTypesReplaced(instr, test)
	}
	return test()
}

func (u *unit) ordered(operator token.Token, kind reflect.Kind, x, y value) *lir.Value {
	if kind == reflect.String {
		kind, x, y = reflect.Int, u.Lend(strings.Compare, flatten([]value{x, y})...), value{u.Int(0)}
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

func stringsEqual(x, y string) bool { return x == y }
func anysEqual(x, y any) bool       { return x == y }

func (u *unit) equal(t types.Type, x, y value) *lir.Value {
	s := u.shapeOf(t)
	switch kind := s.typ.Kind(); {
	case kind == reflect.String:
		sameLength := u.Compare(lir.Eq, x[1], y[1])
		if x[1].IsConst(0) || y[1].IsConst(0) {
			return sameLength
		}
		sameBytes := func() []*lir.Value { return u.Lend(stringsEqual, x[0], x[1], y[0], y[1]) }
		return u.Choose(sameLength, sameBytes, lir.Just(u.Int(0)))[0]
	case kind == reflect.Slice, kind == reflect.Interface && (x[0].IsConst(0) || y[0].IsConst(0)):
		return u.Compare(lir.Eq, x[0], y[0]) // with nil
	case kind == reflect.Interface:
		return u.Lend(anysEqual, u.dynamicType(t, x), x[1], u.dynamicType(t, y), y[1])[0]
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
