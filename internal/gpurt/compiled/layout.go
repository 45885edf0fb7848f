package compiled

import (
	"go/types"
	"reflect"
	"slices"
	"strings"

	"github.com/gpurepl/gpurepl/internal/gpurt/value"
	"github.com/gpurepl/gpurepl/stdlib"
)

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
	if !isValid(source) {
		return false
	}
	if isNamed {
		if h.unsound[named.Obj()] || named.TypeParams().Len() > named.TypeArgs().Len() {
			return false
		}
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
		return compiled.Kind() == reflect.Pointer &&
			(h.isForeign(u.Elem(), compiled.Elem()) || h.agrees(u.Elem(), compiled.Elem(), assumed))
	case *types.Slice:
		return compiled.Kind() == reflect.Slice && h.agrees(u.Elem(), compiled.Elem(), assumed)
	case *types.Array:
		return compiled.Kind() == reflect.Array && int(u.Len()) == compiled.Len() &&
			h.agrees(u.Elem(), compiled.Elem(), assumed)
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

// isForeign reports whether the insides of a type are not known, which does no harm behind a pointer.
func (h *Host) isForeign(source types.Type, compiled reflect.Type) bool {
	named, ok := types.Unalias(source).(*types.Named)
	return ok && (h.unsound[named.Obj()] || isOpaque(named) && !h.agrees(named, compiled, map[typePair]bool{}))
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

// isSound reports whether the source gives the whole layout of a type, and of what kernels can reach from it.
func (h *Host) isSound(t types.Type, seen map[types.Type]bool) bool {
	if named, ok := types.Unalias(t).(*types.Named); ok {
		if h.unsound[named.Obj()] || seen[named] || isOpaque(named) {
			return !h.unsound[named.Obj()]
		}
		seen[named] = true
	}
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return isValid(u)
	case *types.Pointer:
		target, _ := types.Unalias(u.Elem()).(*types.Named)
		return target != nil && h.unsound[target.Obj()] || h.isSound(u.Elem(), seen)
	case *types.Slice, *types.Array, *types.Struct, *types.Tuple:
		return !slices.ContainsFunc(partsOf(u), func(part types.Type) bool { return !h.isSound(part, seen) })
	}
	return true
}
