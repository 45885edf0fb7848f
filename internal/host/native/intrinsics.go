package native

import (
	"math"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host/native/lir"
)

// intrinsic writes a compiled function that takes only a few instructions. It returns nil for any other.
func (u *unit) intrinsic(fn *ssa.Function, args []*lir.Value) []*lir.Value {
	if fn.Pkg == nil || fn.Signature.Recv() != nil {
		return nil
	}
	switch fn.Pkg.Pkg.Path() {
	case "math":
		if result := u.mathFunction(fn.Name(), args); result != nil {
			return value{result}
		}
	case "math/bits":
		name := strings.TrimRight(fn.Name(), "0123456789")
		size, err := strconv.Atoi(fn.Name()[len(name):])
		if err != nil {
			size = 64
		}
		return u.bitsFunction(name, int64(size), args)
	}
	return nil
}

var mathInstructions = map[string]lir.Op{
	"Sqrt": lir.Sqrt, "Abs": lir.Abs, "FMA": lir.FusedMulAdd,
	"Floor": lir.Floor, "Ceil": lir.Ceil, "Trunc": lir.Trunc, "RoundToEven": lir.RoundToEven,
}

func (u *unit) mathFunction(name string, args []*lir.Value) *lir.Value {
	if op, ok := mathInstructions[name]; ok {
		return u.Op(op, args...)
	}
	bitsOf := func(x *lir.Value) *lir.Value { return u.Cast(lir.Reinterpret, lir.Int, x) }
	switch name {
	case "Float64bits", "Float32bits":
		return bitsOf(args[0])
	case "Float64frombits":
		return u.Cast(lir.Reinterpret, lir.Float64, args[0])
	case "Float32frombits":
		return u.Cast(lir.Reinterpret, lir.Float32, args[0])
	case "IsNaN":
		return u.Compare(lir.Ne, args[0], args[0])
	case "Signbit":
		return u.Op(lir.ShiftRight, bitsOf(args[0]), u.Int(63))
	case "Copysign":
		sign := u.Op(lir.And, bitsOf(args[1]), u.Int(math.MinInt64))
		return u.Cast(lir.Reinterpret, lir.Float64, u.Op(lir.Or, bitsOf(u.Op(lir.Abs, args[0])), sign))
	case "Inf":
		if args[0].Op == lir.Const {
			return u.Float(lir.Float64, math.Inf(int(args[0].Int)))
		}
	}
	return nil
}

func (u *unit) bitsFunction(name string, size int64, args []*lir.Value) []*lir.Value {
	switch x := args[0]; name {
	case "OnesCount":
		return value{u.Op(lir.OnesCount, x)}
	case "LeadingZeros":
		return value{u.Op(lir.Sub, u.Op(lir.LeadingZeros, x), u.Int(64-size))}
	case "Len":
		return value{u.Op(lir.Sub, u.Int(64), u.Op(lir.LeadingZeros, x))}
	case "TrailingZeros":
		return value{u.Op(lir.TrailingZeros, u.Op(lir.Or, x, u.Int(1<<size)))}
	case "ReverseBytes":
		return value{u.Op(lir.ShiftRight, u.Op(lir.ReverseBytes, x), u.Int(64-size))}
	case "RotateLeft":
		right := u.Op(lir.Sub, u.Int(0), args[1])
		switch size {
		case 64:
			return value{u.Op(lir.RotateRight, x, u.Op(lir.And, right, u.Int(63)))}
		case 32:
			twice := u.Op(lir.Or, x, u.Op(lir.ShiftLeft, x, u.Int(32)))
			return value{u.Extend(lir.U32, u.Op(lir.ShiftRight, twice, u.Op(lir.And, right, u.Int(31))))}
		}
	case "Mul":
		if size == 64 {
			return value{u.Op(lir.MulHighUnsigned, x, args[1]), u.Op(lir.Mul, x, args[1])}
		}
	}
	return nil
}
