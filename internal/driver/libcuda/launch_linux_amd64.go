package libcuda

import (
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/host/abi"
)

// launchInContext is the address of a C function that takes a *launchCall.
var launchInContext uintptr

// run sets the context and launches in one trip to C. Two trips through purego would
// add a tenth to the cost of a launch.
func (c *launchCall) run() uintptr { return uintptr(abi.CallC(launchInContext, unsafe.Pointer(c))) }
