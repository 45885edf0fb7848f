package host

import (
	"errors"
	"sync/atomic"
	"unsafe"
	"weak"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host/abi"
	"github.com/gpurepl/gpurepl/internal/host/frame"
	"github.com/gpurepl/gpurepl/internal/host/order"
	"github.com/gpurepl/gpurepl/internal/host/typemap"
	"github.com/gpurepl/gpurepl/internal/system/bug"
)

// This file decides what gets native code, and when that is given up.

// A Compiler makes native code. Its methods panic with an error for what they cannot compile.
type Compiler interface {
	// Function returns the code that native code calls for fn, or nil if that defers in a way
	// that takes an activation.
	Function(k Linker, fn *ssa.Function, c *abi.Convention) *frame.Code
	// Method is Function for an entry of a method table.
	Method(k Linker, m Method, c *abi.Convention) *frame.Code
	// Callback returns code that takes an *abi.Registers, and calls a Function or a Method.
	Callback(k Linker, callee *frame.Code, c *abi.Convention) *frame.Code
	// Resume returns code that takes the slots of an activation, and runs from the start of a block
	// to the end of the call. For the first block, whole is the Function if there is one.
	Resume(k Linker, body *Body, start *ssa.BasicBlock, whole *frame.Code) *frame.Code
}

// A Method is what an entry of a method table runs.
type Method struct {
	Function *ssa.Function
	// NilReceiver is set if the caller passes the address of the receiver. It panics.
	NilReceiver func()
}

// Heat counts the interpreted turns of loops, and calls as callHeat turns each. At the usual
// threshold, interpreting has taken about as long as compiling will.
const (
	callHeat        = 8
	usualThreshold  = 500
	instructionHeat = 8  // raises it, since a large function takes longer to compile
	usualTurn       = 16 // instructions; a longer turn or call counts as several
	longestTurn     = 4096
	// refused is the heat of what cannot be compiled. In the long run that is tried again.
	refused = -1 << 30
)

// extraHeat is what a turn or a call of that many instructions adds to that of a short one.
func (m *Machine) extraHeat(instructions int) int32 {
	if m.config.Threshold > 0 {
		return 0
	}
	return int32(min(instructions, longestTurn) / usualTurn)
}

// An epoch keeps code that has been given up for as long as a call that could be in it goes on.
// Each call holds the epoch in which it has started, and that holds all later ones.
type epoch struct {
	retired []*frame.Code
	next    *epoch
}

// nativeCode is a Machine's account of its code. All but the epoch is guarded by Machine.mu.
type nativeCode struct {
	epoch atomic.Pointer[epoch]
	gates []*gate // that have any
	codes []*code // likewise
}

// retireNative makes all calls from now on start in the interpreter again. It needs Machine.mu.
func (m *Machine) retireNative() {
	n := &m.native
	if len(n.gates)+len(n.codes) == 0 {
		return
	}
	ending := n.epoch.Load()
	for _, g := range n.gates {
		g.callee.Entry.Store(abi.CallGo)
		ending.retired = append(ending.retired, g.native.Swap(nil))
		g.callback.Store(nil)
	}
	for _, c := range n.codes {
		c.native.Store(nil)
		c.loops = nil
	}
	n.gates, n.codes, ending.next = nil, nil, new(epoch)
	n.epoch.Store(ending.next)
}

// compile runs a step of the compiler. If that fails, the interpreter goes on.
func (t *thread) compile(heat *atomic.Int32, step func(Compiler, Linker) *frame.Code) (code *frame.Code) {
	m := t.machine
	err := m.locked(func() {
		if !m.closed.Load() {
			code = step(m.config.Native, Linker{m})
		}
	})
	if code == nil {
		heat.Store(refused)
	}
	// Whoever has set a threshold is testing the compiler, and wants to know.
	if _, ours := errors.AsType[*bug.Error](err); ours && m.config.Threshold > 0 {
		t.job.stop(err)
	}
	return code
}

func (m *Machine) isHot(heat *atomic.Int32, more int32) bool {
	return m.config.Native != nil && heat.Add(more) >= m.threshold
}

