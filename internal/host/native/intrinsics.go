package native

import (
	"math"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host/native/lir"
)

// intrinsic writes a call of a compiled function. What Go itself would inline in a loop is written
// out, or its usual case is, since going to Go and back takes several times as long.
func (u *unit) intrinsic(fn *ssa.Function, args []*lir.Value, call lir.Arm) []*lir.Value {
	if fn.Pkg == nil {
		return call()
	}
	var results []*lir.Value
	switch path, name := fn.Pkg.Pkg.Path(), fn.Name(); {
	case path == "encoding/binary" && fn.Signature.Recv() != nil:
		results = u.byteOrderMethod(fn, args)
	case fn.Signature.Recv() != nil:
	case path == "math":
		if result := u.mathFunction(name, args); result != nil {
			return value{result}
		}
		results = u.mathOfNumbers(name, args, call)
	case path == "math/bits":
		stem, size := splitSize(name)
		results = u.bitsFunction(stem, size, args)
	case path == "math/cmplx" && name == "Conj":
		return value{args[0], u.Op(lir.Negate, args[1])}
	case path == "strings":
		results = u.stringsFunction(name, args)
	case path == "unicode", path == "unicode/utf8":
		results = u.textFunction(name, args, call)
	}
	if results == nil {
		return call()
	}
	return results
}

// splitSize takes apart a name such as Len32. One with no size is for 64 bits.
func splitSize(name string) (stem string, bits int64) {
	stem = strings.TrimRight(name, "0123456789")
	if bits, err := strconv.ParseInt(name[len(stem):], 10, 64); err == nil {
		return stem, bits
	}
	return stem, 64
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
	case "IsInf":
		above := u.Op(lir.And, u.Compare(lir.Ge, args[1], u.Int(0)), u.isInf(args[0], 1))
		below := u.Op(lir.And, u.Compare(lir.Le, args[1], u.Int(0)), u.isInf(args[0], -1))
		return u.Op(lir.Or, above, below)
	case "Inf":
		if args[0].Op == lir.Const {
			return u.Float(lir.Float64, math.Inf(int(args[0].Int)))
		}
	}
	return nil
}

func (u *unit) isInf(x *lir.Value, sign int) *lir.Value {
	return u.Compare(lir.Eq, x, u.Float(lir.Float64, math.Inf(sign)))
}

// mathOfNumbers writes the functions that leave NaNs to the call.
func (u *unit) mathOfNumbers(name string, args []*lir.Value, call lir.Arm) []*lir.Value {
	var result func() *lir.Value
	switch name {
	case "Min":
		result = func() *lir.Value { return u.Op(lir.Min, args...) }
	case "Max":
		result = func() *lir.Value { return u.floatMax(args[0], args[1]) }
	case "Round":
		result = func() *lir.Value {
			almostHalf := u.Float(lir.Float64, math.Nextafter(0.5, 0))
			return u.Op(lir.Trunc, u.Op(lir.Add, args[0], u.mathFunction("Copysign", value{almostHalf, args[0]})))
		}
	default:
		return nil
	}
	numbers := u.Int(1)
	for _, x := range args {
		numbers = u.Op(lir.And, numbers, u.Compare(lir.Eq, x, x))
	}
	return u.Usually(numbers, func() []*lir.Value { return value{result()} }, call)
}

func (u *unit) floatMax(x, y *lir.Value) *lir.Value {
	return u.Op(lir.Negate, u.Op(lir.Min, u.Op(lir.Negate, x), u.Op(lir.Negate, y)))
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
	case "Reverse":
		x = u.Op(lir.ReverseBytes, x)
		for i, mask := range []int64{0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f} {
			up := u.Op(lir.ShiftLeft, u.Op(lir.And, x, u.Int(mask)), u.Int(1<<i))
			x = u.Op(lir.Or, up, u.Op(lir.And, u.Op(lir.ShiftRight, x, u.Int(1<<i)), u.Int(mask)))
		}
		return value{u.Op(lir.ShiftRight, x, u.Int(64-size))}
	case "RotateLeft":
		right := u.Op(lir.Sub, u.Int(0), args[1])
		switch size {
		case 64:
			return value{u.Op(lir.RotateRight, x, u.Op(lir.And, right, u.Int(63)))}
		case 32:
			twice := u.Op(lir.Or, x, u.Op(lir.ShiftLeft, x, u.Int(32)))
			return value{u.Extend(lir.U32, u.Op(lir.ShiftRight, twice, u.Op(lir.And, right, u.Int(31))))}
		}
	case "Add":
		if size == 64 {
			sum := u.Op(lir.Add, u.Op(lir.Add, x, args[1]), args[2])
			both, either := u.Op(lir.And, x, args[1]), u.Op(lir.Or, x, args[1])
			carries := u.Op(lir.Or, both, u.Op(lir.And, either, u.Op(lir.Xor, sum, u.Int(-1))))
			return value{sum, u.Op(lir.ShiftRight, carries, u.Int(63))}
		}
	case "Sub":
		if size == 64 {
			difference, notX := u.Op(lir.Sub, u.Op(lir.Sub, x, args[1]), args[2]), u.Op(lir.Xor, x, u.Int(-1))
			both, either := u.Op(lir.And, notX, args[1]), u.Op(lir.Or, notX, args[1])
			borrows := u.Op(lir.Or, both, u.Op(lir.And, either, difference))
			return value{difference, u.Op(lir.ShiftRight, borrows, u.Int(63))}
		}
	case "Mul":
		if size == 64 {
			return value{u.Op(lir.MulHighUnsigned, x, args[1]), u.Op(lir.Mul, x, args[1])}
		}
	}
	return nil
}
