package host

import (
	"errors"
	"fmt"
	"go/token"
	"reflect"
	"sync"
	"sync/atomic"
	"unsafe"
	"weak"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host/abi"
	"github.com/gpurepl/gpurepl/internal/host/frame"
	"github.com/gpurepl/gpurepl/internal/host/order"
	"github.com/gpurepl/gpurepl/stdlib"
)

// A function is what a call of a name reaches. It keeps its identity over redefinitions.
type function struct {
	machine *Machine
	source  atomic.Pointer[ssa.Function]
	code    atomic.Pointer[code] // nil until the first call
	aliases []*function          // records of later definitions that were in use before Redefine
	version atomic.Uint32        // counts them

	// These are made when they are first needed, under Machine.mu.
	gate      *gate
	byAddress *abi.Func // see Linker.ByAddress
	closure   *abi.Type // see Linker.Closure
	value     *abi.Func // of a function without free variables
	valueType *abi.Type

	// These are set instead for a compiled function.
	compiled abi.Any
	foreign  *foreign
	wakes    bool // see wakesLater
}

// A Body is a function that has been lowered for the interpreter.
type Body struct {
	Params, Bindings, Results []Operand
	Frame                     *abi.Type // holds the values that are not the interpreter's variables
	Weight                    uintptr   // roughly the memory that a call takes
	// Locate returns the slot of a value that is used outside its own block.
	Locate func(ssa.Value) Slot
	// Static reports whether a slot holds a constant.
	Static func(Slot) bool
	// ClearDead clears what the frame at values holds for nothing after an instruction.
	ClearDead   func(at ssa.Instruction, values unsafe.Pointer)
	Instantiate Instantiator
}

// An Instantiator makes the variables of a, and returns the address of each slot and the code to run.
type Instantiator func(a *Activation, values unsafe.Pointer) (slots []unsafe.Pointer, run func())

// Every Body starts with these slots, which hold booleans.
const (
	FailedSlot Slot = iota // the last call has panicked or been stopped, and the body must return
	ResumeSlot             // the body is to start at its recover block
)

// code is what runs for one definition of a function.
type code struct {
	*Body
	source  *ssa.Function
	wrapper bool      // made by go/ssa: recover looks through it
	hidden  bool      // left out of stacks
	idle    sync.Pool // of *Activation

	heatOfCall int32
	heat       atomic.Int32
	native     atomic.Pointer[frame.Code]                   // runs a whole activation
	loops      map[*ssa.BasicBlock]weak.Pointer[frame.Code] // guarded by Machine.mu
}

func (m *Machine) newCode(fn *ssa.Function) *code {
	if build(fn); fn.Blocks == nil {
		panic(errors.New("it has neither source nor compiled code"))
	}
	body := m.config.Lower(Linker{m}, fn)
	// The cap lets functions with huge arrays, which Go puts on the heap, go 4,096 calls deep.
	body.Weight = min(body.Weight, maxWeight/4096)
	c := &code{Body: body, source: fn, wrapper: isWrapper(fn), hidden: Linker{m}.Hidden(fn)}
	c.heatOfCall = callHeat + m.extraHeat(order.Size(fn))
	if m.config.Threshold == 0 {
		c.heat.Store(-instructionHeat * int32(order.Size(fn)))
	}
	// Interpreting such a library would take longer than its kernels, and its first call compiles those anyway.
	if pkg := packageOf(fn); pkg != nil && stdlib.Interpreted(pkg.Pkg.Path()) {
		c.heat.Store(m.threshold)
	}
	return c
}

// An Activation is the state of one call. Yaegi allocates each variable of a function by itself,
// which would be most of the cost of a call, so activations are used again and again: the body is
// a yaegi closure over its variables.
type Activation struct {
	slots  []unsafe.Pointer // the address of each value
	frame  unsafe.Pointer   // the values that are not yaegi's variables
	code   *code            // nil for the place where compiled code or a new goroutine enters
	body   func([]reflect.Value) []reflect.Value
	failed *bool // the last call has panicked or been stopped; the body returns when it sees that
	resume *bool // the body is to start at its recover block

	closure *abi.Func // that was called
	thread  *thread
	caller  *Activation
	weight  uintptr         // of its code and that of all its callers
	pos     token.Pos       // of the current op
	calling ssa.Instruction // the last one that could run other code
	defers  *deferred       // the last
	panic   *panicking      // for which the deferred calls are running

	segment *segment // its native calls, while they run
	lost    int      // the calls above its own that were in a segment that has failed
}

