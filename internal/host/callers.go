package host

import (
	"reflect"
	"runtime"
	"sync"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/host/abi"
)

// counters gives places in scripts made-up program counters, for package runtime's functions that
// name callers. Each is an address inside the place's record, so it is never that of real code.
type counters struct {
	mu     sync.Mutex
	bySite map[site]*runtime.Frame
	byPC   map[uintptr]*runtime.Frame
}

// counterSpan is the room around a counter. Programs subtract one from a return address.
const counterSpan = 8

func (m *Machine) frameAt(s site) runtime.Frame {
	c := &m.counters
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bySite == nil {
		c.bySite, c.byPC = map[site]*runtime.Frame{}, map[uintptr]*runtime.Frame{}
	}
	if c.bySite[s] == nil {
		place := m.frame(s)
		f := &runtime.Frame{Function: place.Function, File: place.Pos.Filename, Line: place.Pos.Line}
		f.PC = uintptr(unsafe.Pointer(f)) + counterSpan/2
		f.Entry, f.Func = f.PC, abi.NewFunc(f.PC, f.Function, f.File, f.Line)
		c.bySite[s], c.byPC[f.PC/counterSpan] = f, f
	}
	return *c.bySite[s]
}

// find returns nil for a counter that is not made up.
func (c *counters) find(pc uintptr) *runtime.Frame {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.byPC[pc/counterSpan]
}

// callerFrames returns at most n of the script's calls, less the innermost skip.
func (m *Machine) callerFrames(skip, n int) (frames []runtime.Frame) {
	m.onThread(func(t *thread) {
		for call := range t.top.visible {
			if len(frames) == n {
				return
			}
			if skip--; skip < 0 {
				frames = append(frames, m.frameAt(call))
			}
		}
	})
	return frames
}

// RuntimeCaller is runtime.Caller as scripts have it: skip counts only their calls.
func (m *Machine) RuntimeCaller(skip int) (pc uintptr, file string, line int, ok bool) {
	for _, f := range m.callerFrames(skip, 1) {
		return f.PC, f.File, f.Line, true
	}
	return 0, "", 0, false
}

func (m *Machine) callers(skip int, pcs []uintptr) (n int) {
	if skip <= 0 {
		n = runtime.Callers(0, pcs[:min(1, len(pcs))])
	}
	for _, f := range m.callerFrames(skip-1, len(pcs)-n) {
		pcs[n] = f.PC
		n++
	}
	return n
}

func (c *counters) frames(pcs []uintptr) *runtime.Frames {
	var list []runtime.Frame
	for _, pc := range pcs {
		if f := c.find(pc); f != nil {
			list = append(list, *f)
		} else if f, _ := runtime.CallersFrames([]uintptr{pc}).Next(); f.PC != 0 {
			list = append(list, f)
		}
	}
	return abi.NewFrames(list)
}

func (c *counters) funcFor(pc uintptr) *runtime.Func {
	if f := c.find(pc); f != nil {
		return f.Func
	}
	return runtime.FuncForPC(pc)
}

// pointer is reflect.Value.Pointer, to which all script functions would have the same code.
func (m *Machine) pointer(v reflect.Value) uintptr {
	if v.Kind() == reflect.Func && !v.IsNil() && v.CanInterface() {
		if f := m.closureOf(abi.Unpack(v.Interface()).Data); f != nil {
			fn := f.source.Load()
			return m.frameAt(site{fn, fn.Pos()}).PC
		}
	}
	return v.Pointer()
}
