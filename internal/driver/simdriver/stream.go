package simdriver

import (
	"time"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/sim"
)

type stream struct {
	ctx       *context
	order     *sim.Stream
	last      ticket // of the latest work that it has, or waits for
	blocking  bool   // it is ordered with the default stream
	destroyed bool
}

// A mark is a point in a stream.
type mark struct {
	ticket ticket
	order  sim.Event
	time   time.Time // for an event: when the queue came to it
}

type event struct {
	ctx   *context
	timed bool
	mark  *mark // nil until it is recorded
}

// mark returns the point after the stream's work so far.
func (r *request) mark(s *stream) *mark {
	if r.unseen {
		return &mark{ticket: s.last}
	}
	return &mark{ticket: s.last, order: s.order.Record()}
}

func (r *request) enqueue(s *stream, task func()) ticket {
	t := r.queue.add(task)
	s.follow(t)
	return t
}

// follow makes a wait for s, and so for the default stream, include a task.
func (s *stream) follow(t ticket) {
	s.last = max(s.last, t)
	if legacy := s.ctx.streams[0]; s.blocking {
		legacy.last = max(legacy.last, t)
	}
}

// await waits for some marks, and tells the checkers that the host did.
func (r *request) await(marks ...*mark) error {
	for _, m := range marks {
		r.queue.wait(m.ticket)
		r.engine.Synchronized(m.order)
	}
	r.checkFault()
	return r.err
}

// poll is await without the waiting.
func (r *request) poll(m *mark) error {
	if r.queue.finished < m.ticket {
		return r.fail(driver.CUDA_ERROR_NOT_READY, "")
	}
	return r.await(m)
}

func (r *request) stream(handle driver.Stream) *stream {
	switch {
	case r.err != nil:
		return nil
	case handle == 0, handle == driver.LegacyStream:
		return r.ctx.streams[0]
	case handle == driver.PerThreadStream:
		_ = r.fail(driver.CUDA_ERROR_INVALID_HANDLE, "%w", driver.ErrPerThreadStream)
		return nil
	}
	return find[stream](r, handle, "stream")
}

func (d *Driver) StreamCreate(ctx driver.Context, flags driver.StreamFlags) (driver.Stream, error) {
	r := d.beginIn("cuStreamCreate", ctx)
	defer r.end()
	if !r.require(flags.Named(), "unknown flags %v", flags) {
		return 0, r.err
	}
	return r.newStream(flags), nil
}

func (r *request) newStream(flags driver.StreamFlags) driver.Stream {
	s := &stream{ctx: r.ctx, blocking: flags != driver.CU_STREAM_NON_BLOCKING}
	if s.blocking {
		s.order = r.engine.NewStream(r.ctx.streams[0].order)
	} else {
		s.order = r.engine.NewFreeStream()
	}
	r.ctx.streams = append(r.ctx.streams, s)
	return driver.Stream(r.own(s))
}

func (d *Driver) StreamDestroy(ctx driver.Context, handle driver.Stream) error {
	r := d.beginIn("cuStreamDestroy", ctx)
	defer r.end()
	if s := find[stream](r, handle, "stream"); r.err == nil {
		s.destroyed = true
		d.disown(s.ctx, uintptr(handle))
	}
	return r.err
}

func (d *Driver) StreamQuery(ctx driver.Context, handle driver.Stream) error {
	r := d.beginIn("cuStreamQuery", ctx)
	defer r.end()
	if s := r.stream(handle); r.err == nil {
		return r.poll(r.mark(s))
	}
	return r.err
}

func (d *Driver) StreamSynchronize(ctx driver.Context, handle driver.Stream) error {
	r := d.beginIn("cuStreamSynchronize", ctx)
	defer r.end()
	if s := r.stream(handle); r.err == nil {
		return r.await(r.mark(s))
	}
	return r.err
}

func (d *Driver) StreamWaitEvent(ctx driver.Context, handle driver.Stream, on driver.Event, flags int) error {
	r := d.beginIn("cuStreamWaitEvent", ctx)
	defer r.end()
	s, e := r.stream(handle), find[event](r, on, "event")
	if r.require(flags == 0, "the flags must be 0") && e.mark != nil {
		s.order.Wait(e.mark.order)
		s.follow(e.mark.ticket)
	}
	return r.err
}

func (d *Driver) EventCreate(ctx driver.Context, flags driver.EventFlags) (driver.Event, error) {
	r := d.beginIn("cuEventCreate", ctx)
	defer r.end()
	const all = driver.CU_EVENT_BLOCKING_SYNC | driver.CU_EVENT_DISABLE_TIMING | driver.CU_EVENT_INTERPROCESS
	timed := flags&driver.CU_EVENT_DISABLE_TIMING == 0
	r.require(flags&^all == 0, "unknown flags %v", flags)
	if !r.require(!timed || flags&driver.CU_EVENT_INTERPROCESS == 0,
		"CU_EVENT_INTERPROCESS needs CU_EVENT_DISABLE_TIMING") {
		return 0, r.err
	}
	return driver.Event(r.own(&event{ctx: r.ctx, timed: timed})), nil
}

func (d *Driver) EventDestroy(ctx driver.Context, handle driver.Event) error {
	r := d.beginIn("cuEventDestroy", ctx)
	defer r.end()
	if e := find[event](r, handle, "event"); r.err == nil {
		d.disown(e.ctx, uintptr(handle))
	}
	return r.err
}

func (d *Driver) EventRecord(ctx driver.Context, handle driver.Event, in driver.Stream) error {
	r := d.beginIn("cuEventRecord", ctx)
	defer r.end()
	e, s := find[event](r, handle, "event"), r.stream(in)
	if r.err != nil || e.ctx != s.ctx {
		return r.fail(driver.CUDA_ERROR_INVALID_HANDLE, "the event and the stream belong to different contexts")
	}
	m := r.mark(s)
	m.ticket = r.enqueue(s, func() { m.time = time.Now() })
	e.mark = m
	return nil
}

func (d *Driver) EventQuery(ctx driver.Context, handle driver.Event) error {
	r := d.beginIn("cuEventQuery", ctx)
	defer r.end()
	if e := find[event](r, handle, "event"); r.err == nil && e.mark != nil {
		return r.poll(e.mark)
	}
	return r.err
}

func (d *Driver) EventSynchronize(ctx driver.Context, handle driver.Event) error {
	r := d.beginIn("cuEventSynchronize", ctx)
	defer r.end()
	if e := find[event](r, handle, "event"); r.err == nil && e.mark != nil {
		return r.await(e.mark)
	}
	return r.err
}

func (d *Driver) EventElapsedTime(ctx driver.Context, start, end driver.Event) (float32, error) {
	r := d.beginIn("cuEventElapsedTime", ctx)
	defer r.end()
	from, to := find[event](r, start, "event"), find[event](r, end, "event")
	if r.err != nil || from.mark == nil || to.mark == nil || !from.timed || !to.timed {
		return 0, r.fail(driver.CUDA_ERROR_INVALID_HANDLE, "both events must have been recorded, with timing")
	}
	if r.poll(from.mark) != nil || r.poll(to.mark) != nil {
		return 0, r.err
	}
	return float32(to.mark.time.Sub(from.mark.time).Seconds() * 1000), nil
}
