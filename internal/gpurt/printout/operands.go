package printout

import (
	"errors"
	"fmt"
	"go/types"
	"reflect"
	"slices"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/gpurt/value"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

// A reader makes values of the records of one call, from the last to the first.
type reader struct {
	Format
	unread []record
	// The values are put together in bytes, where the collector does not see pointers.
	alive []any
}

var sizes = types.SizesFor("gc", "amd64")

// operands takes a record, and those of the values in its interfaces.
func (r *reader) operands() []any {
	last := r.unread[len(r.unread)-1]
	r.unread = r.unread[:len(r.unread)-1]
	args, data := make([]any, len(last.site.Args)), slices.Clone(last.data)
	for i, arg := range slices.Backward(last.site.Args) {
		t, at := arg.Type, unsafe.Pointer(unsafe.SliceData(data[arg.Offset:]))
		switch {
		case value.Kind(t) == types.UntypedNil:
		case types.IsInterface(t):
			args[i] = r.operands()[0]
		default:
			r.restore(t, at)
			args[i] = r.Host.Box(t, at)
		}
	}
	if last.site.Kind == kernel.HeldTarget {
		pointer := reflect.New(reflect.TypeOf(args[0]))
		pointer.Elem().Set(reflect.ValueOf(args[0]))
		args[0] = pointer.Interface()
	}
	return args
}

// restore gives the value at an address the host's strings, pointers and interfaces.
func (r *reader) restore(t types.Type, at unsafe.Pointer) {
	if value.Size(t) == 0 {
		return
	}
	switch u := t.Underlying().(type) {
	case *types.Basic:
		if u.Kind() == types.String {
			span := (*[2]uint64)(at)
			put(r, at, r.Code.Strings[span[0]:][:span[1]])
		}
	case *types.Pointer:
		put(r, at, r.Originals.Of(*(*uint64)(at)))
	case *types.Interface:
		if held := r.operands()[0]; u.Empty() {
			put(r, at, held)
		} else {
			put(r, at, asError(held))
		}
	case *types.Array:
		for i := u.Len() - 1; i >= 0; i-- {
			r.restore(u.Elem(), unsafe.Add(at, i*sizes.Sizeof(u.Elem())))
		}
	case *types.Struct:
		for i, offset := range slices.Backward(sizes.Offsetsof(slices.Collect(u.Fields()))) {
			r.restore(u.Field(i).Type(), unsafe.Add(at, offset))
		}
	}
}

// put writes v as bytes, since a write barrier would take what was there for pointers.
func put[T any](r *reader, at unsafe.Pointer, v T) {
	r.alive = append(r.alive, &v)
	copy(unsafe.Slice((*byte)(at), unsafe.Sizeof(v)), unsafe.Slice((*byte)(unsafe.Pointer(&v)), unsafe.Sizeof(v)))
}

// asError makes up for the methods that Box leaves out where a type exists only as source.
func asError(v any) error {
	if err, ok := v.(error); ok || v == nil {
		return err
	}
	return errors.New(fmt.Sprint(v))
}
