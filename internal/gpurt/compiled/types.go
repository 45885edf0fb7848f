package compiled

import (
	"fmt"
	"go/token"
	"go/types"
	"net/url"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gpurepl/gpurepl/internal/gpurt/value"
	"github.com/gpurepl/gpurepl/internal/script/load"
	"github.com/gpurepl/gpurepl/stdlib"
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
	named := types.NewNamed(types.NewTypeName(token.NoPos, types.NewPackage(t.PkgPath(), name), t.Name(), nil), nil, nil)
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
			methods = append(methods, types.NewFunc(token.NoPos, owner(m.PkgPath), m.Name, h.structure(m.Type).(*types.Signature)))
		}
		return types.NewInterfaceType(methods, nil).Complete()
	case reflect.UnsafePointer:
		return types.Typ[types.UnsafePointer]
	case reflect.Func:
		return types.NewSignatureType(nil, nil, nil, h.tuple(t.NumIn(), t.In), h.tuple(t.NumOut(), t.Out), t.IsVariadic())
	case reflect.Struct:
		var fields []*types.Var
		var tags []string
		for f := range t.Fields() {
			fields = append(fields, types.NewField(token.NoPos, owner(f.PkgPath), f.Name, h.describe(f.Type), f.Anonymous))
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

// declared returns the declaration of a named type, instantiated if it is generic, or nil.
func (h *Host) declared(t reflect.Type) types.Type {
	s := h.source(t.PkgPath())
	if s.pkg == nil {
		return nil
	}
	name, arguments, _ := strings.Cut(t.Name(), "[")
	var fitting []*types.TypeName
	instances := map[*types.TypeName]types.Type{}
	for _, obj := range s.typesNamed(name) {
		instance := obj.Type()
		if arguments != "" {
			instance = h.evaluate(obj, arguments)
		}
		if instance != nil && h.agrees(instance, t, map[typePair]bool{}) {
			fitting, instances[obj] = append(fitting, obj), instance
		}
	}
	return instances[h.innermost(fitting)]
}

// typesNamed returns the package's types of that name: the one at its top first, then those in functions.
func (s *source) typesNamed(name string) (found []*types.TypeName) {
	if obj, ok := s.pkg.Pkg.Scope().Lookup(name).(*types.TypeName); ok && !obj.IsAlias() {
		found = append(found, obj)
	}
	for _, obj := range s.localTypes {
		if obj.Name() == name {
			found = append(found, obj)
		}
	}
	return found
}

// innermost chooses among types that package reflect cannot tell apart. A type that is declared in a
// function is first met during a call from its scope.
func (h *Host) innermost(alike []*types.TypeName) *types.TypeName {
	if len(alike) == 0 {
		return nil
	}
	pcs := make([]uintptr, 128)
	frames := runtime.CallersFrames(pcs[:runtime.Callers(1, pcs)])
	for more := len(alike) > 1; more; {
		var f runtime.Frame
		f, more = frames.Next()
		for _, obj := range slices.Backward(alike) {
			from, to := h.program.Fset.Position(obj.Pos()), h.program.Fset.Position(obj.Parent().End())
			if from.Filename == f.File && from.Line <= f.Line && f.Line <= to.Line {
				return obj
			}
		}
	}
	return alike[0]
}

// qualified matches a struct's tag, or a name in the type arguments that package reflect prints: its
// package's path, the name, a number if it is local, and what follows if it is that of a field or a method.
var qualified = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|(\w[\w\-./~%+]*)\.([\pL_][\pL\pN_]*)(·\d+)?( = | [^}]|\()?`)

// evaluate instantiates a generic type with the text of its arguments, from after the opening bracket.
func (h *Host) evaluate(generic *types.TypeName, arguments string) types.Type {
	scope := types.NewPackage(generic.Pkg().Path(), generic.Pkg().Name())
	declare := func(obj *types.TypeName) string {
		if obj == nil {
			return "_"
		}
		// An object can stand in a scope only under its own name, so each gets a package around it.
		around := types.NewPackage(obj.Pkg().Path(), fmt.Sprint("p", scope.Scope().Len()))
		around.Scope().Insert(types.NewTypeName(token.NoPos, around, "T", obj.Type()))
		scope.Scope().Insert(types.NewPkgName(token.NoPos, scope, around.Name(), around))
		return around.Name() + ".T"
	}
	text := declare(generic) + "[" + qualified.ReplaceAllStringFunc(arguments, func(match string) string {
		parts := qualified.FindStringSubmatch(match)
		path, name, local, rest := unescape(parts[1]), parts[2], parts[3] != "", parts[4]
		switch {
		case path == "":
			return match
		case rest != "" && rest[0] == '(' || len(rest) == 2 && rest != ` "`:
			return name + rest
		}
		return declare(h.typeName(path, name, local)) + rest
	})
	result, err := types.Eval(token.NewFileSet(), scope, token.NoPos, text)
	if err != nil {
		return nil
	}
	return result.Type
}

