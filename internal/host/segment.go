package host

import (
	"runtime"
	"sync"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/host/abi"
	"github.com/gpurepl/gpurepl/internal/host/frame"
)

// A segment is a run of native calls between Go's entering native code and its return.
// Package abi explains the two arrays that hold their frames.
type segment struct {
	abi.Context   // first, since native code knows only its address
	activation    *Activation
	outer, inner  *segment // the one before it on the thread, and the one that is ready to come after it
	chunk         int      // how many of the thread's are in use
	depth         uintptr  // of the pointers in the goroutine's stack
	outOfPointers bool     // a call has found no room, so the array is to grow
	slots         []unsafe.Pointer
}

func segmentOf(c *abi.Context) *segment { return (*segment)(unsafe.Pointer(c)) }

// The offsets that lead from an *abi.Context to its activation, and from that to its function value.
const (
	ActivationOffset = unsafe.Offsetof(segment{}.activation)
	ClosureOffset    = unsafe.Offsetof(Activation{}.closure)
)

// The frames of words lie in chunks that grow from minChunk to maxChunk.
// Recursion counts as runaway when it has filled maxChunks.
const (
	minChunk  = 8 << 10
	maxChunk  = 4 << 20
	maxChunks = 32
)

var firstChunks = sync.Pool{New: func() any { return new([minChunk / 8]uint64) }}

// runNative runs code as a part of a. It sets *a.failed unless that returns.
func (a *Activation) runNative(code *frame.Code, arg unsafe.Pointer) {
	t := a.thread
	outer := t.segment
	s := outer.inner
	if s == nil {
		s = &segment{outer: outer, Context: abi.Context{Stopped: &t.job.stopped}}
		outer.inner = s
	}
	s.activation, s.chunk, s.Words, s.WordsEnd, s.Pointers = a, outer.chunk, outer.Words+8, outer.WordsEnd, 0
	if s.Words+code.Room.Words > s.WordsEnd && !s.takeChunk(code.Room.Words) {
		t.fatal("stack overflow")
		*a.failed = true
		return
	}
	*wordAt(s.Words) = abi.Leave
	epoch := t.machine.native.epoch.Load()
	a.segment, t.segment = s, s
	// Most callbacks are short, and clearing a large array would be most of their cost.
	var few [8]unsafe.Pointer
	if need := code.Room.Pointers; outer.Pointers+need > outer.PointerBytes && outer.outer != nil {
		outer.outOfPointers = true
		s.withPointers(max(need, outer.PointerBytes), nil, code.Address(), arg)
	} else if need > unsafe.Sizeof(few) {
		s.withPointers(need, nil, code.Address(), arg)
	} else {
		s.drive(few[:], code.Address(), arg)
	}
	if *a.failed {
		a.freeze()
	}
	a.segment, t.segment = nil, outer
	runtime.KeepAlive(code)
	runtime.KeepAlive(epoch)
}

// takeChunk moves the first frame to a further chunk.
func (s *segment) takeChunk(bytes uintptr) bool {
	t := s.activation.thread
	for s.Words+bytes > s.WordsEnd {
		if s.chunk == maxChunks {
			return false
		}
		if s.chunk == len(t.chunks) {
			t.chunks = append(t.chunks, newChunk(s.chunk))
		}
		chunk := t.chunks[s.chunk]
		s.chunk, s.Words = s.chunk+1, uintptr(unsafe.Pointer(&chunk[0]))
		s.WordsEnd = s.Words + 8*uintptr(len(chunk))
	}
	return true
}

func newChunk(n int) []uint64 {
	if n == 0 {
		return firstChunks.Get().(*[minChunk / 8]uint64)[:]
	}
	return make([]uint64, min(minChunk<<min(3*n, 30), maxChunk)/8)
}

func (t *thread) releaseChunks() {
	if len(t.chunks) > 0 && t.segment == &t.base {
		firstChunks.Put((*[minChunk / 8]uint64)(t.chunks[0]))
	}
	t.chunks = nil
}

// wordAt needs no pointer to the chunk: the thread keeps that alive, and the heap does not move.
//
//go:nocheckptr
func wordAt(address uintptr) *uintptr { return *(**uintptr)(unsafe.Pointer(&address)) }

