package worker

import (
	"sync/atomic"
	"time"
	"unsafe"
)

const (
	// ringBytes also bounds how many launches can be on their way to the worker.
	ringBytes = 256 << 10
	ringSpan  = 4096 + ringBytes // with its control page
	// spinTime is how long a side polls before it sleeps. Waking it costs tens of microseconds.
	spinTime = 500 * time.Microsecond
	// crowdedTime is how long a side does without polling once it has found the processors busy.
	crowdedTime = 50 * time.Millisecond
)

// A ring is a pipe in shared memory, from one writer to one reader. While both are busy it makes
// no system calls. Each end has its own ring value.
type ring struct {
	*control
	data         []byte
	crowdedUntil time.Time
}

type control struct {
	writer, reader side
	closed         atomic.Bool
	// away is odd while the reader is busy with something that may take long, and wantsRelief
	// once more has come for it to read.
	away atomic.Uint32
}

// A side is one end's part of the control page. Its two words lie on cache lines of their own.
type side struct {
	bytes  atomic.Uint64 // how many it has written or read
	_      [120]byte
	asleep atomic.Uint32
	_      [124]byte
}

// ringsIn returns the two rings of a connection.
func ringsIn(mem []byte) (requests, replies *ring) {
	at := func(mem []byte) *ring {
		return &ring{control: (*control)(unsafe.Pointer(&mem[0])), data: mem[ringSpan-ringBytes : ringSpan]}
	}
	return at(mem), at(mem[ringSpan:])
}

// write reports false if the ring is closed.
func (r *ring) write(b []byte) bool {
	for len(b) > 0 {
		at := r.writer.bytes.Load()
		if !r.await(&r.writer, &r.reader, at-ringBytes) {
			return false
		}
		room := ringBytes - (at - r.reader.bytes.Load())
		n := copy(r.data[at%ringBytes:], b[:min(uint64(len(b)), room)])
		b = b[n:]
		r.writer.bytes.Add(uint64(n))
		r.reader.wake()
		r.askForRelief()
	}
	return true
}

// read fills b, or reports false if the ring is closed.
func (r *ring) read(b []byte) bool {
	for len(b) > 0 {
		at := r.reader.bytes.Load()
		if !r.await(&r.reader, &r.writer, at) {
			return false
		}
		ready := r.writer.bytes.Load() - at
		n := copy(b[:min(uint64(len(b)), ready)], r.data[at%ringBytes:])
		b = b[n:]
		r.reader.bytes.Add(uint64(n))
		r.writer.wake()
	}
	return true
}

// await waits while the other side's count is stuck at a value, and reports whether the ring is open.
func (r *ring) await(self, other *side, stuck uint64) bool {
	const polls = 256 // between two looks at the clock
	waiting := func() bool { return other.bytes.Load() == stuck && !r.closed.Load() }
	var start time.Time
	for i := 1; waiting(); i++ {
		if i%polls != 0 {
			continue
		}
		now := time.Now()
		if start.IsZero() {
			start = now
		}
		if now.Sub(start) < spinTime && now.After(r.crowdedUntil) {
			// The other side may need this very processor. If some third process takes it instead,
			// sleeping is quicker, because the scheduler favours a thread that wakes.
			if yield(); time.Since(now) > spinTime {
				r.crowdedUntil = now.Add(crowdedTime)
			}
			continue
		}
		if self.asleep.Store(1); waiting() {
			futexWait(&self.asleep, 1)
		}
		self.asleep.Store(0)
	}
	return !r.closed.Load()
}

func (s *side) wake() {
	if s.asleep.Load() != 0 && s.asleep.Swap(0) != 0 {
		futexWake(&s.asleep)
	}
}

func (r *ring) close() {
	r.closed.Store(true)
	r.reader.wake()
	r.writer.wake()
}

const wantsRelief = 2

// leave says that the reader is away. Each absence has its own number.
func (r *ring) leave(absence uint32) {
	r.away.Store(absence<<1 | 1)
	r.askForRelief()
}

// resume reports whether the reader that left is still the reader.
func (r *ring) resume(absence uint32) bool { return r.away.CompareAndSwap(absence<<1|1, 0) }

func (r *ring) askForRelief() {
	if away := r.away.Load(); away&1 != 0 && r.reader.bytes.Load() != r.writer.bytes.Load() &&
		r.away.CompareAndSwap(away, wantsRelief) {
		futexWake(&r.away)
	}
}

// awaitRelief sleeps until the ring needs a new reader.
func (r *ring) awaitRelief() {
	for away := r.away.Load(); away != wantsRelief; away = r.away.Load() {
		futexWait(&r.away, away)
	}
	r.away.Store(0)
}
