package host

import (
	"runtime"
	"unsafe"

	"golang.org/x/tools/go/ssa"
)

// DropDeadValues lets the collector take what the calling goroutine's calls will not use again.
// Compiled Go tells it that at all times. Here that would slow every step, so it is worked out
// before each collection that something is waiting for.
func (m *Machine) DropDeadValues() {
	t := m.currentThread()
	if t == nil {
		return
	}
	// The variables of deep recursion are seldom what somebody waits for.
	const mostCalls = 64
	for a, n := t.top, 0; a != nil && n < mostCalls; a, n = a.caller, n+1 {
		calling := a.calling
		if a.segment != nil {
			calling = a.segment.clearDead()
		}
		if a.code != nil {
			a.code.ClearDead(calling, a.frame)
		}
	}
}

func (m *Machine) collect() {
	m.DropDeadValues()
	runtime.GC()
}

// clearDead drops the pointers that the segment's calls will not use again. It returns the
// instruction that the activation's own function is in, or nil if that has no more need of its slots.
func (s *segment) clearDead() (calling ssa.Instruction) {
	a := s.activation
	base := a.thread.goroutine.AtDepth(s.depth)
	pointers, end := unsafe.Slice((*unsafe.Pointer)(base), s.PointerBytes/8), s.Pointers/8
	clear(pointers[end:])
	for site := range s.sites {
		start := end - site.Pointers/8
		site.ClearDead(pointers[start:end])
		end = start
		for source := site.Source; source != nil; source = source.Caller {
			calling = source.Instruction
		}
	}
	return calling
}
