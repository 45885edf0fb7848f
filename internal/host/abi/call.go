//go:build amd64 || arm64

package abi

import (
	"math"
	"slices"
	"unsafe"
)

// A Caller calls functions whose arguments and results all travel in a few registers, several times
// faster than package reflect. It calls each as if it had one signature that uses all of those.
type Caller struct {
	*Convention
	call func(fn unsafe.Pointer, in argRegisters) resultRegisters
}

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

// NewCaller returns a Caller for functions with that convention, or nil.
func NewCaller(c *Convention) *Caller {
	if !c.InRegisters() ||
		!fit(c.Args, len(argRegisters{}.words), len(argRegisters{}.floats)) ||
		!fit(c.Results, len(resultRegisters{}.words), len(resultRegisters{}.floats)) {
		return nil
	}
	// The collector must know at every moment which results are pointers.
	return &Caller{c, callers[c.resultPointers]}
}

func fit(places []Place, words, floats int) bool {
	return !slices.ContainsFunc(places, func(p Place) bool {
		return p.IsFloat() && p.Register >= floats || !p.IsFloat() && p.Register >= words
	})
}

// Call calls the function value fn. args and results hold the addresses of the values.
func (c *Caller) Call(fn unsafe.Pointer, args, results []unsafe.Pointer) {
	var in argRegisters
	for _, p := range c.Args {
		bits := load(unsafe.Add(args[p.Value], p.Offset), p.Size())
		if p.IsFloat() {
			in.floats[p.Register] = bits
		} else {
			in.words[p.Register] = bits
		}
	}
	out := c.call(fn, in)
	for _, p := range c.Results {
		switch dst := unsafe.Add(results[p.Value], p.Offset); {
		case p.IsPointer():
			*(*unsafe.Pointer)(dst) = out.pointers[p.Register]
		case p.IsFloat():
			store(dst, p.Size(), out.floats[p.Register])
		default:
			store(dst, p.Size(), out.words[p.Register])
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
	type signature func(_, _, _, _, _, _, _, _, _ num, _, _, _, _ float64) (A, B, C, float64, float64)
	w, float := &in.words, func(i int) float64 { return math.Float64frombits(in.floats[i]) }
	f := *(*signature)(unsafe.Pointer(&fn))
	a, b, c, x, y := f(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], float(0), float(1), float(2), float(3))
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
