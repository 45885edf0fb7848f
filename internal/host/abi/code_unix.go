//go:build unix

package abi

import "golang.org/x/sys/unix"

// mapCode copies code to fresh pages. The kernel updates the instruction cache when they become executable.
func mapCode(code []byte) ([]byte, error) {
	memory, err := unix.Mmap(-1, 0, len(code), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		return nil, err
	}
	copy(memory, code)
	if err := unix.Mprotect(memory, unix.PROT_READ|unix.PROT_EXEC); err != nil {
		unmapCode(memory)
		return nil, err
	}
	return memory, nil
}

func unmapCode(memory []byte) { _ = unix.Munmap(memory) } // it fails only for memory that is not mapped
