package load

import (
	"errors"
	"fmt"
	"go/ast"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"
	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/stdlib"
)

// A loader loads a script and the packages that its go.mod leads to.
type loader struct {
	program *Program
	locator
	loaded  map[string]*ssa.Package
	loading []string // the chain of imports so far
}

// Path loads a Go file, or the Go files of a directory, as package "main", together with the
// packages that it imports.
func (p *Program) Path(path string) (*ssa.Package, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	dir, names := filepath.Dir(path), []string{path}
	if info.IsDir() {
		d, err := openDirectory(path)
		if err != nil {
			return nil, err
		}
		if dir, names = path, d.matching(thisSystem(), ".go"); len(names) == 0 {
			return nil, fmt.Errorf("no Go files in %s", dir)
		}
	}
	l := &loader{program: p, loaded: map[string]*ssa.Package{}}
	if l.main, err = findModule(dir); err != nil {
		return nil, err
	}
	files, err := l.parse(names)
	if err != nil {
		return nil, err
	}
	return l.check("main", l.main, files)
}

// Importer returns what resolves imports for source that lies in dir.
func (p *Program) Importer(dir string) Importer {
	l := &loader{program: p, loaded: map[string]*ssa.Package{}}
	return func(path string) (_ *ssa.Package, err error) {
		if l.loaded[path] == nil && !p.isBuiltIn(path) {
			// The go.mod may have come or changed since the last import.
			l.found = nil
			if l.main, err = findModule(dir); err == nil && l.main.Path == "" && p.spareDir != "" {
				l.main, err = findModule(p.spareDir)
			}
			if err != nil {
				return nil, err
			}
		}
		return l.resolve(path)
	}
}

// UseModule names a directory whose go.mod an Importer is to use if its own directory lies under none.
func (p *Program) UseModule(dir string) { p.spareDir = dir }

func (p *Program) isBuiltIn(path string) bool {
	_, builtIn := stdlib.Resolve(path)
	return builtIn || p.added[path] != nil
}

func (l *loader) parse(names []string) ([]*ast.File, error) {
	files, errs := make([]*ast.File, len(names)), make([]error, len(names))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, name := range names {
		group.Go(func() error {
			var src []byte
			if src, errs[i] = ReadFile(name); errs[i] == nil {
				files[i], errs[i] = l.program.parse(name, src, os.DirFS(filepath.Dir(name)))
			}
			return nil
		})
	}
	_ = group.Wait() // the first error in the order of the files is the one to report
	for _, err := range errs {
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// check loads what the files import, and then makes a package of them.
func (l *loader) check(path string, m Module, files []*ast.File) (*ssa.Package, error) {
	foreign := m != l.main
	failed := map[string]error{}
	for _, file := range files {
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value) // the checker reports a bad path
			if failed[imported] != nil {
				continue
			}
			_, err := l.resolve(imported)
			if err == nil && !mayImport(path, m, imported) {
				err = errors.New("it is internal to another module")
			}
			failed[imported] = err
			_, placed := errors.AsType[Errors](err)
			_, refused := errors.AsType[*uninterpretable](err)
			switch at := l.program.Fset.Position(spec.Path.Pos()); {
			case placed, refused && path != "main":
				return nil, err
			case refused:
				return nil, Errors{{at, err.Error()}}
			case err != nil && foreign && !isRemote(imported):
				return nil, l.refuse("it imports " + imported + ", which scripts do not have")
			case err != nil && isRemote(imported): // the module's other packages would only say the same
				return nil, Errors{{at, fmt.Sprintf("could not import %s (%v)", imported, err)}}
			}
		}
	}
	goVersion := ""
	if m.GoVersion != "" {
		goVersion = Language(m.GoVersion)
	}
	pkg, err := l.program.interpret(path, files, goVersion, func(imported string) (*ssa.Package, error) {
		if failed[imported] != nil {
			return nil, failed[imported]
		}
		return l.resolve(imported)
	})
	if list, ok := errors.AsType[Errors](err); ok && foreign && inCache(m) {
		return nil, l.refuse(list[0].Error())
	}
	return pkg, err
}

// inCache reports whether a module is a released one, whose faults are not the user's to mend.
func inCache(m Module) bool {
	return strings.Contains(filepath.Base(m.Dir), "@v") || strings.HasSuffix(filepath.ToSlash(m.Dir), "vendor/"+m.Path)
}

// mayImport applies the rule for directories named internal. A script counts as lying at the top of its module.
func mayImport(importer string, m Module, imported string) bool {
	at := strings.LastIndex(imported+"/", "/internal/")
	if _, own := m.dirOf(imported); at < 0 || own {
		return true
	}
	if importer == "main" {
		importer = m.Path
	}
	return strings.HasPrefix(importer+"/", imported[:at+1])
}

func (l *loader) resolve(path string) (*ssa.Package, error) {
	_, own := l.main.dirOf(path)
	switch {
	case path == embedUnsafe:
		return l.program.Builtin("unsafe")
	case l.loaded[path] != nil:
		return l.loaded[path], nil
	case l.program.isBuiltIn(path), l.main.Path == "", !fs.ValidPath(path),
		!own && (l.program.config.Allow != nil || path == "C" || strings.HasPrefix(path, stdlib.Module+"/")):
		return l.program.Import(path)
	}
	if start := slices.Index(l.loading, path); start >= 0 {
		cycle := strings.Join(l.loading[start:], " imports ")
		return nil, fmt.Errorf("import cycle not allowed: %s imports %s", cycle, path)
	}
	m, err := l.locate(path)
	switch {
	case err == nil:
	case own && !isRemote(path) || own && strings.Contains(err.Error(), "go command"):
		m = l.main // for the plain word on its directory
	case !isRemote(path):
		return l.program.Import(path) // for its advice
	default:
		return nil, err
	}
	l.loading = append(l.loading, path)
	defer func() { l.loading = l.loading[:len(l.loading)-1] }()
	pkg, err := l.load(path, m)
	if err != nil {
		return nil, err
	}
	if pkg.Pkg.Name() == "main" {
		return nil, errors.New("it is a program, not an importable package")
	}
	l.loaded[path] = pkg
	return pkg, nil
}

// load loads a package of a module.
func (l *loader) load(path string, m Module) (*ssa.Package, error) {
	dir, _ := m.dirOf(path)
	d, err := openDirectory(dir)
	if err != nil {
		return nil, err
	}
	if d.needsCgo() {
		return nil, l.refuse("it uses cgo")
	}
	files, why, err := d.variantInGo(nil, l.parse)
	if list, ok := errors.AsType[Errors](err); ok && inCache(m) {
		return nil, l.refuse(list[0].Error())
	} else if err != nil {
		return nil, err
	} else if why != "" {
		return nil, l.refuse(why)
	}
	return l.check(path, m, files)
}

// An uninterpretable is a package that the go command can compile but that scripts cannot import.
type uninterpretable struct {
	chain []string // of imports, which ends with the package
	why   string
}

// refuse returns the error for the package that is being loaded.
func (l *loader) refuse(why string) error { return &uninterpretable{slices.Clone(l.loading), why} }

func (u *uninterpretable) Error() string {
	return fmt.Sprintf("package %s cannot be interpreted: %s\n\tmain imports %s\n"+
		"\tgpurepl build compiles such a program",
		u.chain[len(u.chain)-1], u.why, strings.Join(u.chain, ", which imports "))
}
