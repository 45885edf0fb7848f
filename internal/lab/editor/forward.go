package editor

import (
	"fmt"
	"go/format"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpurepl/gpurepl/internal/script/load"
	"github.com/gpurepl/gpurepl/stdlib"
)

// Implement replaces the declarations that Init has written with packages that work: this module itself,
// which write puts into a directory, and under each short path one that forwards to it.
// Package lab stays as it is, since only the judge can run it.
func Implement(dir string, write func(dir string) error) error {
	root := filepath.Join(dir, modulesDir)
	if err := os.RemoveAll(filepath.Join(root, stdlib.Module)); err != nil {
		return err
	}
	if err := write(filepath.Join(root, stdlib.Module)); err != nil {
		return err
	}
	program := load.NewProgram(load.Config{})
	for _, short := range stdlib.Own() {
		pkg, err := program.Import(short)
		if err != nil {
			return err
		}
		w := &writer{pkg: pkg.Pkg, docs: stdlib.Docs(pkg.Pkg.Path()), imports: map[string]*types.Package{}}
		w.forwardAll()
		text, err := format.Source([]byte(w.head(func(path string) string { return path }) +
			fmt.Sprintf("import %s %q\n", target, pkg.Pkg.Path()) + w.String()))
		if err != nil {
			return fmt.Errorf("forwarding %s: %w", short, err)
		}
		if err := os.WriteFile(filepath.Join(root, short, "api.go"), text, 0o666); err != nil {
			return err
		}
	}
	return nil
}

// target is the name under which a package imports the one that it forwards to.
const target = "canonical"

func (w *writer) forwardAll() {
	for _, name := range w.pkg.Scope().Names() {
		if !token.IsExported(name) {
			continue
		}
		switch obj := w.pkg.Scope().Lookup(name).(type) {
		case *types.Const:
			w.declare(name, fmt.Sprintf("const %s = %s.%[1]s", name, target))
		case *types.Var:
			w.declare(name, fmt.Sprintf("var %s = %s.%[1]s", name, target))
		case *types.Func:
			w.declare(name, w.forwardFunc(obj))
		case *types.TypeName:
			declared, passed := "", ""
			if generic, ok := obj.Type().(interface{ TypeParams() *types.TypeParamList }); ok {
				declared, passed = w.typeParameters(generic.TypeParams())
			}
			w.declare(name, fmt.Sprintf("type %s%s = %s.%[1]s%[4]s", name, declared, target, passed))
		}
	}
}

// typeParameters returns a list as it is declared, and as it is passed on.
func (w *writer) typeParameters(list *types.TypeParamList) (declared, passed string) {
	if list.Len() == 0 {
		return "", ""
	}
	var declarations, names []string
	for param := range list.TypeParams() {
		names = append(names, param.Obj().Name())
		declarations = append(declarations, param.Obj().Name()+" "+w.constraint(param.Constraint()))
	}
	return "[" + strings.Join(declarations, ", ") + "]", "[" + strings.Join(names, ", ") + "]"
}

// constraint spells out one whose name is not exported.
func (w *writer) constraint(t types.Type) string {
	if named, ok := t.(*types.Named); ok && named.Obj().Pkg() != nil && !named.Obj().Exported() {
		t = named.Underlying()
	}
	return w.spell(t)
}

func (w *writer) forwardFunc(f *types.Func) string {
	sig := f.Signature()
	var params, args []string
	for i, param := range slices.Collect(sig.Params().Variables()) {
		name, typ, dots := param.Name(), param.Type(), ""
		if name == "" || name == "_" {
			name = fmt.Sprint("arg", i)
		}
		if sig.Variadic() && i == sig.Params().Len()-1 {
			typ, dots = typ.(*types.Slice).Elem(), "..."
		}
		params, args = append(params, name+" "+dots+w.spell(typ)), append(args, name+dots)
	}
	declared, passed := w.typeParameters(sig.TypeParams())
	results, call := "", fmt.Sprintf("%s.%s%s(%s)", target, f.Name(), passed, strings.Join(args, ", "))
	if sig.Results().Len() > 0 {
		results, call = w.spell(sig.Results()), "return "+call
	}
	return fmt.Sprintf("func %s%s(%s) %s { %s }", f.Name(), declared, strings.Join(params, ", "), results, call)
}
