package host

import (
	"go/token"
	"go/types"
	"runtime"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host/abi"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

var _ kernel.Host = (*Machine)(nil)

// Unbox implements kernel.Host.
func (m *Machine) Unbox(v any) (types.Type, unsafe.Pointer) {
	a := abi.Unpack(v)
	if a.Type == nil {
		return nil, nil
	}
	t := m.types.Known(a.Type)
	if t == nil {
		m.mu.Lock()
		t = m.types.Source(a.Type)
		m.mu.Unlock()
	}
	if a.Type.Direct() {
		value := a.Data
		return t, unsafe.Pointer(&value)
	}
	return t, a.Data
}

// Box implements kernel.Host.
func (m *Machine) Box(t types.Type, p unsafe.Pointer) any {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.types.Of(t).At(p).Interface()
}

// Func implements kernel.Host.
func (m *Machine) Func(_ types.Type, p unsafe.Pointer) kernel.Closure {
	value := word(p)
	if value == nil {
		return kernel.Closure{}
	}
	if f := m.closureOf(value); f != nil {
		c := kernel.Closure{Func: f.source.Load()}
		c.Bindings = make([]unsafe.Pointer, len(c.Func.FreeVars))
		for i := range c.Bindings {
			c.Bindings[i] = f.binding((*abi.Func)(value), i)
		}
		return c
	}
	if name, ok := m.compiledNames.Load(value); ok {
		return kernel.Closure{Compiled: name.(string)}
	}
	return kernel.Closure{Compiled: runtime.FuncForPC(uintptr(word(value))).Name()}
}

// Global implements kernel.Host.
func (m *Machine) Global(g *ssa.Global) unsafe.Pointer {
	if p, ok := m.globals.Load(g); ok {
		return p.(unsafe.Pointer)
	}
	var p unsafe.Pointer
	if m.locked(func() { p = m.global(g) }) != nil {
		return nil
	}
	return p
}

// Definition implements kernel.Host.
func (m *Machine) Definition(fn *ssa.Function) *ssa.Function {
	m.mu.Lock()
	defer m.mu.Unlock()
	if f := m.functions[fn]; f != nil {
		fn = f.source.Load()
	}
	build(fn)
	return fn
}

// Generation implements kernel.Host.
func (m *Machine) Generation() uint64 { return m.generation.Load() }

// Caller implements kernel.Host.
func (m *Machine) Caller() token.Position {
	t := m.currentThread()
	if t == nil {
		return token.Position{}
	}
	pos := t.top.innermost().pos
	if t.lastCall != pos { // launches come in loops, and the file set takes a lock
		t.lastCall, t.lastCallAt = pos, m.config.Program.Fset.Position(pos)
	}
	return t.lastCallAt
}
