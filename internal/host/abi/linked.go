package abi

import (
	"reflect"
	"unsafe"
)

//go:linkname typelinks reflect.typelinks
func typelinks() (sections []unsafe.Pointer, offsets [][]int32)

// LinkedTypes yields the types that the linker lists for package reflect: the unnamed ones, and through the
// pointers among those each named type that the program puts into an interface. One may come twice.
func LinkedTypes(yield func(reflect.Type) bool) {
	sections, offsets := typelinks()
	for i, section := range sections {
		for _, offset := range offsets[i] {
			t := (*Type)(unsafe.Add(section, offset)).Reflect()
			if !yield(t) || t.Kind() == reflect.Pointer && !yield(t.Elem()) {
				return
			}
		}
	}
}
