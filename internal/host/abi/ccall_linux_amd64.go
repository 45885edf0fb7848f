package abi

import "unsafe"

// CallC calls a C function of one argument, on the system's stack. The runtime keeps this open to other packages.
//
//go:linkname CallC runtime.cgocall
func CallC(fn uintptr, arg unsafe.Pointer) int32
