package hsa

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/gpurepl/gpurepl/stdlib/hsa/internal/codeobject"
	"github.com/gpurepl/gpurepl/stdlib/hsa/internal/plain"
	"github.com/gpurepl/gpurepl/stdlib/hsa/rt"
)

// A layout places the arguments of one launch in its flight.
type layout struct {
	flight     *flight
	kernel     *Kernel
	queue      *Queue
	shape      shape
	groupBytes int // grows with each pointer to group memory
}

func isHidden(a codeobject.Arg) bool { return strings.HasPrefix(a.Kind, "hidden_") }

// declaration describes a parameter for people.
func declaration(a codeobject.Arg) string {
	typ := a.TypeName
	switch {
	case typ != "":
	case a.Kind == "by_value":
		typ = fmt.Sprintf("<%d bytes>", a.Size)
	default:
		typ = "<" + strings.ReplaceAll(a.Kind, "_", " ") + ">"
	}
	return strings.TrimSpace(typ + " " + a.Name)
}

func (l *layout) build(values []any) error {
	meta := &l.kernel.meta
	declared := slices.DeleteFunc(slices.Clone(meta.Args), isHidden)
	if len(values) != len(declared) {
		return fmt.Errorf("got %d arguments, and %v takes %d", len(values), l.kernel, len(declared))
	}
	l.flight.args = make([]byte, max(meta.KernargSize, min(int(l.kernel.kernargBytes), codeobject.MaxKernargSize)))
	for i, a := range declared {
		data, err := l.encode(a, values[i])
		if err != nil {
			return fmt.Errorf("argument %d (%s): %w", i+1, declaration(a), err)
		}
		copy(l.flight.args[a.Offset:][:a.Size], data)
	}
	for _, a := range meta.Args {
		if isHidden(a) {
			copy(l.flight.args[a.Offset:][:a.Size], word(l.hidden(a.Kind)))
		}
	}
	return nil
}

// word encodes v so that any prefix is v in fewer bytes.
func word(v uint64) []byte { return binary.LittleEndian.AppendUint64(nil, v) }

func (l *layout) encode(a codeobject.Arg, v any) ([]byte, error) {
	switch a.Kind {
	case "by_value":
		return encodeValue(a, v)
	case "global_buffer":
		address, err := l.globalAddress(a, v)
		return word(uint64(uintptr(address))), err
	case "dynamic_shared_pointer":
		size, ok := v.(int)
		if !ok || size < 0 || size > l.queue.agent.MaxGroupMemory {
			return nil, fmt.Errorf("got %s, want its bytes of group memory as an int from 0 to %d",
				describe(v), l.queue.agent.MaxGroupMemory)
		}
		align := max(a.PointeeAlign, 1)
		offset := (l.groupBytes + align - 1) / align * align
		l.groupBytes = offset + size
		return word(uint64(offset)), nil
	case "image":
		image, ok := v.(rt.ExtImage)
		if !ok {
			return nil, fmt.Errorf("got %s, want an rt.ExtImage", describe(v))
		}
		return word(uint64(image)), nil
	}
	return nil, fmt.Errorf("arguments of kind %s are not supported", a.Kind)
}

func (l *layout) globalAddress(a codeobject.Arg, v any) (unsafe.Pointer, error) {
	if address, ok := v.(unsafe.Pointer); ok || v == nil {
		return address, nil
	}
	b := asBuffer(v)
	switch {
	case b == nil && reflect.TypeOf(v).Kind() == reflect.Slice:
		return nil, fmt.Errorf("got %T, which is in Go's memory; copy it to a pool with ToDevice", v)
	case b == nil:
		return nil, fmt.Errorf("got %s, want an array of package hsa", describe(v))
	case !slices.Contains(b.mem.pool.reachable, l.queue.agent.handle):
		return nil, fmt.Errorf("the array is in the memory of node %d, which node %d cannot reach",
			b.mem.pool.Agent.Node, l.queue.agent.Node)
	}
	if want := numberTypes[strings.TrimSuffix(a.TypeName, "*")]; want != nil && !sameNumber(b.elem, want) {
		return nil, fmt.Errorf("got %s, want an array of %v", describe(v), want)
	}
	return b.Pointer(), l.flight.holdArray(b)
}

