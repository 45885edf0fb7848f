package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/gpurepl/gpurepl/stdlib"
)

// omitted lists the standard packages that scripts do not get: they need the compiler's, the
// linker's or the test runner's help, exist on some systems only, or change the process by being linked.
var omitted = []string{
	"expvar", "go/importer", "log/syslog", "net/http/pprof", "plugin", "runtime/cgo", "runtime/coverage",
	"runtime/race", "testing/cryptotest", "testing/synctest",
}

// portableSyscall is the part of package syscall that is the same on every system.
var portableSyscall = []string{
	"Conn", "Errno", "RawConn", "Signal",
	"SIGABRT", "SIGALRM", "SIGHUP", "SIGINT", "SIGKILL", "SIGPIPE", "SIGQUIT", "SIGTERM",
	"Environ", "Getenv", "Getpagesize", "Getpid", "Getppid", "Getuid", "Getwd",
}

// Of purego, these are on every system. Each session supplies its Dlopen, Dlsym and Dlclose.
var portablePurego = []string{"CDecl", "NewCallback", "RegisterFunc", "RegisterLibFunc", "SyscallN"}

const layerPrefix = stdlib.Module + "/stdlib/internal/generic/"

// A world is every package that matters to scripts, checked as for linux/amd64.
type world struct {
	fset *token.FileSet
	// fromSource marks the packages that scripts see through their source, and not through type data.
	fromSource map[string]bool
	listed     map[string]*packages.Package
	checked    map[string]*types.Package
	standard   []string // importable
	own        []string // importable
	support    []string // imported by embedded source only
	// mentioned holds what embedded source selects, as "x.Name" and ".Name". Support packages are cut down to them.
	mentioned map[string]bool
	// inLayer holds the functions that layers declare, as "path.Name". Scripts do not get the compiled ones.
	inLayer map[string]bool
}

func loadWorld(root string) (*world, error) {
	w := &world{
		fset:       token.NewFileSet(),
		listed:     map[string]*packages.Package{},
		checked:    map[string]*types.Package{"unsafe": types.Unsafe},
		fromSource: map[string]bool{},
		mentioned:  map[string]bool{},
		inLayer:    map[string]bool{},
	}
	patterns := []string{"std", stdlib.Purego, layerPrefix + "..."}
	for _, short := range stdlib.Own() {
		path, _ := stdlib.Resolve(short)
		if files, _ := filepath.Glob(filepath.Join(root, strings.TrimPrefix(path, stdlib.Module), "*.go")); len(files) > 0 {
			w.own = append(w.own, path)
		}
	}
	roots, err := packages.Load(&packages.Config{
		Mode: packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps,
		Dir:  root,
		Env:  append(os.Environ(), "GOOS=linux", "GOARCH=amd64", "CGO_ENABLED=0"),
	}, append(patterns, w.own...)...)
	if err != nil {
		return nil, err
	}
	packages.Visit(roots, nil, func(p *packages.Package) { w.listed[p.PkgPath] = p })
	for _, p := range roots {
		path := p.PkgPath
		if !isOwn(path) && !strings.Contains(path, "internal") && !strings.HasPrefix(path, "vendor/") &&
			!slices.Contains(omitted, path) {
			w.standard = append(w.standard, path)
		}
	}
	slices.Sort(w.standard)
	if err := w.findSupport(); err != nil {
		return nil, err
	}
	for _, path := range slices.Concat(w.standard, w.own, w.support) {
		if _, err := w.check(path); err != nil {
			return nil, err
		}
	}
	return w, nil
}

func isOwn(path string) bool { return strings.HasPrefix(path, stdlib.Module+"/") }

// findSupport finds the packages that are loaded from source, and those that their source imports and scripts cannot.
func (w *world) findSupport() error {
	support := map[string]bool{}
	for path, p := range w.listed {
		layer := strings.HasPrefix(path, layerPrefix)
		if !layer && !slices.Contains(w.own, path) {
			continue
		}
		files, err := w.parse(path, 0)
		if err != nil {
			return err
		}
		w.fromSource[path] = !layer && slices.ContainsFunc(files, exportsGenerics)
		if !layer && !w.fromSource[path] {
			continue
		}
		for imported := range p.Imports {
			if !slices.Contains(w.standard, imported) && !slices.Contains(w.own, imported) {
				support[imported] = true
			}
		}
		for _, file := range files {
			for node := range ast.Preorder(file) {
				if fn, ok := node.(*ast.FuncDecl); ok && layer && fn.Recv == nil {
					w.inLayer[strings.TrimPrefix(path, layerPrefix)+"."+fn.Name.Name] = true
				}
				if sel, ok := node.(*ast.SelectorExpr); ok {
					w.mentioned["."+sel.Sel.Name], w.mentioned[types.ExprString(sel)] = true, true
				}
			}
		}
	}
	w.support = slices.Sorted(maps.Keys(support))
	return nil
}

