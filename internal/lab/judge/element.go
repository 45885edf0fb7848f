package judge

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

// number returns v as a float64, if it is one real number or a boolean.
func number(v reflect.Value) (x float64, ok bool) {
	switch {
	case v.CanInt():
		return float64(v.Int()), true
	case v.CanUint():
		return float64(v.Uint()), true
	case v.CanFloat():
		return v.Float(), true
	case v.Kind() == reflect.Bool:
		return map[bool]float64{true: 1}[v.Bool()], true
	case v.Type() == reflect.TypeFor[gpu.Float16]():
		return float64(gpu.Float16FromBits(uint16(v.Field(0).Uint())).Float32()), true
	case v.Type() == reflect.TypeFor[gpu.BFloat16]():
		return float64(gpu.BFloat16FromBits(uint16(v.Field(0).Uint())).Float32()), true
	}
	return 0, false
}

// parts returns the fields of a struct, or the elements of an array.
func parts(v reflect.Value) (list []reflect.Value) {
	if v.Kind() == reflect.Struct {
		for i := range v.NumField() {
			list = append(list, v.Field(i))
		}
		return list
	}
	for i := range v.Len() {
		list = append(list, v.Index(i))
	}
	return list
}

func near(got, want, tolerance float64) bool {
	return math.Abs(got-want) <= tolerance*max(1, math.Abs(want))
}

// alike compares two elements of one type: their integers exactly, and their floats within a tolerance.
func alike(got, want reflect.Value, tolerance float64) bool {
	floats := func(a, b float64) bool {
		return a == b || math.IsNaN(a) && math.IsNaN(b) || !math.IsInf(b, 0) && near(a, b, tolerance)
	}
	a, isNumber := number(got)
	switch {
	case got.CanInt(), got.CanUint(), got.Kind() == reflect.Bool:
		return got.Equal(want)
	case isNumber:
		b, _ := number(want)
		return floats(a, b)
	case got.CanComplex():
		return floats(real(got.Complex()), real(want.Complex())) && floats(imag(got.Complex()), imag(want.Complex()))
	}
	wanted := parts(want)
	for i, part := range parts(got) {
		if !alike(part, wanted[i], tolerance) {
			return false
		}
	}
	return true
}

func spellNumber(v float64) string { return strconv.FormatFloat(v, 'g', 9, 64) }

// spell prints an element.
func spell(v reflect.Value) string {
	x, isNumber := number(v)
	switch {
	case v.CanInt():
		return fmt.Sprint(v.Int())
	case v.CanUint():
		return fmt.Sprint(v.Uint())
	case v.Kind() == reflect.Bool:
		return fmt.Sprint(v.Bool())
	case isNumber:
		return spellNumber(x)
	case v.CanComplex():
		return fmt.Sprint(v.Complex())
	}
	var texts []string
	for _, part := range parts(v) {
		texts = append(texts, spell(part))
	}
	return "{" + strings.Join(texts, " ") + "}"
}
