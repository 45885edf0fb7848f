package abi

import (
	"reflect"
	"unsafe"
)

// Type is the runtime's descriptor of a type. The part that depends on the kind follows it in memory.
type Type struct {
	size       uintptr
	ptrBytes   uintptr
	hash       uint32
	flags      uint8
	align      uint8
	fieldAlign uint8
	kind       uint8
	equal      func(p, q unsafe.Pointer) bool
	gcData     *byte
	name       offset
	pointer    offset
}

// The bits of Type.flags.
const (
	hasMethodTable = 1 << 0
	hasExtraStar   = 1 << 1
	hasName        = 1 << 2
	isDirect       = 1 << 5
)

// An offset stands for a pointer in a descriptor. For types made at run time it is a key of a
// table in the runtime, which also keeps the object alive.
type offset int32

type (
	elemType struct { // a pointer or a slice
		Type
		elem *Type
	}
	arrayType struct {
		Type
		_, _ *Type   // the element and a slice of it
		_    uintptr // the length
	}
	chanType struct {
		Type
		_ *Type // the element
		_ int   // the direction
	}
	funcType struct { // the types of parameters and results follow the method table's header
		Type
		_, _ uint16 // their numbers
	}
	interfaceType struct {
		Type
		pkgPath *byte
		methods []interfaceMethod
	}
	interfaceMethod struct{ name, typ offset }
	structType      struct {
		Type
		pkgPath *byte
		fields  []structField
	}
	structField struct {
		name   *byte
		typ    *Type
		offset uintptr
	}
	methodTable struct {
		pkgPath         offset
		count, exported uint16
		start           uint32
		_               uint32
	}
	methodEntry struct{ name, typ, byWord, byValue offset }
)

// descriptorSize returns the size of a descriptor up to its method table.
func descriptorSize(k reflect.Kind) uintptr {
	switch k {
	case reflect.Pointer, reflect.Slice:
		return unsafe.Sizeof(elemType{})
	case reflect.Array:
		return unsafe.Sizeof(arrayType{})
	case reflect.Chan:
		return unsafe.Sizeof(chanType{})
	case reflect.Func:
		return unsafe.Sizeof(funcType{})
	case reflect.Interface:
		return unsafe.Sizeof(interfaceType{})
	case reflect.Map:
		return unsafe.Sizeof(mapType{})
	case reflect.Struct:
		return unsafe.Sizeof(structType{})
	}
	return unsafe.Sizeof(Type{})
}

// Of returns the descriptor behind t.
func Of(t reflect.Type) *Type {
	return (*Type)((*Interface)(unsafe.Pointer(&t)).Data)
}

// For returns the descriptor of T.
func For[T any]() *Type { return Of(reflect.TypeFor[T]()) }

// Reflect returns t as package reflect shows it.
func (t *Type) Reflect() reflect.Type { return reflect.TypeOf(Any{Type: t}.Value()) }

// Kind returns the kind of t.
func (t *Type) Kind() reflect.Kind { return reflect.Kind(t.kind) }

// Size returns the size of a value in bytes.
func (t *Type) Size() uintptr { return t.size }

// HasPointers reports whether the garbage collector looks into values of type t.
func (t *Type) HasPointers() bool { return t.ptrBytes != 0 }

// Direct reports whether an interface holds a value of type t itself, and not its address.
func (t *Type) Direct() bool { return t.flags&isDirect != 0 }

// Equal compares the values at p and q as == does.
func (t *Type) Equal(p, q unsafe.Pointer) bool { return t.equal(p, q) }

func as[T any](t *Type) *T { return (*T)(unsafe.Pointer(t)) }

func (t *Type) methodTable() *methodTable {
	return (*methodTable)(unsafe.Add(unsafe.Pointer(t), descriptorSize(t.Kind())))
}
