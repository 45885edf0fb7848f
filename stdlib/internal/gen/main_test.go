package main

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"sync"
	"testing"

	"github.com/gpurepl/gpurepl/internal/script/load"
)

const root = "../../.."

var theWorld = sync.OnceValues(func() (*world, error) { return loadWorld(root) })

func TestGeneratedFilesAreCurrent(t *testing.T) {
	w, err := theWorld()
	if err != nil {
		t.Fatal(err)
	}
	out, err := w.generate()
	if err != nil {
		t.Fatal(err)
	}
	if stale := out.stale(root); len(stale) > 0 {
		t.Errorf("run go generate ./stdlib; these files are stale: %v", stale)
	}
}

// TestLayersAreComplete compares the generic declarations of the standard library with the layers'.
func TestLayersAreComplete(t *testing.T) {
	w, err := theWorld()
	if err != nil {
		t.Fatal(err)
	}
	program := load.NewProgram(load.Config{})
	for _, path := range w.standard {
		scope := w.checked[path].Scope()
		for _, name := range scope.Names() {
			if !token.IsExported(name) || !isGeneric(scope.Lookup(name)) {
				continue
			}
			layer, err := program.Import(path)
			if err != nil {
				t.Fatal(err)
			}
			if got, want := outline(layer.Pkg.Scope().Lookup(name)), outline(scope.Lookup(name)); got != want {
				t.Errorf("%s.%s is %q, want %q", path, name, got, want)
			}
		}
	}
}

// outline describes a generic declaration in a way that does not depend on the names of its parameters.
func outline(obj types.Object) string {
	switch obj := obj.(type) {
	case *types.Func:
		sig := obj.Signature()
		return fmt.Sprint(sig.TypeParams().Len(), sig.Params().Len(), sig.Variadic(), sig.Results().Len())
	case *types.TypeName:
		var methods []string
		for m := range obj.Type().(*types.Named).Methods() {
			if m.Exported() {
				methods = append(methods, m.Name()+" "+outline(m))
			}
		}
		slices.Sort(methods)
		return fmt.Sprint(methods)
	}
	return "missing"
}
