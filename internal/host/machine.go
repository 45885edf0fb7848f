package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/types"
	"io"
	"reflect"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host/abi"
	"github.com/gpurepl/gpurepl/internal/host/typemap"
	"github.com/gpurepl/gpurepl/internal/system/bug"
)

// Config says what a Machine runs.
type Config struct {
	// Program must instantiate generics. Packages may be added to it at any time.
	Program *ssa.Program
	// Symbols returns the compiled symbols of a package in yaegi's convention: a function's
	// value, a variable's addressable value, a nil pointer to a type. The key "T.M" replaces a
	// compiled method. It returns nil for a script's own package. Any other is a library: what
	// has no symbol is lowered from its source and hidden from stacks, and its init is not run.
	Symbols func(path string) map[string]reflect.Value
	// Lower translates a function, when that is first called.
	Lower func(Linker, *ssa.Function) *Body
	// Native, if not nil, compiles what turns out hot.
	Native Compiler
	// Threshold, if not 0, is the heat at which it does, for tests: 1 leaves nothing to the interpreter.
	Threshold int
	// Stderr gets the output of print and println.
	Stderr io.Writer
	// Report, if not nil, gets the failure of a goroutine that has outlived the call that started it.
	Report func(error)
}

// A Machine holds the state of one session's host code. It is safe for use from several goroutines.
//
// The methods that run code return a *Panic, a *Fatal or an *Exit for the ways in which a Go
// program ends, and the context's cause once that is cancelled. Each of these stops all the
// goroutines that the call has started. After a normal return they go on.
type Machine struct {
	config    Config
	id        uint64
	threshold int32
	printing  sync.Mutex // guards config.Stderr

	mu         sync.Mutex // guards types, functions, methods and all lowering
	types      *typemap.Map
	functions  map[*ssa.Function]*function
	methods    []*method
	native     nativeCode
	hasEntries bool // FuncValue has been called

	globals       sync.Map // *ssa.Global to unsafe.Pointer
	compiledNames sync.Map // compiled function value to string
	generation    atomic.Uint64
	outdated      outdatedTypes

	threads       sync.Map // *abi.Goroutine to *thread
	recentThreads [64]atomic.Pointer[thread]
	lastThread    atomic.Int64
	foreground    atomic.Pointer[job]
	closed        atomic.Bool
	liveness      liveness
	counters      counters
}

// ErrClosed is the error of running anything on a closed Machine.
var ErrClosed = errors.New("the session is closed")

var lastMachine atomic.Uint64

// New returns a Machine that has run nothing.
func New(c Config) *Machine {
	if c.Stderr == nil {
		c.Stderr = io.Discard
	}
	m := &Machine{config: c, id: lastMachine.Add(1), functions: map[*ssa.Function]*function{}}
	m.threshold = int32(cmp.Or(c.Threshold, usualThreshold))
	m.native.epoch.Store(new(epoch))
	m.types = typemap.New(c.Symbols, m.bindMethod)
	return m
}

// Run initializes a main package and calls its main function.
func (m *Machine) Run(ctx context.Context, pkg *ssa.Package) error {
	var steps []*function
	err := m.locked(func() {
		for _, imported := range m.initOrder(pkg.Pkg) {
			steps = append(steps, m.function(pkg.Prog.Package(imported).Func("init")))
		}
		for _, name := range []string{"init", "main"} {
			fn := pkg.Func(name)
			if fn == nil {
				panic(fmt.Errorf("function %s is undeclared in package %s", name, pkg.Pkg.Name()))
			}
			steps = append(steps, m.function(fn))
		}
	})
	if err != nil {
		return err
	}
	return m.await(ctx, func(root *Activation) {
		for _, f := range steps {
			if !*root.failed {
				f.call(root, &callSite{}, nil, nil)
			}
		}
	})
}

// Call calls fn on a new goroutine and returns its results.
func (m *Machine) Call(ctx context.Context, fn *ssa.Function, args ...reflect.Value) ([]reflect.Value, error) {
	f, err := m.FuncValue(fn)
	if err != nil {
		return nil, err
	}
	var results []reflect.Value
	if err := m.Do(ctx, func() { results = f.Call(args) }); err != nil {
		return nil, err
	}
	return results, nil
}

