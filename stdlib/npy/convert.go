package npy

import (
	"fmt"
	"math"
	"reflect"

	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

// convert returns the elements of from as a slice of type t.
func convert(from reflect.Value, t reflect.Type) (reflect.Value, error) {
	if from.Type() == t {
		return from, nil
	}
	switch {
	case from.Type().Elem() == float16Type:
		return convert(reflect.ValueOf(widen[gpu.Float16](memory(from))), t)
	case t.Elem() == float16Type:
		return narrow(from, t, gpu.ToFloat16)
	case t.Elem() == bfloat16Type:
		return narrow(from, t, gpu.ToBFloat16)
	}
	if !from.Type().Elem().ConvertibleTo(t.Elem()) {
		return from, fmt.Errorf("its elements are %v, which do not convert to %v", from.Type().Elem(), t.Elem())
	}
	to := reflect.MakeSlice(t, from.Len(), from.Len())
	for i := range from.Len() {
		if !assign(to.Index(i), from.Index(i)) {
			return from, fmt.Errorf("element %d is %v, which %v cannot hold", i, from.Index(i), t.Elem())
		}
	}
	return to, nil
}

// assign converts a number, and reports false if an integer does not get its exact value.
func assign(to, from reflect.Value) bool {
	switch {
	case to.CanComplex():
		to.SetComplex(from.Complex())
	case to.CanFloat() && from.CanFloat():
		to.SetFloat(from.Float())
	case to.CanFloat() && from.CanInt():
		to.SetFloat(float64(from.Int()))
	case to.CanFloat():
		to.SetFloat(float64(from.Uint()))
	default:
		negative, magnitude, whole := integer(from)
		if to.CanUint() {
			to.SetUint(magnitude)
		} else if negative {
			to.SetInt(-int64(magnitude))
		} else {
			to.SetInt(int64(magnitude))
		}
		gotNegative, gotMagnitude, _ := integer(to)
		return whole && gotNegative == negative && gotMagnitude == magnitude
	}
	return true
}

func integer(v reflect.Value) (negative bool, magnitude uint64, whole bool) {
	switch {
	case v.CanUint():
		return false, v.Uint(), true
	case v.CanInt():
		return v.Int() < 0, uint64(max(v.Int(), -v.Int())), true
	}
	size := math.Abs(v.Float())
	return v.Float() < 0, uint64(size), size == math.Trunc(size) && size < 1<<64
}
