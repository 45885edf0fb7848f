package gpurt

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/compiler"
	"github.com/gpurepl/gpurepl/internal/compiler/frontend"
	"github.com/gpurepl/gpurepl/internal/compiler/ptxgen"
	"github.com/gpurepl/gpurepl/internal/gpurt/value"
	"github.com/gpurepl/gpurepl/internal/host/abi"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

// A program is a Go function that runs on devices, with all that has been compiled from it.
type program struct {
	rt     *Runtime
	fn     *ssa.Function
	host   kernel.Host
	source *value.Source // the host, if the function comes from source text
	params []parameter
	// builtIn says that the program is a helper of ours, which listings and profiles leave out.
	builtIn bool

	mu    sync.Mutex // held while units is replaced
	units atomic.Pointer[[]*unit]
}

// A unit is a program analyzed for one set of function values.
type unit struct {
	*compiler.Unit
	program    *program
	mode       frontend.Mode
	byAddress  bool
	noted      bool            // for a debugger
	findings   kernel.Findings // that it was compiled for
	generation atomic.Uint64   // of the host, when the unit was last known to be current
	functions  sync.Map        // variantKey to *function
	ran        []*kernel.Code  // guarded by program.mu
}

type variantKey struct {
	code *kernel.Code
	dev  *Device
}

func (rt *Runtime) newProgram(fn *ssa.Function, source *value.Source) *program {
	p := &program{rt: rt, fn: fn, host: rt.host, source: source, params: parameters(fn.Signature)}
	if source != nil {
		p.host = source
	}
	p.units.Store(new([]*unit))
	return p
}

// A knownProgram is what a function value stands for, until something is redefined.
type knownProgram struct {
	value      unsafe.Pointer
	generation uint64
	program    *program
}

// program returns the program of a function value, and the value's address.
func (rt *Runtime) program(fn any) (*program, unsafe.Pointer, error) {
	if fn == nil {
		return nil, nil, errors.New("the kernel is nil")
	}
	if reflect.TypeOf(fn).Kind() != reflect.Func {
		t, _ := rt.host.Unbox(fn)
		return nil, nil, fmt.Errorf("the kernel must be a function or a *gpu.Kernel, not %s", value.Name(t))
	}
	word, generation := abi.Unpack(fn).Data, rt.host.Generation()
	recent := &rt.recentPrograms[uintptr(word)/unsafe.Sizeof(word)%uintptr(len(rt.recentPrograms))]
	if known := recent.Load(); known != nil && known.value == word && known.generation == generation {
		return known.program, unsafe.Pointer(&known.value), nil
	}
	t, addr := rt.host.Unbox(fn)
	closure := rt.host.Func(t, addr)
	switch {
	case closure.Why != "":
		return nil, nil, errors.New(closure.Why)
	case closure.Compiled != "":
		return nil, nil, fmt.Errorf("%s is compiled Go and has no source to make a kernel of: write the kernel in the script, or use gpu.CompileSource", closure.Compiled)
	case closure.Func == nil:
		return nil, nil, errors.New("the kernel is a nil function")
	}
	current := rt.host.Definition(closure.Func)
	p, ok := rt.programs.Load(current)
	if !ok {
		p, _ = rt.programs.LoadOrStore(current, rt.newProgram(current, nil))
	}
	if len(closure.Bindings) == 0 { // any other would keep its arrays alive
		recent.Store(&knownProgram{word, generation, p.(*program)})
	}
	return p.(*program), addr, nil
}

// name returns what messages call the function before it is analyzed.
func (p *program) name() string {
	if units := *p.units.Load(); len(units) > 0 {
		return units[0].Plan.Name
	}
	if p.fn.Parent() != nil {
		return "the function literal"
	}
	return p.fn.Name()
}

// unit returns the analysis that suits a call.
func (p *program) unit(mode frontend.Mode, byAddress bool, call *kernel.Call) (*unit, error) {
	if u := p.cached(mode, byAddress, call); u != nil {
		return u, nil
	}
	if mode != frontend.Device && p.fn.Signature.Results().Len() > 0 {
		return nil, fmt.Errorf("%s returns a value, which a kernel cannot: store results in a slice", p.name())
	}
	defer p.rt.timers.pause()()
	p.mu.Lock()
	defer p.mu.Unlock()
	if u := p.cached(mode, byAddress, call); u != nil {
		return u, nil
	}
	return p.analyze(&unit{program: p, mode: mode, byAddress: byAddress}, call, nil)
}

