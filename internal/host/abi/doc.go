// Package abi holds all that the interpreter assumes about the insides of Go's runtime.
//
// Package reflect cannot make named types, types with methods or recursive types. This package
// builds their descriptors by hand, so that a script's types are the same to the runtime, to
// reflect and to compiled code as the types that the compiler emits. It also moves values by
// address and makes function values that can be recognised again.
//
// The tests compare every assumed layout with the real one. They are the first thing to run
// with a new release of Go.
package abi
