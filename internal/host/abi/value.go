package abi

import (
	"reflect"
	"runtime"
	"unsafe"
)

// Any is the layout of an interface value without methods.
type Any struct {
	Type *Type
	Data unsafe.Pointer
}

// Interface is the layout of an interface value with methods.
type Interface struct {
	Table *Table
	Data  unsafe.Pointer
}

// A Table holds the code of the methods with which one type implements one interface.
type Table struct {
	_    *Type
	Type *Type
	_    uint32
	code unsafe.Pointer // the first of several
}

// Slice is the layout of a slice.
type Slice struct {
	Data     unsafe.Pointer
	Len, Cap int
}

// Unpack takes v apart.
func Unpack(v any) Any { return *(*Any)(unsafe.Pointer(&v)) }

// Value is the reverse of Unpack.
func (a Any) Value() any { return *(*any)(unsafe.Pointer(&a)) }

// Addr returns the address of the value in a.
func (a *Any) Addr() unsafe.Pointer {
	if a.Type.Direct() {
		return unsafe.Pointer(&a.Data)
	}
	return a.Data
}

// Any returns the same dynamic value without the methods.
func (i Interface) Any() Any {
	if i.Table == nil {
		return Any{}
	}
	return Any{i.Table.Type, i.Data}
}

// TableTypeOffset is that of Table.Type.
const TableTypeOffset = unsafe.Offsetof(Table{}.Type)

// TableCodeOffset returns that of the code of method i.
func TableCodeOffset(i int) uintptr { return unsafe.Offsetof(Table{}.code) + uintptr(i)*wordSize }

// Code returns the address of the code of method i, which takes Interface.Data as its receiver.
func (t *Table) Code(i int) *unsafe.Pointer {
	return (*unsafe.Pointer)(unsafe.Add(unsafe.Pointer(t), TableCodeOffset(i)))
}

// TableFor returns the methods with which t implements iface. If t lacks one, it returns nil
// when mayFail is set, and otherwise panics as a type assertion does.
func TableFor(iface, t *Type, mayFail bool) *Table { return getitab(iface, t, mayFail) }

// AssertionError returns what Go panics with when an interface of type iface that holds a
// value of type have, or none, is asserted to want.
func AssertionError(iface, have, want *Type) error {
	return (*runtime.TypeAssertionError)(unsafe.Pointer(&assertionError{iface: iface, have: have, want: want}))
}

type assertionError struct {
	iface, have, want *Type
	_                 string
}

const wordSize = unsafe.Sizeof(uintptr(0))

// New allocates a zero value.
func (t *Type) New() unsafe.Pointer { return unsafeNew(t) }

// Clear zeroes the value at p.
func (t *Type) Clear(p unsafe.Pointer) { typedmemclr(t, p) }

// Copy assigns the value at src to dst.
func (t *Type) Copy(dst, src unsafe.Pointer) {
	switch {
	case t.size == wordSize && t.ptrBytes == 0:
		*(*[wordSize]byte)(dst) = *(*[wordSize]byte)(src)
	case t.size == wordSize:
		*(*unsafe.Pointer)(dst) = *(*unsafe.Pointer)(src)
	case t.size == 4:
		*(*[4]byte)(dst) = *(*[4]byte)(src)
	case t.size == 1:
		*(*byte)(dst) = *(*byte)(src)
	default:
		typedmemmove(t, dst, src)
	}
}

// CopyN copies n values, which may overlap.
func (t *Type) CopyN(dst, src unsafe.Pointer, n int) {
	typedslicecopy(t, Slice{dst, n, n}, Slice{src, n, n})
}

// Box returns an interface with a copy of the value at p.
func (t *Type) Box(p unsafe.Pointer) Any {
	if t.Direct() {
		return Any{t, *(*unsafe.Pointer)(p)}
	}
	data := t.New()
	t.Copy(data, p)
	return Any{t, data}
}

type reflectValue struct {
	typ   *Type
	data  unsafe.Pointer
	flags uintptr
}

const addressable = 1<<7 | 1<<8

// At is reflect.NewAt(t, p).Elem() without the search for the pointer type, which takes a lock.
func (t *Type) At(p unsafe.Pointer) reflect.Value {
	return *(*reflect.Value)(unsafe.Pointer(&reflectValue{t, p, uintptr(t.kind) | addressable}))
}

// MakeMap returns an empty map of type t, with room for about that many elements.
func (t *Type) MakeMap(hint int) unsafe.Pointer { return makemap(t, hint, nil) }

// Lookup returns the address of the element of map m, of type t, for the key at the given
// address. For a missing key it is that of a zero value, unless the elements are large.
func (t *Type) Lookup(m, key unsafe.Pointer) (elem unsafe.Pointer, ok bool) {
	return mapaccess2(t, m, key)
}

// Insert returns the address at which to store the element of map m, of type t, for a key.
func (t *Type) Insert(m, key unsafe.Pointer) unsafe.Pointer { return mapassign(t, m, key) }

// KeyedAccess returns functions like Lookup and Insert that take the key itself and are faster,
// for the map types to which the Go compiler gives them too. For other types they are nil.
func (t *Type) KeyedAccess() (lookup, insert any) {
	const largestElem = 128
	switch key := t.Reflect().Key(); {
	case t.Reflect().Elem().Size() > largestElem:
	case key.Kind() == reflect.String:
		return mapaccess2FastString, mapassignFastString
	case key.Kind() > reflect.Uintptr:
	case key.Size() == 4:
		return mapaccess2Fast32, mapassignFast32
	case key.Size() == 8:
		return mapaccess2Fast64, mapassignFast64
	}
	return nil, nil
}

// Delete removes a key from map m, of type t.
func (t *Type) Delete(m, key unsafe.Pointer) { mapdelete(t, m, key) }

// A MapIterator is the state of a loop over a map. It starts as the runtime's does.
type MapIterator struct {
	Key, Elem unsafe.Pointer // those of the current turn, inside the map
	typ       *Type
	runtime   unsafe.Pointer // nil before the first turn

	m unsafe.Pointer
}

// Iterate starts a loop over map m, of type t.
func (t *Type) Iterate(m unsafe.Pointer) *MapIterator { return &MapIterator{typ: t, m: m} }

// Next reports whether there is another turn.
func (it *MapIterator) Next() bool {
	if it.runtime == nil {
		mapiterinit(it.typ, it.m, it)
	} else {
		mapiternext(it)
	}
	return it.Key != nil
}

// MakeSlice is make([]t, length, capacity), with its panics.
func (t *Type) MakeSlice(length, capacity int) Slice {
	return Slice{makeslice(t, length, capacity), length, capacity}
}

// Extend returns s with n more elements of type t, reallocated as append would. The caller must set them.
func (t *Type) Extend(s Slice, n int) Slice {
	if length := s.Len + n; uint(length) > uint(s.Cap) {
		return growslice(s.Data, length, s.Cap, n, t)
	}
	s.Len += n
	return s
}
