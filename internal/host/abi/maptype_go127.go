//go:build go1.27

package abi

import "unsafe"

type mapType struct {
	Type
	_, _, _          *Type          // the key, the element and a group of slots
	_                unsafe.Pointer // the hash function
	_, _, _, _, _, _ uintptr        // the layout of a group
	_                uint32         // flags
}
