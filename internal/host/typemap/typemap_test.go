package typemap

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"testing"
)

func check(t *testing.T, src string) (m *Map, named func(string) types.Type) {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "p.go", "package p\n"+src, 0)
	if err != nil {
		t.Fatal(err)
	}
	pkg, err := new(types.Config).Check("a/p", fset, []*ast.File{file}, nil)
	if err != nil {
		t.Fatal(err)
	}
	noSymbols := func(string) map[string]reflect.Value { return nil }
	return New(noSymbols, nil), func(name string) types.Type { return pkg.Scope().Lookup(name).Type() }
}

func TestRecursiveType(t *testing.T) {
	m, named := check(t, "type Tree struct { Size int8 `k:\"v\"`; kids map[string]*Tree }")
	tree := m.Of(named("Tree"))
	r := tree.Reflect()
	if r.String() != "p.Tree" || r.PkgPath() != "a/p" || r.Size() != 16 || r.Field(0).Tag.Get("k") != "v" {
		t.Errorf("%s of %s has %d bytes and the tag %q", r, r.PkgPath(), r.Size(), r.Field(0).Tag)
	}
	if kid := r.Field(1).Type.Elem().Elem(); kid != r || m.Known(tree) != named("Tree") {
		t.Errorf("its kids are %s, and it stands for %v", kid, m.Known(tree))
	}
}

func TestForgetReachesTheUsersOfAType(t *testing.T) {
	m, named := check(t, "type Part int; type Whole struct{ parts []Part }; type Other int; type Unused int")
	whole, other := m.Of(named("Whole")), m.Of(named("Other"))
	if outdated := m.Forget(named("Unused")); outdated != nil {
		t.Errorf("a type that was never built outdates %d", len(outdated))
	}
	if outdated := m.Forget(named("Part")); !slices.Contains(outdated, whole) || slices.Contains(outdated, other) {
		t.Error("the wrong types are outdated")
	}
	if m.Of(named("Whole")) == whole || m.Of(named("Other")) != other || m.Forgotten(named("Whole"))[0] != whole {
		t.Error("the wrong types are built anew")
	}
}
