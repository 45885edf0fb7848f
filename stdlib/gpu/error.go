package gpu

import "github.com/gpurepl/gpurepl/internal/gpurt/gpu"

// An Error is a failed operation or the fault of a kernel. Its text names the cause and its place:
// for a fault the kernel, its line, the thread and the launch, and for anything else the call that
// failed. Its Unwrap method returns the driver's error, if there is one.
type Error = gpu.Error

// Try runs f and waits for the device. It returns the *Error of either, and lets other panics pass.
// The fault of a launch made inside f, or by a goroutine that f starts, goes to this Try alone.
func Try(f func()) error { return process.rt.Try(f) }

// Reports runs f, waits for the device, and returns what the simulator's checkers have found in the launches
// of f and of the goroutines that it starts. These reports are not printed, and fail neither a test nor the program.
// On a GPU, or with the checkers off, there are none.
func Reports(f func()) []string { return process.rt.Reports(f) }