func exportsGenerics(file *ast.File) bool {
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.FuncDecl:
			if node.Name.IsExported() && node.Type.TypeParams != nil {
				return true
			}
		case *ast.TypeSpec:
			if node.Name.IsExported() && node.TypeParams != nil {
				return true
			}
		}
	}
	return false
}

// wanted reports whether anything that is loaded can use a name of the package.
// The qualifier is the package's name, or empty for a method.
func (w *world) wanted(path, qualifier, name string) bool {
	switch {
	case path == "syscall":
		return slices.Contains(portableSyscall, name)
	case path == stdlib.Purego && name == "Dlerror":
		return false
	case path == stdlib.Module+"/internal/devlib/fpu": // the kernel compiler checks the math library against it
	case isOwn(path) && !slices.Contains(w.own, path):
		return token.IsExported(name) && w.mentioned[qualifier+"."+name]
	}
	return token.IsExported(name)
}

func isGeneric(obj types.Object) bool {
	t, ok := obj.Type().(interface{ TypeParams() *types.TypeParamList })
	_, isVar := obj.(*types.Var)
	return ok && !isVar && t.TypeParams().Len() > 0
}

func (w *world) parse(path string, mode parser.Mode) ([]*ast.File, error) {
	var files []*ast.File
	for _, name := range w.listed[path].GoFiles {
		file, err := parser.ParseFile(w.fset, name, nil, mode|parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

type importerFunc func(path string) (*types.Package, error)

func (f importerFunc) Import(path string) (*types.Package, error) { return f(path) }

func (w *world) check(path string) (*types.Package, error) {
	if pkg := w.checked[path]; pkg != nil {
		return pkg, nil
	}
	files, err := w.parse(path, 0)
	if err != nil {
		return nil, err
	}
	if isOwn(path) {
		w.dropMethods(path, files)
	}
	var errs []error
	conf := types.Config{
		IgnoreFuncBodies: true,
		Sizes:            types.SizesFor("gc", "amd64"),
		Importer: importerFunc(func(imported string) (*types.Package, error) {
			if p := w.listed[path].Imports[imported]; p != nil {
				return w.check(p.PkgPath)
			}
			return nil, errors.New("not listed")
		}),
		Error: func(err error) { errs = append(errs, err) },
	}
	pkg, _ := conf.Check(path, w.fset, files, nil)
	// A private initializer may need a dropped method; such errors matter only if they reach the API.
	for _, name := range pkg.Scope().Names() {
		if token.IsExported(name) && strings.Contains(pkg.Scope().Lookup(name).String(), "invalid type") {
			return nil, fmt.Errorf("%s.%s: %w", path, name, errors.Join(errs...))
		}
	}
	w.checked[path] = pkg
	return pkg, nil
}

// dropMethods removes the methods that nothing wants and no interface asks for. Their signatures
// would pull the module's inner types into the type data.
func (w *world) dropMethods(path string, files []*ast.File) {
	needed := map[string]bool{"Error": true, "String": true}
	for _, file := range files {
		for node := range ast.Preorder(file) {
			if iface, ok := node.(*ast.InterfaceType); ok {
				for _, method := range iface.Methods.List {
					for _, name := range method.Names {
						needed[name.Name] = true
					}
				}
			}
		}
	}
	for _, file := range files {
		file.Decls = slices.DeleteFunc(file.Decls, func(decl ast.Decl) bool {
			fn, ok := decl.(*ast.FuncDecl)
			return ok && fn.Recv != nil && !w.wanted(path, "", fn.Name.Name) && !needed[fn.Name.Name]
		})
	}
}

// compiled returns the exported objects of a package that scripts do not run from source, sorted by name.
func (w *world) compiled(path string) []types.Object {
	var objects []types.Object
	scope := w.checked[path].Scope()
	for _, name := range scope.Names() {
		obj := scope.Lookup(name)
		if w.wanted(path, w.checked[path].Name(), name) && !isGeneric(obj) && !w.inLayer[path+"."+name] {
			objects = append(objects, obj)
		}
	}
	return objects
}
