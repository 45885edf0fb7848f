package ir

import "slices"

// A signature reports whether a value and its arguments have the types that its operation takes.
type signature func(v *Value) bool

// Stand-ins for a type in the arguments of takes and gives.
const (
	own     Type = 255 - iota // that of the value itself
	anyType                   // whichever
)

// takes is the signature of an operation with these arguments.
func takes(args ...Type) signature {
	return func(v *Value) bool { return v.hasArgs(args...) }
}

// gives is like takes, and also fixes the type of the result.
func gives(result Type, args ...Type) signature {
	return func(v *Value) bool { return v.Type == result && v.hasArgs(args...) }
}

func (v *Value) hasArgs(types ...Type) bool {
	return slices.EqualFunc(v.Args, types, func(a *Value, t Type) bool {
		return a.Type == t || t == anyType || t == own && a.Type == v.Type
	})
}

func unchecked(*Value) bool      { return true }
func binary(v *Value) bool       { return v.hasArgs(own, own) }
func shifts(v *Value) bool       { return v.Type.IsInt() && v.hasArgs(own, I32) }
func floatUnary(v *Value) bool   { return v.Type.IsFloat() && v.hasArgs(own) }
func pointerFirst(v *Value) bool { return len(v.Args) > 0 && v.Args[0].Type == Ptr }

func compares(v *Value) bool {
	return v.Type == Bool && len(v.Args) == 2 && v.Args[0].Type == v.Args[1].Type
}

func checks(v *Value) bool {
	return v.hasArgs(Bool) || v.hasArgs(Bool, I64) || v.hasArgs(Bool, I64, I64)
}

func allOwn(v *Value) bool {
	return !slices.ContainsFunc(v.Args, func(a *Value) bool { return a.Type != v.Type })
}
