package host

import (
	"go/token"
	"go/types"
	"reflect"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host/abi"
)

// CheckOperand returns an op that panics for an integer divisor of zero or a negative shift, or nil
// if no value of y can make the operator fail.
func CheckOperand(operator token.Token, y Operand) Op {
	n := integer{y.Slot, y.Shape.Kind()}
	switch {
	case n.kind > reflect.Uintptr:
	case operator == token.QUO || operator == token.REM:
		return func(a *Activation) {
			if n.get(a) == 0 {
				DivideByZero()
			}
		}
	case n.signed():
		return func(a *Activation) {
			if n.get(a) < 0 {
				NegativeShift()
			}
		}
	}
	return nil
}

// compare is == or != on anything but scalars.
func (b *OpBuilder) compare(instr *ssa.BinOp) Op {
	x, y, dst, want := b.slot(instr.X), b.slot(instr.Y), b.slot(instr), instr.Op == token.EQL
	switch shape := b.Shape(instr.X.Type()); {
	case shape.Kind() == reflect.Struct || shape.Kind() == reflect.Array:
		return func(a *Activation) { *at[bool](a, dst) = shape.Equal(a.slots[x], a.slots[y]) == want }
	case shape.Kind() == reflect.Interface && b.Static(x) == nil && b.Static(y) == nil:
		m, p, q := b.machine, b.iface(instr.X, x), b.iface(instr.Y, y)
		return func(a *Activation) {
			*at[bool](a, dst) = (m.upgrade(p.get(a)).Value() == m.upgrade(q.get(a)).Value()) == want
		}
	}
	// The first word tells a slice or an interface from nil.
	return func(a *Activation) { *at[bool](a, dst) = (word(a.slots[x]) == word(a.slots[y])) == want }
}

// An integer is an operand of any integer type, such as an index.
type integer struct {
	slot Slot
	kind reflect.Kind
}

func (b *OpBuilder) integer(v ssa.Value) integer {
	return integer{b.slot(v), b.Shape(v.Type()).Kind()}
}

func (n integer) signed() bool { return n.kind <= reflect.Int64 }

// get returns the value, which is negative for a uint64 that no int holds.
func (n integer) get(a *Activation) int {
	if n.kind == reflect.Int64 {
		return *at[int](a, n.slot)
	}
	return n.widen(a.slots[n.slot])
}

func (n integer) widen(p unsafe.Pointer) int {
	switch n.kind {
	case reflect.Int8:
		return int(*(*int8)(p))
	case reflect.Int16:
		return int(*(*int16)(p))
	case reflect.Int32:
		return int(*(*int32)(p))
	case reflect.Uint8:
		return int(*(*uint8)(p))
	case reflect.Uint16:
		return int(*(*uint16)(p))
	case reflect.Uint32:
		return int(*(*uint32)(p))
	}
	return *(*int)(p)
}

// convert is an op because yaegi allocates for each conversion, and rounds twice on the way to float32.
func (b *OpBuilder) convert(instr *ssa.Convert) Op {
	x, dst := b.slot(instr.X), b.slot(instr)
	from, to := b.Shape(instr.X.Type()).Kind(), b.Shape(instr.Type()).Kind()
	switch {
	case from == reflect.UnsafePointer:
		return func(a *Activation) { *at[uintptr](a, dst) = uintptr(word(a.slots[x])) }
	case to == reflect.UnsafePointer:
		return func(a *Activation) { *at[unsafe.Pointer](a, dst) = word(a.slots[x]) }
	case from == reflect.String && b.holdsBytes(instr.Type()):
		return mapped(dst, x, func(s string) []byte { return []byte(s) })
	case from == reflect.String:
		return mapped(dst, x, func(s string) []rune { return []rune(s) })
	case from == reflect.Slice && b.holdsBytes(instr.X.Type()):
		return mapped(dst, x, func(b []byte) string { return string(b) })
	case from == reflect.Slice:
		return mapped(dst, x, func(r []rune) string { return string(r) })
	case to == reflect.String:
		n := b.integer(instr.X)
		return func(a *Activation) { *at[string](a, dst) = RuneString(int64(n.get(a))) }
	case from == reflect.Complex64:
		return mapped(dst, x, func(c complex64) complex128 { return complex128(c) })
	case from == reflect.Complex128:
		return mapped(dst, x, func(c complex128) complex64 { return complex64(c) })
	}
	return numberConversions[from](to, dst, x)
}

func (b *OpBuilder) holdsBytes(slice types.Type) bool { return b.elem(slice) == abi.For[byte]() }

// RuneString is the conversion of an integer to a string.
func RuneString(n int64) string {
	if int64(rune(n)) != n {
		n = -1
	}
	return string(rune(n))
}

// mapped returns the op dst = f(x).
func mapped[From, To any](dst, x Slot, f func(From) To) Op {
	return func(a *Activation) { *at[To](a, dst) = f(*at[From](a, x)) }
}

type number interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

var numberConversions = map[reflect.Kind]func(to reflect.Kind, dst, x Slot) Op{
	reflect.Int8: convertFrom[int8], reflect.Int16: convertFrom[int16],
	reflect.Int32: convertFrom[int32], reflect.Int64: convertFrom[int64],
	reflect.Uint8: convertFrom[uint8], reflect.Uint16: convertFrom[uint16],
	reflect.Uint32: convertFrom[uint32], reflect.Uint64: convertFrom[uint64],
	reflect.Float32: convertFrom[float32], reflect.Float64: convertFrom[float64],
}

func convertFrom[T number](to reflect.Kind, dst, x Slot) Op {
	switch to {
	case reflect.Int8:
		return convertNumber[T, int8](dst, x)
	case reflect.Int16:
		return convertNumber[T, int16](dst, x)
	case reflect.Int32:
		return convertNumber[T, int32](dst, x)
	case reflect.Int64:
		return convertNumber[T, int64](dst, x)
	case reflect.Uint8:
		return convertNumber[T, uint8](dst, x)
	case reflect.Uint16:
		return convertNumber[T, uint16](dst, x)
	case reflect.Uint32:
		return convertNumber[T, uint32](dst, x)
	case reflect.Uint64:
		return convertNumber[T, uint64](dst, x)
	case reflect.Float32:
		return convertNumber[T, float32](dst, x)
	case reflect.Float64:
		return convertNumber[T, float64](dst, x)
	case reflect.Complex64: // a constant, in a generic function
		return mapped(dst, x, func(v T) complex64 { return complex(float32(v), 0) })
	}
	return mapped(dst, x, func(v T) complex128 { return complex(float64(v), 0) })
}

func convertNumber[From, To number](dst, x Slot) Op {
	return func(a *Activation) { *at[To](a, dst) = To(*at[From](a, x)) }
}
