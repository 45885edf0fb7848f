//go:build amd64 || arm64

package abi

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

var flushInstructionCache = windows.NewLazySystemDLL("kernel32.dll").NewProc("FlushInstructionCache")

// mapCode copies code to fresh pages.
func mapCode(code []byte) ([]byte, error) {
	size := uintptr(len(code))
	address, err := windows.VirtualAlloc(0, size, windows.MEM_COMMIT|windows.MEM_RESERVE, windows.PAGE_READWRITE)
	if err != nil {
		return nil, err
	}
	memory := unsafe.Slice(*(**byte)(unsafe.Pointer(&address)), size)
	copy(memory, code)
	if err := windows.VirtualProtect(address, size, windows.PAGE_EXECUTE_READ, new(uint32)); err != nil {
		unmapCode(memory)
		return nil, err
	}
	if ok, _, err := flushInstructionCache.Call(uintptr(windows.CurrentProcess()), address, size); ok == 0 {
		unmapCode(memory)
		return nil, err
	}
	return memory, nil
}

func unmapCode(memory []byte) {
	// It fails only for memory that is not mapped.
	_ = windows.VirtualFree(uintptr(unsafe.Pointer(&memory[0])), 0, windows.MEM_RELEASE)
}
