package load

import (
	"bytes"
	"errors"
	"fmt"
	"go/ast"
	"go/version"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"
	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/stdlib"
)

// A module loads a script and the packages under its go.mod.
type module struct {
	program   *Program
	dir       string // of go.mod, as seen from the current directory
	path      string // empty without a go.mod
	goVersion string
	loaded    map[string]*ssa.Package
	loading   []string // the chain of imports so far
}

// Path loads a Go file, or the Go files of a directory, as package "main", together with the
// packages that it imports from its own module.
func (p *Program) Path(path string) (*ssa.Package, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	dir, names := filepath.Dir(path), []string{path}
	if info.IsDir() {
		dir = path
		if names, err = directory(dir); err != nil {
			return nil, err
		}
	}
	m := &module{program: p, loaded: map[string]*ssa.Package{}}
	if err := m.find(dir); err != nil {
		return nil, err
	}
	return m.load("main", names)
}

// Importer returns what resolves imports for source that lies in dir.
func (p *Program) Importer(dir string) Importer {
	m := &module{program: p, loaded: map[string]*ssa.Package{}}
	find := sync.OnceValue(func() error { return m.find(dir) })
	return func(path string) (*ssa.Package, error) {
		if _, builtin := stdlib.Resolve(path); !builtin && p.added[path] == nil {
			if err := find(); err != nil {
				return nil, err
			}
		}
		return m.resolve(path)
	}
}

// find reads the go.mod in or above dir, if there is one.
func (m *module) find(dir string) error {
	for ; ; dir = filepath.Join(dir, "..") {
		name := filepath.Join(dir, "go.mod")
		if data, err := os.ReadFile(name); err == nil {
			mod, err := modfile.ParseLax(name, bytes.TrimPrefix(data, []byte("\uFEFF")), nil)
			if err != nil {
				return err
			}
			if mod.Module == nil {
				return fmt.Errorf("%s: no module line", name)
			}
			m.dir, m.path = dir, mod.Module.Mod.Path
			if mod.Go != nil {
				m.goVersion = version.Lang("go" + mod.Go.Version)
			}
			return nil
		}
		if abs, err := filepath.Abs(dir); err != nil || abs == filepath.Dir(abs) {
			return err
		}
	}
}

// directory returns the paths of a package's files.
func directory(dir string) ([]string, error) {
	names, err := goFiles(os.DirFS(dir), func(name string) (io.ReadCloser, error) {
		src, err := ReadFile(filepath.Join(dir, name))
		if err == nil {
			src, err = Clean(name, src)
		}
		return io.NopCloser(bytes.NewReader(src)), err
	})
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("%s: %w", dir, failure.Err)
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("no Go files in %s", dir)
	}
	for i, name := range names {
		names[i] = filepath.Join(dir, name)
	}
	return names, nil
}

func (m *module) load(path string, names []string) (*ssa.Package, error) {
	var files []*ast.File
	for _, name := range names {
		src, err := ReadFile(name)
		if err != nil {
			return nil, err
		}
		file, err := m.program.parse(name, src, os.DirFS(filepath.Dir(name)))
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	// Imports are loaded first, so that their faults are reported as they are.
	for _, file := range files {
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value) // the checker reports a bad path
			_, err := m.resolve(imported)
			if inner, ok := errors.AsType[Errors](err); ok {
				return nil, inner
			}
		}
	}
	return m.program.interpret(path, files, m.goVersion, m.resolve)
}

func (m *module) resolve(path string) (*ssa.Package, error) {
	rest, under := strings.CutPrefix(path+"/", m.path+"/")
	if _, builtin := stdlib.Resolve(path); builtin || m.program.added[path] != nil || !under || m.path == "" || !fs.ValidPath(path) {
		return m.program.Import(path)
	}
	if pkg := m.loaded[path]; pkg != nil {
		return pkg, nil
	}
	if start := slices.Index(m.loading, path); start >= 0 {
		return nil, fmt.Errorf("import cycle not allowed: %s imports %s", strings.Join(m.loading[start:], " imports "), path)
	}
	names, err := directory(filepath.Join(m.dir, filepath.FromSlash(rest)))
	if err != nil {
		return nil, err
	}
	m.loading = append(m.loading, path)
	defer func() { m.loading = m.loading[:len(m.loading)-1] }()
	pkg, err := m.load(path, names)
	if err != nil {
		return nil, err
	}
	if pkg.Pkg.Name() == "main" {
		return nil, errors.New("it is a program, not an importable package")
	}
	m.loaded[path] = pkg
	return pkg, nil
}
