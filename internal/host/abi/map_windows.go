package abi

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// mapCode copies code to memory that can be executed.
func mapCode(code []byte) (unsafe.Pointer, error) {
	address, err := windows.VirtualAlloc(0, uintptr(len(code)), windows.MEM_COMMIT|windows.MEM_RESERVE, windows.PAGE_READWRITE)
	if err != nil {
		return nil, err
	}
	memory := *(*unsafe.Pointer)(unsafe.Pointer(&address))
	copy(unsafe.Slice((*byte)(memory), len(code)), code)
	return memory, windows.VirtualProtect(address, uintptr(len(code)), windows.PAGE_EXECUTE_READ, new(uint32))
}
