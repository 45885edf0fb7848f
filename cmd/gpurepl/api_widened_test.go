package main

import (
	"go/token"
	"go/types"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// widened reports whether a promised line is of a generic function that has changed only in taking more types.
func widened(line string, pkgs []*packages.Package) bool {
	name, rest, _ := strings.Cut(line, " func")
	world := types.NewPackage("world", "world")
	var signature *types.Signature
	for _, pkg := range pkgs {
		world.Scope().Insert(types.NewPkgName(token.NoPos, world, pkg.Name, pkg.Types))
		if own, ok := strings.CutPrefix(name, pkg.Name+"."); ok && pkg.Types.Scope().Lookup(own) != nil {
			signature, _ = pkg.Types.Scope().Lookup(own).Type().(*types.Signature)
		}
	}
	if signature == nil {
		return false
	}
	now := strings.TrimPrefix(spell(signature), "func")
	for param := range signature.TypeParams().TypeParams() {
		var was, is string
		was, rest = cutConstraint(rest, param)
		is, now = cutConstraint(now, param)
		if was == is {
			continue
		}
		old, err := types.Eval(token.NewFileSet(), world, token.NoPos, "interface{"+was+"}")
		if was == "" || err != nil || !types.Implements(old.Type, param.Constraint().Underlying().(*types.Interface)) {
			return false
		}
	}
	return rest == now
}

// cutConstraint takes "[T constraint]" off the start of a signature as spell writes it.
func cutConstraint(text string, param *types.TypeParam) (constraint, rest string) {
	text, ok := strings.CutPrefix(text, "["+param.String()+" ")
	for i, depth := 0, 1; ok && i < len(text); i++ {
		if depth += strings.Count(text[i:i+1], "[") - strings.Count(text[i:i+1], "]"); depth == 0 {
			return text[:i], text[i+1:]
		}
	}
	return "", text
}

func TestWiderConstraintIsNoBreak(t *testing.T) {
	pkgs, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, "../../stdlib/gpu")
	if err != nil {
		t.Skip("needs the Go toolchain: ", err)
	}
	for line, want := range map[string]bool{
		"gpu.AtomicAdd func[T gpu.AtomicNumber](*T, T) (T)":  true,
		"gpu.Shuffle func[T gpu.Shuffleable](T, int) (T)":    true,
		"gpu.AtomicMin func[T ~int32 | float32](*T, T) (T)":  true,
		"gpu.AtomicAnd func[T gpu.AtomicNumber](*T, T) (T)":  false, // narrower
		"gpu.AtomicAdd func[T gpu.Shuffleable](*T, T) (T)":   false, // each has types that the other lacks
		"gpu.AtomicMin func[T any](*T, T) (T)":               false,
		"gpu.Shuffle func[T gpu.Shuffleable](T, uint32) (T)": false,
		"gpu.Shuffle func(int, int) (int)":                   false,
		"gpu.Gone func[T any](T) ()":                         false,
		"gpu.Real type interface{~int}":                      false,
	} {
		if got := widened(line, pkgs); got != want {
			t.Errorf("%s: kept is %v, want %v", line, got, want)
		}
	}
}