// Addr returns the address of the value in a slot.
func (a *Activation) Addr(s Slot) unsafe.Pointer { return a.slots[s] }

// Do runs o as the step at pos.
func (a *Activation) Do(pos token.Pos, o Op) {
	a.pos = pos
	o(a)
}

// DoCall is Do for an instruction that may run other code.
func (a *Activation) DoCall(pos token.Pos, instr ssa.Instruction, o Op) {
	a.pos, a.calling = pos, instr
	o(a)
}

// at returns the address of the value in a slot.
func at[T any](a *Activation, s Slot) *T { return (*T)(a.slots[s]) }

// A callSite says where a call finds its arguments and leaves its results.
type callSite struct{ args, results []Slot }

// call calls f from a. If first is not nil it is the address of an argument before the site's.
// It sets *a.failed unless f returns.
func (f *function) call(a *Activation, site *callSite, first unsafe.Pointer, closure *abi.Func) {
	if f.foreign != nil {
		if f.wakes {
			f.machine.liveness.wakeable.Store(true)
		}
		f.foreign.call(a, site, first, f.compiled.Data)
		return
	}
	t := a.thread
	c := f.code.Load()
	if c == nil {
		c = f.lower(t)
	}
	if !a.mayCall() {
		return
	}

	b, _ := c.idle.Get().(*Activation)
	if b == nil {
		b = c.newActivation()
	}
	params := c.Params
	if first != nil {
		params[0].Shape.Copy(b.slots[params[0].Slot], first)
		params = params[1:]
	}
	for i, p := range params {
		p.Shape.Copy(b.slots[p.Slot], a.slots[site.args[i]])
	}
	for i, p := range c.Bindings {
		p.Shape.Copy(b.slots[p.Slot], f.binding(closure, i))
	}

	b.thread, b.caller, b.weight, b.pos, t.top = t, a, a.weight+c.Weight, c.source.Pos(), b
	b.closure = closure
	if native := c.warm(t, f); native != nil {
		b.resumeNative(native)
	} else {
		b.run()
	}
	if *b.failed && b.code.source.Recover != nil {
		b.unwind()
	}
	t.top = a

	if *b.failed {
		*a.failed = true
		return
	}
	for i, r := range c.Results {
		r.Shape.Copy(a.slots[site.results[i]], b.slots[r.Slot])
	}
	if c.Frame.HasPointers() {
		c.Frame.Clear(b.frame)
	}
	b.thread, b.caller, b.closure = nil, nil, nil
	c.idle.Put(b)
}

// mayCall fails a if the job has stopped, or if the calls so far are runaway recursion.
func (a *Activation) mayCall() bool {
	t := a.thread
	if t.goroutine.StackUsed() > maxStack || a.weight > maxWeight {
		t.fatal("stack overflow")
	}
	if t.job.stopped.Load() {
		*a.failed = true
	}
	return !*a.failed
}

// lower returns the code of f, or stops the job.
func (f *function) lower(t *thread) (c *code) {
	m, fn := f.machine, f.source.Load()
	err := m.locked(func() {
		if c = f.code.Load(); c == nil {
			c = m.newCode(f.source.Load())
			f.code.Store(c)
		}
	})
	if err != nil {
		pos := fn.Pos()
		if call := t.top.innermost(); call.function != nil && (fn.Blocks == nil || !pos.IsValid()) {
			pos = call.pos
		}
		place := m.config.Program.Fset.Position(pos)
		t.job.stop(fmt.Errorf("%s: cannot run %s: %w", place, funcName(fn), err))
	}
	return c
}

func (c *code) newActivation() *Activation {
	a := &Activation{code: c, frame: c.Frame.New()}
	slots, run := c.Instantiate(a, a.frame)
	a.slots, a.body = slots, abi.BodyOf(run)
	a.failed, a.resume = at[bool](a, FailedSlot), at[bool](a, ResumeSlot)
	return a
}
