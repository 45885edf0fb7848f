package simdriver

import (
	"slices"

	"github.com/gpurepl/gpurepl/internal/driver"
)

type context struct {
	handle driver.Context
	device *device
	active bool // false for a primary context that has been reset
	limits map[driver.Limit]int
	owned  map[uintptr]bool // modules, functions, streams, events and links
	// streams starts with the default stream. A destroyed one stays until the next synchronization.
	streams []*stream
	// reach holds the contexts whose memory its kernels may use, as the engine's owner numbers.
	// It is replaced, never changed, because queued launches keep it.
	reach []int
}

// owner is the number that marks the context's memory in the engine.
func (c *context) owner() int { return int(c.handle & (1<<31 - 1)) }

func (m *machine) newContext(dev *device) *context {
	c := &context{device: dev, owned: map[uintptr]bool{}}
	c.handle = driver.Context(m.newHandle(c))
	return c
}

func (m *machine) activate(c *context) {
	c.active = true
	c.limits = map[driver.Limit]int{
		driver.CU_LIMIT_STACK_SIZE:       1 << 10,
		driver.CU_LIMIT_PRINTF_FIFO_SIZE: 1 << 20,
		driver.CU_LIMIT_MALLOC_HEAP_SIZE: 8 << 20,
	}
	c.streams = []*stream{{ctx: c, order: m.engine.NewStream(nil), blocking: true}}
	c.reach = []int{c.owner()}
}

// empty destroys all that a context holds, once its work is done.
func (m *machine) empty(c *context) {
	c.active = false
	m.queue.wait(m.queue.issued)
	for handle := range c.owned {
		if mod, ok := m.objects[handle].(*module); ok {
			m.unload(mod)
		}
		m.disown(c, handle)
	}
	for _, a := range m.allocations {
		if a.ctx == c {
			m.release(a)
		}
	}
	for _, o := range m.objects {
		if other, ok := o.(*context); ok {
			other.cutOff(c)
		}
	}
}

// cutOff ends c's access to peer's memory.
func (c *context) cutOff(peer *context) {
	c.reach = slices.DeleteFunc(slices.Clone(c.reach), func(owner int) bool { return owner == peer.owner() })
}

func (r *request) context(handle driver.Context) *context {
	c, ok := r.objects[uintptr(handle)].(*context)
	switch {
	case handle == 0:
		_ = r.fail(driver.CUDA_ERROR_INVALID_CONTEXT, "no context is current")
	case !ok:
		_ = r.fail(driver.CUDA_ERROR_INVALID_CONTEXT, "context %#x does not exist, or was destroyed", uintptr(handle))
	case !c.active:
		_ = r.fail(driver.CUDA_ERROR_CONTEXT_IS_DESTROYED,
			"the primary context was reset and has not been retained again")
	}
	return c
}

func (r *request) checkCtxFlags(flags driver.CtxFlags) bool {
	scheduling := flags & driver.CU_CTX_SCHED_MASK
	return r.require(flags&^driver.CU_CTX_FLAGS_MASK == 0 && scheduling&(scheduling-1) == 0,
		"the flags %v do not go together", flags)
}

func (d *Driver) CtxCreate(flags driver.CtxFlags, dev driver.Device) (driver.Context, error) {
	r := d.begin("cuCtxCreate")
	defer r.end()
	device := r.device(dev)
	if r.checkFault(); !r.checkCtxFlags(flags) {
		return 0, r.err
	}
	c := d.newContext(device)
	d.activate(c)
	return c.handle, nil
}

func (d *Driver) CtxDestroy(ctx driver.Context) error {
	r := d.begin("cuCtxDestroy")
	defer r.end()
	r.require(ctx != 0, "the context is 0")
	c := r.context(ctx)
	if r.err != nil {
		return r.err
	}
	if c == c.device.primary {
		return r.fail(driver.CUDA_ERROR_INVALID_CONTEXT, "a primary context is released, not destroyed")
	}
	delete(d.objects, uintptr(ctx))
	d.empty(c)
	return nil
}

func (d *Driver) DevicePrimaryCtxRetain(dev driver.Device) (driver.Context, error) {
	r := d.begin("cuDevicePrimaryCtxRetain")
	defer r.end()
	device := r.device(dev)
	if r.checkFault(); r.err != nil {
		return 0, r.err
	}
	if device.primary == nil {
		device.primary = d.newContext(device)
	}
	if !device.primary.active {
		d.activate(device.primary)
	}
	device.retained++
	return device.primary.handle, nil
}

func (d *Driver) DevicePrimaryCtxRelease(dev driver.Device) error {
	r := d.begin("cuDevicePrimaryCtxRelease")
	defer r.end()
	device := r.device(dev)
	if r.err != nil || device.retained == 0 {
		return r.fail(driver.CUDA_ERROR_INVALID_CONTEXT, "the primary context is not retained")
	}
	if device.retained--; device.retained == 0 {
		d.empty(device.primary)
	}
	return nil
}

