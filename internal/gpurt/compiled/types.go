package compiled

import (
	"cmp"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"github.com/gpurepl/gpurepl/internal/gpurt/value"
	"github.com/gpurepl/gpurepl/internal/host/abi"
	"github.com/gpurepl/gpurepl/internal/script/load"
)

// describe returns the type of the source that t was compiled from. For a named type without source
// it makes one of the same name and structure, with no methods.
func (h *Host) describe(t reflect.Type) types.Type {
	if known, ok := h.described[t]; ok {
		return known
	}
	switch {
	case t == reflect.TypeFor[error]():
		return types.Universe.Lookup("error").Type()
	case t.PkgPath() == "" || t.Kind() == reflect.UnsafePointer && t.PkgPath() == "unsafe":
		h.pair(h.structure(t), t)
		return h.described[t]
	}
	if found := h.declared(t); found != nil {
		h.pair(found, t)
		return found
	}
	name, _, _ := strings.Cut(t.String(), ".")
	obj := types.NewTypeName(token.NoPos, types.NewPackage(t.PkgPath(), name), t.Name(), nil)
	named := types.NewNamed(obj, nil, nil)
	h.pair(named, t)
	if value.IsArray(types.NewPointer(named)) {
		named.SetUnderlying(types.Typ[types.UnsafePointer]) // keeps the runtime's own types out
	} else {
		named.SetUnderlying(h.structure(t))
	}
	return named
}

func (h *Host) pair(source types.Type, compiled reflect.Type) {
	if h.described[compiled] == nil {
		h.described[compiled] = source
	}
	h.reflected.Set(source, compiled)
}

func (h *Host) structure(t reflect.Type) types.Type {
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
		return types.NewChan(directions[t.ChanDir()], h.describe(t.Elem()))
	case reflect.Interface:
		var methods []*types.Func
		for m := range t.Methods() {
			signature := h.structure(m.Type).(*types.Signature)
			methods = append(methods, types.NewFunc(token.NoPos, owner(m.PkgPath), m.Name, signature))
		}
		return types.NewInterfaceType(methods, nil).Complete()
	case reflect.UnsafePointer:
		return types.Typ[types.UnsafePointer]
	case reflect.Func:
		params, results := h.tuple(t.NumIn(), t.In), h.tuple(t.NumOut(), t.Out)
		return types.NewSignatureType(nil, nil, nil, params, results, t.IsVariadic())
	case reflect.Struct:
		var fields []*types.Var
		var tags []string
		for f := range t.Fields() {
			field := types.NewField(token.NoPos, owner(f.PkgPath), f.Name, h.describe(f.Type), f.Anonymous)
			fields = append(fields, field)
			tags = append(tags, string(f.Tag))
		}
		return types.NewStruct(fields, tags)
	}
	return types.Universe.Lookup(t.Kind().String()).Type()
}

var directions = map[reflect.ChanDir]types.ChanDir{
	reflect.BothDir: types.SendRecv, reflect.RecvDir: types.RecvOnly, reflect.SendDir: types.SendOnly,
}

// owner returns a package for an unexported name, which go/types compares by its path alone.
func owner(path string) *types.Package {
	if path == "" {
		return nil
	}
	return types.NewPackage(path, load.PackageName(path))
}

func (h *Host) tuple(n int, at func(int) reflect.Type) *types.Tuple {
	vars := make([]*types.Var, n)
	for i := range vars {
		vars[i] = types.NewParam(token.NoPos, nil, "", h.describe(at(i)))
	}
	return types.NewTuple(vars...)
}

// compiledForm is the reverse of describe, for a type that a kernel prints. It returns nil if the program has none.
// The kernel has been compiled for the host too, so the types that it puts into interfaces are among those linked.
func (h *Host) compiledForm(t types.Type) reflect.Type {
	if known := cmp.Or(h.reflected.At(t), h.printed.At(t)); known != nil {
		return known.(reflect.Type)
	}
	if _, basic := types.Unalias(t).(*types.Basic); basic {
		return nil
	}
	size := uintptr(value.Size(t))
	for linked := range abi.LinkedTypes {
		if linked.Size() == size && h.printsAs(t, linked) {
			h.printed.Set(t, linked)
			return linked
		}
	}
	return nil
}

// printsAs reports whether a compiled type is t, or a local type that cannot be told from it.
func (h *Host) printsAs(t types.Type, compiled reflect.Type) bool {
	path, name := "", ""
	named, isNamed := types.Unalias(t).(*types.Named)
	if isNamed && named.Obj().Pkg() != nil {
		path, name = named.Obj().Pkg().Path(), named.Obj().Name()
	}
	base, _, _ := strings.Cut(compiled.Name(), "[")
	switch {
	case base != name || compiled.PkgPath() != path || !h.agrees(t, compiled, map[typePair]bool{}):
		return false
	case !isNamed || named.TypeArgs().Len() > 0:
		return types.Identical(h.describe(compiled), t)
	case isOpaque(named):
		return true
	}
	return compiled.NumMethod() == exportedMethods(t) && types.Identical(h.structure(compiled), t.Underlying())
}

func exportedMethods(t types.Type) (n int) {
	for method := range types.NewMethodSet(t).Methods() {
		if method.Obj().Exported() {
			n++
		}
	}
	return n
}

// partsOf returns the types that an unnamed type is made of, or the type arguments of a named one.
func partsOf(t types.Type) (parts []types.Type) {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		return slices.Collect(t.TypeArgs().Types())
	case *types.Map:
		return []types.Type{t.Key(), t.Elem()}
	case interface{ Elem() types.Type }:
		return []types.Type{t.Elem()}
	case *types.Signature:
		return []types.Type{t.Params(), t.Results()}
	case *types.Tuple:
		for v := range t.Variables() {
			parts = append(parts, v.Type())
		}
	case *types.Struct:
		for f := range t.Fields() {
			parts = append(parts, f.Type())
		}
	}
	return parts
}
