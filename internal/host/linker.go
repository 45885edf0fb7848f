package host

import (
	"go/constant"
	"go/types"
	"reflect"
	"sync/atomic"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host/abi"
)

// A Linker tells the code that translates a function what its names and types are in one Machine.
// It may be used only during the call that it is given to. Its methods give up by panicking.
type Linker struct{ machine *Machine }

// Type returns the runtime type of t.
func (k Linker) Type(t types.Type) *abi.Type { return k.machine.types.Of(t) }

// Layout returns a type whose values lie in memory as those of t do.
func (k Linker) Layout(t types.Type) *abi.Type { return k.machine.types.Shape(t) }

// Skips reports whether a call does nothing: it initializes a package that is compiled or built in.
func (k Linker) Skips(call *ssa.Call) bool {
	callee, ok := call.Call.Value.(*ssa.Function)
	if !ok || callee.Synthetic != "package initializer" {
		return false
	}
	build(callee)
	return callee.Blocks == nil || k.machine.inLibrary(callee)
}

// Shape returns the type of a slot for values of type t. Types that work alike share one.
func (k Linker) Shape(t types.Type) *abi.Type {
	shape := k.machine.types.Shape(t)
	switch shape.Kind() {
	case reflect.Int:
		return abi.For[int64]()
	case reflect.Uint, reflect.Uintptr:
		return abi.For[uint64]()
	case reflect.Pointer, reflect.Map, reflect.Chan, reflect.Func:
		return abi.For[unsafe.Pointer]()
	}
	return shape
}

// IsScalar reports whether values of that kind are booleans, numbers or strings.
func IsScalar(k reflect.Kind) bool {
	return reflect.Bool <= k && k <= reflect.Complex128 || k == reflect.String
}

// Constant returns the address of the value of v if that is the same in every call, or nil.
func (k Linker) Constant(v ssa.Value, shape *abi.Type) unsafe.Pointer {
	var pointer unsafe.Pointer
	switch v := v.(type) {
	case *ssa.Global:
		pointer = k.machine.global(v)
	case *ssa.Function:
		pointer = k.machine.funcValue(v)
	case *ssa.Const:
		p := shape.New()
		if v.Value != nil {
			setConstant(shape.At(p), v)
		}
		return p
	default:
		return nil
	}
	return unsafe.Pointer(&pointer)
}

func setConstant(dst reflect.Value, c *ssa.Const) {
	single := func(v constant.Value) float64 {
		f, _ := constant.Float32Val(constant.ToFloat(v))
		return float64(f) + 0 // a constant that underflows is never -0
	}
	double := func(v constant.Value) float64 {
		f, _ := constant.Float64Val(constant.ToFloat(v))
		return f + 0
	}
	round := double
	if dst.Kind() == reflect.Float32 || dst.Kind() == reflect.Complex64 {
		round = single
	}
	switch {
	case dst.CanInt():
		dst.SetInt(c.Int64())
	case dst.CanUint():
		dst.SetUint(c.Uint64())
	case dst.CanFloat():
		dst.SetFloat(round(constant.Real(c.Value)))
	case dst.CanComplex():
		dst.SetComplex(complex(round(constant.Real(c.Value)), round(constant.Imag(c.Value))))
	case dst.Kind() == reflect.UnsafePointer:
		*(*uint64)(dst.Addr().UnsafePointer()) = c.Uint64()
	case dst.Kind() == reflect.Bool:
		dst.SetBool(constant.BoolVal(c.Value))
	case c.Value.Kind() == constant.String:
		dst.SetString(constant.StringVal(c.Value))
	default: // string(65) in a generic function
		dst.SetString(RuneString(c.Int64()))
	}
}

// Arity returns the number of components of v, which may be a tuple.
func Arity(v ssa.Value) int {
	if tuple, ok := v.Type().(*types.Tuple); ok {
		return tuple.Len()
	}
	return 1
}

// A Target is what a call of a function by its name reaches.
type Target struct {
	// Compiled is the function value of a compiled function. The fields after Wakes are for others.
	Compiled unsafe.Pointer
	Wakes    bool // only an op may call it, since that tells the search for deadlocks

	Definition *ssa.Function
	Callee     *abi.Callee
	// Version, if not nil, changes when the function is defined again.
	Version *atomic.Uint32
}

// Target looks up fn.
func (k Linker) Target(fn *ssa.Function) Target {
	m := k.machine
	f := m.function(fn)
	if f.foreign != nil {
		return Target{Compiled: f.compiled.Data, Wakes: f.wakes}
	}
	t := Target{Definition: f.definition(), Callee: f.theGate().callee}
	// Entries are in package main, and wrappers in none.
	if pkg := packageOf(fn); k.HasEntries() && fn.Parent() == nil && (pkg == nil || pkg.Pkg.Path() == "main") {
		t.Version = &f.version
	}
	return t
}

// HasEntries reports whether functions and methods can be defined again.
func (k Linker) HasEntries() bool { return k.machine.hasEntries }

// HasOutdatedTypes reports whether interfaces may hold types from before MethodsChanged.
// Only ops know what to do about those.
func (k Linker) HasOutdatedTypes() bool { return k.machine.outdated.exist.Load() }

// OutdatedTypes returns the marks of those types, which change while code runs.
func (k Linker) OutdatedTypes() *TypeMarks { return &k.machine.outdated.marks }

// Owner returns the Owner of the Machine's abi.Callees.
func (k Linker) Owner() uint64 { return k.machine.id }

// Hidden reports whether stacks leave out the calls of fn.
func (k Linker) Hidden(fn *ssa.Function) bool { return isWrapper(fn) || k.machine.inLibrary(fn) }

// Closure returns the type of what the values of fn point to: an abi.Func, then each free variable.
func (k Linker) Closure(fn *ssa.Function) *abi.Type { return k.machine.function(fn).closureType() }

// MethodAt returns the script's method that has this code in a method table, if it is one.
func (k Linker) MethodAt(code unsafe.Pointer) (Method, bool) {
	if bound := k.machine.methodAt(code); bound != nil {
		return bound.resolveLocked().asMethod(), true
	}
	return Method{}, false
}

// Shapes returns those of the variables of a tuple, after that of recv if that is not nil.
func (k Linker) Shapes(recv *types.Var, tuple *types.Tuple) (shapes []*abi.Type) {
	if recv != nil {
		shapes = append(shapes, k.Shape(recv.Type()))
	}
	for v := range tuple.Variables() {
		shapes = append(shapes, k.Shape(v.Type()))
	}
	return shapes
}
