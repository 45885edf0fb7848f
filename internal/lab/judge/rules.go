package judge

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/gpurepl/gpurepl/internal/script/load"
	"github.com/gpurepl/gpurepl/internal/sim/report"
	"github.com/gpurepl/gpurepl/stdlib"
)

// obeyRules returns the first thing in c that a submission may not contain.
func (w *worker) obeyRules(c *checked) *Problem {
	for _, file := range c.files {
		for node := range ast.Preorder(file) {
			if path := usedImport(node, c.info); path != "" && !w.allows(path) {
				return w.refuseImport(node, path)
			}
			if why := w.forbidden(node, c.info); why != "" {
				return w.forbid(node, why)
			}
		}
	}
	return nil
}

// usedImport returns the path of the package that node names, or that it imports without a name.
func usedImport(node ast.Node, info *types.Info) string {
	switch node := node.(type) {
	case *ast.ImportSpec:
		if node.Name != nil && (node.Name.Name == "_" || node.Name.Name == ".") {
			return importPath(node)
		}
	case *ast.Ident:
		if name, ok := info.Uses[node].(*types.PkgName); ok {
			return name.Imported().Path()
		}
	}
	return ""
}

func importPath(spec *ast.ImportSpec) string {
	path, _ := strconv.Unquote(spec.Path.Value) // the parser has accepted it
	return path
}

func (w *worker) allows(path string) bool {
	wanted, known := stdlib.Resolve(path)
	return known && slices.ContainsFunc(w.job.Imports, func(allowed string) bool {
		canonical, _ := stdlib.Resolve(allowed)
		return canonical == wanted
	})
}

func (w *worker) refuseImport(node ast.Node, path string) *Problem {
	why := fmt.Sprintf("this lab does not allow importing %q, only %s",
		strings.TrimPrefix(path, stdlib.Module+"/stdlib/"), strings.Join(w.job.Imports, ", "))
	if _, known := stdlib.Resolve(path); known && w.job.Strict {
		why += "; main, and what only main uses, may use any package"
	}
	return w.forbid(node, why)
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
func (w *worker) forbidden(node ast.Node, info *types.Info) string {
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
		if method && w.job.Strict && obj.Name() == "Mapped" {
			return "labs do not allow Mapped, by which the host could do the device's work unseen"
		}
		if method && slices.Contains(forbiddenMethods, obj.Name()) ||
			!method && obj.Pkg().Path() == stdlib.GPU && slices.Contains(forbiddenFuncs, obj.Name()) {
			return fmt.Sprintf("labs do not allow %s, which reaches outside the check", obj.Name())
		}
	}
	return ""
}

// tables returns those of a launch's arrays that CUDA C would keep in constant memory:
// the submission's package-level variables that the kernel only reads.
func (w *worker) tables(arrays, ofCase []report.Array) []report.Array {
	const constantMemory = 64 << 10
	return slices.DeleteFunc(slices.Clone(arrays), func(a report.Array) bool {
		name, _, _ := strings.Cut(strings.ReplaceAll(a.Name, "[", "."), ".")
		v, ok := w.source.pkg.Scope().Lookup(name).(*types.Var)
		if !ok || !a.ReadOnly || a.Len*a.ElemSize > constantMemory {
			return true
		}
		_, onDevice := v.Type().Underlying().(*types.Pointer)
		return onDevice || slices.ContainsFunc(ofCase, func(own report.Array) bool { return own.Holds(a.Addr) })
	})
}
