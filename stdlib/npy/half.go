package npy

import (
	"fmt"
	"math"
	"reflect"
	"unsafe"

	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

var float16Type, bfloat16Type = reflect.TypeFor[gpu.Float16](), reflect.TypeFor[gpu.BFloat16]()

type half interface {
	gpu.Float16 | gpu.BFloat16
	Float32() float32
}

// widen returns the values of the halves in memory.
func widen[H half](memory []byte) []float32 {
	floats := make([]float32, len(memory)/2)
	for i, h := range unsafe.Slice((*H)(unsafe.Pointer(unsafe.SliceData(memory))), len(floats)) {
		floats[i] = h.Float32()
	}
	return floats
}

// narrow returns the elements of from as a slice of halves, of type t.
func narrow[H half](from reflect.Value, t reflect.Type, round func(float32) H) (reflect.Value, error) {
	wide, err := convert(from, reflect.TypeFor[[]float64]())
	if err != nil {
		return from, fmt.Errorf("its elements are %v, which do not convert to %v", from.Type().Elem(), t.Elem())
	}
	halves := make([]H, from.Len())
	for i, x := range wide.Interface().([]float64) {
		halves[i] = round(roundToOdd(x))
	}
	return reflect.ValueOf(halves).Convert(t), nil
}

// roundToOdd marks an inexact result in its last bit, so that rounding it further is as right as rounding x.
func roundToOdd(x float64) float32 {
	near := float32(x)
	if float64(near) == x || x != x || math.Float32bits(near)&1 == 1 {
		return near
	}
	return math.Nextafter32(near, float32(math.Copysign(math.Inf(1), x-float64(near))))
}
