package host

import (
	"errors"
	"fmt"
	"go/token"
	"reflect"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host/abi"
)

// A function is what a call of a name reaches. It keeps its identity over redefinitions.
type function struct {
	machine *Machine
	source  atomic.Pointer[ssa.Function]
	code    atomic.Pointer[code] // nil until the first call
	aliases []*function          // records of later definitions that were in use before Redefine
	value   *closure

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
	// Instantiate makes the variables of a, and returns the address of each slot and the code to run.
	Instantiate func(a *Activation, frame unsafe.Pointer) (slots []unsafe.Pointer, run func())
}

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
	idle    sync.Pool // of *activation
}

func (m *Machine) newCode(fn *ssa.Function) *code {
	if build(fn); fn.Blocks == nil {
		panic(errors.New("it has neither source nor compiled code"))
	}
	body := m.config.Lower(Linker{m}, fn)
	// The cap lets functions with huge arrays, which Go puts on the heap, go 4,096 calls deep.
	body.Weight = min(body.Weight, maxWeight/4096)
	return &code{Body: body, source: fn, wrapper: isWrapper(fn), hidden: isWrapper(fn) || m.inLibrary(fn)}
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

	thread *thread
	caller *Activation
	weight uintptr    // of its code and that of all its callers
	pos    token.Pos  // of the current op
	defers *deferred  // the last
	panic  *panicking // for which the deferred calls are running
}

// Addr returns the address of the value in a slot.
func (a *Activation) Addr(s Slot) unsafe.Pointer { return a.slots[s] }

// Do runs o as the step at pos.
func (a *Activation) Do(pos token.Pos, o Op) {
	a.pos = pos
	o(a)
}

// PollStop is the op that leaves the body of a job that has stopped.
func PollStop(a *Activation) {
	if a.thread.job.stopped.Load() {
		panic("stopped")
	}
}

// at returns the address of the value in a slot.
func at[T any](a *Activation, s Slot) *T { return (*T)(a.slots[s]) }

// A callSite says where a call finds its arguments and leaves its results.
type callSite struct{ args, results []Slot }

// call calls f from a. If first is not nil it is the address of an argument before the site's.
// It sets *a.failed unless f returns.
func (f *function) call(a *Activation, site *callSite, first unsafe.Pointer, bindings []unsafe.Pointer) {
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
	if t.goroutine.StackUsed() > maxStack || a.weight > maxWeight {
		t.fatal("stack overflow")
	}
	if t.job.stopped.Load() {
		*a.failed = true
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
		p.Shape.Copy(b.slots[p.Slot], bindings[i])
	}

	b.thread, b.caller, b.weight, b.pos, t.top = t, a, a.weight+c.Weight, token.NoPos, b
	b.run()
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
	b.thread, b.caller = nil, nil
	c.idle.Put(b)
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
		place := m.config.Program.Fset.Position(fn.Pos())
		for a := range t.top.visible {
			if fn.Blocks == nil || !place.IsValid() {
				place = m.config.Program.Fset.Position(a.pos)
			}
			break
		}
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

// visible yields a and its callers, without those that a script's author has not written.
func (a *Activation) visible(yield func(*Activation) bool) {
	for ; a != nil; a = a.caller {
		if a.code != nil && !a.code.hidden && !yield(a) {
			return
		}
	}
}
