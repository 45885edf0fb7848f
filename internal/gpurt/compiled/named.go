package compiled

import (
	"fmt"
	"go/token"
	"go/types"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"github.com/gpurepl/gpurepl/internal/system/lazy"
)

// declared returns the declaration of a named type, instantiated if it is generic, or nil.
func (h *Host) declared(t reflect.Type) types.Type {
	s := h.source(t.PkgPath())
	if s.pkg == nil {
		return nil
	}
	name, list, _ := strings.Cut(strings.TrimSuffix(t.Name(), "]"), "[")
	args := h.spelled(t.PkgPath(), list)
	var fitting []*types.TypeName
	instances := map[*types.TypeName]types.Type{}
	for _, obj := range s.typesNamed(name) {
		instance := obj.Type()
		if list != "" {
			instance = h.instanceOf(obj, args)
		}
		if instance != nil && h.agrees(instance, t, map[typePair]bool{}) {
			fitting, instances[obj] = append(fitting, obj), instance
		}
	}
	if len(fitting) > 1 {
		// One that stands for another compiled type cannot stand for this one too.
		fitting = slices.DeleteFunc(fitting, func(obj *types.TypeName) bool {
			return h.reflected.At(instances[obj]) != nil
		})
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

// instanceOf returns an instance of a generic type, or of one that is declared in a generic function.
// It is nil if the type is neither, or takes another number of arguments.
func (h *Host) instanceOf(obj *types.TypeName, args []types.Type) types.Type {
	if obj == nil || len(args) == 0 {
		return nil
	}
	if obj.Type().(*types.Named).TypeParams().Len() == len(args) {
		instance, _ := types.Instantiate(nil, obj.Type(), args, false) // only validation fails
		return instance
	}
	return h.localInstance(obj, args)
}

const qualifiedName = `(\w[\w\-./~%+]*)\.([\pL_][\pL\pN_]*)`

var (
	// qualified matches a struct's tag, or a name in the type arguments that package reflect prints: its
	// package's path, the name, a number if it is local, and what follows if it is that of a field or a method.
	qualified = lazy.Regexp(`"(?:[^"\\]|\\.)*"|` + qualifiedName + `(·\d+)?( = | [^}]|\()?`)

	// A type of a generic function is printed with that function's arguments, as in main.pair[int8]·1.
	localInstanceName = lazy.Regexp(qualifiedName + `$`)
	localInstanceEnd  = lazy.Regexp(`\]·\d+`)
)

// spelled returns the types of a list of type arguments as package reflect prints it, or nil if one is not known.
// Unexported fields in it belong to the package with the path.
func (h *Host) spelled(path, list string) []types.Type {
	names := types.NewPackage(path, "p")
	declare := func(t types.Type) string {
		if t == nil {
			return "_"
		}
		name := fmt.Sprint("ᐧT", names.Scope().Len())
		names.Scope().Insert(types.NewTypeName(token.NoPos, names, name, t))
		return name
	}
	evaluate := func(list string) []types.Type {
		list = qualified().ReplaceAllStringFunc(list, func(match string) string {
			parts := qualified().FindStringSubmatch(match)
			path, name, local, rest := unescape(parts[1]), parts[2], parts[3] != "", parts[4]
			if path == "" {
				return match
			} else if isMember := rest == "(" || len(rest) == 2 && rest != ` "`; isMember {
				return name + rest
			} else if obj := h.typeName(path, name, local); obj != nil {
				return declare(obj.Type()) + rest
			}
			return "_" + rest
		})
		result, err := types.Eval(token.NewFileSet(), names, token.NoPos, "func("+list+")")
		if err != nil {
			return nil
		}
		return partsOf(result.Type.(*types.Signature).Params())
	}
	for end := localInstanceEnd().FindStringIndex(list); end != nil; end = localInstanceEnd().FindStringIndex(list) {
		open := openingBracket(list, end[0])
		name := localInstanceName().FindStringSubmatch(list[:open])
		if name == nil {
			return nil
		}
		instance := h.instanceOf(h.typeName(unescape(name[1]), name[2], true), evaluate(list[open+1:end[0]]))
		list = list[:open-len(name[0])] + declare(instance) + list[end[1]:]
	}
	return evaluate(list)
}

func openingBracket(text string, closing int) int {
	at := closing
	for depth := 1; depth > 0 && at > 0; {
		switch at--; text[at] {
		case ']':
			depth++
		case '[':
			depth--
		}
	}
	return at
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
