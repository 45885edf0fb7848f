package gpurt

import (
	"runtime"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

// A step is work that is ready for the device: it can be queued now, or held by a graph.
type step interface {
	queue(l *lane)
	// noteStream tells the pool that a stream has work on the step's memory.
	noteStream(l *lane)
}

// A kernelStep is a launch whose parameters and code are settled.
type kernelStep struct {
	job    *job
	fn     *function
	shape  kernel.Shape
	shared int
}

func (s *kernelStep) queue(stream *lane) {
	j, fn, c := s.job, s.fn, s.fn.image.ctx
	s.noteStream(stream)
	l := launch{fn: fn, shape: s.shape, site: j.site, stream: stream, try: j.rt.tries.current()}
	l.originals = j.originals(fn)
	var drv driver.Driver
	drv, l.failure = c.dev.kind.forLaunch(j, c, fn)
	c.check(j.op, c.enqueue(c.timed(fn.launcher(drv), fn.name), &l, s.shared, j.params))
}

func (s *kernelStep) noteStream(l *lane) {
	if l == nil {
		return
	}
	for _, a := range s.job.arrays {
		a.noteStream(l)
	}
	for _, r := range s.job.regions {
		r.block.NoteStream(l.number)
	}
}

// A transfer fills dst with a word of 1, 2 or 4 bytes, or copies src to it within its device.
type transfer struct {
	op       string
	dst, src *Array
	word     uint32
	wordSize int
}

func (t transfer) arrays() []*Array {
	if t.src == nil {
		return []*Array{t.dst}
	}
	return []*Array{t.dst, t.src}
}

// submit queues the transfer in a stream, which may be nil, or gives it to the goroutine's capture.
func (t transfer) submit(s *Stream) {
	c := t.dst.mem.ctx
	l := c.laneFor(t.op, s)
	switch capture := c.rt.scope().capture; {
	case t.dst.bytes() == 0:
	case capture != nil:
		capture.add(t.op, c, t)
		capture.uses(t.arrays()...)
	default:
		t.queue(l)
	}
}

func (t transfer) queue(l *lane) {
	c, dst, bytes := t.dst.mem.ctx, t.dst.ptr, t.dst.bytes()
	t.noteStream(l)
	l.join()
	var err error
	switch drv := c.dev.kind.forCopy(c, t.op, t.arrays()); {
	case t.src != nil:
		err = drv.MemcpyDtoDAsync(c.handle, dst, t.src.ptr, bytes, l.id())
	case t.wordSize == 1:
		err = drv.MemsetD8Async(c.handle, dst, uint8(t.word), bytes, l.id())
	case t.wordSize == 2:
		err = drv.MemsetD16Async(c.handle, dst, uint16(t.word), bytes/2, l.id())
	default:
		err = drv.MemsetD32Async(c.handle, dst, t.word, bytes/4, l.id())
	}
	c.check(t.op, err)
	runtime.KeepAlive(t)
	runtime.KeepAlive(l)
}

func (t transfer) noteStream(l *lane) {
	for _, a := range t.arrays() {
		a.noteStream(l)
	}
}

func (a *Array) noteStream(l *lane) {
	if block := a.mem.block; block != nil && l != nil {
		block.NoteStream(l.number)
	}
}
