package compiled

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"io/fs"
	"maps"
	"path"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/gpurt/registry"
	"github.com/gpurepl/gpurepl/internal/script/load"
	"github.com/gpurepl/gpurepl/stdlib"
)

const generatedFile = load.GeneratedFile

// A source is what is known of one package of the program.
type source struct {
	pkg *ssa.Package // nil if there is no source
	dir string

	builtIn   bool // its source or its types come with package stdlib
	generated bool // by gpurepl generate

	fileNames map[registry.Part]string // of the files that have probes
	probed    []string
	variables map[string]any
	instances []registry.Instance

	localTypes []*types.TypeName
	broken     map[ast.Node]string // why each of these functions has lost its body
	missing    []string            // the imports that have no source
}

// source returns the package with an import path, which it loads if that is new.
func (h *Host) source(importPath string) *source {
	importPath, builtIn := stdlib.Resolve(importPath)
	if s := h.sources[importPath]; s != nil {
		return s
	}
	s := &source{builtIn: builtIn, fileNames: map[registry.Part]string{}, variables: map[string]any{}}
	files, goVersion := s.read(h.program.Fset, importPath)
	switch {
	case s.builtIn:
		h.sources[importPath] = s
		s.pkg, _ = h.program.Builtin(importPath) // it has type data
	case len(files) > 0: // otherwise it may yet register
		h.sources[importPath] = s
		h.check(s, types.NewPackage(importPath, files[0].Name.Name), files, goVersion)
	}
	return s
}

// read takes in what a package has registered, and returns its files.
func (s *source) read(fset *token.FileSet, importPath string) (files []*ast.File, goVersion string) {
	parse := func(name string, text []byte) {
		name = path.Join(s.dir, name)
		if text, err := load.Clean(name, text); err == nil {
			// What does not parse is in a newer Go. Its functions count as missing.
			if file, err := parser.ParseFile(fset, name, text, parser.SkipObjectResolution); err == nil {
				files = append(files, file)
			}
		}
	}
	for _, registered := range registry.Packages() {
		// The generated file of a package brings that package's external tests too.
		isExternalTest := registered.Path+"_test" == importPath
		if registered.Path != importPath && !isExternalTest {
			continue
		}
		for _, part := range registered.Parts {
			c := part.GPUREPLContents()
			if isExternalTest && c.Files == nil {
				continue
			}
			s.dir, goVersion = registered.Dir, c.GoVersion
			if !isExternalTest {
				s.take(part, c)
			}
			if c.Text != "" {
				parse(c.Name, []byte(c.Text))
			}
			for _, name := range slices.Sorted(maps.Keys(c.Variant)) {
				parse(name, []byte(c.Variant[name]))
			}
			if c.Files != nil {
				s.generated = true
				for name, text := range compiledFiles(c.Files, registered.Path) {
					parse(name, text)
				}
				files = slices.DeleteFunc(files, func(f *ast.File) bool {
					return strings.HasSuffix(f.Name.Name, "_test") != isExternalTest
				})
			}
		}
	}
	return files, goVersion
}

func (s *source) take(part registry.Part, c registry.Contents) {
	if c.Name != "" {
		s.fileNames[part] = c.Name
	}
	maps.Copy(s.variables, c.Variables)
	s.probed = append(s.probed, c.Probed...)
	s.instances = append(s.instances, c.Instances...)
}

// compiledFiles yields the files of a package's directory that went into this program.
func compiledFiles(dir fs.FS, importPath string) func(yield func(name string, text []byte) bool) {
	system, tested := thisBuild()
	system.OpenFile = func(name string) (io.ReadCloser, error) { return dir.Open(name) }
	return func(yield func(string, []byte) bool) {
		names, _ := fs.Glob(dir, "*.go") // the pattern is sound
		for _, name := range names {
			if name == generatedFile || strings.HasSuffix(name, "_test.go") && importPath != tested {
				continue
			}
			text, err := fs.ReadFile(dir, name)
			if match, _ := system.MatchFile("", name); match && err == nil && !yield(name, text) {
				return
			}
		}
	}
}

