// Package typemap gives each type that go/types knows its runtime type, for package host.
//
// A type that is compiled into the binary maps to itself. Any other is built by package abi, with
// its real name, fields and methods, so compiled code cannot tell it from a compiled one.
package typemap

import (
	"fmt"
	"go/types"
	"reflect"
	"sync"
	"unsafe"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/gpurepl/gpurepl/internal/host/abi"
)

// Receiver says how the code of a method gets its receiver.
type Receiver uint8

// The ways to pass a receiver.
const (
	ByValue   Receiver = iota // as Go passes the value
	InWord                    // as one pointer-shaped word that is the value
	ByAddress                 // as a pointer to the value
)

// A Binder returns the code of a method. Its type is sig, with the receiver as the first parameter.
type Binder func(sel *types.Selection, recv Receiver, sig *abi.Type) unsafe.Pointer

// A Map holds the types of one session. Only Known is safe for use from several goroutines.
// The methods panic with an error when a type cannot be built.
type Map struct {
	lookup  func(path string) map[string]reflect.Value
	bind    Binder
	symbols map[string]map[string]reflect.Value

	types, shapes typeutil.Map // to *abi.Type
	forgotten     typeutil.Map // to []*abi.Type
	sources       sync.Map     // *abi.Type to types.Type
	compiled      compiledTypes
}

// New returns an empty Map. lookup returns the compiled symbols of a package, or nil.
func New(lookup func(path string) map[string]reflect.Value, bind Binder) *Map {
	return &Map{
		lookup:   lookup,
		bind:     bind,
		symbols:  map[string]map[string]reflect.Value{},
		compiled: compiledTypes{found: map[*types.TypeName]reflect.Type{}, searched: map[*types.Package]bool{}},
	}
}

// Symbols returns the compiled symbols of pkg. It is nil for a script's own package.
func (m *Map) Symbols(pkg *types.Package) map[string]reflect.Value {
	if pkg == nil {
		return nil
	}
	symbols, ok := m.symbols[pkg.Path()]
	if !ok {
		symbols = m.lookup(pkg.Path())
		m.symbols[pkg.Path()] = symbols
	}
	return symbols
}

// Of returns the runtime type of t.
func (m *Map) Of(t types.Type) *abi.Type {
	t = types.Unalias(types.Default(t))
	if rt, ok := m.types.At(t).(*abi.Type); ok {
		return rt
	}
	rt := m.build(t)
	m.record(t, rt)
	return rt
}

func (m *Map) record(t types.Type, rt *abi.Type) {
	m.types.Set(t, rt)
	m.sources.LoadOrStore(rt, t)
}

// Known returns the type that rt stands for, or nil if the Map has not met it.
func (m *Map) Known(rt *abi.Type) types.Type {
	t, _ := m.sources.Load(rt)
	known, _ := t.(types.Type)
	return known
}

var basicTypes = map[types.BasicKind]*abi.Type{
	types.Bool: abi.For[bool](), types.String: abi.For[string](),
	types.Int: abi.For[int](), types.Int8: abi.For[int8](), types.Int16: abi.For[int16](),
	types.Int32: abi.For[int32](), types.Int64: abi.For[int64](),
	types.Uint: abi.For[uint](), types.Uint8: abi.For[uint8](), types.Uint16: abi.For[uint16](),
	types.Uint32: abi.For[uint32](), types.Uint64: abi.For[uint64](), types.Uintptr: abi.For[uintptr](),
	types.Float32: abi.For[float32](), types.Float64: abi.For[float64](),
	types.Complex64: abi.For[complex64](), types.Complex128: abi.For[complex128](),
	types.UnsafePointer: abi.For[unsafe.Pointer](), types.UntypedNil: abi.For[unsafe.Pointer](),
}

var chanDirs = map[types.ChanDir]reflect.ChanDir{
	types.SendRecv: reflect.BothDir, types.SendOnly: reflect.SendDir, types.RecvOnly: reflect.RecvDir,
}

// build leaves to package reflect what that can make, since it finds the compiled twin of a type.
func (m *Map) build(t types.Type) *abi.Type {
	of := func(t types.Type) reflect.Type { return m.Of(t).Reflect() }
	switch t := t.(type) {
	case *types.Basic:
		if rt := basicTypes[t.Kind()]; rt != nil {
			return rt
		}
	case *types.Pointer:
		return abi.Of(reflect.PointerTo(of(t.Elem())))
	case *types.Slice:
		return abi.Of(reflect.SliceOf(of(t.Elem())))
	case *types.Array:
		return abi.Of(reflect.ArrayOf(int(t.Len()), of(t.Elem())))
	case *types.Chan:
		return abi.Of(reflect.ChanOf(chanDirs[t.Dir()], of(t.Elem())))
	case *types.Map:
		return abi.Of(reflect.MapOf(of(t.Key()), of(t.Elem())))
	case *types.Signature:
		return m.Func(nil, t)
	case *types.Interface:
		if t.NumMethods() == 0 {
			return abi.For[any]()
		}
		return m.declare(t)
	case *types.Struct:
		if !plainStruct(t) {
			return m.declare(t)
		}
		fields := make([]reflect.StructField, t.NumFields())
		for i := range fields {
			f := t.Field(i)
			fields[i] = reflect.StructField{
				Name: f.Name(), PkgPath: privateTo(f), Type: of(f.Type()), Tag: reflect.StructTag(t.Tag(i)),
			}
		}
		return abi.Of(reflect.StructOf(fields))
	case *types.Named:
		if rt := m.Compiled(t); rt != nil {
			return abi.Of(rt)
		}
		return m.declare(t)
	}
	panic(fmt.Errorf("type %s has no values", t))
}

// plainStruct reports whether reflect.StructOf gets t right.
func plainStruct(t *types.Struct) bool {
	pkgPath := fieldsPath(t)
	for f := range t.Fields() {
		if f.Embedded() || f.Name() == "_" || !f.Exported() && privateTo(f) != pkgPath {
			return false
		}
	}
	return true
}

// maxParams is the limit of reflect.FuncOf.
const maxParams = 128

// Func returns the type of functions with the signature sig and, unless it is nil, a first parameter recv.
func (m *Map) Func(recv *abi.Type, sig *types.Signature) *abi.Type {
	var in, out []reflect.Type
	if recv != nil {
		in = append(in, recv.Reflect())
	}
	for p := range sig.Params().Variables() {
		in = append(in, m.Of(p.Type()).Reflect())
	}
	for r := range sig.Results().Variables() {
		out = append(out, m.Of(r.Type()).Reflect())
	}
	if len(in)+len(out) > maxParams {
		panic(fmt.Errorf("a function value or method has more than %d parameters and results", maxParams))
	}
	return abi.Of(reflect.FuncOf(in, out, sig.Variadic()))
}

// privateTo returns the path of the package of an unexported name, and "" for an exported one.
func privateTo(obj types.Object) string {
	if obj.Exported() || obj.Pkg() == nil {
		return ""
	}
	return obj.Pkg().Path()
}

// fieldsPath returns the path of the package that the unexported fields of t belong to.
func fieldsPath(t *types.Struct) string {
	for f := range t.Fields() {
		if path := privateTo(f); path != "" {
			return path
		}
	}
	return ""
}
