package kernel

import (
	"go/types"
	"reflect"
	"unsafe"
)

// InterfaceAt returns the value at p, which has the interface type t.
func InterfaceAt(t types.Type, p unsafe.Pointer) any {
	if t.Underlying().(*types.Interface).Empty() {
		return *(*any)(p)
	}
	return *(*error)(p) // all interfaces with methods become an any in the same way
}

// Compiled returns the named type that t is or points to, if only compiled code declares it, as with
// the result of errors.New. A Host describes such a type by its structure alone. Otherwise it returns nil.
func Compiled(t types.Type) *types.Named {
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if named, ok := t.(*types.Named); ok && named.Obj().Parent() == nil && !named.Obj().Pos().IsValid() {
		return named
	}
	return nil
}

// MissingMethod returns the name of a method of iface that t lacks, or "" if t implements it.
func MissingMethod(host Host, t types.Type, iface *types.Interface) string {
	missing, _ := types.MissingMethod(t, iface, true)
	if missing == nil {
		return ""
	}
	if Compiled(t) == nil {
		return missing.Name()
	}
	zero := make([]unsafe.Pointer, types.SizesFor("gc", "amd64").Sizeof(t)/8+1)
	value := reflect.ValueOf(host.Box(t, unsafe.Pointer(&zero[0])))
	for want := range iface.Methods() {
		if have := value.MethodByName(want.Name()); !have.IsValid() || !sameSignature(have.Type(), want.Signature()) {
			return want.Name()
		}
	}
	return ""
}

// sameSignature compares by name where the types are named, since they have nothing else in common.
func sameSignature(have reflect.Type, want *types.Signature) bool {
	same := func(n int, at func(int) reflect.Type, list *types.Tuple) bool {
		for i := range min(n, list.Len()) {
			if at(i).String() != RuntimeName(list.At(i).Type()) {
				return false
			}
		}
		return n == list.Len()
	}
	return same(have.NumIn(), have.In, want.Params()) && same(have.NumOut(), have.Out, want.Results())
}

// RuntimeName returns the name that Go's run time gives a type.
func RuntimeName(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return types.Typ[t.Kind()].Name() // byte is uint8
	case *types.Pointer:
		return "*" + RuntimeName(t.Elem())
	case *types.Slice:
		return "[]" + RuntimeName(t.Elem())
	case *types.Interface:
		if t.Empty() {
			return "interface {}"
		}
	}
	return types.TypeString(types.Unalias(t), (*types.Package).Name)
}
