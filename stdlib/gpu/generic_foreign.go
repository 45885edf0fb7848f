package gpu

import "github.com/gpurepl/gpurepl/internal/gpurt"

// ArrayAt returns an array over n elements of the current device's memory that something else owns, such as
// package cu or another library. The memory must outlive the array's use. Free only ends that use.
func ArrayAt[T any](addr uint64, n int) *Array[T] {
	return &Array[T]{gpurt.Default().ArrayAt([]T(nil), addr, n)}
}

// Context returns the device's primary context as a CUcontext, for another library or, converted to cu.Context,
// for package cu. At the prompt it needs --worker=off.
func (d *Device) Context() uintptr { return (*gpurt.Device)(d).Context() }
