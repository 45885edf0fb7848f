package rt

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync/atomic"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/gpurepl/gpurepl/internal/system/dynlib"
	"github.com/gpurepl/gpurepl/stdlib/hsa/internal/plain"
)

// Error returns the status's name, so that errors.Is can look for a Status.
func (v Status) Error() string { return v.String() }

// A function is an index into functionNames.
type function int

// addresses holds the functions that have been called.
var addresses [len(functionNames)]atomic.Uintptr

func (f function) String() string { return functionNames[f] }

func (f function) address() (uintptr, error) {
	if addr := addresses[f].Load(); addr != 0 {
		return addr, nil
	}
	lib, err := loadLibrary()
	if err != nil {
		return 0, err
	}
	addr, err := lib.Symbol(f.String())
	if err != nil {
		return 0, fmt.Errorf("%w: %w", errors.ErrUnsupported, err)
	}
	addresses[f].Store(addr)
	return addr, nil
}

//go:uintptrescapes
func (f function) call(args ...uintptr) (uintptr, error) {
	addr, err := f.address()
	if err != nil {
		return 0, err
	}
	r, _, _ := purego.SyscallN(addr, args...)
	return r, nil
}

// check calls a function that returns a status.
//
//go:uintptrescapes
func (f function) check(args ...uintptr) error {
	r, err := f.call(args...)
	if err != nil {
		return err
	}
	return f.fail(Status(r))
}

// checkByValue is check for a function that takes a struct by value, which each
// processor passes in its own way.
func (f function) checkByValue(args ...any) error {
	addr, err := f.address()
	if err != nil {
		return err
	}
	types, values := make([]reflect.Type, len(args)), make([]reflect.Value, len(args))
	for i, arg := range args {
		types[i], values[i] = reflect.TypeOf(arg), reflect.ValueOf(arg)
	}
	fn := reflect.New(reflect.FuncOf(types, []reflect.Type{reflect.TypeFor[Status]()}, false))
	purego.RegisterFunc(fn.Interface(), addr)
	return f.fail(Status(fn.Elem().Call(values)[0].Uint()))
}

// fail returns the error for a status of f, in the runtime's words if it has any.
func (f function) fail(status Status) error {
	if status == HSA_STATUS_SUCCESS {
		return nil
	}
	if f != fnStatusString {
		text, _ := StatusString(status)
		if _, meaning, ok := strings.Cut(text, ": "); ok {
			return fmt.Errorf("%v: %w: %s", f, status, strings.TrimSuffix(meaning, "."))
		}
	}
	return fmt.Errorf("%v: %w", f, status)
}

func (f function) cString(s string) (unsafe.Pointer, error) {
	if s == "" {
		return nil, nil
	}
	if strings.Contains(s, "\x00") {
		return nil, fmt.Errorf("%v: %w: %q contains a zero byte", f, HSA_STATUS_ERROR_INVALID_ARGUMENT, s)
	}
	return dynlib.CString(s), nil
}

func fromBool(b bool) uintptr {
	if b {
		return 1
	}
	return 0
}

// An output receives a value whose size only the runtime knows. The runtime
// writes to scratch memory with a guard at its end, so that a destination that
// is too small becomes an error instead of a corrupt heap.
type output struct {
	of           function
	dst, scratch []byte
}

var guard = bytes.Repeat([]byte{0xa5}, 4096)

func (f function) newOutput(value any) (output, error) {
	if address, ok := value.(*unsafe.Pointer); ok { // some attributes are addresses in the runtime's memory
		value = (*uintptr)(unsafe.Pointer(address))
	}
	dst, err := plain.Referent(value)
	if err != nil {
		return output{}, fmt.Errorf("%v: %w: %w", f, HSA_STATUS_ERROR_INVALID_ARGUMENT, err)
	}
	return output{f, dst, append(make([]byte, len(dst), len(dst)+len(guard)), guard...)}, nil
}

// deliver copies the value out, after a call that returned err.
func (o output) deliver(err error) error {
	if err != nil {
		return err
	}
	if !bytes.Equal(o.scratch[len(o.dst):], guard) {
		written := len(o.scratch)
		for o.scratch[written-1] == guard[0] {
			written--
		}
		return fmt.Errorf("%v: %w: the value has at least %d bytes, and there is room for %d",
			o.of, HSA_STATUS_ERROR_INVALID_ARGUMENT, written, len(o.dst))
	}
	copy(o.dst, o.scratch)
	return nil
}
