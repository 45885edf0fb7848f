package host

import (
	"fmt"
	"go/types"
	"io"
	"reflect"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host/abi"
)

// builtin returns the op of a built-in function. The site may be that of a deferred call, so
// args serve only for their types.
func (b *OpBuilder) builtin(name string, args []ssa.Value, site *callSite) Op {
	in, out := site.args, site.results
	switch name {
	case "len", "cap":
		return b.length(name == "cap", args[0].Type(), in[0], out[0])
	case "append":
		return b.appendTo(args, in, out[0])
	case "copy":
		elem := b.elem(args[0].Type())
		return func(a *Activation) {
			dst, src := at[abi.Slice](a, in[0]), at[sequence](a, in[1])
			n := min(dst.Len, src.len)
			elem.CopyN(dst.Data, src.data, n)
			*at[int](a, out[0]) = n
		}
	case "delete":
		t, key := b.machine.types.Of(args[0].Type()), b.mapKey(args[0].Type(), in[0], in[1])
		return func(a *Activation) { t.Delete(word(a.slots[in[0]]), key(a)) }
	case "clear":
		t := b.machine.types.Of(args[0].Type())
		return func(a *Activation) { t.At(a.slots[in[0]]).Clear() }
	case "close":
		return func(a *Activation) { close(*at[chan struct{}](a, in[0])) }
	case "min", "max":
		return extremes[b.Shape(args[0].Type()).Kind()](name == "max", in, out[0])
	case "real", "imag", "complex":
		return complexPart(name, b.Shape(args[0].Type()).Kind(), in, out[0])
	case "print", "println":
		return b.print(name == "println", args, in)
	case "panic":
		return func(a *Activation) { a.raise(*at[any](a, in[0])) }
	case "recover":
		return func(a *Activation) { *at[any](a, out[0]) = a.recoverPanic() }
	case "ssa:deferstack":
		return func(a *Activation) { *at[*Activation](a, out[0]) = a }
	case "ssa:wrapnilchk":
		return func(a *Activation) {
			if word(a.slots[in[0]]) == nil {
				panic(nilReceiver(*at[string](a, in[1]), *at[string](a, in[2])))
			}
			*at[unsafe.Pointer](a, out[0]) = word(a.slots[in[0]])
		}
	}
	return b.unsafeBuiltin(name, args, in, out[0])
}

// sequence is the start of both a slice and a string.
type sequence struct {
	data unsafe.Pointer
	len  int
}

func (b *OpBuilder) length(capacity bool, t types.Type, x, dst Slot) Op {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		t = pointer.Elem()
	}
	switch u := t.Underlying().(type) {
	case *types.Array:
		n := int(u.Len())
		return func(a *Activation) { *at[int](a, dst) = n }
	case *types.Map:
		return mapped(dst, x, func(m map[int]int) int { return len(m) })
	case *types.Chan:
		if capacity {
			return mapped(dst, x, func(c chan int) int { return cap(c) })
		}
		return mapped(dst, x, func(c chan int) int { return len(c) })
	}
	if capacity {
		return func(a *Activation) { *at[int](a, dst) = at[abi.Slice](a, x).Cap }
	}
	return func(a *Activation) { *at[int](a, dst) = at[sequence](a, x).len }
}

func (b *OpBuilder) appendTo(args []ssa.Value, in []Slot, dst Slot) Op {
	elem := b.elem(args[0].Type())
	return func(a *Activation) {
		s, more := *at[abi.Slice](a, in[0]), *at[sequence](a, in[1])
		if more.len > 0 {
			end := uintptr(s.Len) * elem.Size()
			s = elem.Extend(s, more.len)
			elem.CopyN(unsafe.Add(s.Data, end), more.data, more.len)
		}
		*at[abi.Slice](a, dst) = s
	}
}

var extremes = map[reflect.Kind]func(largest bool, in []Slot, dst Slot) Op{
	reflect.Int8: extreme[int8], reflect.Int16: extreme[int16],
	reflect.Int32: extreme[int32], reflect.Int64: extreme[int64],
	reflect.Uint8: extreme[uint8], reflect.Uint16: extreme[uint16],
	reflect.Uint32: extreme[uint32], reflect.Uint64: extreme[uint64],
	reflect.Float32: extreme[float32], reflect.Float64: extreme[float64],
	reflect.String: extreme[string],
}

func extreme[T number | string](largest bool, in []Slot, dst Slot) Op {
	return func(a *Activation) {
		best := *at[T](a, in[0])
		for _, s := range in[1:] {
			if largest {
				best = max(best, *at[T](a, s))
			} else {
				best = min(best, *at[T](a, s))
			}
		}
		*at[T](a, dst) = best
	}
}

func complexPart(name string, operand reflect.Kind, in []Slot, dst Slot) Op {
	if operand == reflect.Float32 || operand == reflect.Complex64 {
		return complexOf[float32](name, in, dst)
	}
	return complexOf[float64](name, in, dst)
}

// complexOf treats a complex number as the pair that it is in memory.
func complexOf[T float32 | float64](name string, in []Slot, dst Slot) Op {
	switch name {
	case "real":
		return mapped(dst, in[0], func(c [2]T) T { return c[0] })
	case "imag":
		return mapped(dst, in[0], func(c [2]T) T { return c[1] })
	}
	return func(a *Activation) { *at[[2]T](a, dst) = [2]T{*at[T](a, in[0]), *at[T](a, in[1])} }
}

func (b *OpBuilder) print(line bool, args []ssa.Value, in []Slot) Op {
	shapes, m := make([]*abi.Type, len(args)), b.machine
	for i, arg := range args {
		shapes[i] = b.Shape(arg.Type())
	}
	return func(a *Activation) {
		texts := make([]string, len(in))
		for i, s := range in {
			texts[i] = printText(shapes[i].At(a.slots[s]))
		}
		text := strings.Join(texts, "")
		if line {
			text = strings.Join(texts, " ") + "\n"
		}
		m.printing.Lock()
		defer m.printing.Unlock()
		_, _ = io.WriteString(m.config.Stderr, text) // print cannot fail
	}
}

// printText words a value as the built-in print does.
func printText(v reflect.Value) string {
	switch {
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10)
	case v.CanFloat():
		return strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits())
	case v.CanComplex():
		return strconv.FormatComplex(v.Complex(), 'g', -1, v.Type().Bits())
	}
	switch v.Kind() {
	case reflect.Bool:
		return strconv.FormatBool(v.Bool())
	case reflect.String:
		return v.String()
	case reflect.Slice:
		return fmt.Sprintf("[%d/%d]%#x", v.Len(), v.Cap(), v.Pointer())
	case reflect.Interface:
		words := (*[2]uintptr)(v.Addr().UnsafePointer())
		return fmt.Sprintf("(%#x,%#x)", words[0], words[1])
	}
	return fmt.Sprintf("%#x", v.Pointer())
}
