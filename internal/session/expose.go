package session

import (
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/gpurepl/gpurepl/internal/script/load"
	"github.com/gpurepl/gpurepl/stdlib"
)

// Expose makes a package of the program's own symbols. Each is a function, a pointer to a variable,
// a nil pointer to a named type, or a boolean, number or string for a constant.
func (s *Session) Expose(importPath string, symbols map[string]any) error {
	name := path.Base(importPath)
	if !token.IsIdentifier(name) || name == "_" || importPath == "main" {
		return fmt.Errorf("cannot expose %q: the path must end in a package name", importPath)
	}
	if s.exposed == nil {
		s.exposed = map[reflect.Type]types.Type{}
	}
	x := &exposer{
		program: s.Program,
		pkg:     types.NewPackage(importPath, name),
		known:   maps.Clone(s.exposed),
		names:   map[reflect.Type]string{},
		symbols: map[string]any{},
		taken:   symbols,
	}
	names := slices.Sorted(maps.Keys(symbols))
	for _, name := range names {
		v := reflect.ValueOf(symbols[name])
		if v.Kind() == reflect.Pointer && v.IsNil() && x.names[v.Type().Elem()] == "" {
			x.names[v.Type().Elem()] = name
		}
	}
	for _, name := range names {
		if err := x.declare(name, symbols[name]); err != nil {
			return fmt.Errorf("cannot expose %s.%s: %w", importPath, name, err)
		}
	}
	x.pkg.MarkComplete()
	if err := s.Program.Add(x.pkg); err != nil {
		return fmt.Errorf("cannot expose %q: %w", importPath, err)
	}
	s.exposed = x.known
	s.symbols.Override(importPath, func() map[string]any { return x.symbols })
	return nil
}

// An exposer describes compiled values to the type checker.
type exposer struct {
	program *load.Program
	pkg     *types.Package
	known   map[reflect.Type]types.Type
	names   map[reflect.Type]string // of the types that are exposed by name
	symbols map[string]any
	taken   map[string]any
}

func (x *exposer) declare(name string, symbol any) error {
	if !token.IsIdentifier(name) || !token.IsExported(name) {
		return fmt.Errorf("the name is not an exported identifier")
	}
	var obj types.Object
	switch v := reflect.ValueOf(symbol); {
	case v.Kind() == reflect.Func && !v.IsNil():
		obj = types.NewFunc(token.NoPos, x.pkg, name, x.signature(nil, v.Type(), 0))
		x.symbols[name] = symbol
	case v.Kind() == reflect.Pointer && !v.IsNil():
		obj = types.NewVar(token.NoPos, x.pkg, name, x.convert(v.Type().Elem()))
		x.symbols[name] = symbol
	case v.Kind() == reflect.Pointer:
		t := x.convert(v.Type().Elem())
		if x.pkg.Scope().Lookup(name) != nil {
			return nil
		}
		alias := types.NewTypeName(token.NoPos, x.pkg, name, nil)
		obj = types.NewAlias(alias, t).Obj()
	default:
		value := constantOf(v)
		if value.Kind() == constant.Unknown {
			return fmt.Errorf("%T %[1]v is not a function, a pointer or a constant; "+
				"for a variable give its address", symbol)
		}
		obj = types.NewConst(token.NoPos, x.pkg, name, x.convert(v.Type()), value)
	}
	x.pkg.Scope().Insert(obj)
	return nil
}

func constantOf(v reflect.Value) constant.Value {
	switch {
	case v.CanInt():
		return constant.MakeInt64(v.Int())
	case v.CanUint():
		return constant.MakeUint64(v.Uint())
	case v.CanFloat():
		return constant.MakeFloat64(v.Float())
	case v.Kind() == reflect.String:
		return constant.MakeString(v.String())
	case v.Kind() == reflect.Bool:
		return constant.MakeBool(v.Bool())
	}
	return constant.MakeUnknown()
}

func (x *exposer) convert(t reflect.Type) types.Type {
	if known := x.known[t]; known != nil {
		return known
	}
	if t.Name() == "" {
		return x.structure(t)
	}
	if t.PkgPath() == "" {
		return types.Universe.Lookup(t.Name()).Type()
	}
	if _, builtin := stdlib.Resolve(t.PkgPath()); builtin {
		if pkg, err := x.program.Builtin(t.PkgPath()); err == nil && pkg.Pkg.Scope().Lookup(t.Name()) != nil {
			return pkg.Pkg.Scope().Lookup(t.Name()).Type()
		}
	}
	if t.PkgPath() == "iter" {
		return x.sequence(t)
	}
	return x.named(t)
}

