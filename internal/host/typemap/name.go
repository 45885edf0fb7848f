package typemap

import (
	"fmt"
	"go/types"
	"slices"
	"strconv"
	"strings"
)

// typeString spells t as the compiler does in its descriptors.
func typeString(t types.Type) string { return speller{}.spell(t) }

// A speller writes types. Within type arguments the compiler names packages by their paths.
type speller struct{ inTypeArgs bool }

func (s speller) spell(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return basicTypes[t.Kind()].Reflect().String()
	case *types.Pointer:
		return "*" + s.spell(t.Elem())
	case *types.Slice:
		return "[]" + s.spell(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), s.spell(t.Elem()))
	case *types.Map:
		return "map[" + s.spell(t.Key()) + "]" + s.spell(t.Elem())
	case *types.Chan:
		elem := s.spell(t.Elem())
		if t.Dir() == types.SendRecv && strings.HasPrefix(elem, "<-") {
			elem = "(" + elem + ")"
		}
		return chanDirs[t.Dir()].String() + " " + elem
	case *types.Signature:
		return "func" + s.signature(t)
	case *types.Struct:
		return braces("struct", s.fields(t))
	case *types.Interface:
		var exported, private []string
		for f := range t.Methods() {
			if f.Exported() {
				exported = append(exported, f.Name()+s.signature(f.Signature()))
			} else {
				private = append(private, s.qualified(f)+s.signature(f.Signature()))
			}
		}
		return braces("interface", append(exported, private...))
	case *types.Named:
		name := s.qualified(t.Obj())
		if t.TypeArgs().Len() > 0 {
			name += "[" + strings.Join(speller{inTypeArgs: true}.list(slices.Collect(t.TypeArgs().Types())), ",") + "]"
		}
		return name
	}
	return t.String()
}

func (s speller) qualified(obj types.Object) string {
	switch {
	case obj.Pkg() == nil:
		return obj.Name()
	case s.inTypeArgs && obj.Pkg().Name() != "main":
		return obj.Pkg().Path() + "." + obj.Name()
	}
	return obj.Pkg().Name() + "." + obj.Name()
}

func (s speller) list(list []types.Type) []string {
	texts := make([]string, len(list))
	for i, t := range list {
		texts[i] = s.spell(t)
	}
	return texts
}

func (s speller) fields(t *types.Struct) []string {
	texts := make([]string, t.NumFields())
	for i := range texts {
		f := t.Field(i)
		texts[i] = s.spell(f.Type())
		switch {
		case f.Embedded():
		case s.inTypeArgs && !f.Exported():
			texts[i] = s.qualified(f) + " " + texts[i]
		default:
			texts[i] = f.Name() + " " + texts[i]
		}
		if tag := t.Tag(i); tag != "" {
			texts[i] += " " + strconv.Quote(tag)
		}
	}
	return texts
}

func (s speller) signature(sig *types.Signature) string {
	all := s.list(parts(sig))
	params, results := all[:sig.Params().Len()], all[sig.Params().Len():]
	if sig.Variadic() {
		params[len(params)-1] = "..." + strings.TrimPrefix(params[len(params)-1], "[]")
	}
	text := "(" + strings.Join(params, ", ") + ")"
	switch len(results) {
	case 0:
		return text
	case 1:
		return text + " " + results[0]
	}
	return text + " (" + strings.Join(results, ", ") + ")"
}

func braces(keyword string, items []string) string {
	if len(items) == 0 {
		return keyword + " {}"
	}
	return keyword + " { " + strings.Join(items, "; ") + " }"
}