// recompile replaces u by a unit for other findings.
func (u *unit) recompile(call *kernel.Call, findings kernel.Findings) (*unit, error) {
	p := u.program
	defer p.rt.timers.pause()()
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.analyze(&unit{program: p, mode: u.mode, byAddress: u.byAddress, findings: findings}, call, u)
}

// analyze completes u and lists it, in place of another if that is not nil. The caller holds p.mu.
func (p *program) analyze(u *unit, call *kernel.Call, replaced *unit) (*unit, error) {
	u.generation.Store(p.host.Generation())
	noFMA, err := p.rt.opts.fmaOff()
	if err != nil {
		return nil, err
	}
	u.Unit, err = compiler.Analyze(frontend.Request{
		Func: p.fn, Mode: u.mode, Call: call, ByAddress: u.byAddress, Findings: u.findings,
		NoBounds: p.rt.opts.NoBounds, NVIDIAMath: p.rt.opts.NVIDIAMath, NoFMA: noFMA, Statements: p.statements(),
		Machine: p.rt.machineFor(call),
	}, ptxgen.Backend{})
	if err == nil && p.source != nil {
		err = p.source.Check(&u.Plan)
	}
	if err != nil {
		return nil, err
	}
	units := slices.DeleteFunc(slices.Clone(*p.units.Load()),
		func(old *unit) bool { return old == replaced || !old.current() })
	units = append(units, u)
	p.units.Store(&units)
	return u, nil
}

func (p *program) cached(mode frontend.Mode, byAddress bool, call *kernel.Call) *unit {
	for _, u := range *p.units.Load() {
		if u.mode == mode && u.byAddress == byAddress && u.noted == (p.statements() != nil) && u.current() && u.serves(call) {
			return u
		}
	}
	return nil
}

// current reports whether nothing that the unit uses has been redefined.
func (u *unit) current() bool {
	host := u.program.host
	now := host.Generation()
	if u.generation.Load() == now {
		return true
	}
	if !u.Current(host) {
		return false
	}
	u.generation.Store(now)
	return true
}

// serves reports whether the call has the function values that were compiled in.
func (u *unit) serves(call *kernel.Call) bool {
	for i := range u.Plan.Guards {
		g := &u.Plan.Guards[i]
		if call.Args == nil && rootOf(g.Place).Kind == kernel.Arg || !g.Holds(call) {
			return false
		}
	}
	return u.suits(call)
}

func rootOf(p *kernel.Place) *kernel.Place {
	for p.Parent != nil {
		p = p.Parent
	}
	return p
}

// target returns the kind of PTX that the context's launches need now.
func (c *context) target() compiler.Target {
	watched := !c.rt.opts.NoCheck || c.rt.observers.any()
	return compiler.Target{SM: c.dev.limits.sm, Faithful: watched && c.dev.Simulated()}
}

// function returns the loaded variant for a launch.
func (u *unit) function(c *context, target compiler.Target, shape kernel.Shape, params []byte) (*function, error) {
	code := u.Cached(target, shape, params)
	if code != nil {
		if fn := u.loaded(c, code); fn != nil {
			return fn, nil
		}
	}
	defer c.rt.timers.pause()()
	code, err := u.Code(target, shape, params)
	if err != nil {
		return nil, err
	}
	return u.load(c, code)
}

func (u *unit) loaded(c *context, code *kernel.Code) *function {
	if fn, ok := u.functions.Load(variantKey{code, c.dev}); ok && fn.(*function).image.ctx == c {
		return fn.(*function)
	}
	return nil
}

func (u *unit) load(c *context, code *kernel.Code) (*function, error) {
	u.program.mu.Lock()
	defer u.program.mu.Unlock()
	if fn := u.loaded(c, code); fn != nil {
		return fn, nil
	}
	if i := slices.IndexFunc(code.Externs, func(name string) bool { return !fromLibdevice(name) }); i >= 0 {
		return nil, fmt.Errorf("kernel %s calls %s, which has no body: add the kernel and the function's PTX to a gpu.Link", u.Plan.Name, code.Externs[i])
	}
	im, err := c.build([]piece{{name: u.Plan.Name, unit: u, code: code}}, nil, len(code.Externs) > 0)
	if err != nil {
		return nil, err
	}
	fn, err := im.goFunction(u)
	if err != nil {
		return nil, err
	}
	u.functions.Store(variantKey{code, c.dev}, fn)
	if !slices.Contains(u.ran, code) {
		u.ran = append(u.ran, code)
	}
	if hear := c.rt.opts.OnVariant; hear != nil && !u.program.builtIn {
		hear(Variant{u.Plan.Name, code.PTX, code})
	}
	return fn, nil
}
