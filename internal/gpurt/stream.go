package gpurt

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/gpurt/pool"
)

// A Stream is a queue of work on one device. It outlives the device's context.
type Stream struct {
	dev  *Device
	mu   sync.Mutex // held while lane is replaced
	lane atomic.Pointer[lane]
}

// A lane is a stream in one context.
type lane struct {
	ctx    *context
	handle driver.Stream
	number pool.Stream // unlike the handle, never used again
	behind launchSet   // what its work so far waits for; guarded by ctx.mu
}

// id returns the driver's handle, which is zero for the nil lane of the default stream.
func (l *lane) id() driver.Stream {
	if l == nil {
		return 0
	}
	return l.handle
}

func (l *lane) poolStream() pool.Stream {
	if l == nil {
		return pool.DefaultStream
	}
	return l.number
}

// NewStream makes a stream on the current device.
func (rt *Runtime) NewStream() *Stream {
	s := &Stream{dev: rt.mustDevice("NewStream")}
	s.open("NewStream")
	return s
}

func (s *Stream) must(op string) *Stream {
	if s == nil || s.dev == nil {
		panic(Misuse(op, "the stream is nil: make one with NewStream"))
	}
	return s
}

// open returns the stream's lane in the present context of its device.
func (s *Stream) open(op string) *lane {
	c := s.must(op).dev.open(op)
	c.rt.refuseInCapture(op, namesStream)
	if l := s.lane.Load(); l != nil && l.ctx == c {
		return l
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if l := s.lane.Load(); l != nil && l.ctx == c {
		return l
	}
	c.check(op, c.sweep())
	handle, err := c.drv.StreamCreate(c.handle, driver.CU_STREAM_DEFAULT)
	c.check(op, err)
	l := &lane{ctx: c, handle: handle, number: c.pool.NewStream()}
	own(c, l, func() error { return c.drv.StreamDestroy(c.handle, handle) })
	s.lane.Store(l)
	return l
}

// join notes that an operation is about to join the lane, and so to wait for the default stream's work.
func (l *lane) join() {
	if l != nil {
		l.ctx.mu.Lock()
		defer l.ctx.mu.Unlock()
		l.behind.all = max(l.behind.all, l.ctx.lastDefault)
	}
}

// launchesSoFar returns the launches that end no later than the lane's work so far.
func (l *lane) launchesSoFar() launchSet {
	c := l.ctx
	c.mu.Lock()
	defer c.mu.Unlock()
	return l.behind.union(launchSet{lanes: map[driver.Stream]uint64{l.handle: c.seq}})
}

// Device returns the stream's device.
func (s *Stream) Device() *Device { return s.must("Device").dev }

// Sync waits for the stream's work.
func (s *Stream) Sync() {
	l := s.open("Stream.Sync")
	c, set := l.ctx, l.launchesSoFar()
	err := c.drv.StreamSynchronize(c.handle, l.handle)
	if err == nil {
		err = c.reached(set)
	}
	c.surface("Stream.Sync", err)
	runtime.KeepAlive(l)
}

// Done reports whether the stream's work has ended.
func (s *Stream) Done() bool {
	l := s.open("Stream.Done")
	defer runtime.KeepAlive(l)
	return l.ctx.ready("Stream.Done", l.ctx.drv.StreamQuery(l.ctx.handle, l.handle))
}

func (c *context) ready(op string, err error) bool {
	if driver.CodeOf(err) == driver.CUDA_ERROR_NOT_READY {
		return false
	}
	c.check(op, err)
	return true
}

// Record returns an event after the stream's work so far.
func (s *Stream) Record() *Event {
	l := s.open("Record")
	defer runtime.KeepAlive(l)
	c := l.ctx
	c.check("Record", c.sweep())
	e, err := c.newEvent()
	c.check("Record", err)
	l.join()
	e.behind = l.launchesSoFar()
	c.check("Record", c.drv.EventRecord(c.handle, e.handle, l.handle))
	return e
}

// Wait makes the stream's later work wait for e.
func (s *Stream) Wait(e *Event) {
	const op = "Wait"
	l := s.open(op)
	defer runtime.KeepAlive(l)
	defer runtime.KeepAlive(e)
	switch c := l.ctx; {
	case e.gone(op):
	case e.ctx.drv != c.drv:
		e.Sync()
	default:
		c.check(op, c.drv.StreamWaitEvent(c.handle, l.handle, e.handle, 0))
		if e.ctx == c {
			c.mu.Lock()
			defer c.mu.Unlock()
			l.behind = l.behind.union(e.behind)
		}
	}
}

// An Event is a point in a stream.
type Event struct {
	ctx      *context
	handle   driver.Event
	resource *resource
	behind   launchSet
}

func (c *context) newEvent() (*Event, error) {
	handle, err := c.drv.EventCreate(c.handle, driver.CU_EVENT_DEFAULT)
	if err != nil {
		return nil, err
	}
	e := &Event{ctx: c, handle: handle}
	e.resource = own(c, e, func() error { return c.drv.EventDestroy(c.handle, handle) })
	return e, nil
}

// gone reports whether the event's context was lost, after which there is nothing to wait for.
func (e *Event) gone(op string) bool {
	if e == nil || e.ctx == nil {
		panic(Misuse(op, "the event is nil: get one from Stream.Record"))
	}
	e.ctx.rt.refuseInCapture(op, namesStream)
	return e.ctx.lost.Load() != nil
}

// Sync waits for the event.
func (e *Event) Sync() {
	if e.gone("Event.Sync") {
		return
	}
	c := e.ctx
	err := c.drv.EventSynchronize(c.handle, e.handle)
	if err == nil {
		err = c.reached(e.behind)
	}
	c.surface("Event.Sync", err)
	runtime.KeepAlive(e)
}

// Done reports whether the event has happened.
func (e *Event) Done() bool {
	defer runtime.KeepAlive(e)
	return e.gone("Event.Done") || e.ctx.ready("Event.Done", e.ctx.drv.EventQuery(e.ctx.handle, e.handle))
}

// Sub waits for both events and returns the time between them.
func (e *Event) Sub(start *Event) time.Duration {
	const op = "Event.Sub"
	for _, event := range []*Event{start, e} {
		if event.Sync(); event.gone(op) {
			event.ctx.rt.fail(op, fmt.Errorf("the event was lost when %w", *event.ctx.lost.Load()))
		}
	}
	if e.ctx != start.ctx {
		e.ctx.rt.failf(op, "the events are on %v and %v, which have no common clock", start.ctx.dev, e.ctx.dev)
	}
	elapsed, err := e.since(start)
	e.ctx.check(op, err)
	return elapsed
}

func (e *Event) since(start *Event) (time.Duration, error) {
	ms, err := e.ctx.drv.EventElapsedTime(e.ctx.handle, start.handle, e.handle)
	runtime.KeepAlive(start)
	runtime.KeepAlive(e)
	return time.Duration(float64(ms) * float64(time.Millisecond)), err
}