// typeName finds a type that is known only by its name, or returns nil.
func (h *Host) typeName(path, name string, local bool) *types.TypeName {
	if s := h.source(path); s.pkg != nil {
		return h.innermost(slices.DeleteFunc(s.typesNamed(name), func(obj *types.TypeName) bool {
			return local == (obj.Parent() == obj.Pkg().Scope())
		}))
	}
	// Without source, the type has been described if the program has made an array of it.
	var found *types.TypeName
	for compiled, source := range h.described {
		if compiled.PkgPath() == path && compiled.Name() == name {
			if found != nil {
				return nil
			}
			found = source.(*types.Named).Obj()
		}
	}
	return found
}

// unescape undoes what the linker does to an import path in a symbol.
func unescape(path string) string {
	if plain, err := url.PathUnescape(path); err == nil {
		return plain
	}
	return path
}

type typePair struct {
	source   types.Type
	compiled reflect.Type
}

// agree reports whether values of a compiled type lie in memory as the source's type says.
// If so, it remembers which of the named types in the two are the same.
func (h *Host) agree(source types.Type, compiled reflect.Type) bool {
	named := map[typePair]bool{}
	if !h.agrees(source, compiled, named) {
		return false
	}
	for p := range named {
		h.pair(p.source, p.compiled)
	}
	return true
}

func (h *Host) agrees(source types.Type, compiled reflect.Type, assumed map[typePair]bool) bool {
	named, isNamed := types.Unalias(source).(*types.Named)
	if !isValid(source) || isNamed && (h.unsound[named.Obj()] || named.TypeParams().Len() > named.TypeArgs().Len()) {
		return false
	}
	if isNamed {
		if assumed[typePair{named, compiled}] {
			return true
		}
		assumed[typePair{named, compiled}] = true
		if isOpaque(named) {
			return value.Size(named) == int(compiled.Size())
		}
	}
	switch u := source.Underlying().(type) {
	case *types.Basic:
		return u.Kind() == types.UnsafePointer || types.Typ[u.Kind()].Name() == compiled.Kind().String()
	case *types.Pointer:
		target, _ := types.Unalias(u.Elem()).(*types.Named)
		foreign := target != nil && (h.unsound[target.Obj()] || isOpaque(target) && !h.agrees(target, compiled.Elem(), map[typePair]bool{}))
		return compiled.Kind() == reflect.Pointer && (foreign || h.agrees(u.Elem(), compiled.Elem(), assumed))
	case *types.Slice:
		return compiled.Kind() == reflect.Slice && h.agrees(u.Elem(), compiled.Elem(), assumed)
	case *types.Array:
		return compiled.Kind() == reflect.Array && int(u.Len()) == compiled.Len() && h.agrees(u.Elem(), compiled.Elem(), assumed)
	case *types.Struct:
		if compiled.Kind() != reflect.Struct || u.NumFields() != compiled.NumField() {
			return false
		}
		for i := range u.NumFields() {
			if f := compiled.Field(i); f.Name != u.Field(i).Name() || !h.agrees(u.Field(i).Type(), f.Type, assumed) {
				return false
			}
		}
		return true
	case *types.TypeParam:
		return false
	}
	return value.Size(source) == int(compiled.Size()) // a function, an interface, a map or a channel
}

// isOpaque reports whether a type is the standard library's or ours. Their type data is that of one
// system and one release of Go, so their insides may differ where no kernel looks.
func isOpaque(t *types.Named) bool {
	if t.Obj().Pkg() == nil {
		return true
	}
	path := t.Obj().Pkg().Path()
	_, builtIn := stdlib.Resolve(path)
	return builtIn || strings.HasPrefix(path, "internal/") || strings.HasPrefix(path, stdlib.Module+"/internal/")
}

// standardTypes are the numbers of the standard library that print in a way of their own.
var standardTypes = []any{(*time.Duration)(nil), (*time.Month)(nil), (*time.Weekday)(nil)}

// reflect returns the compiled form of a type that a kernel prints, or nil.
func (h *Host) reflect(t types.Type) reflect.Type {
	if known := h.reflected.At(t); known != nil {
		return known.(reflect.Type)
	}
	switch t := types.Unalias(t).(type) {
	case *types.Array:
		if elem := h.reflect(t.Elem()); elem != nil {
			return reflect.ArrayOf(int(t.Len()), elem)
		}
	case *types.Named:
		if pkg := t.Obj().Pkg(); pkg != nil && t.Obj().Parent() == pkg.Scope() && h.sources[pkg.Path()] != nil {
			for _, pointer := range slices.Concat(h.sources[pkg.Path()].types, standardTypes) {
				compiled := reflect.TypeOf(pointer).Elem()
				if compiled.PkgPath() == pkg.Path() && compiled.Name() == t.Obj().Name() && h.agree(t, compiled) {
					return compiled
				}
			}
		}
	}
	return nil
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
