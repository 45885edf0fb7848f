package judge

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/stdlib"
)

// load builds the submission and the checks as two packages. The checks are given the few names that
// they need from the submission, which can neither see nor shadow anything of theirs.
func (w *worker) load() (submission, checks *ssa.Package, problem *Problem) {
	program := w.session.Program
	var files []*ast.File
	for _, f := range w.job.Checks {
		file, err := w.parse(f)
		if err != nil {
			return nil, nil, broken(err)
		}
		files = append(files, file)
	}
	starter, problem := w.admit(w.job.Starter, files)
	if problem != nil {
		return nil, nil, broken(problem)
	}
	own, problem := w.admit(w.job.Submission, files)
	if problem != nil {
		return nil, nil, problem
	}
	w.source = own
	pkg := types.NewPackage("main", "main")
	for _, promised := range contract(starter.pkg, files) {
		kept := own.pkg.Scope().Lookup(promised.Name())
		if !fulfils(kept, promised) {
			if kept == nil && w.besideProblem != nil {
				return nil, nil, w.besideProblem
			}
			return nil, nil, &Problem{NotCompiled, fmt.Sprintf("%s: the check needs this declaration, "+
				"as the starter had it:\n\t%s",
				w.job.Submission[0].Name, declaration(promised))}
		}
		if c, ok := kept.(*types.Const); pkg.Scope().Insert(kept) == nil && (!ok || c.Val().Kind() == constant.String) {
			w.entries = append(w.entries, kept.Name())
		}
	}
	submission = program.Build(own.pkg, own.files, own.info)

	// Only now is there a package "lab", so the submission cannot have imported it.
	if err := w.session.Expose("lab", symbols()); err != nil {
		return nil, nil, broken(err)
	}
	info, errs := program.Check(pkg, files, "", func(path string) (*ssa.Package, error) {
		if canonical, ok := stdlib.Resolve(path); ok {
			return program.Builtin(canonical)
		}
		return program.Import(path)
	})
	if len(errs) > 0 {
		return nil, nil, broken(program.Report(errs))
	}
	return submission, program.Build(pkg, files, info), nil
}

// admit returns what of some files is to be judged by the checks, if it keeps the rules.
func (w *worker) admit(files []File, checks []*ast.File) (*checked, *Problem) {
	c, problem := w.assemble(files)
	if problem != nil {
		return nil, problem
	}
	if w.job.Strict {
		var needed []string
		for _, obj := range contract(c.pkg, checks) {
			needed = append(needed, obj.Name())
		}
		c.dropPlay(needed)
	}
	return c, w.obeyRules(c)
}

// contract returns the starter's functions and constants, once for each time that the checks mention one.
func contract(starter *types.Package, checks []*ast.File) (objects []types.Object) {
	var own []string
	for _, file := range checks {
		own = append(own, declaredNames(file)...)
	}
	for _, file := range checks {
		for node := range ast.Preorder(file) {
			if name, ok := node.(*ast.Ident); ok && name != file.Name && !slices.Contains(own, name.Name) {
				switch obj := starter.Scope().Lookup(name.Name); obj.(type) {
				case *types.Func, *types.Const:
					objects = append(objects, obj)
				}
			}
		}
	}
	return objects
}

// fulfils reports whether a submission's declaration can stand for the starter's. A string
// constant, such as PTX, may change; any other is a size that the checks rely on.
func fulfils(kept, promised types.Object) bool {
	if promised, ok := promised.(*types.Const); ok {
		c, ok := kept.(*types.Const)
		return ok && types.Identical(c.Type(), promised.Type()) &&
			(c.Val().Kind() == constant.String || constant.Compare(c.Val(), token.EQL, promised.Val()))
	}
	f, ok := kept.(*types.Func)
	return ok && types.Identical(f.Type(), promised.Type())
}

func declaration(obj types.Object) string {
	if c, ok := obj.(*types.Const); ok {
		if c.Val().Kind() == constant.String {
			return fmt.Sprintf("const %s = `...`", c.Name())
		}
		return fmt.Sprintf("const %s = %v", c.Name(), c.Val())
	}
	return types.ObjectString(obj, func(p *types.Package) string {
		if p == obj.Pkg() {
			return ""
		}
		return p.Name()
	})
}
