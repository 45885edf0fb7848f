package native

import (
	"go/token"
	"reflect"
	"runtime"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host"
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
