// Package compiled is the kernel.Host of a program that the Go compiler has compiled:
//
//	registry (source, addresses) -> go/ssa, when first needed -> the function that a func value runs
//
// A function value is known by the name or the place of its code. What it captures, and type arguments
// that its signature does not show, are known only if gpurepl build has put a probe in it.
// Without any source the Host still describes types, which is enough for gpu.CompileSource.
package compiled

import (
	"cmp"
	"fmt"
	"go/token"
	"go/types"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/tools/go/ssa"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/gpurepl/gpurepl/internal/gpurt/value"
	"github.com/gpurepl/gpurepl/internal/kernel"
	"github.com/gpurepl/gpurepl/internal/script/load"
	"github.com/gpurepl/gpurepl/stdlib"
)

// Host implements kernel.Host. The zero value is ready for use.
type Host struct {
	// What launches read without the lock.
	mirrors sync.Map // reflect.Type to *mirror
	targets sync.Map // targetKey to *target
	globals sync.Map // *ssa.Global to unsafe.Pointer
	built   sync.Map // has the *ssa.Function that Definition has returned
	recent  recentClosures

	mu        sync.Mutex
	program   *load.Program
	sources   map[string]*source // by import path
	described map[reflect.Type]types.Type
	reflected typeutil.Map          // the reverse
	printed   typeutil.Map          // what compiledForm has searched for
	unsound   map[types.Object]bool // stand-ins for the types of packages without source
}

var _ kernel.Host = (*Host)(nil)

// lock must be held by all methods that do not say otherwise.
func (h *Host) lock() (unlock func()) {
	h.mu.Lock()
	if h.program == nil {
		h.program = load.NewProgram(load.Config{})
		h.sources = map[string]*source{}
		h.described = map[reflect.Type]types.Type{}
		h.unsound = map[types.Object]bool{}
	}
	return h.mu.Unlock
}

// A mirror is what Unbox needs to know of one type.
type mirror struct {
	typ    types.Type
	boxing value.Boxing
}

// Unbox implements kernel.Host.
func (h *Host) Unbox(v any) (types.Type, unsafe.Pointer) {
	if v == nil {
		return nil, nil
	}
	known, ok := h.mirrors.Load(reflect.TypeOf(v))
	if !ok {
		defer h.lock()()
		t := reflect.TypeOf(v)
		known, _ = h.mirrors.LoadOrStore(t, &mirror{h.describe(t), value.BoxingOf(v)})
	}
	m := known.(*mirror)
	return m.typ, m.boxing.Addr(v, new(unsafe.Pointer))
}

// Box implements kernel.Host.
func (h *Host) Box(t types.Type, p unsafe.Pointer) any {
	defer h.lock()()
	if own := h.compiledForm(t); own != nil {
		return reflect.NewAt(own, p).Elem().Interface()
	}
	return value.Box(t, p)
}

// Global implements kernel.Host.
func (h *Host) Global(g *ssa.Global) unsafe.Pointer {
	if p, ok := h.globals.Load(g); ok {
		return p.(unsafe.Pointer)
	}
	defer h.lock()()
	address := h.variable(g)
	if address != nil {
		h.globals.Store(g, address)
	}
	return address
}

func (h *Host) variable(g *ssa.Global) unsafe.Pointer {
	if g.Pkg.Prog != h.program.SSA {
		return nil
	}
	path, t := g.Pkg.Pkg.Path(), g.Type().(*types.Pointer).Elem()
	own := h.source(path)
	pointer := own.variables[g.Name()]
	for _, other := range h.sources {
		if pointer == nil {
			pointer = other.variables[path+"."+g.Name()]
		}
	}
	place := h.program.Fset.Position(g.Pos())
	switch {
	case pointer != nil && h.agree(t, reflect.TypeOf(pointer).Elem()):
		return reflect.ValueOf(pointer).UnsafePointer()
	case pointer != nil:
		panic(kernel.Refusal(fmt.Sprintf("%v: a kernel cannot use %s: %s", place, g.Name(), own.unknownLayout(t))))
	case own.generated:
		panic(kernel.Refusal(fmt.Sprintf("%v: a kernel uses %s, which %s lacks: run gpurepl generate again; "+
			"a variable of a test, or of a file with build constraints, needs gpurepl test or gpurepl build",
			place, g.Name(), generatedFile)))
	case own.builtIn && value.Size(t) == 0:
		return unsafe.Pointer(new(struct{}))
	}
	return nil
}

// Definition implements kernel.Host.
func (h *Host) Definition(fn *ssa.Function) *ssa.Function {
	if _, built := h.built.Load(fn); built {
		return fn
	}
	defer h.lock()()
	if why := h.build(fn); why != "" {
		panic(kernel.Refusal(why))
	}
	h.built.Store(fn, true)
	return fn
}

// build gives fn its body, or says why a kernel cannot run it.
func (h *Host) build(fn *ssa.Function) (why string) {
	top := outermost(fn)
	if top.Origin() != nil {
		top = top.Origin()
	}
	if top.Pkg == nil || top.Prog != h.program.SSA {
		return ""
	}
	top.Pkg.Build()
	return cmp.Or(h.source(top.Pkg.Pkg.Path()).broken[fn.Syntax()], h.assertsGuessed(fn))
}

func outermost(fn *ssa.Function) *ssa.Function {
	for fn.Parent() != nil {
		fn = fn.Parent()
	}
	return fn
}

// Generation implements kernel.Host.
func (*Host) Generation() uint64 { return 0 }

// A stack is the innermost calls of a goroutine.
type stack [16]uintptr

// places remembers where stacks leave our packages, which costs far more to work out than they do to get.
var places sync.Map

// Caller returns the innermost call from outside our own packages.
func (*Host) Caller() token.Position {
	// Each frame takes time to get, and most calls have only a few of ours.
	for _, depth := range [...]int{5, len(stack{})} {
		var calls stack
		runtime.Callers(2, calls[:depth])
		pos, ok := places.Load(calls)
		if !ok {
			pos, _ = places.LoadOrStore(calls, firstOutside(slices.Clone(calls[:depth])))
		}
		if pos := pos.(token.Position); pos.IsValid() {
			return pos
		}
	}
	return token.Position{}
}

// Position returns the place of a program counter from runtime.Callers.
func Position(pc uintptr) token.Position {
	// With another counter after it, the calls that it was inlined into are listed too.
	pcs := []uintptr{pc, 0}
	if pos := firstOutside(pcs); pos.IsValid() {
		return pos
	}
	frame, _ := runtime.CallersFrames(pcs).Next()
	return token.Position{Filename: frame.File, Line: frame.Line}
}

func firstOutside(pcs []uintptr) token.Position {
	frames := runtime.CallersFrames(pcs)
	for more := true; more; {
		var f runtime.Frame
		if f, more = frames.Next(); !isOurs(f) {
			return token.Position{Filename: f.File, Line: f.Line}
		}
	}
	return token.Position{}
}

// isOurs reports whether a call is in the runtime, or in one of our packages under either of its paths.
func isOurs(f runtime.Frame) bool {
	path, _ := splitSymbol(f.Function)
	canonical, builtIn := stdlib.Resolve(path)
	ours := builtIn && strings.HasPrefix(canonical, stdlib.Module) || strings.HasPrefix(path, runtimePath)
	return ours && !strings.HasSuffix(f.File, "_test.go")
}

const runtimePath = stdlib.Module + "/internal/gpurt"
