package entry

import (
	"go/types"
	"strings"
)

// mentionedTypes returns the named types and aliases that the spelling of t mentions and, if deep,
// those that the session's own ones among them mention in turn.
func mentionedTypes(t types.Type, deep bool) []*types.TypeName {
	var names []*types.TypeName
	seen := map[*types.TypeName]bool{}
	var walk func(types.Type)
	visit := func(name *types.TypeName, args *types.TypeList, meaning types.Type) {
		for arg := range args.Types() {
			walk(arg)
		}
		if !seen[name] {
			seen[name] = true
			names = append(names, name)
			if deep && isOurs(name) {
				walk(meaning)
			}
		}
	}
	walk = func(t types.Type) {
		switch t := t.(type) {
		case *types.Named:
			visit(t.Obj(), t.TypeArgs(), t.Origin().Underlying())
		case *types.Alias:
			visit(t.Obj(), t.TypeArgs(), t.Rhs())
		case *types.Map:
			walk(t.Key())
			walk(t.Elem())
		case interface{ Elem() types.Type }:
			walk(t.Elem())
		case *types.Struct:
			for field := range t.Fields() {
				walk(field.Type())
			}
		case *types.Tuple:
			for v := range t.Variables() {
				walk(v.Type())
			}
		case *types.Signature:
			walk(t.Params())
			walk(t.Results())
		case *types.Interface:
			for method := range t.Methods() {
				walk(method.Type())
			}
		}
	}
	walk(t)
	return names
}

// shape spells t together with the definitions of the session's types in it. Types of one shape
// differ at most in their methods.
func shape(t types.Type) string {
	parts := []string{t.String()}
	for _, name := range mentionedTypes(t, true) {
		if isOurs(name) {
			parts = append(parts, types.Unalias(name.Type()).String(), name.Type().Underlying().String())
		}
	}
	return strings.Join(parts, ";")
}

// TypeString spells a type as a user of the prompt would.
func TypeString(t types.Type) string { return types.TypeString(t, packageName) }

func packageName(pkg *types.Package) string {
	if pkg.Path() == "main" {
		return ""
	}
	return pkg.Name()
}
