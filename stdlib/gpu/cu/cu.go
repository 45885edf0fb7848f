// Package cu is the CUDA driver API, one to one, on a GPU or on the simulator.
//
//	script or program -> cu -> the session's driver -> NVIDIA's library, the worker or the simulator
//
// A function has its name in cuda.h without "cu", and its arguments in the same order.
// Out-parameters are results, and an error comes last. Host memory is a []byte, which carries its
// own size; [Bytes] makes one of any other slice. Constants are spelled as in the header.
//
// An error names the call, the [Result] and its description. Test it with errors.Is or [ResultOf]:
//
//	ptr, err := cu.MemAlloc(1 << 40)
//	if errors.Is(err, cu.CUDA_ERROR_OUT_OF_MEMORY) { ... }
//
// Goroutines have no threads of their own, so they all share one stack of current contexts. While
// it is empty, the current context is that of package gpu's current device, once gpu has used it.
//
// A script works on its session's device. A compiled program works on the one that GPUREPL_DEVICE names.
package cu

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/driver/platform"
)

// A binding has the package's functions as methods, for one platform.
type binding struct{ platform func() *platform.Platform }

var process = binding{platform.Process}

// functionsFor returns the package's functions, by name, working on p. A session links to it,
// so that the public API need not have it.
//
//go:linkname functionsFor
func functionsFor(p *platform.Platform) map[string]any {
	return binding{func() *platform.Platform { return p }}.functions()
}

// target returns the driver and the context that a call goes to.
func (b binding) target(call string) (driver.Driver, driver.Context, error) {
	d, ctx, err := b.platform().Current()
	if err != nil {
		return nil, 0, driver.Fail(call, driver.CUDA_ERROR_NO_DEVICE, "%w", err)
	}
	return d, ctx, nil
}

// Error returns the result's name. It makes a Result a target for errors.Is.
func (v Result) Error() string { return v.String() }

// ResultOf returns the result of the driver's call that caused err, which may come from package gpu
// too. It is CUDA_SUCCESS for nil, and CUDA_ERROR_UNKNOWN if there was no such call.
func ResultOf(err error) Result { return Result(driver.CodeOf(err)) }

// Bytes returns the memory of a slice, without copying it. It panics unless the elements are
// booleans, numbers, or arrays or structs of those.
func Bytes(slice any) []byte {
	v := reflect.ValueOf(slice)
	if v.Kind() != reflect.Slice || !plain(v.Type().Elem()) {
		panic(fmt.Errorf("cu.Bytes: %T is not a slice of booleans, numbers, or arrays or structs of those", slice))
	}
	return unsafe.Slice((*byte)(v.UnsafePointer()), v.Len()*int(v.Type().Elem().Size()))
}

// plain reports whether a value of type t means the same on a device.
func plain(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return plain(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if !plain(field.Type) {
				return false
			}
		}
		return true
	}
	return t.Kind() >= reflect.Bool && t.Kind() <= reflect.Complex128
}
