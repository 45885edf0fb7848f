// Package abi holds all that gpurepl assumes about the insides of Go's runtime and its calling convention.
//
// Package reflect cannot make named types, types with methods or recursive types. This package
// builds their descriptors by hand, so that a script's types are the same to the runtime, to
// reflect and to compiled code as the types that the compiler emits. It also moves values by
// address, makes function values that can be recognised again, and runs native code.
//
// Check compares the assumed layouts with the real ones. With a new release of Go, run the tests
// of this package and of package host, and then add it to testedReleases.
package abi