func (d *Driver) DevicePrimaryCtxReset(dev driver.Device) error {
	r := d.begin("cuDevicePrimaryCtxReset")
	defer r.end()
	if device := r.device(dev); device != nil && device.primary != nil {
		device.primaryFlags = 0
		d.empty(device.primary)
	}
	return r.err
}

func (d *Driver) DevicePrimaryCtxSetFlags(dev driver.Device, flags driver.CtxFlags) error {
	r := d.begin("cuDevicePrimaryCtxSetFlags")
	defer r.end()
	if device := r.device(dev); r.checkCtxFlags(flags) {
		device.primaryFlags = flags
	}
	return r.err
}

func (d *Driver) DevicePrimaryCtxGetState(dev driver.Device) (driver.CtxFlags, bool, error) {
	r := d.begin("cuDevicePrimaryCtxGetState")
	defer r.end()
	device := r.device(dev)
	if r.err != nil {
		return 0, false, r.err
	}
	return device.primaryFlags, device.primary != nil && device.primary.active, nil
}

func (d *Driver) CtxGetDevice(ctx driver.Context) (driver.Device, error) {
	r := d.begin("cuCtxGetDevice")
	defer r.end()
	c := r.context(ctx)
	if r.err != nil {
		return 0, r.err
	}
	return c.device.ordinal, nil
}

func (d *Driver) CtxSynchronize(ctx driver.Context) error {
	r := d.beginIn("cuCtxSynchronize", ctx)
	defer r.end()
	return r.synchronizeContext()
}

// synchronizeContext waits for all the streams of the request's context, unless it has failed.
func (r *request) synchronizeContext() error {
	if r.err != nil {
		return r.err
	}
	var marks []*mark
	for _, s := range r.ctx.streams {
		marks = append(marks, r.mark(s))
	}
	r.ctx.streams = slices.DeleteFunc(r.ctx.streams, func(s *stream) bool { return s.destroyed })
	return r.await(marks...)
}

// checkLimit reports whether all is well and the simulator has this limit.
func (r *request) checkLimit(limit driver.Limit) bool {
	if !limit.Named() {
		_ = r.fail(driver.CUDA_ERROR_UNSUPPORTED_LIMIT, "the simulator does not have %v", limit)
	}
	return r.err == nil
}

func (d *Driver) CtxGetLimit(ctx driver.Context, limit driver.Limit) (int, error) {
	r := d.beginIn("cuCtxGetLimit", ctx)
	defer r.end()
	if !r.checkLimit(limit) {
		return 0, r.err
	}
	return r.ctx.limits[limit], nil
}

func (d *Driver) CtxSetLimit(ctx driver.Context, limit driver.Limit, value int) error {
	r := d.beginIn("cuCtxSetLimit", ctx)
	defer r.end()
	if r.checkLimit(limit) && r.require(value >= 0, "value cannot be %d", value) {
		r.ctx.limits[limit] = value
	}
	return r.err
}

func (d *Driver) CtxEnablePeerAccess(ctx, peer driver.Context, flags int) error {
	r := d.beginIn("cuCtxEnablePeerAccess", ctx)
	defer r.end()
	other := r.context(peer)
	switch {
	case !r.require(flags == 0, "the flags must be 0"):
		return r.err
	case other.device == r.ctx.device:
		return r.fail(driver.CUDA_ERROR_PEER_ACCESS_UNSUPPORTED, "both contexts are on device %d", other.device.ordinal)
	case slices.Contains(r.ctx.reach, other.owner()):
		return r.fail(driver.CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED, "")
	}
	r.ctx.reach = append(slices.Clip(r.ctx.reach), other.owner())
	return nil
}

func (d *Driver) CtxDisablePeerAccess(ctx, peer driver.Context) error {
	r := d.beginIn("cuCtxDisablePeerAccess", ctx)
	defer r.end()
	other := r.context(peer)
	if r.err != nil || other == r.ctx || !slices.Contains(r.ctx.reach, other.owner()) {
		return r.fail(driver.CUDA_ERROR_PEER_ACCESS_NOT_ENABLED, "")
	}
	r.ctx.cutOff(other)
	return nil
}

// ProfilerStart does what a GPU's driver does when no profiler is attached: it checks the context.
func (d *Driver) ProfilerStart(ctx driver.Context) error {
	r := d.beginIn("cuProfilerStart", ctx)
	defer r.end()
	return r.err
}

func (d *Driver) ProfilerStop(ctx driver.Context) error {
	r := d.beginIn("cuProfilerStop", ctx)
	defer r.end()
	return r.err
}
