package gpurt

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/gpurt/gpu"
	"github.com/gpurepl/gpurepl/internal/gpurt/pool"
	"github.com/gpurepl/gpurepl/internal/gpurt/staging"
)

// A context is a runtime's hold on a device's primary context. When it is lost, so are
// its arrays and events; streams, kernels and modules are made again in its successor.
type context struct {
	rt     *Runtime
	dev    *Device
	drv    driver.Driver
	chores driver.Driver // for the runtime's own copies and waits, which the checkers must not count on
	handle driver.Context
	pool   *pool.Pool
	stager *staging.Copier
	peers  sync.Map              // the contexts whose memory kernels may use
	lost   atomic.Pointer[error] // why it is gone

	mu sync.Mutex // orders launches
	queue

	mailboxes mailboxes

	owned struct {
		sync.Mutex
		live    map[*resource]bool
		dropped []*resource
	}
}

// context returns the device's context, and starts it if need be.
func (d *Device) context() (*context, error) {
	c := d.ctx.Load()
	if c == nil {
		var err error
		if c, err = d.start(); err != nil {
			return nil, err
		}
	}
	if why := c.lost.Load(); why != nil {
		return nil, fmt.Errorf("%v is unusable until the process ends, because %w", d, *why)
	}
	return c, nil
}

func (d *Device) start() (*context, error) {
	d.rt.life.Lock()
	defer d.rt.life.Unlock()
	if c := d.ctx.Load(); c != nil {
		return c, nil
	}
	d.kind.starting()
	handle, err := d.drv.DevicePrimaryCtxRetain(d.handle)
	if driver.Fatal(err) && d.rt.healLocked() {
		handle, err = d.drv.DevicePrimaryCtxRetain(d.handle)
	}
	if err != nil {
		return nil, err
	}
	c := &context{rt: d.rt, dev: d, drv: d.drv, handle: handle, stager: staging.New(d.drv, handle)}
	d.kind.equip(c)
	c.pool.BeforeCollecting = d.rt.opts.BeforeCollecting
	c.owned.live = map[*resource]bool{}
	d.ctx.Store(c)
	d.rt.platform.OnEvict(d.rt.evict)
	if d.rt.current.Load() == d {
		d.rt.platform.SetCurrent(d.drv, handle)
	}
	if d.rt.profile != nil {
		d.kind.recordTimeline()
	}
	return c, nil
}

// open is context for an operation that panics.
func (d *Device) open(op string) *context {
	c, err := d.must(op).context()
	if err != nil {
		d.rt.fail(op, err)
	}
	return c
}

// open returns the context of the current device.
func (rt *Runtime) open(op string) *context { return rt.mustDevice(op).open(op) }

// context is open for an operation that returns its errors.
func (rt *Runtime) context(op string) (*context, error) {
	d, err := rt.device()
	if err != nil {
		return nil, refused(op, err)
	}
	c, err := d.context()
	if err != nil {
		return nil, refused(op, err)
	}
	return c, nil
}

// contexts returns the contexts that have been started.
func (rt *Runtime) contexts() []*context {
	rt.life.Lock()
	defer rt.life.Unlock()
	var list []*context
	for _, d := range rt.devices {
		if c := d.ctx.Load(); c != nil {
			list = append(list, c)
		}
	}
	return list
}

// check panics if a call in this context failed. The caller must not hold c.mu.
func (c *context) check(op string, err error) {
	if err != nil {
		panic(c.explain(op, err))
	}
}

// refuse is check for an operation that returns its errors.
func (c *context) refuse(op string, err error) error {
	if driver.Fatal(err) {
		return c.explain(op, err)
	}
	return refused(op, err)
}

// explain blames op for err, unless an earlier launch brought the device down.
func (c *context) explain(op string, err error) *gpu.Error {
	if driver.Fatal(err) {
		if crash := c.crash(err); crash != nil {
			return crash
		}
	}
	if why := c.lost.Load(); why != nil {
		err = *why
	}
	return gpu.CallError(c.rt.host.Caller(), op, err)
}

// A resource is a handle of the driver that must be given back.
type resource struct{ destroy func() error }

// own ties a resource to an object. It is destroyed some time after the object becomes
// unreachable, or with the context.
func own[T any](c *context, object *T, destroy func() error) *resource {
	r := &resource{destroy}
	c.owned.Lock()
	defer c.owned.Unlock()
	c.owned.live[r] = true
	// Calling the driver from the collector's goroutine would order the simulator's work by chance.
	runtime.AddCleanup(object, func(r *resource) {
		c.owned.Lock()
		defer c.owned.Unlock()
		c.owned.dropped = append(c.owned.dropped, r)
	}, r)
	return r
}

// destroy gives back a resource, unless that has been done.
func (c *context) destroy(r *resource) error {
	c.owned.Lock()
	live := c.owned.live[r]
	delete(c.owned.live, r)
	c.owned.Unlock()
	if !live {
		return nil
	}
	return r.destroy()
}

// sweep destroys the resources of unreachable objects.
func (c *context) sweep() error {
	c.owned.Lock()
	dropped := c.owned.dropped
	c.owned.dropped = nil
	c.owned.Unlock()
	var errs []error
	for _, r := range dropped {
		errs = append(errs, c.destroy(r))
	}
	return errors.Join(errs...)
}

// abandon marks the context as lost, and returns its launches and resources.
// It reports false if it was lost already.
func (c *context) abandon(why error) (q queue, resources map[*resource]bool, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.lost.CompareAndSwap(nil, &why) {
		return queue{}, nil, false
	}
	c.owned.Lock()
	defer c.owned.Unlock()
	q, resources = c.queue, c.owned.live
	c.queue, c.owned.live = queue{}, map[*resource]bool{}
	return q, resources, true
}

// vacate lets the device start another context. The caller holds rt.life.
func (c *context) vacate() {
	c.dev.ctx.Store(nil)
	if c.rt.current.Load() == c.dev {
		c.rt.platform.SetCurrent(c.drv, 0)
	}
}

// close frees all that the context holds. Other sessions in the process may share the primary
// context, so it is released, which resets it only if they do not.
func (c *context) close(why error) error {
	c.rt.life.Lock()
	defer c.rt.life.Unlock()
	q, resources, ok := c.abandon(why)
	if !ok {
		return nil
	}
	defer c.vacate()
	if err := c.drv.CtxSynchronize(c.handle); driver.Fatal(err) {
		return nil // nothing is left to free
	}
	errs := []error{c.rt.pins.forget(c, false), q.status.free(c, false), c.pool.Close()}
	for r := range resources {
		errs = append(errs, r.destroy())
	}
	c.stager.Close(false)
	return errors.Join(append(errs, c.drv.DevicePrimaryCtxRelease(c.dev.handle))...)
}
