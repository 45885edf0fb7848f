package frontend

import (
	"encoding/binary"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/types"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/devlib/devmath"
	"github.com/gpurepl/gpurepl/internal/devlib/fpu"
	"github.com/gpurepl/gpurepl/internal/devlib/standard"
	"github.com/gpurepl/gpurepl/internal/devlib/support"
	"github.com/gpurepl/gpurepl/internal/script/load"
	"github.com/gpurepl/gpurepl/stdlib"
)

const (
	fpuPath      = stdlib.Module + "/internal/devlib/fpu"
	devmathPath  = stdlib.Module + "/internal/devlib/devmath"
	supportPath  = stdlib.Module + "/internal/devlib/support"
	standardPath = stdlib.Module + "/internal/devlib/standard"
)

// libraryFor maps a compiled package to the one whose source stands for it in kernels.
var libraryFor = map[string]string{"math": devmathPath, "math/bits": supportPath, stdlib.Libdevice: stdlib.Libdevice}

// A deviceLibrary builds the embedded Go source of the math and support functions. It checks only
// the declarations that a function reaches, since all of libdevice would take longer than a kernel.
type deviceLibrary struct {
	program func() *load.Program
	indexes map[string]func() sourceIndex

	mu        sync.Mutex
	functions map[[2]string]*ssa.Function
	tables    map[*ssa.Global]*ir.Var
	named     map[string]*ir.Var
}

var library = &deviceLibrary{
	program: sync.OnceValue(func() *load.Program { return load.NewProgram(load.Config{}) }),
	indexes: map[string]func() sourceIndex{
		fpuPath:          indexOnce(func() fs.FS { return fpu.Source }),
		devmathPath:      indexOnce(func() fs.FS { return devmath.Source }),
		standardPath:     indexOnce(func() fs.FS { return standard.Source }),
		supportPath:      indexOnce(func() fs.FS { return support.Source }),
		stdlib.Libdevice: indexOnce(func() fs.FS { return stdlib.Source(stdlib.Libdevice) }),
	},
	functions: map[[2]string]*ssa.Function{}, tables: map[*ssa.Global]*ir.Var{}, named: map[string]*ir.Var{},
}

// WarmUp does ahead of time what the first call of a math function would do, which takes about 2 ms.
// It is for a goroutine to run while something else, such as the driver, is starting.
func WarmUp() { library.function(stdlib.Libdevice, "Expf") }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// owns reports whether fn was built from the library's source.
func (l *deviceLibrary) owns(fn *ssa.Function) bool {
	return l.indexes[packageOf(fn)] != nil && fn.Blocks != nil && fn.Prog == l.program().SSA
}

// directive returns the rest of a function's //gpu:kind line.
func (l *deviceLibrary) directive(pkg, name, kind string) string {
	_, rest, _ := strings.Cut(l.indexes[pkg]()[name], "//gpu:"+kind)
	line, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(line)
}

func (l *deviceLibrary) hasDirective(pkg, name, kind string) bool {
	return strings.Contains(l.indexes[pkg]()[name], "//gpu:"+kind)
}

// declaration returns a compiled function that kernels can call, or nil.
func (l *deviceLibrary) declaration(pkg, name string) *ssa.Function {
	if libraryFor[pkg] == "" && standInPrefix[pkg] == "" && pkg != stdlib.GPU {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return must(l.program().Builtin(pkg)).Func(name)
}

// function returns a function with its body, or nil if the package has none of that name.
func (l *deviceLibrary) function(pkg, name string) *ssa.Function {
	l.mu.Lock()
	defer l.mu.Unlock()
	key, index := [2]string{pkg, name}, l.indexes[pkg]()
	if l.functions[key] == nil && index[name] != "" {
		l.functions[key] = l.build(pkg, index.extract(path.Base(pkg), name)).Func(name)
	}
	return l.functions[key]
}

func (l *deviceLibrary) build(pkgPath, src string) *ssa.Package {
	program := l.program()
	files := []*ast.File{must(parser.ParseFile(program.Fset, pkgPath, src, parser.SkipObjectResolution))}
	pkg := types.NewPackage(pkgPath, path.Base(pkgPath))
	info, errs := program.Check(pkg, files, "", program.Builtin)
	if i := slices.IndexFunc(errs, func(e types.Error) bool { return !e.Soft }); i >= 0 {
		panic(errs[i])
	}
	load.KeepRounding(files, info)
	initializers := info.InitOrder
	info.InitOrder = nil
	built := program.SSA.CreatePackage(pkg, files, info, false)
	for _, init := range initializers {
		name := init.Lhs[0].Name()
		if l.named[name] == nil {
			l.named[name] = constantTable(init, info)
		}
		l.tables[built.Var(name)] = l.named[name]
	}
	built.Build()
	return built
}

// table returns the constant data of one of the library's variables, or nil for any other.
func (l *deviceLibrary) table(g *ssa.Global) *ir.Var {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.tables[g]
}

// constantTable evaluates an array of 32- or 64-bit numbers.
func constantTable(init *types.Initializer, info *types.Info) *ir.Var {
	array := init.Lhs[0].Type().(*types.Array)
	size := sizes.Sizeof(array.Elem())
	table := &ir.Var{Name: init.Lhs[0].Name(), Space: ir.Global, Size: sizes.Sizeof(array), Align: size}
	for _, element := range init.Rhs.(*ast.CompositeLit).Elts {
		var bits uint64
		switch c := info.Types[element].Value; {
		case is(array.Elem(), types.IsUnsigned):
			bits, _ = constant.Uint64Val(c)
		case is(array.Elem(), types.IsInteger):
			n, _ := constant.Int64Val(c)
			bits = uint64(n)
		case size == 4:
			x, _ := constant.Float32Val(c)
			bits = uint64(math.Float32bits(x))
		default:
			x, _ := constant.Float64Val(c)
			bits = math.Float64bits(x)
		}
		table.Data = append(table.Data, binary.LittleEndian.AppendUint64(nil, bits)[:size]...)
	}
	return table
}
