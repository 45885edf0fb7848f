// Package hostslice lets packages plot and npy take a slice and a device array alike:
//
//	[]T, *gpu.Array[T], gpu.Tensor[T], *hsa.Array[T] -> hostslice -> stdlib/plot, stdlib/npy
//
// No Go constraint says "a slice or an array of T" and still lets T be inferred, hence reflection.
package hostslice

import (
	"fmt"
	"reflect"
)

// Of returns data as a slice in host memory. A device array is whatever has a method ToHost.
func Of(data any) (reflect.Value, error) {
	v := reflect.ValueOf(data)
	switch v.Kind() {
	case reflect.Slice:
		return v, nil
	case reflect.Array:
		addressable := reflect.New(v.Type()).Elem()
		addressable.Set(v)
		return addressable.Slice(0, v.Len()), nil
	case reflect.Pointer, reflect.Struct:
		toHost := v.MethodByName("ToHost")
		if !toHost.IsValid() || toHost.Type().NumIn() > 0 || toHost.Type().NumOut() == 0 {
			break
		}
		results := toHost.Call(nil)
		if err, failed := results[len(results)-1].Interface().(error); failed {
			return reflect.Value{}, err
		}
		return Of(results[0].Interface())
	}
	return reflect.Value{}, fmt.Errorf("the data is %T; it must be a slice, a device array or a tensor", data)
}

// Shape returns the shape of a tensor, and nil for other data.
func Shape(data any) []int {
	if tensor, ok := data.(interface{ Shape() []int }); ok {
		return tensor.Shape()
	}
	return nil
}
