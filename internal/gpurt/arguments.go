package gpurt

import (
	"errors"
	"fmt"
	"go/types"
	"sync/atomic"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/gpurt/value"
	"github.com/gpurepl/gpurepl/internal/gpurt/words"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

// A parameter is one of a Go kernel's.
type parameter struct {
	name string
	typ  types.Type
	last atomic.Pointer[passing] // how its latest argument was passed
}

// A passing is how arguments of one type reach a parameter.
type passing struct {
	value.Boxing
	from types.Type
	way  way
	kind types.BasicKind // that a number is converted to
	elem types.Type      // of a slice parameter
}

type way uint8

const (
	asIs way = iota
	converted
	asArray // a *gpu.Array for a slice
	asNil
	asInterface
)

// zero is the value of any nil argument.
var zero [3]uintptr

func parameters(sig *types.Signature) []parameter {
	list := make([]parameter, sig.Params().Len())
	for i := range list {
		v := sig.Params().At(i)
		list[i].name, list[i].typ = v.Name(), v.Type()
		if v.Name() == "" || v.Name() == "_" {
			list[i].name = fmt.Sprintf("#%d", i+1)
		}
	}
	return list
}

// accepts reports whether a value of type from can be used as the kernel's type to.
func (p *program) accepts(from, to types.Type) bool {
	if from == to {
		return true
	}
	if p.source != nil {
		return value.Alike(from, to)
	}
	return !types.IsInterface(to) && types.AssignableTo(from, to)
}

// holds is accepts for the elements of an array.
func (p *program) holds(a *Array, elem types.Type) bool {
	return a.elem.typ == elem || types.Identical(a.elem.typ, elem) || p.source != nil && value.Alike(a.elem.typ, elem)
}

// passing decides how a value of type from, which is nil for nil, becomes a to.
func (p *program) passing(from, to types.Type) (*passing, error) {
	how := &passing{from: from, kind: value.Kind(to)}
	nilable := false
	switch u := to.Underlying().(type) {
	case *types.Slice:
		how.elem, nilable = u.Elem(), true
	case *types.Pointer, *types.Signature:
		nilable = true
	case *types.Interface:
		how.way = asInterface
		return how, p.checkInterface(from, u)
	}
	switch {
	case from == nil && nilable:
		how.way = asNil
	case from == nil:
		return nil, errors.New("got nil")
	case how.elem != nil && value.IsArray(from):
		how.way = asArray
	case p.accepts(from, to):
		how.way = asIs
	case value.Convertible(from, how.kind):
		how.way = converted
	case types.Typ[how.kind].Info()&types.IsNumeric != 0 && types.ConvertibleTo(from, to):
		return nil, fmt.Errorf("got %s%s: convert it with %s(...)",
			value.Name(from), value.Namesake(p.fn.Prog.Fset, from, to), value.Name(to))
	default:
		return nil, fmt.Errorf("got %s%s", value.Name(from), value.Namesake(p.fn.Prog.Fset, from, to))
	}
	return how, nil
}

// checkInterface says why a value of type from, which is nil for nil, cannot be in an interface.
func (p *program) checkInterface(from types.Type, iface *types.Interface) error {
	switch {
	case from == nil:
		return nil
	case p.source != nil:
		return errors.New("a kernel from source text does not know the program's types, so it cannot take one in an interface")
	}
	if method := kernel.MissingMethod(p.host, from, iface); method != "" {
		return fmt.Errorf("got %s, which lacks the method %s", value.Name(from), method)
	}
	return nil
}

// arrayAt returns the array of the *gpu.Array at p.
func arrayAt(p unsafe.Pointer) *Array {
	if outer := *(***Array)(p); outer != nil {
		return *outer
	}
	return nil
}

// bind converts the arguments of a launch to the parameters of p, into j.call.Args and j.storage.
func (j *job) bind(p *program, args []any) (err error) {
	if p.fn.Signature.Variadic() {
		if args, err = j.gather(p, args); err != nil {
			return err
		}
	}
	if len(args) != len(p.params) {
		return fmt.Errorf("%s takes %s %s, but got %d", p.name(), words.Count(len(p.params), "argument", "arguments"),
			value.Name(p.fn.Signature.Params()), len(args))
	}
	j.reserve(len(args))
	for i, arg := range args {
		param := &p.params[i]
		if err := j.bindOne(p, i, arg); err != nil {
			return fmt.Errorf("argument %s (%s) of %s: %w", param.name, value.Name(param.typ), p.name(), err)
		}
	}
	return nil
}

func (j *job) bindOne(p *program, i int, arg any) (err error) {
	switch own := arg.(type) {
	case *Array: // from a helper
		j.call.Args[i], j.storage[i].array = unsafe.Pointer(&zero), own
		return nil
	case *value.Span: // from gather or a helper
		j.storage[i].slice = unsafe.Slice((*struct{})(own.Ptr), own.Len)
		j.call.Args[i] = unsafe.Pointer(&j.storage[i].slice)
		return nil
	}
	param := &p.params[i]
	how := param.last.Load()
	if how == nil || !how.Matches(arg) {
		from, _ := j.rt.host.Unbox(arg)
		if how, err = p.passing(from, param.typ); err != nil {
			return err
		}
		how.Boxing = value.BoxingOf(arg)
		param.last.Store(how)
	}
	storage := &j.storage[i]
	addr := how.Addr(arg, &storage.word)
	switch how.way {
	case asInterface:
		storage.boxed, addr = arg, unsafe.Pointer(&storage.boxed)
	case converted:
		j.call.Args[i] = unsafe.Pointer(&storage.number)
		return value.Convert(j.call.Args[i], how.kind, addr, how.from)
	case asArray:
		a := arrayAt(addr)
		if a != nil && !p.holds(a, how.elem) {
			got := a.elem.typ
			return fmt.Errorf("got *gpu.Array[%s]%s", value.Name(got), value.Namesake(p.fn.Prog.Fset, got, how.elem))
		}
		j.storage[i].array = a
		fallthrough
	case asNil:
		addr = unsafe.Pointer(&zero)
	}
	j.call.Args[i] = addr
	return nil
}

// gather packs the last arguments of a variadic kernel into a host slice, unless they are one already.
func (j *job) gather(p *program, args []any) ([]any, error) {
	fixed := len(p.params) - 1
	if len(args) < fixed {
		return args, nil
	}
	param, rest := &p.params[fixed], args[fixed:]
	elem := param.typ.Underlying().(*types.Slice).Elem()
	if len(rest) == 1 {
		from, _ := j.rt.host.Unbox(rest[0])
		if _, err := p.passing(from, param.typ); err == nil {
			return args, nil
		}
	}
	if len(rest) > 0 && value.CheckElement(elem) != nil {
		return nil, fmt.Errorf("argument %s of %s: pass these as one %s", param.name, p.name(), value.Name(param.typ))
	}
	size := value.Size(elem)
	packed := new(value.Make(len(rest), size))
	for i, arg := range rest {
		from, addr := j.rt.host.Unbox(arg)
		dst := value.Span{Ptr: unsafe.Add(packed.Ptr, i*size), Len: 1}
		how, err := p.passing(from, elem)
		if err == nil && how.way == converted {
			err = value.Convert(dst.Ptr, how.kind, addr, from)
		} else if err == nil {
			copy(dst.Bytes(size), value.Span{Ptr: addr, Len: 1}.Bytes(size))
		}
		if err != nil {
			return nil, fmt.Errorf("argument %s[%d] (%s) of %s: %w", param.name, i, value.Name(elem), p.name(), err)
		}
	}
	return append(args[:fixed:fixed], packed), nil
}
