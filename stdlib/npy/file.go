package npy

import (
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/gpurt/hostalloc"
	"github.com/gpurepl/gpurepl/internal/gpurt/hostslice"
	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

// memory returns the bytes of a slice. Every system that gpurepl runs on is little-endian.
func memory(s reflect.Value) []byte {
	return unsafe.Slice((*byte)(s.UnsafePointer()), s.Len()*int(s.Type().Elem().Size()))
}

// Save writes a slice, a device array, a tensor or one number to a file, replacing any that is there.
// Without a shape the file has the data's own axes, and one more for each level of Go array in the
// element type. The empty shape that Load returns for a file with no axes saves such a file.
func Save(path string, data any, shape ...int) error {
	h, content, err := describe(data, shape)
	if err != nil {
		return fmt.Errorf("saving %s: %w", path, err)
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(write(file, h, content), file.Close())
}

func write(w io.Writer, h header, content []byte) error {
	_, err := w.Write(h.encode())
	if err == nil {
		_, err = w.Write(content)
	}
	return err
}

// flatten returns the elements of data and its own shape.
func flatten(data any) (s reflect.Value, shape []int, err error) {
	if v := reflect.ValueOf(data); v.IsValid() && loadable(v.Type()) {
		return reflect.Append(reflect.Zero(reflect.SliceOf(v.Type())), v), []int{}, nil
	}
	if s, err = hostslice.Of(data); err != nil {
		return s, nil, err
	}
	if shape = hostslice.Shape(data); shape == nil {
		shape = []int{s.Len()}
	}
	return s, shape, nil
}

func describe(data any, shape []int) (h header, content []byte, err error) {
	s, natural, err := flatten(data)
	if err != nil {
		return h, nil, err
	}
	element := s.Type().Elem()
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
	have, _ := count(natural)
	if shape == nil || len(shape) == 0 && have != 1 {
		h.shape = natural
	}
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
	src, err := open(path)
	if err != nil {
		return nil, err
	}
	defer src.file.Close() //nolint:errcheck // only read
	data, shape, err := read(src, src.size, target.Type())
	if err == nil {
		err = src.verify()
	}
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
		const format = "it is cut short: the shape %v has %d elements, and the file %d"
		return data, nil, fmt.Errorf(format, h.shape, n, max(have, 0))
	}
	if err := hostalloc.Fits(n * max(width, int(t.Elem().Size()))); err != nil {
		return data, nil, err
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
