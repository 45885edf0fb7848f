// Package load reads Go source into go/ssa, for the interpreter and the kernel compiler:
//
//	files, entries -> go/parser -> go/types (imports from package stdlib) -> go/ssa
//
// It needs no Go installation. A package in a Program is of one of three kinds:
//
//   - interpreted: the script and the packages of modules, with all their bodies;
//   - compiled: type data only;
//   - hybrid: compiled, but for the generic declarations, what they call and what kernels call,
//     which have bodies.
package load

import (
	"go/ast"
	"go/token"
	"go/types"
	"runtime"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/script/statements"
)

// Config says what a Program may import. The zero value allows all of package stdlib.
type Config struct {
	// Allow, if set, is asked with the canonical path of each built-in package that a script imports.
	Allow func(path string) bool
}

// A Program is a growing set of packages. Its methods must not be called concurrently.
type Program struct {
	Fset *token.FileSet
	SSA  *ssa.Program
	// Statements has what a debugger needs of the interpreted packages.
	Statements statements.Table

	config      Config
	types       map[string]*types.Package // by path; also those that type data only mentions
	builtin     map[string]*ssa.Package   // by canonical path
	added       map[string]*ssa.Package   // the embedder's, by import path
	interpreted map[*ssa.Package]bool
	spareDir    string // has the go.mod of source that lies under none
}

// NewProgram returns a program with no packages.
func NewProgram(config Config) *Program {
	fset := token.NewFileSet()
	return &Program{
		Fset:        fset,
		SSA:         ssa.NewProgram(fset, ssa.InstantiateGenerics),
		config:      config,
		types:       map[string]*types.Package{},
		builtin:     map[string]*ssa.Package{},
		added:       map[string]*ssa.Package{},
		interpreted: map[*ssa.Package]bool{},
	}
}

// Source loads one file's text in a program of its own.
func Source(filename, src string) (*ssa.Package, error) {
	return NewProgram(Config{}).File(filename, src)
}

// File loads the text of a one-file package, and does not touch the file system.
// Errors in the text are returned as Errors.
func (p *Program) File(filename, src string) (*ssa.Package, error) {
	file, err := p.parse(filename, []byte(src), nil)
	if err != nil {
		return nil, err
	}
	return p.interpret("main", []*ast.File{file}, "", p.Import)
}

// Interpreted reports whether pkg is the user's own, so that its variables and initializer are lowered.
func (p *Program) Interpreted(pkg *ssa.Package) bool { return p.interpreted[pkg] }

// interpret checks and builds a package of the user's.
func (p *Program) interpret(path string, files []*ast.File, goVersion string, imports Importer) (*ssa.Package, error) {
	pkg := types.NewPackage(path, files[0].Name.Name)
	info, errs := p.Check(pkg, files, goVersion, imports)
	if len(errs) > 0 {
		return nil, p.Report(errs)
	}
	return p.Build(pkg, files, info), nil
}

// An Importer resolves the imports of a package.
type Importer func(path string) (*ssa.Package, error)

// Import implements types.Importer.
func (f Importer) Import(path string) (*types.Package, error) {
	pkg, err := f(path)
	if err != nil {
		return nil, err
	}
	return pkg.Pkg, nil
}

// Sizes gives the layout of types, which is the same on the host and the device.
var Sizes = types.SizesFor("gc", runtime.GOARCH)

// NewInfo returns a record of all that go/ssa needs from the type checker.
func NewInfo() *types.Info {
	return &types.Info{
		Types:        map[ast.Expr]types.TypeAndValue{},
		Defs:         map[*ast.Ident]types.Object{},
		Uses:         map[*ast.Ident]types.Object{},
		Implicits:    map[ast.Node]types.Object{},
		Instances:    map[*ast.Ident]types.Instance{},
		Selections:   map[*ast.SelectorExpr]*types.Selection{},
		Scopes:       map[ast.Node]*types.Scope{},
		FileVersions: map[*ast.File]string{},
	}
}

// Check type-checks files into pkg, whose scope may already hold objects.
func (p *Program) Check(
	pkg *types.Package, files []*ast.File, goVersion string, imports Importer,
) (info *types.Info, errs []types.Error) {
	info = NewInfo()
	p.CheckInto(info, pkg, files, goVersion, imports, func(e types.Error) { errs = append(errs, e) })
	return info, errs
}

// CheckInto is Check that reports each error when it is found.
func (p *Program) CheckInto(
	info *types.Info, pkg *types.Package, files []*ast.File, goVersion string,
	imports Importer, report func(types.Error),
) {
	conf := types.Config{
		GoVersion: goVersion,
		Importer:  imports,
		Sizes:     Sizes,
		Error: func(err error) {
			// A function without a body stands for one in PTX, as in Go it stands for one in assembly.
			if e, ok := err.(types.Error); ok && e.Msg != "missing function body" {
				report(e)
			}
		},
	}
	_ = types.NewChecker(&conf, p.Fset, pkg, info).Files(files) // conf.Error has seen every error
}

// Build makes an interpreted package from what Check has accepted.
func (p *Program) Build(pkg *types.Package, files []*ast.File, info *types.Info) *ssa.Package {
	KeepRounding(files, info)
	built := p.SSA.CreatePackage(pkg, files, info, false)
	built.SetDebugMode(true)
	built.Build()
	p.Statements.Take(built, files)
	p.interpreted[built] = true
	return built
}

// Declare returns a file that makes go/ssa create package members for objects that have no
// declaration of their own, and records it in info.
func Declare(info *types.Info, objects []types.Object) *ast.File {
	file := &ast.File{}
	for _, obj := range objects {
		name := ast.NewIdent(obj.Name())
		info.Defs[name] = obj
		var decl ast.Decl
		switch obj.(type) {
		case *types.Func:
			decl = &ast.FuncDecl{Name: name, Type: &ast.FuncType{}}
		case *types.Var:
			decl = &ast.GenDecl{Tok: token.VAR, Specs: []ast.Spec{&ast.ValueSpec{Names: []*ast.Ident{name}}}}
		case *types.Const:
			decl = &ast.GenDecl{Tok: token.CONST, Specs: []ast.Spec{&ast.ValueSpec{Names: []*ast.Ident{name}}}}
		default:
			decl = &ast.GenDecl{Tok: token.TYPE, Specs: []ast.Spec{&ast.TypeSpec{Name: name}}}
		}
		file.Decls = append(file.Decls, decl)
	}
	return file
}
