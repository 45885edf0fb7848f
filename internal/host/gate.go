package host

import (
	"reflect"
	"runtime"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/host/abi"
	"github.com/gpurepl/gpurepl/internal/host/frame"
)

// A gate lets compiled code call a script's function or method, as it calls any other.
// Native code comes through it too, as long as the function has no native code for it to jump to.
type gate struct {
	function    *function
	callee      *abi.Callee
	method      *methodTarget // nil for a function
	values      record
	site        callSite
	firstResult int    // among the values
	addresses   []Slot // the values that stand for what they point to; see Linker.ByAddress

	heat     atomic.Int32
	native   atomic.Pointer[frame.Code] // of callee.Entry
	callback atomic.Pointer[frame.Code] // which calls that with a bank of registers
}

func newGate(f *function, args, results []*abi.Type) *gate {
	g := &gate{function: f, values: newRecord(slices.Concat(args, results)), firstResult: len(args)}
	for i := range Slot(len(g.values.fields)) {
		if int(i) < len(args) {
			g.site.args = append(g.site.args, i)
		} else {
			g.site.results = append(g.site.results, i)
		}
	}
	return g
}

// CallWithRegisters implements abi.Handler.
func (g *gate) CallWithRegisters(r *abi.Registers) {
	m := g.function.machine
	if t := m.currentThread(); t != nil {
		g.serve(t, r)
	} else {
		m.onThread(func(t *thread) { g.serve(t, r) })
	}
}

func (g *gate) serve(t *thread, r *abi.Registers) {
	code := g.callback.Load()
	if code == nil {
		code = g.warm(t)
	} else if code.Pure && t.tryPure(code, r) {
		return
	}
	if code != nil {
		a := t.enter(nil)
		if a.mayCall() {
			a.runNative(code, unsafe.Pointer(r))
		}
		t.leave(a)
		return
	}
	slots := g.values.allocate()
	for _, p := range g.callee.Convention.Args {
		r.Get(p, slots[p.Value])
	}
	for _, s := range g.addresses {
		slots[s] = word(slots[s])
	}
	g.call(t, r.Func, slots)
	for _, p := range g.callee.Convention.Results {
		r.Set(p, slots[g.firstResult+p.Value])
	}
}

// tryPure runs a callback that only reads, such as the order of a sort, with no activation and no segment.
// If it reports false, nothing has happened.
func (t *thread) tryPure(code *frame.Code, r *abi.Registers) bool {
	const pause = 64 // so that little work is done twice
	if t.purePause > 0 || t.job.stopped.Load() {
		t.purePause--
		return false
	}
	returned := abi.TryPure(code.Address(), unsafe.Pointer(r))
	runtime.KeepAlive(code)
	if !returned {
		t.purePause = pause
	}
	return returned
}

// CallWithValues implements abi.Handler.
func (g *gate) CallWithValues(f *abi.Func, typ *abi.Type, args []reflect.Value) []reflect.Value {
	in, out := typ.Signature()
	slots := g.values.allocate()
	for i, arg := range args {
		in[i].At(slots[i]).Set(arg)
	}
	g.function.machine.onThread(func(t *thread) {
		g.warm(t)
		g.call(t, f, slots)
	})
	results := make([]reflect.Value, len(out))
	for i, s := range g.site.results {
		results[i] = out[i].At(slots[s])
	}
	return results
}

func (g *gate) call(t *thread, closure *abi.Func, slots []unsafe.Pointer) {
	if g.method != nil {
		slots[0] = g.method.receiverAt(slots[0])
	}
	a := t.enter(slots)
	g.function.call(a, &g.site, nil, closure)
	t.leave(a)
}

// closureOf returns the function of a function value, or nil if that is not one of m's.
func (m *Machine) closureOf(value unsafe.Pointer) *function {
	if f := abi.FuncOf(value); f != nil && f.Callee.Owner == m.id {
		if g, ok := f.Callee.Handler.(*gate); ok {
			return g.function
		}
	}
	return nil
}
