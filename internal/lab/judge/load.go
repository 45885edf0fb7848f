package judge

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/script/load"
	"github.com/gpurepl/gpurepl/stdlib"
)

// load builds the submission and the checks as two packages. The checks are given the few names that
// they need from the submission, which can neither see nor shadow anything of theirs.
func (w *worker) load() (submission, checks *ssa.Package, problem *Problem) {
	starter, problem := w.check(w.job.Starter)
	if problem != nil {
		return nil, nil, broken(problem)
	}
	own, problem := w.check(w.job.Submission)
	if problem != nil {
		return nil, nil, problem
	}
	program := w.session.Program
	var files []*ast.File
	for _, f := range w.job.Checks {
		file, err := w.parse(f)
		if err != nil {
			return nil, nil, broken(err)
		}
		files = append(files, file)
	}
	pkg := types.NewPackage("main", "main")
	for _, promised := range contract(starter.pkg, files) {
		kept := own.pkg.Scope().Lookup(promised.Name())
		if !fulfils(kept, promised) {
			return nil, nil, &Problem{NotCompiled, fmt.Sprintf("%s: the check needs this declaration, as the starter had it:\n\t%s",
				w.job.Submission.Name, declaration(promised))}
		}
		pkg.Scope().Insert(kept)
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

func (w *worker) parse(f File) (*ast.File, error) {
	text, err := load.Clean(f.Name, f.Text)
	if err != nil {
		return nil, err
	}
	return load.Parse(w.session.Program.Fset, f.Name, text)
}

// A checked file has passed the type checker and the rules for submissions.
type checked struct {
	pkg   *types.Package
	files []*ast.File
	info  *types.Info
}

func (w *worker) check(f File) (*checked, *Problem) {
	if len(bytes.Trim(f.Text, "\uFEFF \t\r\n")) == 0 {
		return nil, &Problem{EmptyFile, f.Name + " is empty; was it saved?"}
	}
	file, err := w.parse(f)
	if err != nil {
		return nil, &Problem{NotCompiled, err.Error()}
	}
	program := w.session.Program
	for _, spec := range file.Imports {
		path, _ := strconv.Unquote(spec.Path.Value) // the parser has accepted it
		if _, err := program.Import(path); err != nil {
			return nil, w.forbid(spec, fmt.Sprintf("this lab does not allow importing %q, only %s", path, strings.Join(w.job.Imports, ", ")))
		}
	}
	c := &checked{pkg: types.NewPackage("main", file.Name.Name), files: []*ast.File{file}}
	var errs []types.Error
	if c.info, errs = program.Check(c.pkg, c.files, "", program.Import); len(errs) > 0 {
		return nil, &Problem{NotCompiled, program.Report(errs).Error()}
	}
	for node := range ast.Preorder(file) {
		if why := forbidden(node, c.info); why != "" {
			return nil, w.forbid(node, why)
		}
	}
	return c, nil
}

func (w *worker) forbid(node ast.Node, why string) *Problem {
	return &Problem{NotAllowed, load.Error{Pos: w.session.Program.Fset.Position(node.Pos()), Msg: why}.Error()}
}

// The parts of package gpu that reach outside the process or around the check.
var (
	forbiddenFuncs   = []string{"CompileCUDA", "Devices", "FindDevice", "Import", "LoadFile", "Profile", "Try", "Use"}
	forbiddenMethods = []string{"AddFile", "Export"} // of any type, since an interface could stand for gpu's
)

// forbidden returns why a submission may not contain node, if it may not.
func forbidden(node ast.Node, info *types.Info) string {
	if _, ok := node.(*ast.GoStmt); ok {
		return "labs do not allow goroutines, which would make a grade depend on luck"
	}
	name, _ := node.(*ast.Ident)
	switch obj := info.Uses[name].(type) {
	case *types.Builtin:
		if obj.Name() == "recover" {
			return "labs do not allow recover, which could hide a kernel's fault"
		}
	case *types.Func:
		method := obj.Signature().Recv() != nil
		if method && slices.Contains(forbiddenMethods, obj.Name()) ||
			!method && obj.Pkg().Path() == stdlib.GPU && slices.Contains(forbiddenFuncs, obj.Name()) {
			return fmt.Sprintf("labs do not allow %s, which reaches outside the check", obj.Name())
		}
	}
	return ""
}

// contract returns the starter's functions and constants, once for each time that the checks mention one.
func contract(starter *types.Package, checks []*ast.File) (objects []types.Object) {
	for _, file := range checks {
		for node := range ast.Preorder(file) {
			if name, ok := node.(*ast.Ident); ok && name != file.Name {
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
