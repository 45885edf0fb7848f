// Package dynlib opens native shared libraries without cgo, for the driver and the toolkit.
// Their functions are then called through purego.
package dynlib

import (
	"fmt"
	"unsafe"
)

// A Library is a loaded shared library. It is never unloaded.
type Library struct {
	Path   string // as it was given to Open
	Handle uintptr
}

// Open loads a library. A path without a directory is searched for as the system's loader does.
func Open(path string) (*Library, error) {
	handle, err := open(path)
	if err != nil {
		return nil, err
	}
	return &Library{path, handle}, nil
}

// Symbol returns the address of a function.
func (l *Library) Symbol(name string) (uintptr, error) {
	addr, err := symbol(l.Handle, name)
	if err != nil {
		return 0, fmt.Errorf("%s has no function %s", l.Path, name)
	}
	return addr, nil
}

// CString returns the address of a copy of s that ends in a zero byte.
func CString(s string) unsafe.Pointer { return unsafe.Pointer(&append([]byte(s), 0)[0]) }

// GoString copies the C string at p, which may be nil.
func GoString(p *byte) string {
	n := 0
	for p != nil && *(*byte)(unsafe.Add(unsafe.Pointer(p), n)) != 0 {
		n++
	}
	return string(unsafe.Slice(p, n))
}
