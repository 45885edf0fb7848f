package algo

import (
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

// The sizes of every block that this package launches.
const (
	threads = 256
	lanes   = gpu.WarpSize
	warps   = threads / lanes
)

// sizeOf is a constant in each instance of a kernel, so what depends on it costs nothing.
func sizeOf[T any]() int {
	var v T
	return int(unsafe.Sizeof(v))
}

// parts returns how many parts of a size it takes to hold n.
func parts(n, size int) int { return n/size + min(n%size, 1) }

// core returns what the runtime knows of an array.
func core[T any](a *gpu.Array[T]) *gpurt.Array {
	if a == nil {
		return nil
	}
	return *(**gpurt.Array)(unsafe.Pointer(a))
}

func typed[T any](core *gpurt.Array) *gpu.Array[T] { return (*gpu.Array[T])(unsafe.Pointer(&core)) }

// begin starts a call on the device of its arrays, or else on the current one. End must follow.
func begin(name string, arrays ...*gpurt.Array) *gpurt.Task {
	return gpurt.Default().Begin(name, arrays)
}

// result returns an array for the caller, which is not cleared.
func result[T any](t *gpurt.Task, n int) *gpu.Array[T] { return typed[T](t.Result([]T(nil), n)) }

// scratch returns an array that lasts until the task ends, and is not cleared.
func scratch[T any](t *gpurt.Task, n int) *gpu.Array[T] { return typed[T](t.Scratch([]T(nil), n)) }

// answer returns an array of one element for read.
func answer[T any](t *gpurt.Task) *gpu.Array[T] { return typed[T](t.Answer([]T(nil), 1)) }

// read waits for the device and returns the last element of an array.
func read[T any](t *gpurt.Task, a *gpu.Array[T]) T {
	v := make([]T, 1)
	t.Read(core(a), v)
	return v[0]
}
