package typemap

import (
	"go/token"
	"go/types"
	"reflect"
	"strings"

	"github.com/gpurepl/gpurepl/internal/host/abi"
)

// compiledTypes finds the compiled types that have no symbol, such as the type of
// binary.LittleEndian. It walks the two descriptions of what does have a symbol side by side,
// and only as far as a question requires.
type compiledTypes struct {
	found    map[*types.TypeName]reflect.Type
	pending  []pair
	searched map[*types.Package]bool
}

type pair struct {
	source  types.Type
	runtime reflect.Type
}

// Meet notes that a compiled symbol of type t has the runtime type rt.
func (m *Map) Meet(t types.Type, rt reflect.Type) {
	m.compiled.pending = append(m.compiled.pending, pair{t, rt})
}

// Compiled returns the compiled type that t is, or nil.
func (m *Map) Compiled(t *types.Named) reflect.Type {
	obj, c := t.Obj(), &m.compiled
	switch {
	case obj.Pkg() == nil:
		return reflect.TypeFor[error]()
	case t.TypeArgs().Len() > 0:
		return nil
	case c.found[obj] != nil:
		return c.found[obj]
	case obj.Parent() != nil && obj.Parent() != obj.Pkg().Scope():
		return nil
	}
	symbols := m.Symbols(obj.Pkg())
	if symbol, ok := symbols[obj.Name()]; ok {
		m.match(pair{t, symbol.Type().Elem()})
		return c.found[obj]
	}
	if symbols == nil && !strings.Contains(obj.Pkg().Path(), "internal") {
		return nil
	}
	if !c.searched[obj.Pkg()] {
		c.searched[obj.Pkg()] = true
		m.meetPackage(obj.Pkg())
	}
	for c.found[obj] == nil && len(c.pending) > 0 {
		next := c.pending[0]
		c.pending = c.pending[1:]
		m.match(next)
		m.meetMethods(next)
	}
	return c.found[obj]
}

func (m *Map) meetPackage(pkg *types.Package) {
	for name, symbol := range m.Symbols(pkg) {
		switch obj := pkg.Scope().Lookup(name).(type) {
		case *types.TypeName:
			m.Meet(obj.Type(), symbol.Type().Elem())
		case *types.Func, *types.Var:
			m.Meet(obj.Type(), symbol.Type())
		}
	}
}

// match records what one pair shows and queues its parts.
func (m *Map) match(p pair) {
	rt := p.runtime
	if named, ok := types.Unalias(p.source).(*types.Named); ok {
		obj := named.Obj()
		if named.TypeArgs().Len() > 0 || m.compiled.found[obj] != nil || m.types.At(named) != nil {
			return
		}
		m.compiled.found[obj] = rt
		m.sources.LoadOrStore(abi.Of(rt), named)
		m.Meet(methodsOf{named}, rt)
	}
	switch u := p.source.Underlying().(type) {
	case *types.Map:
		m.Meet(u.Key(), rt.Key())
		m.Meet(u.Elem(), rt.Elem())
	case interface{ Elem() types.Type }:
		m.Meet(u.Elem(), rt.Elem())
	case *types.Struct:
		for i := range min(u.NumFields(), rt.NumField()) {
			if f := u.Field(i); (f.Exported() || f.Embedded()) && rt.Field(i).Name == f.Name() {
				m.Meet(f.Type(), rt.Field(i).Type)
			}
		}
	case *types.Signature:
		skip := rt.NumIn() - u.Params().Len() // a method's receiver
		for i := range u.Params().Len() {
			m.Meet(u.Params().At(i).Type(), rt.In(skip+i))
		}
		for i := range u.Results().Len() {
			m.Meet(u.Results().At(i).Type(), rt.Out(i))
		}
	}
}

// methodsOf stands in the queue for the methods of a type, which are costly to list.
type methodsOf struct{ named *types.Named }

func (t methodsOf) Underlying() types.Type { return t }
func (t methodsOf) String() string         { return "methods of " + t.named.String() }

func (m *Map) meetMethods(p pair) {
	of, ok := p.source.(methodsOf)
	if !ok {
		return
	}
	methods, rt := of.named.Methods(), reflect.PointerTo(p.runtime)
	if iface, ok := of.named.Underlying().(*types.Interface); ok {
		methods, rt = iface.Methods(), p.runtime
	}
	for f := range methods {
		if method, ok := rt.MethodByName(f.Name()); ok {
			m.Meet(f.Type(), method.Type)
		}
	}
}

// Source returns the type that rt stands for. For a type that only compiled code has used, it
// makes one of the same name and structure; an interface or a function loses its details.
func (m *Map) Source(rt *abi.Type) types.Type {
	if t := m.Known(rt); t != nil {
		return t
	}
	r := rt.Reflect()
	if r.PkgPath() == "" {
		t := m.structure(r)
		m.sources.Store(rt, t)
		return t
	}
	pkgName, _, _ := strings.Cut(r.String(), ".")
	pkg := types.NewPackage(r.PkgPath(), pkgName)
	named := types.NewNamed(types.NewTypeName(token.NoPos, pkg, r.Name(), nil), nil, nil)
	m.record(named, rt)
	named.SetUnderlying(m.structure(r))
	return named
}

func (m *Map) structure(r reflect.Type) types.Type {
	source := func(r reflect.Type) types.Type { return m.Source(abi.Of(r)) }
	switch r.Kind() {
	case reflect.Pointer:
		return types.NewPointer(source(r.Elem()))
	case reflect.Slice:
		return types.NewSlice(source(r.Elem()))
	case reflect.Array:
		return types.NewArray(source(r.Elem()), int64(r.Len()))
	case reflect.Chan:
		return types.NewChan(types.SendRecv, source(r.Elem()))
	case reflect.Map:
		return types.NewMap(source(r.Key()), source(r.Elem()))
	case reflect.Func:
		return types.NewSignatureType(nil, nil, nil, nil, nil, false)
	case reflect.Interface:
		if r.NumMethod() > 0 { // such an interface has another first word
			return types.Universe.Lookup("error").Type().Underlying()
		}
		return types.NewInterfaceType(nil, nil).Complete()
	case reflect.Struct:
		var fields []*types.Var
		for f := range r.Fields() {
			fields = append(fields, types.NewField(token.NoPos, nil, f.Name, source(f.Type), false))
		}
		return types.NewStruct(fields, nil)
	case reflect.UnsafePointer:
		return types.Typ[types.UnsafePointer]
	}
	return types.Universe.Lookup(r.Kind().String()).Type()
}
