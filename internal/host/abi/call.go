package abi

import (
	"math"
	"reflect"
	"unsafe"
)

// A Caller calls functions whose arguments and results all travel in a few registers, several times
// faster than package reflect. It calls each as if it had one signature that uses all of those.
type Caller struct {
	args, results []part
	call          func(fn unsafe.Pointer, in argRegisters) resultRegisters
}

// A part is what one register holds of a value.
type part struct {
	value, register int
	offset, size    uintptr
	class           class
}

type class uint8

const (
	integerClass class = iota
	pointerClass
	floatClass
)

type (
	// Pointers go in as numbers. The values that they were read from keep their objects alive.
	argRegisters struct {
		words  [9]uint64
		floats [4]uint64
	}
	resultRegisters struct {
		words    [3]uint64
		pointers [3]unsafe.Pointer
		floats   [2]uint64
	}
)

// NewCaller returns a Caller for functions of type t, or nil.
func NewCaller(t *Type) *Caller {
	f := t.Reflect()
	var in, out assigner
	for i := range f.NumIn() {
		in.assign(f.In(i), i, 0)
	}
	for i := range f.NumOut() {
		out.assign(f.Out(i), f.NumIn()+i, 0)
	}
	if in.onStack || in.words > len(argRegisters{}.words) || in.floats > len(argRegisters{}.floats) ||
		out.onStack || out.words > len(resultRegisters{}.words) || out.floats > len(resultRegisters{}.floats) {
		return nil
	}
	// The collector must know at every moment which results are pointers.
	pointers := 0
	for _, p := range out.parts {
		if p.class == pointerClass {
			pointers |= 1 << p.register
		}
	}
	return &Caller{in.parts, out.parts, callers[pointers]}
}

// An assigner gives registers to values as Go's calling convention does.
type assigner struct {
	parts         []part
	words, floats int
	onStack       bool
}

func (as *assigner) assign(t reflect.Type, value int, offset uintptr) {
	add := func(size uintptr, classes ...class) {
		for _, c := range classes {
			next := &as.words
			if c == floatClass {
				next = &as.floats
			}
			as.parts = append(as.parts, part{value, *next, offset, size, c})
			*next++
			offset += size
		}
	}
	switch t.Kind() {
	case reflect.Float32, reflect.Float64:
		add(t.Size(), floatClass)
	case reflect.Complex64, reflect.Complex128:
		add(t.Size()/2, floatClass, floatClass)
	case reflect.Pointer, reflect.UnsafePointer, reflect.Map, reflect.Chan, reflect.Func:
		add(wordSize, pointerClass)
	case reflect.String:
		add(wordSize, pointerClass, integerClass)
	case reflect.Slice:
		add(wordSize, pointerClass, integerClass, integerClass)
	case reflect.Interface:
		add(wordSize, pointerClass, pointerClass)
	case reflect.Struct:
		for f := range t.Fields() {
			as.assign(f.Type, value, offset+f.Offset)
		}
	case reflect.Array:
		as.onStack = true
	default:
		add(t.Size(), integerClass)
	}
}

// Call calls the function value fn. values holds the addresses of the arguments, then of the results.
func (c *Caller) Call(fn unsafe.Pointer, values []unsafe.Pointer) {
	var in argRegisters
	for _, p := range c.args {
		bits := load(unsafe.Add(values[p.value], p.offset), p.size)
		if p.class == floatClass {
			in.floats[p.register] = bits
		} else {
			in.words[p.register] = bits
		}
	}
	out := c.call(fn, in)
	for _, p := range c.results {
		switch dst := unsafe.Add(values[p.value], p.offset); p.class {
		case pointerClass:
			*(*unsafe.Pointer)(dst) = out.pointers[p.register]
		case floatClass:
			store(dst, p.size, out.floats[p.register])
		default:
			store(dst, p.size, out.words[p.register])
		}
	}
}

func load(p unsafe.Pointer, size uintptr) uint64 {
	switch size {
	case 8:
		return *(*uint64)(p)
	case 4:
		return uint64(*(*uint32)(p))
	case 2:
		return uint64(*(*uint16)(p))
	}
	return uint64(*(*uint8)(p))
}

func store(p unsafe.Pointer, size uintptr, bits uint64) {
	switch size {
	case 8:
		*(*uint64)(p) = bits
	case 4:
		*(*uint32)(p) = uint32(bits)
	case 2:
		*(*uint16)(p) = uint16(bits)
	default:
		*(*uint8)(p) = uint8(bits)
	}
}

type (
	num = uint64
	ptr = unsafe.Pointer
)

// callers is indexed by the set of result registers that hold pointers.
var callers = [...]func(unsafe.Pointer, argRegisters) resultRegisters{
	callWith[num, num, num], callWith[ptr, num, num], callWith[num, ptr, num], callWith[ptr, ptr, num],
	callWith[num, num, ptr], callWith[ptr, num, ptr], callWith[num, ptr, ptr], callWith[ptr, ptr, ptr],
}

func callWith[A, B, C num | ptr](fn unsafe.Pointer, in argRegisters) (out resultRegisters) {
	type signature func(num, num, num, num, num, num, num, num, num, float64, float64, float64, float64) (A, B, C, float64, float64)
	w, float := &in.words, func(i int) float64 { return math.Float64frombits(in.floats[i]) }
	a, b, c, x, y := (*(*signature)(unsafe.Pointer(&fn)))(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], float(0), float(1), float(2), float(3))
	setResult(&out, 0, a)
	setResult(&out, 1, b)
	setResult(&out, 2, c)
	out.floats = [2]uint64{math.Float64bits(x), math.Float64bits(y)}
	return out
}

func setResult[T num | ptr](out *resultRegisters, register int, v T) {
	switch v := any(v).(type) {
	case num:
		out.words[register] = v
	case ptr:
		out.pointers[register] = v
	}
}
