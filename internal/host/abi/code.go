//go:build amd64 || arm64

package abi

import (
	"runtime"
	"sync/atomic"
	"unsafe"
)

// An Executable is machine code in memory that can be executed, and no longer written.
// The memory is returned to the system once the Executable cannot be reached.
type Executable struct{ start unsafe.Pointer }

var executableBytes atomic.Int64

// NewExecutable copies code. It fails where the system refuses such memory.
func NewExecutable(code []byte) (*Executable, error) {
	memory, err := mapCode(code)
	if err != nil {
		return nil, err
	}
	executableBytes.Add(int64(len(memory)))
	e := &Executable{unsafe.Pointer(&memory[0])}
	runtime.AddCleanup(e, func(memory []byte) {
		unmapCode(memory)
		executableBytes.Add(-int64(len(memory)))
	}, memory)
	return e, nil
}

// Address returns where the code starts.
func (e *Executable) Address() uintptr { return uintptr(e.start) }

// ExecutableBytes returns the size of all the Executables of the process.
func ExecutableBytes() int64 { return executableBytes.Load() }
