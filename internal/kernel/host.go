package kernel

import (
	"go/token"
	"go/types"
	"unsafe"

	"golang.org/x/tools/go/ssa"
)

// Host gives the compiler and the runtime a view of a program's values.
//
// Booleans, numbers, strings, arrays, structs, slices and pointers lie in host memory as compiled
// Go lays them out, so they are read through plain addresses. Only function values and interface
// values need the Host's help. A Host is safe for use from several goroutines.
type Host interface {
	// Unbox returns the dynamic type of v and the address of its value, which must not be written.
	// Identical types are returned as the same types.Type, so that == can key a cache.
	// The type is nil for a nil v.
	Unbox(v any) (types.Type, unsafe.Pointer)

	// Box is the reverse of Unbox: it copies the value at p into an interface that fmt prints
	// as it would print the program's own value.
	Box(t types.Type, p unsafe.Pointer) any

	// Func describes the function value of type t that is stored at p.
	Func(t types.Type, p unsafe.Pointer) Closure

	// Global returns the address of a package-level variable, or nil if it has none.
	Global(g *ssa.Global) unsafe.Pointer

	// Definition returns the function that a call of fn runs now, built and with a body if it has
	// source. It differs from fn after a redefinition at the prompt.
	Definition(fn *ssa.Function) *ssa.Function

	// Generation changes whenever an answer of Definition or Global may have changed.
	Generation() uint64

	// Caller returns the place of the program's call that the calling goroutine is serving.
	// It runs at every launch, so it must be cheap.
	Caller() token.Position
}

// A Refusal is what Global or Definition panics with to say why a kernel cannot have what it needs.
type Refusal string

// A Closure is a function value taken apart.
type Closure struct {
	// Func is nil for a nil function and for one without source.
	Func *ssa.Function
	// Compiled is the full name of a function without source, such as "math.Sqrt".
	Compiled string
	// Why, if it is set, is a sentence that says why the Compiled function has no source, and what to do.
	Why string
	// Bindings holds the address of the value of each of Func.FreeVars. For a captured variable
	// that value is itself a pointer, as in go/ssa; for a method value it is the receiver.
	Bindings []unsafe.Pointer
}
