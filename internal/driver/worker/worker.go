// Package worker is driver.Driver served by a child process:
//
//	Client -> ring in shared memory -> this binary, run again -> libcuda or simdriver
//
// A fault in hand-written PTX ends CUDA for its whole process, and only the end of its process
// stops an endless kernel. With the driver in a worker, either costs what is on the device and
// not the session. The worker opens no port and dies with its parent.
package worker

import (
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gpurepl/gpurepl/internal/driver"
)

// A Backend is the driver that a worker serves. The zero value is NVIDIA's.
type Backend struct {
	// Simulator puts the simulator there, with its checkers off, to stand in for a GPU.
	Simulator       bool
	Devices, Memory int // of the simulator
}

// Options configures a worker.
type Options struct {
	Backend
	Stdout, Stderr io.Writer // for PTX that prints or asserts
}

// A Client is the driver of a worker, and of each one that replaces it.
type Client struct {
	stub
	options Options

	restarting sync.Mutex
	closed     bool
	buffers    buffers
}

var _ driver.Restarter = (*Client)(nil)

// A stub sends the methods of driver.Driver, as they are, to the worker of the moment.
type stub struct {
	arena *arena
	conn  *atomic.Pointer[conn]
	wait  bool // even a call that queues work may block, and is waited for
}

func (s stub) request(o op) *message { return s.conn.Load().request(o) }

func (s stub) call(m *message) error { return s.conn.Load().call(m) }

func (s stub) queue(m *message, shape *shape) error {
	if s.wait {
		m.mode = blocking
		return s.call(m)
	}
	return s.conn.Load().queue(m, shape)
}

// Start starts a worker and its driver. If there is no GPU, the error is a *driver.UnavailableError.
func Start(o Options) (*Client, error) {
	file, err := createArena()
	if err != nil {
		return nil, fmt.Errorf("cannot start the worker process: %w", err)
	}
	c := &Client{stub: stub{arena: &arena{file: file}, conn: new(atomic.Pointer[conn])}, options: o}
	first, err := dial(c.arena, o)
	if err != nil {
		return nil, err
	}
	c.conn.Store(first)
	return c, nil
}

// Kill implements driver.Restarter.
func (c *Client) Kill() { c.conn.Load().end("it was interrupted") }

// Restart implements driver.Restarter.
func (c *Client) Restart() error {
	c.restarting.Lock()
	defer c.restarting.Unlock()
	if c.closed {
		return driver.ErrLost
	}
	c.conn.Load().close()
	next, err := dial(c.arena, c.options)
	if err == nil {
		c.conn.Store(next)
	}
	return err
}

// Close ends the worker for good. Pinned memory stays readable until MemFreeHost.
func (c *Client) Close() {
	c.restarting.Lock()
	defer c.restarting.Unlock()
	c.closed = true
	c.conn.Load().close()
	c.buffers.drop(c.arena)
}

// Broken reports whether the worker has ended, or has returned a fault that it cannot get over.
func (c *Client) Broken() bool {
	now := c.conn.Load()
	return !now.alive() || now.faulted.Load()
}

// Interrupt gives the work in progress some time to finish, which keeps what is on the device.
// If it does not finish, Interrupt kills the worker.
func (c *Client) Interrupt(grace time.Duration) {
	now := c.conn.Load()
	now.mu.Lock()
	contexts, calls := slices.Collect(maps.Keys(now.used)), slices.Collect(maps.Keys(now.waiting))
	now.mu.Unlock()

	kill := time.AfterFunc(grace, func() { now.end("it was interrupted") })
	defer kill.Stop()
	for _, ctx := range contexts {
		_ = c.CtxSynchronize(ctx) // only its return matters; a fault stays for the next call
	}
	for _, id := range calls {
		for now.alive() && now.awaits(id) {
			time.Sleep(time.Millisecond)
		}
	}
}

func (c *conn) awaits(id uint32) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.waiting[id] != nil
}

// LinkAddFile finds a relative path from this process's directory, which may have changed.
func (c *Client) LinkAddFile(
	ctx driver.Context, link driver.LinkState, kind driver.JITInputType, path string, options driver.JITOptions,
) (driver.JITLog, error) {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	return c.stub.LinkAddFile(ctx, link, kind, path, options)
}
