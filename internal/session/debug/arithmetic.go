package debug

import (
	"go/token"
	"go/types"
)

func unary(op token.Token, v value) value {
	switch {
	case op == token.ADD:
		return v
	case op == token.AND && v.address != nil:
		return computed(types.NewPointer(v.typ), v.address)
	case op == token.AND:
		fail("that has no address, since the kernel keeps it in registers")
	case op == token.SUB && is(v.typ, types.IsFloat):
		x := v.float()
		return computedFloat(v.typ, func(t *thread) float64 { return -x(t) })
	case !is(v.typ, types.IsInteger|types.IsBoolean):
		fail("the debugger has no operator %v on a %v", op, v.typ)
	}
	x := v.integer()
	switch op {
	case token.NOT:
		return computed(v.typ, func(t *thread) uint64 { return x(t) ^ 1 })
	case token.SUB:
		return computed(v.typ, func(t *thread) uint64 { return -x(t) })
	}
	return computed(v.typ, func(t *thread) uint64 { return ^x(t) })
}

func binaryOperation(op token.Token, typ types.Type, x, y value) value {
	switch {
	case op.Precedence() == token.EQL.Precedence():
		return computedBool(typ, comparison(op, x, y))
	case op == token.LAND || op == token.LOR:
		a, b := x.integer(), y.integer()
		return computedBool(typ, func(t *thread) bool {
			if op == token.LAND {
				return a(t) != 0 && b(t) != 0
			}
			return a(t) != 0 || b(t) != 0
		})
	case is(typ, types.IsFloat):
		a, b := x.float(), y.float()
		return computedFloat(typ, func(t *thread) float64 { return arithmetic(op, a(t), b(t)) })
	case !is(typ, types.IsInteger):
		fail("the debugger has no operator %v on a %v", op, typ)
	}
	a, b, signedCount := x.integer(), y.integer(), !is(y.typ, types.IsUnsigned)
	operate := integerArithmetic[int64]
	if is(typ, types.IsUnsigned) {
		operate = integerArithmetic[uint64]
	}
	return computed(typ, func(t *thread) uint64 {
		left, right := a(t), b(t)
		if (op == token.SHL || op == token.SHR) && signedCount && int64(right) < 0 {
			fail("negative shift amount")
		}
		return operate(op, left, right)
	})
}

func arithmetic[T int64 | uint64 | float64](op token.Token, a, b T) T {
	switch op {
	case token.ADD:
		return a + b
	case token.SUB:
		return a - b
	case token.MUL:
		return a * b
	}
	return a / b
}

func integerArithmetic[T int64 | uint64](op token.Token, a, b uint64) uint64 {
	if b == 0 && (op == token.QUO || op == token.REM) {
		fail("integer divide by zero")
	}
	switch op {
	case token.REM:
		return uint64(T(a) % T(b))
	case token.AND:
		return a & b
	case token.OR:
		return a | b
	case token.XOR:
		return a ^ b
	case token.AND_NOT:
		return a &^ b
	case token.SHL:
		return a << b
	case token.SHR:
		return uint64(T(a) >> b)
	}
	return uint64(arithmetic(op, T(a), T(b)))
}

func compare[T int64 | uint64 | float64 | string](op token.Token, a, b T) bool {
	switch op {
	case token.EQL:
		return a == b
	case token.NEQ:
		return a != b
	case token.LSS:
		return a < b
	case token.LEQ:
		return a <= b
	case token.GTR:
		return a > b
	}
	return a >= b
}

func comparison(op token.Token, x, y value) func(t *thread) bool {
	switch {
	case types.IsInterface(x.typ) || types.IsInterface(y.typ):
		return func(t *thread) bool { return equalInterfaces(t, x, y) == (op == token.EQL) }
	case is(x.typ, types.IsFloat):
		a, b := x.float(), y.float()
		return func(t *thread) bool { return compare(op, a(t), b(t)) }
	case is(x.typ, types.IsString):
		return func(t *thread) bool { return compare(op, x.text(t), y.text(t)) }
	case is(x.typ, types.IsUnsigned|types.IsBoolean):
		a, b := x.integer(), y.integer()
		return func(t *thread) bool { return compare(op, a(t), b(t)) }
	case is(x.typ, types.IsInteger):
		a, b := x.integer(), y.integer()
		return func(t *thread) bool { return compare(op, int64(a(t)), int64(b(t))) }
	}
	same := equality(x, y)
	return func(t *thread) bool { return same(t) == (op == token.EQL) }
}

func equal(x, y value) func(t *thread) bool { return comparison(token.EQL, x, y) }

// equality compares pointers, structs and arrays, and slices with nil.
func equality(x, y value) func(t *thread) bool {
	var parts []func(t *thread) bool
	switch u := x.typ.Underlying().(type) {
	case *types.Struct:
		for i := range u.NumFields() {
			parts = append(parts, equal(x.field(i), y.field(i)))
		}
	case *types.Array:
		a, b := sequenceOf(x), sequenceOf(y)
		var i int64
		at := func(*thread) int64 { return i }
		same := equal(a.element(at), b.element(at))
		return func(t *thread) bool {
			for i = 0; i < u.Len() && same(t); {
				i++
			}
			return i == u.Len()
		}
	default:
		if !is(x.typ, types.IsComplex) {
			return func(t *thread) bool { return samePointer(x.read(t, pointerPiece), y.read(t, pointerPiece)) }
		}
		parts = append(parts, equal(x.complexPart(0), y.complexPart(0)), equal(x.complexPart(1), y.complexPart(1)))
	}
	return func(t *thread) bool {
		for _, same := range parts {
			if !same(t) {
				return false
			}
		}
		return true
	}
}

func samePointer(a, b uint64) bool {
	if a != b && a != 0 && b != 0 && (a|b)&(onHost|inRegisters) != 0 {
		fail("the debugger cannot compare these pointers, since what one points to has no address on the device")
	}
	return a == b
}

func convert(typ types.Type, v value) value {
	switch from, to := is(v.typ, types.IsFloat), is(typ, types.IsFloat); {
	case types.IdenticalIgnoreTags(typ.Underlying(), v.typ.Underlying()):
		v.typ = typ
		return v
	case !is(typ, types.IsInteger|types.IsFloat) || !is(v.typ, types.IsInteger|types.IsFloat):
		fail("the debugger cannot convert a %v to a %v", v.typ, typ)
	case from && to:
		return computedFloat(typ, v.float())
	case from && is(typ, types.IsUnsigned):
		x := v.float()
		return computed(typ, func(t *thread) uint64 { return uint64(x(t)) })
	case from:
		x := v.float()
		return computed(typ, func(t *thread) uint64 { return uint64(int64(x(t))) })
	case to && is(v.typ, types.IsUnsigned):
		return toFloat[uint64](typ, v.integer())
	case to:
		return toFloat[int64](typ, v.integer())
	}
	return computed(typ, v.integer())
}

// toFloat rounds once, which going by way of float64 would not.
func toFloat[T int64 | uint64](typ types.Type, x func(t *thread) uint64) value {
	single := sizes.Sizeof(typ) == 4
	return computedFloat(typ, func(t *thread) float64 {
		if single {
			return float64(float32(T(x(t))))
		}
		return float64(T(x(t)))
	})
}
