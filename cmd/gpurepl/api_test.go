package main

import (
	"flag"
	"fmt"
	"go/types"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/tools/go/packages"

	"github.com/gpurepl/gpurepl/internal/lab/judge"
	"github.com/gpurepl/gpurepl/stdlib"
)

const apiFile = "../../api/gpurepl.txt"

// Some files of labPackage are what an instructor's checks import as "lab".
const labPackage = stdlib.Module + "/internal/lab/judge"

var record = flag.Bool("record", false, "add what is new to "+apiFile)

// TestPublicAPI fails if something that was promised has gone or changed, or if something new is not recorded.
func TestPublicAPI(t *testing.T) {
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("needs the Go toolchain")
	}
	data, err := os.ReadFile(apiFile)
	if err != nil {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' || r == '\r' })
	pkgs := publicPackages(t)
	current := append(commandAPI(newRoot()), packageAPI(pkgs)...)
	slices.Sort(current)
	for _, line := range promised {
		if _, kept := slices.BinarySearch(current, line); !kept && !widened(line, pkgs) {
			t.Errorf("broken: %s", line)
		}
	}
	if *record && !t.Failed() {
		if err := os.WriteFile(apiFile, []byte(strings.Join(current, "\n")+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
		return
	}
	for _, line := range current {
		if _, known := slices.BinarySearch(promised, line); !known {
			t.Errorf("new; if it is meant to stay, run this test with -record: %s", line)
		}
	}
}

func visibleCommands(cmd *cobra.Command) []*cobra.Command {
	if cmd.Hidden {
		return nil
	}
	all := []*cobra.Command{cmd}
	for _, sub := range cmd.Commands() {
		all = append(all, visibleCommands(sub)...)
	}
	return all
}

func commandAPI(root *cobra.Command) (lines []string) {
	for _, cmd := range visibleCommands(root) {
		lines = append(lines, "command "+cmd.CommandPath())
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			if !f.Hidden {
				lines = append(lines, fmt.Sprintf("command %s --%s %s", cmd.CommandPath(), f.Name, f.Value.Type()))
			}
		})
	}
	return lines
}

func publicPackages(t *testing.T) []*packages.Package {
	paths := []string{stdlib.Module + "/interp", labPackage}
	for _, short := range stdlib.Own() {
		path, _ := stdlib.Resolve(short)
		paths = append(paths, path)
	}
	pkgs, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, paths...)
	if err != nil || packages.PrintErrors(pkgs) > 0 {
		t.Fatal("loading the packages failed: ", err)
	}
	return pkgs
}

func packageAPI(pkgs []*packages.Package) (lines []string) {
	for _, pkg := range pkgs {
		for _, name := range pkg.Types.Scope().Names() {
			obj := pkg.Types.Scope().Lookup(name)
			_, err := fs.Stat(judge.API(), filepath.Base(pkg.Fset.Position(obj.Pos()).Filename))
			if obj.Exported() && (pkg.PkgPath != labPackage || err == nil) {
				lines = append(lines, describe(pkg.Name+"."+name, obj)...)
			}
		}
	}
	return lines
}

// spell prints a type without the names of parameters, which callers do not depend on.
func spell(t types.Type) string {
	signature, ok := t.(*types.Signature)
	if !ok {
		return types.TypeString(t, (*types.Package).Name)
	}
	list := func(tuple *types.Tuple) string {
		var parts []string
		for v := range tuple.Variables() {
			parts = append(parts, spell(v.Type()))
		}
		return "(" + strings.Join(parts, ", ") + ")"
	}
	text := "func"
	for param := range signature.TypeParams().TypeParams() {
		text += fmt.Sprintf("[%v %s]", param, spell(param.Constraint()))
	}
	if text += list(signature.Params()); signature.Variadic() {
		text += "..."
	}
	return text + " " + list(signature.Results())
}

func describe(name string, obj types.Object) []string {
	switch obj := obj.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("%s %s = %v", name, spell(obj.Type()), obj.Val())}
	case *types.TypeName:
		return describeType(name, obj.Type())
	}
	return []string{name + " " + spell(obj.Type())}
}

func describeType(name string, t types.Type) (lines []string) {
	if fields, ok := t.Underlying().(*types.Struct); ok {
		lines = append(lines, name+" type struct")
		for field := range fields.Fields() {
			if field.Exported() {
				lines = append(lines, describe(name+"."+field.Name(), field)...)
			}
		}
	} else {
		lines = append(lines, name+" type "+spell(t.Underlying()))
	}
	onValues := types.NewMethodSet(t)
	for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		if obj := method.Obj(); obj.Exported() {
			receiver := name
			if onValues.Lookup(obj.Pkg(), obj.Name()) == nil {
				receiver += "*"
			}
			lines = append(lines, describe(receiver+"."+obj.Name(), obj)...)
		}
	}
	return lines
}
