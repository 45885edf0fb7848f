// Package rewrite adds to a Go file what lets a compiled program launch its functions:
//
//	a file -> the same with probes, and a registration of its source -> go build -overlay
//
// It works on syntax alone, so it needs no other file. It only inserts text within lines, and
// line directives keep the columns, so errors and stack traces show the user's own positions.
package rewrite

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gpurepl/gpurepl/internal/script/load"
	"github.com/gpurepl/gpurepl/stdlib"
)

// The packages that rewritten files import.
const (
	GeneratedPath = stdlib.GPU + "/generated"
	IteratorsPath = GeneratedPath + "/iterators"
	processPath   = GeneratedPath + "/process"
)

// A File is a parsed Go file.
type File struct {
	name   string
	text   []byte
	fset   *token.FileSet
	syntax *ast.File
	fault  error // a syntax error after its imports
}

// Parse parses a file, whose name must be absolute. It fails only if even the imports are unreadable.
func Parse(name string, text []byte) (*File, error) {
	f := &File{name: name, text: text, fset: token.NewFileSet()}
	var err error
	if f.syntax, err = parser.ParseFile(f.fset, name, text, parser.ParseComments); err != nil {
		f.fault = err
		f.syntax, err = parser.ParseFile(f.fset, name, text, parser.ImportsOnly)
	}
	return f, err
}

// Fault returns the file's syntax errors, or nil.
func (f *File) Fault() error { return f.fault }

// Options say what a file is to get. They are the same with coverage and without.
type Options struct {
	Part      int   // the file's number within its package
	Registers []int // the files that this one registers, since it is the first of them
	GoVersion string
	Probed    []string // the generic functions and methods that get probes

	// Variables are those of the standard library that the file uses, from "io.EOF" to their import path.
	Variables map[string]string

	// In a package with assembly, kernels take the variant in Go, as scripts do.
	Variant  map[string]string // its files that are not compiled, by name
	HostOnly bool              // this file is not among its files

	BuiltIn  bool // its source is in every program already
	Own      bool // it is the user's: it ends the program and its tests as a script would
	Assembly bool // its package has assembly, which functions without bodies may stand for
}

// Rewrite returns the new text of the file. The source is what the program is to hold for it.
func (f *File) Rewrite(source []byte, o Options) []byte {
	r := &rewriter{File: f, Options: o}
	r.canonicalImports()
	if f.fault != nil { // the compiler will say so
		return r.apply()
	}
	r.probes()
	keepsImport := r.iterators()
	if o.Own {
		r.process()
		r.scriptLiberties()
	}
	r.insert(f.syntax.Name.End(), fmt.Sprintf("; import _gpurepl %q", GeneratedPath))
	r.register()
	return slices.Concat(r.apply(), r.contents(source), []byte(keepsImport))
}

// Rewritten reports whether text has been through Rewrite.
func Rewritten(text []byte) bool {
	return bytes.Contains(text, []byte("\nfunc ("+partPrefix)) &&
		bytes.Contains(text, []byte(strconv.Quote(GeneratedPath)))
}

type rewriter struct {
	*File
	Options
	edits []edit
}

// An edit puts text in the place of what lies between two positions on one line.
type edit struct {
	from, to token.Pos
	text     string
}

func (r *rewriter) insert(at token.Pos, text string) { r.edits = append(r.edits, edit{at, at, text}) }

func (r *rewriter) replace(n ast.Node, text string) {
	r.edits = append(r.edits, edit{n.Pos(), n.End(), text})
}

func (r *rewriter) apply() []byte {
	slices.SortStableFunc(r.edits, func(a, b edit) int { return cmp.Compare(a.from, b.from) })
	out := fmt.Appendf(nil, "//line %s:1:1\n", r.name)
	done := 0
	for _, e := range r.edits {
		out = append(append(out, r.text[done:r.fset.Position(e.from).Offset]...), e.text...)
		rest := r.fset.Position(e.to)
		if done = rest.Offset; rest.Column > 0 {
			out = fmt.Appendf(out, "/*line :%d:%d*/", rest.Line, rest.Column)
		}
	}
	return append(out, r.text[done:]...)
}

func importPath(spec *ast.ImportSpec) string {
	unquoted, _ := strconv.Unquote(spec.Path.Value) // the parser has accepted it
	return unquoted
}

// canonicalImports replaces short paths such as "gpu".
func (r *rewriter) canonicalImports() {
	for _, spec := range r.syntax.Imports {
		if canonical, ok := stdlib.Resolve(importPath(spec)); ok && canonical != importPath(spec) {
			r.replace(spec.Path, strconv.Quote(canonical))
		}
	}
}

// imported returns the path of the package that an expression names, or nothing.
// A package from elsewhere than the standard library is taken to be named as its path ends.
func (f *File) imported(e ast.Expr) string {
	id, ok := e.(*ast.Ident)
	if !ok || declarationOf(id) != nil {
		return ""
	}
	for _, spec := range f.syntax.Imports {
		name := path.Base(strings.TrimSuffix(importPath(spec), "/v2"))
		if spec.Name != nil {
			name = spec.Name.Name
		}
		if name == id.Name {
			return importPath(spec)
		}
	}
	return ""
}

// selects returns a name such as "os.Exit" for an expression that selects from a package, with its path.
func (f *File) selects(e ast.Expr) string {
	if sel, ok := e.(*ast.SelectorExpr); ok && f.imported(sel.X) != "" {
		return f.imported(sel.X) + "." + sel.Sel.Name
	}
	return ""
}

// scriptLiberties makes Go of what only scripts may do.
func (r *rewriter) scriptLiberties() {
	if load.HasDirective(r.syntax, "//go:embed") {
		r.insert(r.syntax.Name.End(), `; import _ "embed"`)
	}
	if r.Assembly || load.HasDirective(r.syntax, "//go:linkname") {
		return
	}
	for _, decl := range r.syntax.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && fn.Body == nil {
			message := fn.Name.Name + " has no body, so only a linked kernel can call it"
			r.insert(fn.End(), fmt.Sprintf(" { panic(%q) }", message))
		}
	}
}
