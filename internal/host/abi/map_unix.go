//go:build unix

package abi

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// mapCode copies code to memory that can be executed.
func mapCode(code []byte) (unsafe.Pointer, error) {
	memory, err := unix.Mmap(-1, 0, len(code), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		return nil, err
	}
	copy(memory, code)
	return unsafe.Pointer(&memory[0]), unix.Mprotect(memory, unix.PROT_READ|unix.PROT_EXEC)
}
