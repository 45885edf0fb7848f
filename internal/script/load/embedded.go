package load

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// loadEmbedded checks the files of dir into pkg, which may already hold the package's type data.
// A generic layer reaches that data by importing its own path.
func (p *Program) loadEmbedded(
	pkg *types.Package, dir fs.FS, trim func(*token.FileSet, []*ast.File),
) (*ssa.Package, error) {
	files, err := p.parseEmbedded(pkg.Path(), dir)
	if err != nil {
		return nil, err
	}
	if trim != nil {
		trim(p.Fset, files)
	}
	var compiled []types.Object
	for _, name := range pkg.Scope().Names() {
		compiled = append(compiled, pkg.Scope().Lookup(name))
	}
	info, errs := p.Check(pkg, files, "", func(path string) (*ssa.Package, error) {
		if path == pkg.Path() {
			return &ssa.Package{Pkg: pkg}, nil
		}
		return p.Builtin(path)
	})
	// A package without its bodies may have unused imports.
	if errs = slices.DeleteFunc(errs, func(e types.Error) bool { return e.Soft }); len(errs) > 0 {
		return nil, fmt.Errorf("built with stale type data; run go generate ./stdlib: %v", p.Report(errs))
	}
	// Initializers call those of their imports, and type data mentions packages that are not loaded.
	pkg.SetImports(nil)
	KeepRounding(files, info)
	built := p.SSA.CreatePackage(pkg, append(files, Declare(info, compiled)), info, true)
	built.Build()
	return built, nil
}

func (p *Program) parseEmbedded(pkgPath string, dir fs.FS) ([]*ast.File, error) {
	names, err := goFiles(dir)
	if err != nil {
		return nil, err
	}
	var files []*ast.File
	for _, name := range names {
		src, err := fs.ReadFile(dir, name)
		if err != nil {
			return nil, err
		}
		const mode = parser.ParseComments | parser.SkipObjectResolution
		file, err := parser.ParseFile(p.Fset, path.Join(pkgPath, name), src, mode)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

// goFiles returns the files of dir that the Go command would build on this system.
func goFiles(dir fs.FS) ([]string, error) {
	entries, err := fs.ReadDir(dir, ".")
	if err != nil {
		return nil, err
	}
	system := thisSystem()
	system.OpenFile = func(name string) (io.ReadCloser, error) { return dir.Open(name) }
	var names []string
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			continue
		}
		// The parser reports a broken file better than MatchFile does.
		if ok, err := system.MatchFile("", name); ok || err != nil {
			names = append(names, name)
		}
	}
	return names, nil
}

// dropCompiledBodies keeps only the bodies that are lowered or compiled for a device: those of generic
// functions, those in files named kernel_*.go, and those of the unexported functions that these mention.
// The other unexported functions go altogether.
func dropCompiledBodies(fset *token.FileSet, files []*ast.File) {
	var kept []ast.Node
	dropped := map[string]map[*ast.FuncDecl]*ast.BlockStmt{}
	for _, file := range files {
		forKernels := strings.HasPrefix(path.Base(fset.File(file.Pos()).Name()), "kernel_")
		for _, decl := range file.Decls {
			fn, ok := decl.(*ast.FuncDecl)
			switch {
			case !ok:
				kept = append(kept, namesFunctions(decl)...)
			case fn.Body == nil:
			case forKernels || isGeneric(fn):
				kept = append(kept, fn.Body)
			default:
				if dropped[fn.Name.Name] == nil {
					dropped[fn.Name.Name] = map[*ast.FuncDecl]*ast.BlockStmt{}
				}
				dropped[fn.Name.Name][fn], fn.Body = fn.Body, nil
			}
		}
	}
	for i := 0; i < len(kept); i++ {
		for node := range ast.Preorder(kept[i]) {
			if id, ok := node.(*ast.Ident); ok && !id.IsExported() {
				for fn, body := range dropped[id.Name] {
					fn.Body = body
					kept = append(kept, body)
				}
				delete(dropped, id.Name)
			}
		}
	}
	for _, file := range files {
		file.Decls = slices.DeleteFunc(file.Decls, func(decl ast.Decl) bool {
			fn, ok := decl.(*ast.FuncDecl)
			return ok && !fn.Name.IsExported() && dropped[fn.Name.Name][fn] != nil
		})
		dropUnusedImports(file)
	}
}

// namesFunctions returns the parts of a declaration that may need a function or a method: initializers
// and the names of interfaces' methods.
func namesFunctions(decl ast.Decl) (parts []ast.Node) {
	for node := range ast.Preorder(decl) {
		switch node.(type) {
		case *ast.ValueSpec, *ast.InterfaceType:
			parts = append(parts, node)
		}
	}
	return parts
}

// dropUnusedImports saves loading the packages that only dropped bodies used.
func dropUnusedImports(file *ast.File) {
	qualifiers := map[string]bool{}
	for node := range ast.Preorder(file) {
		if sel, ok := node.(*ast.SelectorExpr); ok {
			if id, ok := sel.X.(*ast.Ident); ok {
				qualifiers[id.Name] = true
			}
		}
	}
	for _, decl := range file.Decls {
		if decl, ok := decl.(*ast.GenDecl); ok && decl.Tok == token.IMPORT {
			decl.Specs = slices.DeleteFunc(decl.Specs, func(spec ast.Spec) bool {
				imported := spec.(*ast.ImportSpec)
				return imported.Name == nil && !qualifiers[PackageName(strings.Trim(imported.Path.Value, `"`))]
			})
		}
	}
}

// PackageName returns the name of the built-in package with an import path.
func PackageName(importPath string) string { return path.Base(strings.TrimSuffix(importPath, "/v2")) }

// isGeneric reports whether fn has type parameters of its own or from its receiver.
func isGeneric(fn *ast.FuncDecl) bool {
	if fn.Recv != nil {
		for node := range ast.Preorder(fn.Recv) {
			switch node.(type) {
			case *ast.IndexExpr, *ast.IndexListExpr:
				return true
			}
		}
	}
	return fn.Type.TypeParams != nil
}
