package host

import (
	"go/types"

	"golang.org/x/tools/go/ssa"
)

// rebindMethods makes the method tables that exist, which interface values hold, reach what their
// names select now. An entry whose name has gone, or has another signature, keeps its method.
func (m *Machine) rebindMethods() {
	for _, bound := range m.methods {
		target := bound.target.Load()
		old := target.selection
		now, ok := types.LookupSelection(old.Recv(), false, old.Obj().Pkg(), old.Obj().Name())
		if ok && now.Kind() == types.MethodVal && now.Obj() != old.Obj() && types.Identical(now.Type(), old.Type()) {
			bound.target.Store(&methodTarget{machine: m, selection: &now, receiver: target.receiver, sig: target.sig})
		}
	}
}

// Release forgets a variable that no code will name again, so that the collector can take its
// value. Users are the functions that have named it, whose lowered code holds its address.
func (m *Machine) Release(g *ssa.Global, users []*ssa.Function) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.globals.Delete(g)
	if len(users) > 0 { // as a rule the prompt's variable it has none, and goes with each entry
		m.retireNative()
	}
	for _, fn := range users {
		m.dropCode(fn)
	}
}

func (m *Machine) dropCode(fn *ssa.Function) {
	if f := m.functions[fn]; f != nil && f.source.Load() == fn {
		f.code.Store(nil)
	}
	for _, literal := range fn.AnonFuncs {
		m.dropCode(literal)
	}
}

// HasGoroutines reports whether any goroutine that a go statement has started is still running.
func (m *Machine) HasGoroutines() bool {
	for _, t := range m.threads.Range {
		if t.(*thread).origin.function != nil {
			return true
		}
	}
	return false
}