// thisBuild returns the constraints that the program was built under, and the package that it tests, if any.
func thisBuild() (system build.Context, tested string) {
	system = build.Default
	system.GOOS, system.GOARCH = runtime.GOOS, runtime.GOARCH
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return system, ""
	}
	for _, setting := range info.Settings {
		switch setting.Key {
		case "-tags":
			system.BuildTags = append(system.BuildTags, strings.Split(setting.Value, ",")...)
		case "-race", "-msan", "-asan":
			system.BuildTags = append(system.BuildTags, setting.Key[1:])
		case "CGO_ENABLED":
			system.CgoEnabled = setting.Value == "1"
		case "GOAMD64":
			system.ToolTags = slices.DeleteFunc(slices.Clone(system.ToolTags), func(tag string) bool {
				return strings.HasPrefix(tag, "amd64.")
			})
			for level := '1'; "v"+string(level) <= setting.Value; level++ {
				system.ToolTags = append(system.ToolTags, "amd64.v"+string(level))
			}
		}
	}
	if tested, ok = strings.CutSuffix(info.Path, ".test"); !ok {
		return system, ""
	}
	return system, tested
}

// check makes the package's go/ssa form, which is built when it is needed. The program has compiled,
// so any error comes of an import that has no source here, and costs only the functions that it touches.
func (h *Host) check(s *source, pkg *types.Package, files []*ast.File, goVersion string) {
	info, errs := h.program.Check(pkg, files, goVersion, func(imported string) (*ssa.Package, error) {
		if found := h.source(imported).pkg; found != nil {
			return found, nil
		}
		s.missing = append(s.missing, imported)
		return h.standIn(imported, files), nil
	})
	pkg.SetImports(nil) // nothing is initialized
	for _, obj := range info.Defs {
		if name, ok := obj.(*types.TypeName); ok && name.Parent() != pkg.Scope() && !name.IsAlias() {
			if _, named := name.Type().(*types.Named); named {
				s.localTypes = append(s.localTypes, name)
			}
		}
	}
	slices.SortFunc(s.localTypes, func(a, b *types.TypeName) int { return int(a.Pos() - b.Pos()) })
	s.broken = salvage(h, s, files, info, errs)
	load.KeepRounding(files, info)
	s.pkg = h.program.SSA.CreatePackage(pkg, files, info, false)
}

// standIn returns a package in which all that the files select from it is a type of unknown layout.
// That keeps a struct usable which only points to such a type.
func (h *Host) standIn(importPath string, files []*ast.File) *ssa.Package {
	pkg := types.NewPackage(importPath, load.PackageName(importPath))
	for _, file := range files {
		name := pkg.Name()
		for _, spec := range file.Imports {
			if spec.Name != nil && spec.Path.Value[1:len(spec.Path.Value)-1] == importPath {
				name = spec.Name.Name
			}
		}
		for node := range ast.Preorder(file) {
			if sel, ok := node.(*ast.SelectorExpr); ok && isName(sel.X, name) {
				obj := types.NewTypeName(token.NoPos, pkg, sel.Sel.Name, nil)
				types.NewNamed(obj, types.NewStruct(nil, nil), nil)
				pkg.Scope().Insert(obj)
				h.unsound[obj] = true
			}
		}
	}
	pkg.MarkComplete()
	return &ssa.Package{Pkg: pkg}
}

func isName(e ast.Expr, name string) bool {
	id, ok := e.(*ast.Ident)
	return ok && id.Name == name
}

// noSource says that a package has no source here, and what to do about it.
func (s *source) noSource(importPath string) string {
	if s.generated {
		return fmt.Sprintf("package %s has no source in this program: use gpurepl build or gpurepl test, "+
			"or run gpurepl generate on that package too", importPath)
	}
	return fmt.Sprintf("package %s has no source that kernels can use", importPath)
}

// unknownLayout says why the compiled form of t differs from what the source gives.
func (s *source) unknownLayout(t types.Type) string {
	why := fmt.Sprintf("the layout of its type, %s, is not known", types.TypeString(t, (*types.Package).Name))
	if len(s.missing) > 0 {
		why += "; " + s.noSource(strings.Join(s.missing, " or "))
	}
	return why
}

// sourcesIn returns the packages that may have been compiled from a directory: one, and its external tests.
func (h *Host) sourcesIn(dir string) (found []*source) {
	_, thisFile, _, _ := runtime.Caller(0)
	within := strings.TrimPrefix(reflect.TypeFor[source]().PkgPath(), stdlib.Module)
	var paths []string
	if rest, ok := strings.CutPrefix(dir, strings.TrimSuffix(path.Dir(thisFile), within)); ok {
		paths = append(paths, stdlib.Module+rest)
	}
	for _, registered := range registry.Packages() {
		if registered.Dir == dir || dir == "." { // which a line directive gives under -trimpath
			paths = append(paths, registered.Path, registered.Path+"_test")
		}
	}
	for _, importPath := range paths {
		if s := h.source(importPath); s.pkg != nil && !slices.Contains(found, s) {
			found = append(found, s)
		}
	}
	return found
}