// sequence converts an instance of iter.Seq or iter.Seq2, whose type arguments are what it yields.
func (x *exposer) sequence(t reflect.Type) types.Type {
	var args []types.Type
	for yielded := range t.In(0).Ins() {
		args = append(args, x.convert(yielded))
	}
	if iter, err := x.program.Builtin("iter"); err == nil {
		name, _, _ := strings.Cut(t.Name(), "[")
		if instance, err := types.Instantiate(nil, iter.Type(name).Type(), args, true); err == nil {
			return instance
		}
	}
	return x.named(t)
}

// named declares one of the program's types. Scripts can use the values of one that is not exposed, but not name it.
func (x *exposer) named(t reflect.Type) types.Type {
	name := x.names[t]
	if name == "" {
		name, _, _ = strings.Cut(t.Name(), "[")
		for x.taken[name] != nil || x.symbols[name] != nil {
			name += "_"
		}
	}
	named := types.NewNamed(types.NewTypeName(token.NoPos, x.pkg, name, nil), nil, nil)
	if x.names[t] != "" {
		x.pkg.Scope().Insert(named.Obj())
	}
	x.known[t] = named
	pointer := reflect.PointerTo(t)
	x.symbols[name] = reflect.Zero(pointer).Interface()
	named.SetUnderlying(x.structure(t))
	for method := range pointer.Methods() {
		var receiver types.Type = types.NewPointer(named)
		if _, byValue := t.MethodByName(method.Name); byValue {
			receiver = named
		}
		signature := x.signature(types.NewParam(token.NoPos, x.pkg, "", receiver), method.Type, 1)
		named.AddMethod(types.NewFunc(token.NoPos, x.pkg, method.Name, signature))
	}
	return named
}

// structure converts the underlying type of t.
func (x *exposer) structure(t reflect.Type) types.Type {
	switch t.Kind() {
	case reflect.Array:
		return types.NewArray(x.convert(t.Elem()), int64(t.Len()))
	case reflect.Slice:
		return types.NewSlice(x.convert(t.Elem()))
	case reflect.Pointer:
		return types.NewPointer(x.convert(t.Elem()))
	case reflect.Map:
		return types.NewMap(x.convert(t.Key()), x.convert(t.Elem()))
	case reflect.Chan:
		directions := map[reflect.ChanDir]types.ChanDir{
			reflect.BothDir: types.SendRecv, reflect.SendDir: types.SendOnly, reflect.RecvDir: types.RecvOnly,
		}
		return types.NewChan(directions[t.ChanDir()], x.convert(t.Elem()))
	case reflect.Func:
		return x.signature(nil, t, 0)
	case reflect.Struct:
		var fields []*types.Var
		var tags []string
		for field := range t.Fields() {
			converted := x.convert(field.Type)
			fields = append(fields, types.NewField(token.NoPos, x.pkg, field.Name, converted, field.Anonymous))
			tags = append(tags, string(field.Tag))
		}
		return types.NewStruct(fields, tags)
	case reflect.Interface:
		var methods []*types.Func
		for method := range t.Methods() {
			methods = append(methods, types.NewFunc(token.NoPos, x.pkg, method.Name, x.signature(nil, method.Type, 0)))
		}
		return types.NewInterfaceType(methods, nil).Complete()
	case reflect.UnsafePointer:
		return types.Typ[types.UnsafePointer]
	}
	return types.Universe.Lookup(t.Kind().String()).Type()
}

// signature converts a function type, less its first skip parameters.
func (x *exposer) signature(receiver *types.Var, t reflect.Type, skip int) *types.Signature {
	tuple := func(list []reflect.Type) *types.Tuple {
		var vars []*types.Var
		for _, t := range list {
			vars = append(vars, types.NewParam(token.NoPos, x.pkg, "", x.convert(t)))
		}
		return types.NewTuple(vars...)
	}
	params, results := tuple(slices.Collect(t.Ins())[skip:]), tuple(slices.Collect(t.Outs()))
	return types.NewSignatureType(receiver, nil, nil, params, results, t.IsVariadic())
}
