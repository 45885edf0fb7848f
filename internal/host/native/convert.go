package native

import (
	"math"
	"reflect"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host"
	"github.com/gpurepl/gpurepl/internal/host/native/lir"
)

func (in *instance) convert(instr *ssa.Convert) value {
	x, from, to := in.value(instr.X), in.kindOf(instr.X), in.kindOf(instr)
	toType, _ := lir.TypeOf(in.shapeOf(instr.Type()).scalars[0].Kind)
	switch {
	case from == to:
		return x
	case from == reflect.UnsafePointer || to == reflect.UnsafePointer:
		return value{in.Cast(lir.Reinterpret, toType, x[0])}
	case isInteger(from) && isInteger(to):
		return value{in.wrap(to, x[0])}
	case isInteger(from) && isFloat(to):
		return in.toFloat(from, toType, x[0])
	case isFloat(from) && isInteger(to):
		return in.toInteger(to, x[0])
	case isFloat(from) && isFloat(to), isComplex(from) && isComplex(to):
		return in.convertEach(toType, x)
	case isInteger(from) && to == reflect.String:
		return in.Help(host.RuneString, x[0])
	}
	return in.convertText(instr)
}

func convertNumber[From, To uint64 | uint32 | uint16 | uint8 | int32 | int16 | int8 | float32 | float64](x From) To {
	return To(x)
}

func (u *unit) toFloat(from reflect.Kind, to lir.Type, x *lir.Value) value {
	signed := func() []*lir.Value { return value{u.Cast(lir.Convert, to, x)} }
	if from != reflect.Uint64 {
		return signed()
	}
	return u.Usually(u.Compare(lir.Ge, x, u.Int(0)), signed, func() []*lir.Value {
		if to == lir.Float32 {
			return u.Help(convertNumber[uint64, float32], x)
		}
		return u.Help(convertNumber[uint64, float64], x)
	})
}

var fromFloat = map[reflect.Kind]any{
	reflect.Int8: convertNumber[float64, int8], reflect.Uint8: convertNumber[float64, uint8],
	reflect.Int16: convertNumber[float64, int16], reflect.Uint16: convertNumber[float64, uint16],
	reflect.Int32: convertNumber[float64, int32], reflect.Uint32: convertNumber[float64, uint32],
	reflect.Uint64: convertNumber[float64, uint64],
}

// toInteger asks Go about a number that is out of range: what that becomes depends on the processor.
func (u *unit) toInteger(to reflect.Kind, x *lir.Value) value {
	n := u.Cast(lir.Convert, lir.Int, x)
	inRange := u.Compare(lir.Eq, u.wrap(to, n), n)
	switch to {
	case reflect.Int64:
		return value{n}
	case reflect.Uint64:
		inRange = u.Compare(lir.Below, n, u.Int(math.MaxInt64))
	}
	return u.Usually(inRange, lir.Just(n), func() []*lir.Value {
		return u.Help(fromFloat[to], u.Cast(lir.Convert, lir.Float64, x))
	})
}