// warm counts a call, and returns the callback if it is time for one. What native code calls is hot.
func (g *gate) warm(t *thread) *frame.Code {
	m, more := t.machine, int32(callHeat)
	if t.top != nil && t.top.segment != nil && g.heat.Load() >= 0 {
		more = m.threshold
	}
	if g.callee.Convention == nil || !m.isHot(&g.heat, more) {
		return nil
	}
	t.compile(&g.heat, func(compiler Compiler, k Linker) *frame.Code {
		native := g.compile(compiler, k)
		if native != nil && g.callback.Load() == nil && g.callee.Convention.InRegisters() {
			g.callback.Store(compiler.Callback(k, native, g.callee.Convention))
		}
		return native
	})
	return g.callback.Load()
}

// compile needs Machine.mu.
func (g *gate) compile(compiler Compiler, k Linker) *frame.Code {
	native := g.native.Load()
	switch {
	case native != nil || g.callee.Convention == nil:
		return native
	case g.method == nil:
		native = compiler.Function(k, g.function.definition(), g.callee.Convention)
	case g.callee.Handler.(*method).target.Load() == g.method: // and has not been rebound
		native = compiler.Method(k, g.asMethod(), g.callee.Convention)
	}
	if native != nil {
		g.native.Store(native)
		g.callee.Entry.Store(native.Address())
		k.machine.native.gates = append(k.machine.native.gates, g)
	}
	return native
}

func (g *gate) asMethod() Method {
	m := Method{Function: g.function.source.Load()}
	if g.method.receiver == typemap.ByAddress {
		m.NilReceiver = g.method.nilReceiver
	}
	return m
}

// warm counts a call of f, and returns the native code for a whole activation if it is hot.
// A wrapper gets none, since recover must be able to see through it.
func (c *code) warm(t *thread, f *function) *frame.Code {
	if native := c.native.Load(); native != nil || c.wrapper || !t.machine.isHot(&c.heat, c.heatOfCall) {
		return native
	}
	return t.compile(&c.heat, func(compiler Compiler, k Linker) *frame.Code {
		if c.native.Load() == nil && f.code.Load() == c {
			c.native.Store(compiler.Resume(k, c.Body, c.source.Blocks[0], f.theGate().compile(compiler, k)))
			k.machine.native.codes = append(k.machine.native.codes, c)
		}
		return c.native.Load()
	})
}

// BackEdge returns the op for the end of a turn of the loop that starts at header. It leaves the
// interpreter's body if the job has stopped, or if native code is to take over.
func (k Linker) BackEdge(header *ssa.BasicBlock) Op {
	heatOfTurn := 1 + k.machine.extraHeat(order.LoopSize(header, longestTurn))
	return func(a *Activation) {
		t, c := a.thread, a.code
		if t.job.stopped.Load() {
			panic("stopped")
		}
		if !t.machine.isHot(&c.heat, heatOfTurn) {
			return
		}
		native := t.compile(&c.heat, func(compiler Compiler, k Linker) *frame.Code {
			return c.loop(compiler, k, header)
		})
		if native != nil {
			panic(takeOver{native})
		}
	}
}

// takeOver is the panic by which a body leaves the rest of a call to native code.
type takeOver struct{ code *frame.Code }

// loop holds its result weakly: later calls start in native code, so few ever need it.
func (c *code) loop(compiler Compiler, k Linker, header *ssa.BasicBlock) *frame.Code {
	if native := c.loops[header].Value(); native != nil {
		return native
	}
	native := compiler.Resume(k, c.Body, header, nil)
	if c.loops == nil {
		c.loops = map[*ssa.BasicBlock]weak.Pointer[frame.Code]{}
		k.machine.native.codes = append(k.machine.native.codes, c)
	}
	c.loops[header] = weak.Make(native)
	return native
}

// resumeNative runs code that Compiler.Resume has made.
func (a *Activation) resumeNative(native *frame.Code) {
	a.runNative(native, unsafe.Pointer(unsafe.SliceData(a.slots)))
}
