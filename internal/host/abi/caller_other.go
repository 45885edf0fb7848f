//go:build !amd64

package abi

import "runtime"

func returnAddress() uintptr {
	var pc [1]uintptr
	runtime.Callers(4, pc[:])
	return pc[0]
}
