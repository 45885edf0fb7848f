package value

import (
	"go/token"
	"go/types"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/kernel"
	"github.com/gpurepl/gpurepl/stdlib"
)

// Compiled is the kernel.Host of a compiled program, whose functions have no source.
type Compiled struct {
	known sync.Map // reflect.Type to *mirror

	mu    sync.Mutex
	types map[reflect.Type]types.Type
}

// A mirror is what Unbox needs to know of one type.
type mirror struct {
	typ    types.Type
	boxing Boxing
}

// Unbox implements kernel.Host.
func (h *Compiled) Unbox(v any) (types.Type, unsafe.Pointer) {
	if v == nil {
		return nil, nil
	}
	m := h.mirror(v)
	return m.typ, m.boxing.Addr(v, new(unsafe.Pointer))
}

func (h *Compiled) mirror(v any) *mirror {
	t := reflect.TypeOf(v)
	if m, ok := h.known.Load(t); ok {
		return m.(*mirror)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.types == nil {
		h.types = map[reflect.Type]types.Type{}
	}
	m := &mirror{h.describe(t), BoxingOf(v)}
	h.known.Store(t, m)
	return m
}

// describe returns the go/types form of t.
func (h *Compiled) describe(t reflect.Type) types.Type {
	if known, ok := h.types[t]; ok {
		return known
	}
	if t.PkgPath() == "" {
		h.types[t] = h.structure(t)
		return h.types[t]
	}
	name, _, _ := strings.Cut(t.String(), ".")
	named := types.NewNamed(types.NewTypeName(token.NoPos, types.NewPackage(t.PkgPath(), name), t.Name(), nil), nil, nil)
	h.types[t] = named
	if IsArray(types.NewPointer(named)) {
		named.SetUnderlying(types.Typ[types.UnsafePointer]) // keeps the runtime's own types out
	} else {
		named.SetUnderlying(h.structure(t))
	}
	return named
}

func (h *Compiled) structure(t reflect.Type) types.Type {
	switch t.Kind() {
	case reflect.Pointer:
		return types.NewPointer(h.describe(t.Elem()))
	case reflect.Slice:
		return types.NewSlice(h.describe(t.Elem()))
	case reflect.Array:
		return types.NewArray(h.describe(t.Elem()), int64(t.Len()))
	case reflect.Map:
		return types.NewMap(h.describe(t.Key()), h.describe(t.Elem()))
	case reflect.Chan:
		return types.NewChan(types.SendRecv, h.describe(t.Elem()))
	case reflect.Interface:
		return types.NewInterfaceType(nil, nil).Complete()
	case reflect.UnsafePointer:
		return types.Typ[types.UnsafePointer]
	case reflect.Func:
		return types.NewSignatureType(nil, nil, nil, h.tuple(t.NumIn(), t.In), h.tuple(t.NumOut(), t.Out), t.IsVariadic())
	case reflect.Struct:
		var fields []*types.Var
		for f := range t.Fields() {
			fields = append(fields, types.NewField(token.NoPos, nil, f.Name, h.describe(f.Type), false))
		}
		return types.NewStruct(fields, nil)
	}
	return types.Universe.Lookup(t.Kind().String()).Type()
}

func (h *Compiled) tuple(n int, at func(int) reflect.Type) *types.Tuple {
	vars := make([]*types.Var, n)
	for i := range vars {
		vars[i] = types.NewParam(token.NoPos, nil, "", h.describe(at(i)))
	}
	return types.NewTuple(vars...)
}

// Box implements kernel.Host.
func (h *Compiled) Box(t types.Type, p unsafe.Pointer) any {
	h.mu.Lock()
	defer h.mu.Unlock()
	for own, described := range h.types {
		if described == t {
			return reflect.NewAt(own, p).Elem().Interface()
		}
	}
	return box(t, p)
}

// Func implements kernel.Host.
func (*Compiled) Func(_ types.Type, p unsafe.Pointer) kernel.Closure {
	f := *(*func())(p)
	if f == nil {
		return kernel.Closure{}
	}
	return kernel.Closure{Compiled: runtime.FuncForPC(reflect.ValueOf(f).Pointer()).Name()}
}

// Global implements kernel.Host.
func (*Compiled) Global(*ssa.Global) unsafe.Pointer { return nil }

// Definition implements kernel.Host.
func (*Compiled) Definition(fn *ssa.Function) *ssa.Function { return fn }

// Generation implements kernel.Host.
func (*Compiled) Generation() uint64 { return 0 }

// Caller returns the innermost call from outside package gpu and its runtime.
func (*Compiled) Caller() token.Position {
	var pcs [32]uintptr
	return firstOutside(pcs[:runtime.Callers(2, pcs[:])])
}

// Position returns the place of a program counter from runtime.Callers.
func Position(pc uintptr) token.Position { return firstOutside([]uintptr{pc}) }

func firstOutside(pcs []uintptr) token.Position {
	frames := runtime.CallersFrames(pcs)
	for more := true; more; {
		var f runtime.Frame
		f, more = frames.Next()
		ours := strings.HasPrefix(f.Function, stdlib.GPU+".") || strings.Contains(f.Function, "/internal/gpurt.")
		if !ours {
			return token.Position{Filename: f.File, Line: f.Line}
		}
	}
	return token.Position{}
}
