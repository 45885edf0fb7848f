package worker

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gpurepl/gpurepl/internal/driver"
)

// A conn is the session's connection to one worker process.
type conn struct {
	arena             *arena
	cmd               *exec.Cmd
	requests, replies *ring

	ending  sync.Once
	ended   chan struct{} // closed when calls start to fail
	why     string        // set before that
	reaped  chan struct{} // closed when the process is gone
	faulted atomic.Bool   // it has returned a fatal error

	sending sync.Mutex    // guards requests
	reading chan struct{} // holds a token while someone reads replies

	mu       sync.Mutex // guards all below
	lastID   uint32
	waiting  map[uint32]chan *message
	accepted map[shape]bool
	used     map[driver.Context]bool // the contexts that have been given work
}

// dial starts a worker and waits until its driver has started.
func dial(a *arena, o Options) (*conn, error) {
	rings, err := a.alloc(2 * ringSpan)
	if err != nil {
		return nil, fmt.Errorf("cannot start the worker process: %w", err)
	}
	c := &conn{
		arena: a, cmd: selfCommand(),
		ended: make(chan struct{}), reaped: make(chan struct{}), reading: make(chan struct{}, 1),
		waiting: map[uint32]chan *message{}, accepted: map[shape]bool{}, used: map[driver.Context]bool{},
	}
	c.requests, c.replies = ringsIn(rings.Mem)
	// A call may still be polling the rings after the worker has ended.
	runtime.AddCleanup(c, a.free, rings)
	if err := c.spawn(o, rings.Info.start); err != nil {
		return nil, fmt.Errorf("cannot start the worker process: %w", err)
	}
	m := c.request(opStart)
	defer m.recycle()
	if c.call(m) != nil {
		return nil, fmt.Errorf("the worker process ended as it started (%s)", c.why)
	}
	if reason := m.getString(); reason != "" {
		c.close()
		return nil, &driver.UnavailableError{Reason: reason, Advice: m.getString()}
	}
	return c, nil
}

func (c *conn) spawn(o Options, rings int) error {
	text, err := json.Marshal(orders{o.Backend, rings})
	if err != nil {
		return err
	}
	c.cmd.Env = append(os.Environ(), childVariable+"="+string(text))
	c.cmd.Stdout, c.cmd.Stderr, c.cmd.ExtraFiles = o.Stdout, o.Stderr, []*os.File{c.arena.file}
	// The worker ends when this pipe closes, which it does when this process dies.
	if _, err := c.cmd.StdinPipe(); err != nil {
		return err
	}
	if err := c.cmd.Start(); err != nil {
		return err
	}
	go func() {
		_ = c.cmd.Wait() // its state says more
		c.end(c.cmd.ProcessState.String())
		close(c.reaped)
	}()
	return nil
}

// end makes all calls fail, and kills the process.
func (c *conn) end(why string) {
	c.ending.Do(func() {
		c.why = why
		close(c.ended)
		c.requests.close()
		c.replies.close()
		_ = c.cmd.Process.Kill() // it may have ended already
	})
	runtime.KeepAlive(c)
}

// close ends the process, and waits a while for it to give the device back.
func (c *conn) close() {
	c.end("it was closed")
	select {
	case <-c.reaped:
	case <-time.After(10 * time.Second):
	}
}

func (c *conn) alive() bool {
	select {
	case <-c.ended:
		return false
	default:
		return true
	}
}

func (c *conn) request(o op) *message {
	m := newMessage()
	m.op, m.mode, m.arena = o, inline, c.arena
	if ops[o].blocks {
		m.mode = blocking
	}
	return m
}

func (c *conn) lost(m *message) error {
	<-c.ended
	m.clear()
	return &driver.Error{Call: ops[m.op].name, Code: driver.CUDA_ERROR_DEINITIALIZED, Cause: fmt.Errorf("%w (%s)",
		driver.ErrLost, c.why)}
}

func (c *conn) send(m *message) bool {
	c.sending.Lock()
	defer c.sending.Unlock()
	return m.writeTo(c.requests)
}

// call sends a request and leaves the results in its place.
func (c *conn) call(m *message) error {
	if m.unshared {
		m.clear()
		return driver.Fail(ops[m.op].name, driver.CUDA_ERROR_INVALID_VALUE, "the memory is not pinned")
	}
	mine := make(chan *message, 1)
	c.mu.Lock()
	c.lastID++
	m.id, c.waiting[c.lastID] = c.lastID, mine
	c.mu.Unlock()

	var reply *message
	if c.send(m) {
		reply = c.receive(mine)
	}
	if reply == nil {
		return c.lost(m)
	}
	m.buf, reply.buf, m.read = reply.buf, m.buf, headerSize
	reply.recycle()
	err := m.getError()
	fatal := driver.Fatal(err)
	if fatal {
		c.faulted.Store(true)
	}
	if fatal || ops[m.op].revokes {
		c.mu.Lock()
		clear(c.accepted)
		c.mu.Unlock()
	}
	return err
}

// receive returns the reply that is delivered to mine, or nil. One of the waiting callers reads
// for all, so a caller that is alone gets its reply with no switch of goroutines.
func (c *conn) receive(mine chan *message) *message {
	select {
	case reply := <-mine:
		return reply
	case c.reading <- struct{}{}:
	}
	defer func() { <-c.reading }()
	for len(mine) == 0 {
		reply := newMessage()
		if !reply.readFrom(c.replies) {
			return nil
		}
		c.mu.Lock()
		owner := c.waiting[reply.id]
		delete(c.waiting, reply.id)
		c.mu.Unlock()
		owner <- reply
	}
	return <-mine
}

// A shape is all that decides whether the driver accepts a call that queues work.
// It starts with the op and the context.
type shape [10]uint64

// maxShapes bounds the shapes that are remembered.
const maxShapes = 1 << 14

// gridShape is the same for all the grids that every device accepts.
func gridShape(grid [3]int) uint64 {
	if min(grid[0], grid[1], grid[2]) > 0 && grid[0] <= math.MaxInt32 && max(grid[1], grid[2]) <= math.MaxUint16 {
		return 1
	}
	return 0
}

// queue sends a call that only queues work. The first of each shape waits for the driver's answer,
// so a refusal is returned by the call that earned it. Later ones do not wait.
func (c *conn) queue(m *message, s *shape) error {
	c.mu.Lock()
	known := c.accepted[*s]
	c.mu.Unlock()
	if known && !m.unshared {
		if m.mode = queued; !c.send(m) {
			return c.lost(m)
		}
		return nil
	}
	err := c.call(m)
	if err == nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		if len(c.accepted) == maxShapes {
			clear(c.accepted)
		}
		c.accepted[*s], c.used[driver.Context(s[1])] = true, true
	}
	return err
}
