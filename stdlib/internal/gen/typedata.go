package main

import (
	"bytes"
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/gcexportdata"

	"github.com/gpurepl/gpurepl/stdlib"
)

// writeLists writes the list of standard packages and the patterns of the embedded sources.
func (w *world) writeLists(out output) error {
	lines := []string{"package stdlib", "var standard = []string{"}
	for _, path := range w.standard {
		lines = append(lines, fmt.Sprintf("%q,", path))
	}
	if err := out.addGo("stdlib/standard_gen.go", append(lines, "}")...); err != nil {
		return err
	}

	lines = []string{"package stdlib", `import "embed"`, "// A pattern cannot exclude _test.go, so the other files that end in t are named.", "//"}
	for _, path := range w.own {
		if !w.fromSource[path] && path != stdlib.Libdevice {
			continue
		}
		dir, ok := strings.CutPrefix(path, stdlib.Module+"/stdlib/")
		if !ok {
			return fmt.Errorf("%s has generic declarations, so it must lie under stdlib to be embedded", path)
		}
		lines = append(lines, "//go:embed "+dir+"/*[^t].go")
		for _, file := range w.listed[path].GoFiles {
			if strings.HasSuffix(file, "t.go") {
				lines = append(lines, "//go:embed "+dir+"/"+filepath.Base(file))
			}
		}
	}
	return out.addGo("stdlib/sources_gen.go", append(lines, "var sources embed.FS")...)
}

// writeTypeData writes, for each package, a line with the packages to load first and then its export data.
// It trims the checked packages, so it is the last step.
func (w *world) writeTypeData(out output) error {
	paths := slices.DeleteFunc(slices.Concat(w.standard, w.own, w.support), func(path string) bool {
		return path == "unsafe" || w.fromSource[path]
	})
	for path, pkg := range w.checked {
		if isOwn(path) {
			hidePrivateFields(pkg)
		}
	}
	for _, path := range paths {
		data, err := w.export(path)
		if err != nil {
			return err
		}
		needs, err := w.needs(path, data)
		if err != nil {
			return err
		}
		out["stdlib/typedata/"+stdlib.FileName(path)+".types"] = append([]byte(strings.Join(needs, " ")+"\n"), data...)
	}
	return nil
}

// export encodes the compiled objects of a package, without positions. The encoder takes all that
// the package's scope holds, so the scope is narrowed meanwhile.
func (w *world) export(path string) ([]byte, error) {
	pkg := w.checked[path]
	narrow := types.NewPackage(path, pkg.Name()).Scope()
	for _, obj := range w.compiled(path) {
		narrow.Insert(obj)
	}
	whole := *pkg.Scope()
	*pkg.Scope() = *narrow
	defer func() { *pkg.Scope() = whole }()
	var buf bytes.Buffer
	err := gcexportdata.Write(&buf, nil, pkg)
	return buf.Bytes(), err
}

// needs returns the packages from whose source some type in the export data must come.
func (w *world) needs(path string, data []byte) ([]string, error) {
	mentioned := map[string]*types.Package{}
	if _, err := gcexportdata.Read(bytes.NewReader(data), token.NewFileSet(), mentioned, path); err != nil {
		return nil, err
	}
	if mentioned["golang.org/x/tools/go/ssa"] != nil {
		return nil, fmt.Errorf("the type data of %s reaches go/ssa, which would slow the start of scripts", path)
	}
	var needs []string
	for _, other := range slices.Sorted(maps.Keys(mentioned)) {
		scope := mentioned[other].Scope()
		layered := slices.Contains(w.standard, other) && slices.ContainsFunc(scope.Names(), func(name string) bool {
			return token.IsExported(name) && isGeneric(scope.Lookup(name))
		})
		if layered || w.fromSource[other] {
			needs = append(needs, other)
		}
	}
	return needs, nil
}

// hidePrivateFields gives unexported fields plain types with the same layout and comparability, so
// that type data changes with a package's API and not with its inner workings.
func hidePrivateFields(pkg *types.Package) {
	for _, name := range pkg.Scope().Names() {
		named, ok := pkg.Scope().Lookup(name).Type().(*types.Named)
		if !ok || named.Obj().Name() != name || named.Obj().Pkg() != pkg {
			continue
		}
		st, ok := named.Underlying().(*types.Struct)
		if !ok {
			continue
		}
		fields, tags := slices.Collect(st.Fields()), make([]string, st.NumFields())
		for i, field := range fields {
			tags[i] = st.Tag(i)
			if !field.Exported() && !field.Embedded() {
				fields[i] = types.NewField(token.NoPos, field.Pkg(), field.Name(), plainType(pkg, field.Type()), false)
			}
		}
		named.SetUnderlying(types.NewStruct(fields, tags))
	}
}

func plainType(pkg *types.Package, t types.Type) types.Type {
	octet := types.Typ[types.Uint8]
	switch t := t.Underlying().(type) {
	case *types.Struct:
		var fields []*types.Var
		for field := range t.Fields() {
			fields = append(fields, types.NewField(token.NoPos, pkg, fmt.Sprint("f", len(fields)), plainType(pkg, field.Type()), false))
		}
		return types.NewStruct(fields, nil)
	case *types.Array:
		return types.NewArray(plainType(pkg, t.Elem()), t.Len())
	case *types.Pointer, *types.Chan:
		return types.NewPointer(octet)
	case *types.Map, *types.Signature:
		return types.NewMap(octet, octet)
	case *types.Slice:
		return types.NewSlice(octet)
	case *types.Interface:
		return types.NewInterfaceType(nil, nil)
	}
	return t.Underlying()
}
