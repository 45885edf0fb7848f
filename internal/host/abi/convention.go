//go:build amd64 || arm64

package abi

import (
	"reflect"
	"unsafe"
)

// A Scalar is a part of a value that fits one register.
type Scalar struct {
	Offset uintptr
	// Kind is Bool, a sized integer or float, or UnsafePointer for all that the collector follows.
	Kind reflect.Kind
}

// IsFloat reports whether s travels in a floating-point register.
func (s Scalar) IsFloat() bool { return s.Kind == reflect.Float32 || s.Kind == reflect.Float64 }

// IsPointer reports whether the collector must see s.
func (s Scalar) IsPointer() bool { return s.Kind == reflect.UnsafePointer }

// Size returns the number of bytes that s takes in memory.
func (s Scalar) Size() uintptr {
	switch s.Kind {
	case reflect.Bool, reflect.Int8, reflect.Uint8:
		return 1
	case reflect.Int16, reflect.Uint16:
		return 2
	case reflect.Int32, reflect.Uint32, reflect.Float32:
		return 4
	}
	return wordSize
}

// Bits reads s, which is no pointer, of the value at p.
func (s Scalar) Bits(p unsafe.Pointer) uint64 { return load(unsafe.Add(p, s.Offset), s.Size()) }

// MaxScalars is the size of the largest value that is taken apart.
const MaxScalars = 32

// Scalars takes values of type t apart. It reports false if they have more than MaxScalars parts.
func (t *Type) Scalars() ([]Scalar, bool) {
	if t.size > MaxScalars*wordSize {
		return nil, false
	}
	var s splitter
	s.split(t.Reflect(), 0)
	return s.scalars, len(s.scalars) <= MaxScalars
}

type splitter struct {
	scalars []Scalar
	// Go passes no array of several elements in registers, unless in some releases that has no size.
	hasArray, hasEmptyArray bool
}

func (s *splitter) split(t reflect.Type, offset uintptr) {
	add := func(kinds ...reflect.Kind) {
		for _, kind := range kinds {
			scalar := Scalar{offset, kind}
			s.scalars = append(s.scalars, scalar)
			offset += scalar.Size()
		}
	}
	switch t.Kind() {
	case reflect.Int:
		add(reflect.Int64)
	case reflect.Uint, reflect.Uintptr:
		add(reflect.Uint64)
	case reflect.Complex64:
		add(reflect.Float32, reflect.Float32)
	case reflect.Complex128:
		add(reflect.Float64, reflect.Float64)
	case reflect.Pointer, reflect.Map, reflect.Chan, reflect.Func:
		add(reflect.UnsafePointer)
	case reflect.String:
		add(reflect.UnsafePointer, reflect.Int64)
	case reflect.Slice:
		add(reflect.UnsafePointer, reflect.Int64, reflect.Int64)
	case reflect.Interface:
		add(reflect.Uint64, reflect.UnsafePointer) // types and method tables are never freed
	case reflect.Struct:
		for f := range t.Fields() {
			s.split(f.Type, offset+f.Offset)
		}
	case reflect.Array:
		s.hasArray = s.hasArray || t.Len() > 1
		if t.Size() == 0 {
			s.hasEmptyArray = s.hasEmptyArray || t.Len() > 1
			return
		}
		for i := range uintptr(t.Len()) {
			s.split(t.Elem(), offset+i*t.Elem().Size())
		}
	default:
		add(t.Kind())
	}
}

// A Place says where one scalar of an argument or a result travels.
type Place struct {
	Scalar
	Value    int     // the number of the argument or the result
	Register int     // among those for integers or for floats, or OnStack
	Stack    uintptr // the offset in the argument area
}

// OnStack is the Register of a Place in the argument area.
const OnStack = -1

// MaxStackBytes is the most that a Convention puts in the argument area.
const MaxStackBytes = 512

// A Convention is Go's register-based calling convention, applied to one signature.
type Convention struct {
	Args, Results []Place
	stackBytes    uintptr
	// The integer registers that hold pointers, a bit for each.
	argPointers, resultPointers uint32
}

// ConventionOf returns nil for a signature with values that are too large.
func ConventionOf(args, results []*Type) *Convention {
	c := new(Convention)
	var argsFit, resultsFit bool
	c.Args, argsFit = c.assign(args)
	c.Results, resultsFit = c.assign(results)
	if !argsFit || !resultsFit || c.stackBytes > MaxStackBytes {
		return nil
	}
	c.argPointers, c.resultPointers = pointerRegisters(c.Args), pointerRegisters(c.Results)
	return c
}

// Signature returns the types of the parameters and the results of a function type.
func (t *Type) Signature() (args, results []*Type) {
	for in := range t.Reflect().Ins() {
		args = append(args, Of(in))
	}
	for out := range t.Reflect().Outs() {
		results = append(results, Of(out))
	}
	return args, results
}

// InRegisters reports whether nothing travels on the stack. It is false for a nil Convention.
func (c *Convention) InRegisters() bool { return c != nil && c.stackBytes == 0 }

func (c *Convention) assign(values []*Type) (places []Place, ok bool) {
	var used [2]int // registers for integers, and for floats
	for i, t := range values {
		if _, ok := t.Scalars(); !ok {
			return nil, false
		}
		var s splitter
		if s.split(t.Reflect(), 0); s.hasEmptyArray {
			return nil, false
		}
		first, after := len(places), used
		for _, scalar := range s.scalars {
			next := &after[0]
			if scalar.IsFloat() {
				next = &after[1]
			}
			places = append(places, Place{Scalar: scalar, Value: i, Register: *next})
			*next++
		}
		if t.size > 0 && !s.hasArray && after[0] <= IntRegisters && after[1] <= FloatRegisters {
			used = after
			continue
		}
		start := alignUp(c.stackBytes, uintptr(t.align))
		for j := first; j < len(places); j++ {
			places[j].Register, places[j].Stack = OnStack, start+places[j].Offset
		}
		c.stackBytes = start + t.size
	}
	c.stackBytes = alignUp(c.stackBytes, wordSize)
	return places, true
}

func alignUp(n, align uintptr) uintptr { return (n + align - 1) &^ (align - 1) }

func pointerRegisters(places []Place) (mask uint32) {
	for _, p := range places {
		if p.IsPointer() && p.Register != OnStack {
			mask |= 1 << p.Register
		}
	}
	return mask
}