// Do calls compiled code as Call calls a script's function.
func (m *Machine) Do(ctx context.Context, f func()) error {
	return m.await(ctx, func(*Activation) { f() })
}

// FuncValue returns fn as a Go function.
func (m *Machine) FuncValue(fn *ssa.Function) (v reflect.Value, err error) {
	err = m.locked(func() {
		m.hasEntries = true
		v = reflect.ValueOf(abi.Any{Type: m.funcType(fn), Data: m.funcValue(fn)}.Value())
	})
	return v, err
}

// Variable returns a package-level variable, addressable.
func (m *Machine) Variable(g *ssa.Global) (v reflect.Value, err error) {
	err = m.locked(func() { v = m.types.Of(pointee(g.Type())).At(m.global(g)) })
	return v, err
}

// Type returns the runtime type of t.
func (m *Machine) Type(t types.Type) (rt reflect.Type, err error) {
	err = m.locked(func() { rt = m.types.Of(t).Reflect() })
	return rt, err
}

// Redefine makes every later call of old, by name or through a value, a call of next.
func (m *Machine) Redefine(old, next *ssa.Function) error {
	return m.locked(func() {
		if was, is := old.Signature, next.Signature; !types.Identical(was, is) || !sameReceiver(was.Recv(), is.Recv()) {
			panic(fmt.Errorf("cannot replace %s: its type would change", old.Name()))
		}
		f := m.function(old)
		if other := m.functions[next]; other != nil && other != f {
			f.aliases = append(f.aliases, other)
		}
		m.functions[next] = f
		for _, each := range append([]*function{f}, f.aliases...) {
			each.source.Store(next)
			each.code.Store(nil)
			each.version.Add(1)
		}
		m.retireNative()
		m.generation.Add(1)
	})
}

func sameReceiver(a, b *types.Var) bool {
	return a == b || a != nil && b != nil && types.Identical(a.Type(), b.Type())
}

// MethodsChanged must be called when t has gained or changed methods. Variables keep their values
// and have the new methods. A value that is already in an interface has them in script code, and
// in compiled code once it has been taken out.
func (m *Machine) MethodsChanged(t *types.Named) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.generation.Add(1)
	m.retireNative()
	m.rebindMethods()
	outdated := m.types.Forget(t)
	if outdated == nil {
		return
	}
	m.outdated.add(outdated)
	for _, f := range m.functions {
		f.code.Store(nil)
	}
}

// Exit ends the calling goroutine's work as os.Exit would end a program. It does not return.
func (m *Machine) Exit(code int) {
	m.onThread(func(t *thread) {
		t.job.stop(&Exit{Code: code})
		t.abandon()
	})
}

// StopGoroutines ends, without a report, every goroutine that calls have left running.
func (m *Machine) StopGoroutines() {
	m.liveness.mu.Lock()
	defer m.liveness.mu.Unlock()
	for _, t := range m.threads.Range {
		t.(*thread).job.stop(ErrClosed)
	}
}

// Close stops every goroutine. The functions and methods of the scripts can no longer be called.
func (m *Machine) Close() {
	m.closed.Store(true)
	m.StopGoroutines()
	m.mu.Lock()
	defer m.mu.Unlock()
	m.retireNative()
	for _, method := range m.methods {
		method.target.Store(nil)
	}
	m.methods = nil
}

// locked runs a step of lowering. Such steps give up by panicking, as package reflect does.
// An error of the runtime there is our own fault.
func (m *Machine) locked(step func()) (err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	defer func() {
		switch r := recover().(type) {
		case nil:
		case runtime.Error:
			err = bug.New("the interpreter", r)
		case error:
			err = r
		default:
			err = fmt.Errorf("%v", r)
		}
	}()
	step()
	return nil
}

func pointee(pointer types.Type) types.Type { return pointer.Underlying().(*types.Pointer).Elem() }

// word returns the pointer-shaped value at p.
func word(p unsafe.Pointer) unsafe.Pointer { return *(*unsafe.Pointer)(p) }
