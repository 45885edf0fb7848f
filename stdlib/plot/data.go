package plot

import (
	"reflect"
	"slices"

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

// rows returns the numbers of each of ys, or of each row if it is a matrix.
func rows(op string, ys []any) (all [][]float64) {
	for _, data := range ys {
		switch values, shape := numbers(op, data), hostslice.Shape(data); {
		case len(shape) > 2:
			refuse(op, "the tensor's shape is %v; it must have 1 or 2 axes", shape)
		case len(shape) == 2 && shape[1] > 1:
			all = slices.AppendSeq(all, slices.Chunk(values, shape[1]))
		default:
			all = append(all, values)
		}
	}
	return all
}

// widthOf returns the width of rows, given the one that was asked for and the shape of a tensor.
func widthOf(op string, shape []int, width int) int {
	switch {
	case len(shape) < 2:
		return width
	case len(shape) > 2:
		refuse(op, "the tensor's shape is %v; use Index to pick a matrix of it", shape)
	case width != 0 && width != shape[1]:
		refuse(op, "the width is %d, but the tensor has %d rows of %d", width, shape[0], shape[1])
	}
	return shape[1]
}

// grouped makes pixels of the last of a tensor's three axes.
func grouped(data any, shape []int) any {
	depth := shape[2]
	if depth == 1 {
		return data
	}
	if depth != 3 && depth != 4 {
		refuse("Image", "the tensor's shape is %v; its last axis must have 1, 3 or 4 numbers", shape)
	}
	s := elements("Image", data)
	return reflect.SliceAt(reflect.ArrayOf(depth, s.Type().Elem()), s.UnsafePointer(), s.Len()/depth).Interface()
}

const channels = 3

// pixels returns red, green and blue, from 0 to 1, for each element.
func pixels(data any) []float64 {
	s := elements("Image", data)
	for c := range channels {
		if _, ok := channel(reflect.Zero(s.Type().Elem()), c); !ok {
			refuse("Image", "the elements are %v; a pixel is a number, or an array or struct of 3 or 4",
				s.Type().Elem())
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