// withPointers runs the code at an address with an array of more than that size, if there is one so
// large, which starts as a copy of old.
func (s *segment) withPointers(bytes uintptr, old []unsafe.Pointer, code uintptr, arg unsafe.Pointer) {
	switch n := bytes / 8; {
	case n < 32:
		withArray[[32]unsafe.Pointer](s, old, code, arg)
	case n < 128:
		withArray[[128]unsafe.Pointer](s, old, code, arg)
	case n < 1024:
		withArray[[1024]unsafe.Pointer](s, old, code, arg)
	default:
		withArray[[mostPointers]unsafe.Pointer](s, old, code, arg)
	}
}

const mostPointers = 8192

//go:noinline
func withArray[Array any](s *segment, old []unsafe.Pointer, code uintptr, arg unsafe.Pointer) {
	var array Array
	pointers := unsafe.Slice((*unsafe.Pointer)(unsafe.Pointer(&array)), unsafe.Sizeof(array)/8)
	if old != nil {
		copy(pointers, old)
		clear(old)
	}
	s.drive(pointers, code, arg)
}

func (s *segment) drive(pointers []unsafe.Pointer, code uintptr, arg unsafe.Pointer) {
	a := s.activation
	s.PointerBytes, s.depth = 8*uintptr(len(pointers)), a.thread.goroutine.DepthOf(unsafe.Pointer(&pointers[0]))
	for {
		reason := s.enter(code, unsafe.Pointer(&pointers[0]), arg)
		if reason == abi.Returned {
			return
		}
		if reason == abi.Failed || s.Stopped.Load() {
			*a.failed = true
			if a.guard(func() { code = s.unwind() }); *a.failed {
				return
			}
			continue
		}
		clear(pointers[s.Pointers/8:]) // what calls that have returned left behind
		if code = *wordAt(s.Words); s.outOfPointers && len(pointers) < mostPointers {
			s.outOfPointers = false
			s.withPointers(s.PointerBytes, pointers, code, nil)
			return
		}
	}
}

// enter is Activation.guard for abi.Enter, written out because every callback comes through here.
func (s *segment) enter(code uintptr, pointers, arg unsafe.Pointer) (reason abi.Reason) {
	a := s.activation
	defer func() {
		if reason < abi.Returned {
			reason = abi.Failed
			a.caught(recover())
		}
	}()
	return abi.Enter(&s.Context, code, pointers, arg)
}

// sites yields the calls that are in progress, innermost first. The segment must be in a call of Go.
func (s *segment) sites(yield func(*frame.Site) bool) {
	for words := s.Words; ; {
		returnAddress := wordAt(words)
		if *returnAddress == abi.Leave {
			return
		}
		site := frame.SiteBefore(*(*unsafe.Pointer)(unsafe.Pointer(returnAddress)))
		if !yield(site) {
			return
		}
		words -= site.Words
	}
}

// freeze keeps of a's native calls what the report of a panic needs, since their frames are used again.
func (a *Activation) freeze() {
	for s := range a.own {
		a.lost, a.pos = a.lost+1, s.pos
	}
	if a.code != nil && !a.code.hidden {
		a.lost = max(a.lost-1, 0)
	}
}

// A NativeOp is an op for native code to run. Its slots are the fields of a record.
type NativeOp struct {
	op     Op
	fields record
	static []unsafe.Pointer // by slot: the address of a constant, or nil
}

// NewNativeOp returns the op, and the type of its record.
func NewNativeOp(op Op, fields []*abi.Type, static []unsafe.Pointer) (*NativeOp, *abi.Type) {
	o := &NativeOp{op, newRecord(fields), static}
	return o, o.fields.typ
}

// Run reports whether the call in c can go on.
func (o *NativeOp) Run(c *abi.Context, values unsafe.Pointer) bool {
	s := segmentOf(c)
	a := s.activation
	s.slots = o.fields.addresses(s.slots[:0], values)
	for i, address := range o.static {
		if address != nil {
			s.slots[i] = address
		}
	}
	own := a.slots
	defer func() {
		a.slots = own
		clear(s.slots)
	}()
	a.slots = s.slots
	o.op(a)
	return !*a.failed
}
