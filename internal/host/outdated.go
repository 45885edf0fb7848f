package host

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/host/abi"
)

// outdatedTypes knows the runtime types that MethodsChanged has replaced, which interfaces may still hold.
type outdatedTypes struct {
	exist    atomic.Bool
	marks    TypeMarks
	versions sync.Map // remembers what versionsOf has returned
}

// TypeMarks has a mark for each outdated type, which a few others share.
// That of a type is at its address >> TypeMarkShift, modulo the length.
type TypeMarks [1 << 12]atomic.Uint32

// TypeMarkShift drops the bits that are the same for most types.
const TypeMarkShift = 5

func (marks *TypeMarks) of(t *abi.Type) *atomic.Uint32 {
	return &marks[uintptr(unsafe.Pointer(t))>>TypeMarkShift%uintptr(len(marks))]
}

// add needs Machine.mu.
func (o *outdatedTypes) add(types []*abi.Type) {
	o.versions.Clear()
	o.exist.Store(true)
	for _, t := range types {
		o.marks.of(t).Store(1)
	}
}

// upgrade returns v with the type that MethodsChanged has put in the place of its own, if it has.
func (m *Machine) upgrade(v abi.Any) abi.Any {
	if m.outdated.marks.of(v.Type).Load() != 0 {
		v.Type = m.versionsOf(v.Type)[0]
	}
	return v
}

// versionsOf returns the runtime types that have stood for the same type as rt, the current one first.
func (m *Machine) versionsOf(rt *abi.Type) []*abi.Type {
	if known, ok := m.outdated.versions.Load(rt); ok {
		return known.([]*abi.Type)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	versions := []*abi.Type{rt}
	if t := m.types.Known(rt); t != nil {
		versions = append([]*abi.Type{m.types.Of(t)}, m.types.Forgotten(t)...)
	}
	m.outdated.versions.Store(rt, versions)
	return versions
}
