package gpu

import "github.com/gpurepl/gpurepl/internal/gpurt"

// An Array is a run of elements in device memory. T is a boolean, a number, or a Go array or
// struct of them. The garbage collector frees an array, or Free does.
type Array[T any] struct {
	core *gpurt.Array // the runtime reads this word, so it stays first
}

func (a *Array[T]) untyped() *gpurt.Array {
	if a == nil {
		return nil
	}
	return a.core
}

// Alloc returns an array of n zero elements on the current device.
func Alloc[T any](n int) *Array[T] { return &Array[T]{gpurt.Default().Alloc([]T(nil), n)} }

// ToDevice returns a copy of s on the current device.
func ToDevice[T any](s []T) *Array[T] { return &Array[T]{gpurt.Default().ToDevice(s)} }

// Len returns the number of elements. It also works in a kernel.
func (a *Array[T]) Len() int { return a.untyped().Len() }

// Device returns the device that holds the array.
func (a *Array[T]) Device() *Device { return (*Device)(a.untyped().Device()) }

// Addr returns the device address of the first element, as a cu.DevicePtr has it.
// It does not keep the array from the garbage collector.
func (a *Array[T]) Addr() uint64 { return a.untyped().Addr() }

// Data returns the elements, inside a kernel. On the host use ToHost.
func (a *Array[T]) Data() []T {
	a.untyped().RefuseData()
	return nil
}

// ToHost waits for the device and returns a copy of the elements.
func (a *Array[T]) ToHost() []T {
	var s []T
	a.untyped().ToHost(&s)
	return s
}

// CopyFrom copies src, which must be as long as the array, to the device.
func (a *Array[T]) CopyFrom(src []T) { a.untyped().CopyFrom("CopyFrom", src) }

// CopyTo waits for the device and copies the array to dst, which must be as long.
func (a *Array[T]) CopyTo(dst []T) { a.untyped().CopyTo("CopyTo", dst) }

// CopyFromAsync queues a copy of src on s. Unless src is pinned, it waits for the copy;
// if it is, src must not change until the copy has ended.
func (a *Array[T]) CopyFromAsync(src []T, s *Stream) {
	a.untyped().CopyFromAsync(src, (*gpurt.Stream)(s))
}

// CopyToAsync queues a copy to dst on s. Unless dst is pinned, it waits for the copy.
func (a *Array[T]) CopyToAsync(dst []T, s *Stream) { a.untyped().CopyToAsync(dst, (*gpurt.Stream)(s)) }

// Copy copies one array to another that is as long. They may overlap, or be on different devices.
func Copy[T any](dst, src *Array[T]) { dst.untyped().Copy("Copy", src.untyped(), nil) }

// CopyAsync is Copy on a stream of dst's device. A copy between devices waits for both.
func CopyAsync[T any](dst, src *Array[T], s *Stream) {
	dst.untyped().Copy("CopyAsync", src.untyped(), (*gpurt.Stream)(s))
}

// Slice returns a view of the elements from lo up to hi, which shares the array's memory.
// It also works in a kernel.
func (a *Array[T]) Slice(lo, hi int) *Array[T] { return &Array[T]{a.untyped().Slice(lo, hi)} }

// At returns element i. On the host it waits for the device. It also works in a kernel.
func (a *Array[T]) At(i int) T {
	v := make([]T, 1)
	a.untyped().At(i, v)
	return v[0]
}

// Set stores v as element i. It also works in a kernel.
func (a *Array[T]) Set(i int, v T) { a.untyped().Set(i, []T{v}) }

// Clone returns a copy of the array on the same device.
func (a *Array[T]) Clone() *Array[T] { return &Array[T]{a.untyped().Clone()} }

// Fill sets every element to v.
func (a *Array[T]) Fill(v T) { a.untyped().Fill([]T{v}) }

// Free gives the memory back, for the array and all its views. Work that is already queued is not affected.
func (a *Array[T]) Free() { a.untyped().Free() }

// String shows the array's type, length and device, and the elements at both ends.
func (a *Array[T]) String() string { return a.untyped().String() }