// numberTypes gives the Go types for the type names of OpenCL C.
var numberTypes = map[string]reflect.Type{
	"char": reflect.TypeFor[int8](), "uchar": reflect.TypeFor[uint8](),
	"short": reflect.TypeFor[int16](), "ushort": reflect.TypeFor[uint16](),
	"int": reflect.TypeFor[int32](), "uint": reflect.TypeFor[uint32](),
	"long": reflect.TypeFor[int64](), "ulong": reflect.TypeFor[uint64](),
	"float": reflect.TypeFor[float32](), "double": reflect.TypeFor[float64](),
}

// sameNumber reports whether t holds its values as want does.
func sameNumber(t, want reflect.Type) bool {
	switch t.Kind() {
	case reflect.Int:
		return want.Kind() == reflect.Int64
	case reflect.Uint, reflect.Uintptr:
		return want.Kind() == reflect.Uint64
	case reflect.Uint8: // C code often takes bytes as char
		return want.Size() == 1
	}
	return t.Kind() == want.Kind()
}

func encodeValue(a codeobject.Arg, v any) ([]byte, error) {
	r := reflect.ValueOf(v)
	if v == nil || r.Kind() == reflect.Pointer {
		return nil, fmt.Errorf("got %s, want a value", describe(v))
	}
	if want := numberTypes[a.TypeName]; want != nil {
		var err error
		if r, err = convertNumber(r, want); err != nil {
			return nil, err
		}
	}
	data, err := plain.Bytes(r)
	if err != nil || len(data) == a.Size {
		return data, err
	}
	err = fmt.Errorf("got %T of %d bytes, want %d", v, len(data), a.Size)
	if r.Kind() == reflect.Int || r.Kind() == reflect.Float64 {
		err = fmt.Errorf("%w; the metadata names no type, so convert it, as in int32(n) or float32(x)", err)
	}
	return nil, err
}

// convertNumber lets the values of untyped constants, int and float64, become want.
func convertNumber(r reflect.Value, want reflect.Type) (reflect.Value, error) {
	target := reflect.Zero(want)
	switch {
	case r.Type() == reflect.TypeFor[int]():
		n := r.Int()
		if target.CanInt() && target.OverflowInt(n) || target.CanUint() && (n < 0 || target.OverflowUint(uint64(n))) {
			return r, fmt.Errorf("%d does not fit %v", n, want)
		}
	case r.Type() == reflect.TypeFor[float64]() && target.CanFloat():
	case !sameNumber(r.Type(), want):
		return r, fmt.Errorf("got %v, want %v", r.Type(), want)
	}
	return r.Convert(want), nil
}

// hidden returns the value of a hidden argument. Global offsets are 0, and so are
// the buffers of services that this package does not provide: printf, host calls,
// the heap, device-side launches and grid barriers.
func (l *layout) hidden(kind string) uint64 {
	switch kind {
	case "hidden_grid_dims":
		return uint64(l.shape.dims)
	case "hidden_dynamic_lds_size":
		return uint64(l.groupBytes) - uint64(l.kernel.groupBytes)
	case "hidden_queue_ptr":
		return uint64(uintptr(unsafe.Pointer(l.queue.handle)))
	case "hidden_shared_base":
		return uint64(l.queue.groupAperture)
	case "hidden_private_base":
		return uint64(l.queue.privateAperture)
	}
	axis := strings.IndexByte("xyz", kind[len(kind)-1])
	if axis < 0 {
		return 0
	}
	items, size := l.shape.items[axis], l.shape.workgroup[axis]
	switch kind[:len(kind)-1] {
	case "hidden_block_count_": // whole workgroups only
		return uint64(items / size)
	case "hidden_group_size_":
		return uint64(size)
	case "hidden_remainder_":
		return uint64(items % size)
	}
	return 0
}
