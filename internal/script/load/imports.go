package load

import (
	"bytes"
	"errors"
	"fmt"
	"go/types"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/stdlib"
)

// Import returns a package as a script that imports it sees it.
func (p *Program) Import(path string) (*ssa.Package, error) {
	if pkg := p.added[path]; pkg != nil {
		return pkg, nil
	}
	canonical, ok := stdlib.Resolve(path)
	switch {
	case !ok:
		return nil, p.notFound(path)
	case p.config.Allow != nil && !p.config.Allow(canonical):
		return nil, fmt.Errorf("not allowed here; the allowed packages are %s", strings.Join(p.Importable(), ", "))
	}
	return p.Builtin(canonical)
}

// Add makes a compiled package importable, whatever Config.Allow says.
func (p *Program) Add(pkg *types.Package) error {
	if _, builtin := stdlib.Resolve(pkg.Path()); builtin || p.added[pkg.Path()] != nil {
		return fmt.Errorf("there is already a package %q", pkg.Path())
	}
	p.added[pkg.Path()] = p.SSA.CreatePackage(pkg, nil, nil, true)
	return nil
}

// Importable returns the import paths that scripts may use: the added ones, this module's, then the standard ones.
func (p *Program) Importable() []string {
	paths := slices.Sorted(maps.Keys(p.added))
	for _, path := range append(stdlib.Own(), stdlib.Standard()...) {
		if canonical, _ := stdlib.Resolve(path); p.config.Allow == nil || p.config.Allow(canonical) {
			paths = append(paths, path)
		}
	}
	return paths
}

func (p *Program) notFound(wanted string) error {
	if wanted == "C" {
		return errors.New("cgo is not available in scripts; package gpu loads PTX and gpu/cu calls the driver")
	}
	for _, known := range p.Importable() {
		if strings.EqualFold(path.Base(known), path.Base(wanted)) &&
			(!isRemote(wanted) || strings.HasPrefix(wanted, stdlib.Module)) {
			return fmt.Errorf("no such package; did you mean %q?", known)
		}
	}
	if isRemote(wanted) && !strings.HasPrefix(wanted, stdlib.Module) && p.config.Allow == nil {
		return fmt.Errorf("no go.mod here requires it: run go mod init and go get %s, "+
			"or at the prompt :get %[1]s", wanted)
	}
	return fmt.Errorf("not available; scripts can import most of the standard library, "+
		"%s and the modules of their go.mod",
		strings.Join(stdlib.Own(), ", "))
}

// Builtin returns the package with a canonical path, even one that scripts may not import.
func (p *Program) Builtin(path string) (*ssa.Package, error) {
	if pkg := p.builtin[path]; pkg != nil {
		return pkg, nil
	}
	pkg, err := p.loadBuiltin(path)
	if err != nil {
		return nil, err
	}
	p.builtin[path] = pkg
	return pkg, nil
}

func (p *Program) loadBuiltin(path string) (*ssa.Package, error) {
	if path == "unsafe" {
		return p.SSA.CreatePackage(types.Unsafe, nil, nil, true), nil
	}
	data, needs := stdlib.TypeData(path)
	dir := stdlib.Source(path)
	if data == nil {
		if dir == nil {
			return nil, errors.New("not in this build")
		}
		p.types[path] = types.NewPackage(path, "")
		if stdlib.Interpreted(path) {
			return p.loadEmbedded(p.types[path], dir, nil)
		}
		return p.loadEmbedded(p.types[path], dir, dropCompiledBodies)
	}
	// The decoder reuses the objects that it finds in a package's scope, so generic types and
	// this system's constants are put there first.
	for _, needed := range needs {
		if _, err := p.Builtin(needed); err != nil {
			return nil, err
		}
	}
	stdlib.DeclarePlatformConstants(p.types, path)
	pkg, err := gcexportdata.Read(bytes.NewReader(data), p.Fset, p.types, path)
	if err != nil {
		return nil, err
	}
	if dir != nil && path != stdlib.Libdevice {
		return p.loadEmbedded(pkg, dir, nil)
	}
	return p.SSA.CreatePackage(pkg, nil, nil, true), nil
}

// isRemote reports whether an import path starts with the name of a host.
func isRemote(importPath string) bool {
	host, _, _ := strings.Cut(importPath, "/")
	return strings.Contains(strings.Trim(host, "."), ".")
}
