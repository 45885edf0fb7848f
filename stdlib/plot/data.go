package plot

import (
	"reflect"

	"github.com/gpurepl/gpurepl/internal/gpurt/hostslice"
)

func elements(op string, data any) reflect.Value {
	s, err := hostslice.Of(data)
	if err != nil {
		refuse(op, "%w", err)
	}
	return s
}

// A half is a gpu.Float16 or a gpu.BFloat16.
type half interface {
	Float32() float32
	Bits() uint16
}

// number returns the value of a real number or a boolean.
func number(v reflect.Value) (n float64, ok bool) {
	switch {
	case v.CanFloat():
		return v.Float(), true
	case v.CanInt():
		return float64(v.Int()), true
	case v.CanUint():
		return float64(v.Uint()), true
	case v.Kind() == reflect.Bool && v.Bool():
		return 1, true
	case v.Kind() == reflect.Struct && v.CanInterface():
		if h, isHalf := v.Interface().(half); isHalf {
			return float64(h.Float32()), true
		}
	}
	return 0, v.Kind() == reflect.Bool
}

func numbers(op string, data any) []float64 {
	s := elements(op, data)
	if _, ok := number(reflect.Zero(s.Type().Elem())); !ok {
		refuse(op, "the elements are %v; they must be real numbers", s.Type().Elem())
	}
	values := make([]float64, s.Len())
	for i := range values {
		values[i], _ = number(s.Index(i))
	}
	return values
}

const channels = 3

// pixels returns red, green and blue, from 0 to 1, for each element.
func pixels(data any) []float64 {
	s := elements("Image", data)
	for c := range channels {
		if _, ok := channel(reflect.Zero(s.Type().Elem()), c); !ok {
			refuse("Image", "the elements are %v; a pixel is a number, or an array or struct of 3 or 4", s.Type().Elem())
		}
	}
	values := make([]float64, channels*s.Len())
	for i := range values {
		values[i], _ = channel(s.Index(i/channels), i%channels)
	}
	return values
}

func channel(pixel reflect.Value, c int) (level float64, ok bool) {
	switch kind := pixel.Kind(); {
	case kind == reflect.Uint32:
		return float64(pixel.Uint()>>(16-8*c)&0xff) / 255, true
	case kind == reflect.Array && (pixel.Len() == 3 || pixel.Len() == 4):
		pixel = pixel.Index(c)
	case kind == reflect.Struct && (pixel.NumField() == 3 || pixel.NumField() == 4):
		pixel = pixel.Field(c)
	}
	level, ok = number(pixel)
	if pixel.CanInt() || pixel.CanUint() {
		level /= 255
	}
	return level, ok
}
