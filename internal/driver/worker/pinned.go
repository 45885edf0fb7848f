package worker

import (
	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/driver/hostmem"
)

// refuse explains a call that needs the driver and the caller to be in one process.
func refuse(call, why string) error {
	return driver.Fail(call, driver.CUDA_ERROR_NOT_SUPPORTED,
		"the device is held by a worker process, %s; start gpurepl with --worker=off", why)
}

func (c *Client) MemHostRegister(driver.Context, []byte, driver.HostRegisterFlags) error {
	return refuse("cuMemHostRegister", "which cannot see memory that it did not allocate")
}

func (c *Client) MemHostUnregister(driver.Context, []byte) error {
	return driver.Fail("cuMemHostUnregister", driver.CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED, "")
}

func (c *Client) MemAllocManaged(driver.Context, int, driver.MemAttachFlags) (driver.DevicePtr, error) {
	return 0, refuse("cuMemAllocManaged", "whose managed memory this process cannot see")
}

// renamed reports the failure of one call as that of the call that it was made for.
func renamed(err error, call string) error {
	if e, ok := err.(*driver.Error); ok {
		e.Call = call
	}
	return err
}

// MemHostAlloc makes a region that both processes map, and has the worker register it.
func (c *Client) MemHostAlloc(ctx driver.Context, bytes int, flags driver.HostAllocFlags) ([]byte, error) {
	const call = "cuMemHostAlloc"
	switch {
	case bytes < 0 || flags&^driver.AllHostAllocFlags != 0:
		return nil, driver.Fail(call, driver.CUDA_ERROR_INVALID_VALUE, "%d bytes with the flags %v", bytes, flags)
	case bytes == 0:
		return nil, nil
	}
	r, err := c.arena.alloc(bytes)
	if err != nil {
		return nil, driver.Fail(call, driver.CUDA_ERROR_OUT_OF_MEMORY, "%w", err)
	}
	now := c.conn.Load()
	var device driver.DevicePtr
	if err = c.stub.MemHostRegister(ctx, r.Mem,
		driver.CU_MEMHOSTREGISTER_PORTABLE|driver.CU_MEMHOSTREGISTER_DEVICEMAP); err == nil {
		device, err = c.MemHostGetDevicePointer(ctx, r.Mem, 0)
	}
	if err != nil {
		c.release(r)
		return nil, renamed(err, call)
	}
	c.arena.mu.Lock()
	defer c.arena.mu.Unlock()
	r.Info.pinnedIn, r.Info.flags, r.Info.device = now, flags|driver.CU_MEMHOSTALLOC_DEVICEMAP, device
	return r.Mem, nil
}

// release unmaps a region in both processes.
func (c *Client) release(r *region) {
	m := c.request(opForget)
	defer m.recycle()
	m.putExtent(r.Info.extent)
	_ = c.call(m) // a worker that has ended maps nothing
	c.arena.free(r)
}

// pinned returns the region from MemHostAlloc that mem lies in, or nil.
func (c *Client) pinned(mem []byte) *region {
	if r := c.arena.holding(mem); r != nil && r.Info.pinnedIn != nil {
		return r
	}
	return nil
}

func (c *Client) MemFreeHost(ctx driver.Context, mem []byte) error {
	const call = "cuMemFreeHost"
	if mem == nil {
		return nil
	}
	r := c.pinned(mem)
	if r == nil || r.Offset(mem) != 0 {
		return driver.Fail(call, driver.CUDA_ERROR_INVALID_VALUE,
			"the memory is not from cuMemHostAlloc, or has been freed")
	}
	if r.Info.pinnedIn.alive() {
		// The end of its context has unpinned memory that is not registered.
		err := c.stub.MemHostUnregister(ctx, r.Mem)
		if err != nil && !driver.Fatal(err) && driver.CodeOf(err) != driver.CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED {
			return renamed(err, call)
		}
	}
	c.release(r)
	return nil
}

func (c *Client) MemHostGetFlags(ctx driver.Context, mem []byte) (driver.HostAllocFlags, error) {
	flags, err := c.stub.MemHostGetFlags(ctx, mem)
	if r := c.pinned(mem); err == nil && r != nil {
		flags = r.Info.flags
	}
	return flags, err
}

// PointerGetAttribute gives a host pointer as this process sees it.
func (c *Client) PointerGetAttribute(
	ctx driver.Context, attr driver.PointerAttribute, ptr driver.DevicePtr,
) (uint64, error) {
	value, err := c.stub.PointerGetAttribute(ctx, attr, ptr)
	if err != nil || attr != driver.CU_POINTER_ATTRIBUTE_HOST_POINTER {
		return value, err
	}
	c.arena.mu.RLock()
	defer c.arena.mu.RUnlock()
	for _, r := range c.arena.regions.All() {
		if offset := uint64(ptr - r.Info.device); r.Info.pinnedIn == c.conn.Load() && offset < uint64(len(r.Mem)) {
			return uint64(hostmem.Addr(r.Mem)) + offset, nil
		}
	}
	return 0, refuse("cuPointerGetAttribute", "whose addresses mean nothing in this one")
}
