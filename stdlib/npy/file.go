package npy

import (
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/gpurt/hostslice"
	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

// memory returns the bytes of a slice. Every system that gpurepl runs on is little-endian.
func memory(s reflect.Value) []byte {
	return unsafe.Slice((*byte)(s.UnsafePointer()), s.Len()*int(s.Type().Elem().Size()))
}

// Save writes a slice or a device array to a file, replacing any that is there. Without a shape
// the file has one dimension, and one more for each level of Go array in the element type.
func Save(path string, data any, shape ...int) error {
	h, content, err := describe(data, shape)
	if err != nil {
		return fmt.Errorf("saving %s: %w", path, err)
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	if _, err = file.Write(h.encode()); err == nil {
		_, err = file.Write(content)
	}
	return errors.Join(err, file.Close())
}

func describe(data any, shape []int) (h header, content []byte, err error) {
	s, err := hostslice.Of(data)
	if err != nil {
		return h, nil, err
	}
	natural, element := []int{s.Len()}, s.Type().Elem()
	for ; element.Kind() == reflect.Array; element = element.Elem() {
		natural = append(natural, element.Len())
	}
	content = memory(s)
	if element == bfloat16Type {
		element, content = reflect.TypeFor[float32](), memory(reflect.ValueOf(widen[gpu.BFloat16](content)))
	}
	if h = (header{dtype: dtypeOf(element), shape: shape}); h.dtype == "" {
		return h, nil, fmt.Errorf("the elements are %v; they must be booleans, numbers or Go arrays of them", element)
	}
	if len(shape) == 0 {
		h.shape = natural
	}
	have, _ := count(natural)
	if want, ok := count(h.shape); !ok || want != have {
		return h, nil, fmt.Errorf("%d elements do not have the shape %v", have, h.shape)
	}
	return h, content, nil
}

// LoadInto is Load for a type known only at run time: it sets the slice that pointer points to.
// Numbers convert to floats, which may round, and to integers that hold them exactly.
func LoadInto(path string, pointer any) (shape []int, err error) {
	target := reflect.Indirect(reflect.ValueOf(pointer))
	if !target.CanSet() || target.Kind() != reflect.Slice || !loadable(target.Type().Elem()) {
		return nil, fmt.Errorf("reading %s: %T is not a pointer to a slice of booleans or numbers", path, pointer)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	data, shape, err := read(file, info.Size(), target.Type())
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	target.Set(data)
	return shape, nil
}

func loadable(t reflect.Type) bool { return dtypeOf(t) != "" || t == bfloat16Type }

// read decodes a file of the given size as a slice of type t.
func read(r io.Reader, size int64, t reflect.Type) (data reflect.Value, shape []int, err error) {
	h, headerSize, err := readHeader(r)
	if err != nil {
		return data, nil, err
	}
	stored := reflect.SliceOf(reflect.TypeOf(dtypes[h.dtype]))
	if dtypeOf(t.Elem()) == h.dtype {
		stored = t
	}
	n, _ := count(h.shape)
	width := int(stored.Elem().Size())
	if have := (size - int64(headerSize)) / int64(width); have < int64(n) {
		return data, nil, fmt.Errorf("it is cut short: the shape %v has %d elements, and the file %d", h.shape, n, max(have, 0))
	}
	data = reflect.MakeSlice(stored, n, n)
	content := memory(data)
	if _, err := io.ReadFull(r, content); err != nil {
		return data, nil, err
	}
	if h.fortran {
		transpose(content, h.shape, width)
	}
	if h.dtype[0] == 'c' {
		width /= 2
	}
	if h.bigEndian {
		for number := range slices.Chunk(content, width) {
			slices.Reverse(number)
		}
	}
	if h.dtype == "b1" {
		for i, b := range content {
			content[i] = min(b, 1)
		}
	}
	data, err = convert(data, t)
	return data, h.shape, err
}

// transpose reorders elements of a given width so that the last index runs fastest and not the first.
func transpose(content []byte, shape []int, width int) {
	source, index := slices.Clone(content), make([]int, len(shape))
	for element := range slices.Chunk(source, width) {
		at := 0
		for d, length := range shape {
			at = at*length + index[d]
		}
		copy(content[at*width:], element)
		for d := range index {
			if index[d]++; index[d] < shape[d] {
				break
			}
			index[d] = 0
		}
	}
}
