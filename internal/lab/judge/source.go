package judge

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"unicode/utf8"

	"github.com/gpurepl/gpurepl/internal/script/load"
)

// A checked package has passed the type checker and the rules for submissions.
type checked struct {
	pkg   *types.Package
	files []*ast.File
	info  *types.Info
}

func (w *worker) parse(f File) (*ast.File, error) {
	text, err := load.Clean(f.Name, f.Text)
	if err != nil {
		return nil, err
	}
	for i, line := range bytes.Split(text, []byte("\n")) {
		if !utf8.Valid(line) {
			return nil, load.Error{
				Pos: token.Position{Filename: f.Name, Line: i + 1}, Msg: "the file is not UTF-8; save it as UTF-8",
			}
		}
	}
	return load.Parse(w.session.Program.Fset, f.Name, text)
}

// assemble type-checks the first file with those of the others that belong to it. One that declares
// a name again is a copy or another program. A file that compiles alone is not failed for what lies beside it.
func (w *worker) assemble(files []File) (*checked, *Problem) {
	if len(bytes.Trim(files[0].Text, "\uFEFF \t\r\n")) == 0 {
		return nil, &Problem{EmptyFile, files[0].Name + " is empty; was it saved?"}
	}
	first, err := w.parse(files[0])
	if err != nil {
		return nil, &Problem{NotCompiled, err.Error()}
	}
	all, own := []*ast.File{first}, declaredNames(first)
	var problem *Problem
	var leftOut string
	for _, f := range files[1:] {
		switch file, err := w.parse(f); {
		case err != nil:
			problem = &Problem{NotCompiled, err.Error()}
		case file.Name.Name != first.Name.Name:
			leftOut += fmt.Sprintf("\n(%s was left out, since it is not in package %s)", f.Name, first.Name)
		case clash(file, own) != "":
			leftOut += fmt.Sprintf("\n(%s was left out, since it declares %s again)", f.Name, clash(file, own))
		default:
			all = append(all, file)
		}
	}
	if problem == nil {
		var c *checked
		if c, problem = w.typeCheck(all); problem == nil {
			return c, nil
		}
		problem.Text += leftOut
	}
	if c, alone := w.typeCheck(all[:1]); alone == nil {
		w.besideProblem = problem
		return c, nil
	}
	return nil, problem
}

// clash returns one of the names that a file declares too, if there is one.
func clash(file *ast.File, names []string) string {
	for _, name := range declaredNames(file) {
		if slices.Contains(names, name) {
			return name
		}
	}
	return ""
}

func declaredNames(file *ast.File) (names []string) {
	for _, decl := range declarations(file) {
		if f, ok := decl.(*ast.FuncDecl); ok && f.Recv != nil {
			continue
		}
		for _, name := range namesOf(decl) {
			if name.Name != "_" && name.Name != "init" {
				names = append(names, name.Name)
			}
		}
	}
	return names
}

// declarations returns a file's functions, and the specs of its other declarations.
func declarations(file *ast.File) (list []ast.Node) {
	for _, decl := range file.Decls {
		if group, ok := decl.(*ast.GenDecl); ok {
			for _, spec := range group.Specs {
				list = append(list, spec)
			}
		} else {
			list = append(list, decl)
		}
	}
	return list
}

func namesOf(decl ast.Node) []*ast.Ident {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		return []*ast.Ident{decl.Name}
	case *ast.TypeSpec:
		return []*ast.Ident{decl.Name}
	case *ast.ValueSpec:
		return decl.Names
	}
	return nil
}

func (w *worker) typeCheck(files []*ast.File) (*checked, *Problem) {
	program := w.session.Program
	for _, file := range files {
		for _, spec := range file.Imports {
			if _, err := program.Import(importPath(spec)); err != nil || !w.job.Strict && !w.allows(importPath(spec)) {
				return nil, w.refuseImport(spec, importPath(spec))
			}
		}
	}
	c := &checked{pkg: types.NewPackage("main", files[0].Name.Name), files: files}
	var errs []types.Error
	if c.info, errs = program.Check(c.pkg, c.files, "", program.Import); len(errs) > 0 {
		return nil, &Problem{NotCompiled, program.Report(errs).Error()}
	}
	return c, nil
}

// dropPlay removes main and all that serves only it, and functions that nothing calls.
// They are the student's to play with, so no rule holds for them, and they never run.
func (c *checked) dropPlay(needed []string) {
	var all, roots []ast.Node
	homes := map[types.Object]ast.Node{}
	for _, file := range c.files {
		for _, decl := range declarations(file) {
			all = append(all, decl)
			for _, name := range namesOf(decl) {
				homes[c.info.Defs[name]] = decl
			}
		}
	}
	home := func(name string) ast.Node { return homes[c.pkg.Scope().Lookup(name)] }
	delete(homes, nil)
	play := c.reach(homes, home("main"))
	for _, decl := range all {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			if decl.Recv == nil && decl.Name.Name == "init" {
				roots = append(roots, decl)
			}
		case *ast.ValueSpec: // its initializer may do something
			if !play[decl] {
				roots = append(roots, decl)
			}
		}
	}
	for _, name := range needed {
		roots = append(roots, home(name))
	}
	kept := c.reach(homes, roots...)
	for _, file := range c.files {
		file.Decls = slices.DeleteFunc(file.Decls, func(decl ast.Decl) bool {
			group, ok := decl.(*ast.GenDecl)
			if ok && group.Tok != token.IMPORT {
				group.Specs = slices.DeleteFunc(group.Specs, func(spec ast.Spec) bool { return !kept[spec] })
			}
			return !ok && !kept[decl]
		})
	}
	c.info.InitOrder = slices.DeleteFunc(c.info.InitOrder, func(init *types.Initializer) bool {
		return !kept[homes[init.Lhs[0]]]
	})
}

// reach returns the roots and the declarations that they lead to. A type leads to its methods.
func (c *checked) reach(homes map[types.Object]ast.Node, roots ...ast.Node) map[ast.Node]bool {
	reached := map[ast.Node]bool{nil: true}
	for len(roots) > 0 {
		decl := roots[0]
		if roots = roots[1:]; reached[decl] {
			continue
		}
		reached[decl] = true
		for node := range ast.Preorder(decl) {
			name, ok := node.(*ast.Ident)
			if !ok {
				continue
			}
			roots = append(roots, homes[origin(c.info.Uses[name])])
			if t, ok := c.info.Defs[name].(*types.TypeName); ok && !t.IsAlias() {
				if named, ok := t.Type().(*types.Named); ok {
					for method := range named.Methods() {
						roots = append(roots, homes[method])
					}
				}
			}
		}
	}
	return reached
}
