package simdriver

import (
	"slices"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/driver/hostmem"
	"github.com/gpurepl/gpurepl/internal/sim"
)

// An origin is the call that made an allocation.
type origin uint8

const (
	fromMemAlloc origin = iota
	fromMemAllocManaged
	fromMemHostAlloc
	fromMemHostRegister
	fromIpcOpenMemHandle
)

// An allocation is a range of the engine's address space.
type allocation struct {
	ctx    *context
	origin origin
	addr   uint64
	size   int
	id     uint64
	flags  driver.HostAllocFlags
	host   *hostmem.Range[*allocation] // if it is pinned
	shared *sharedFile                 // if another process may have it too
	opened int                         // how many IpcOpenMemHandle calls are not yet undone
}

// account returns the count of bytes that an allocation of this origin adds to, or nil.
func (m *machine) account(c *context, o origin) *int {
	switch o {
	case fromMemAlloc, fromMemAllocManaged:
		return &c.device.used
	case fromMemHostAlloc:
		return &m.pinnedBytes
	}
	return nil
}

// allocate records the memory that place puts into the engine, if there is room for it.
func (r *request) allocate(o origin, size int, place func() (uint64, error)) *allocation {
	if !r.require(size > 0, "the size cannot be %d", size) {
		return nil
	}
	used := r.account(r.ctx, o)
	if used != nil && size > r.options.Memory-*used {
		_ = r.fail(driver.CUDA_ERROR_OUT_OF_MEMORY, "%d bytes wanted, %d of %d free",
			size, r.options.Memory-*used, r.options.Memory)
		return nil
	}
	addr, err := place()
	if err != nil {
		_ = r.fail(driver.CUDA_ERROR_OUT_OF_MEMORY, "%w", err)
		return nil
	}
	if used != nil {
		*used += size
	}
	r.lastHandle++
	a := &allocation{ctx: r.ctx, origin: o, addr: addr, size: size, id: uint64(r.lastHandle)}
	r.allocations[addr] = a
	return a
}

// release frees an allocation, unless that has been done.
func (m *machine) release(a *allocation) {
	if m.allocations[a.addr] != a {
		return
	}
	delete(m.allocations, a.addr)
	_ = m.engine.Free(a.addr) // it may have been retired
	if used := m.account(a.ctx, a.origin); used != nil {
		*used -= a.size
	}
	if a.host != nil {
		m.pinned.Remove(a.host)
	}
	if a.shared != nil {
		m.queue.add(a.shared.close) // after any kernel that has it
	}
}

// free releases an allocation when the work that may use it is done, as a GPU's driver does.
func (r *request) free(a *allocation) error {
	r.queue.wait(r.queue.issued)
	if r.synchronizeContext() == nil {
		r.release(a)
	}
	return r.err
}

// Retire makes the memory at ptr unusable after the work queued so far, so that a later access is
// a use after free. Unlike MemFree, which must still follow, it neither waits nor orders anything.
func (m *machine) Retire(ptr driver.DevicePtr) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.queue.add(func() { _ = m.engine.Free(uint64(ptr)) }) // MemFree may have come first
}

// startingAt returns the allocation of one of these origins that starts at ptr, or fails.
func (r *request) startingAt(ptr driver.DevicePtr, origins ...origin) *allocation {
	a := r.allocations[uint64(ptr)]
	r.require(a != nil && slices.Contains(origins, a.origin),
		"%#x is not the start of a live allocation of this kind", uint64(ptr))
	return a
}

// holding returns the allocation that ptr points into, or nil. A module's variable counts as one.
func (r *request) holding(ptr driver.DevicePtr) *allocation {
	base, size, ok := r.engine.Range(uint64(ptr))
	if !ok {
		return nil
	}
	if a := r.allocations[base]; a != nil {
		return a
	}
	return &allocation{ctx: r.ctx, addr: base, size: int(size), id: base}
}

func (d *Driver) MemGetInfo(ctx driver.Context) (free, total int, err error) {
	r := d.beginIn("cuMemGetInfo", ctx)
	defer r.end()
	if r.err != nil {
		return 0, 0, r.err
	}
	return d.options.Memory - r.ctx.device.used, d.options.Memory, nil
}

func (d *Driver) MemAlloc(ctx driver.Context, bytes int) (driver.DevicePtr, error) {
	r := d.beginIn("cuMemAlloc", ctx)
	defer r.end()
	return r.address(r.allocate(fromMemAlloc, bytes, func() (uint64, error) {
		return d.engine.Alloc(bytes, r.ctx.owner())
	}))
}

func (d *Driver) MemAllocManaged(ctx driver.Context, bytes int, flags driver.MemAttachFlags) (driver.DevicePtr, error) {
	r := d.beginIn("cuMemAllocManaged", ctx)
	defer r.end()
	r.require(flags == driver.CU_MEM_ATTACH_GLOBAL || flags == driver.CU_MEM_ATTACH_HOST,
		"the flags must be CU_MEM_ATTACH_GLOBAL or CU_MEM_ATTACH_HOST")
	return r.address(r.allocate(fromMemAllocManaged, bytes, func() (uint64, error) {
		return d.engine.Map(pages(bytes), true, sim.Host)
	}))
}

// address returns the address of a, or the request's failure.
func (r *request) address(a *allocation) (driver.DevicePtr, error) {
	if r.err != nil {
		return 0, r.err
	}
	return driver.DevicePtr(a.addr), nil
}

func (d *Driver) MemFree(ctx driver.Context, ptr driver.DevicePtr) error {
	r := d.beginIn("cuMemFree", ctx)
	defer r.end()
	if ptr != 0 {
		if a := r.startingAt(ptr, fromMemAlloc, fromMemAllocManaged); r.err == nil {
			return r.free(a)
		}
	}
	return r.err
}

func (d *Driver) MemGetAddressRange(ctx driver.Context, ptr driver.DevicePtr) (driver.DevicePtr, int, error) {
	r := d.beginIn("cuMemGetAddressRange", ctx)
	defer r.end()
	a := r.holding(ptr)
	if r.err != nil || a == nil {
		return 0, 0, r.fail(driver.CUDA_ERROR_NOT_FOUND, "%#x is in no allocation", uint64(ptr))
	}
	return driver.DevicePtr(a.addr), a.size, nil
}

func (d *Driver) PointerGetAttribute(
	ctx driver.Context, attr driver.PointerAttribute, ptr driver.DevicePtr,
) (uint64, error) {
	r := d.beginIn("cuPointerGetAttribute", ctx)
	defer r.end()
	a := r.holding(ptr)
	if !r.require(a != nil, "%#x is in no allocation", uint64(ptr)) {
		return 0, r.err
	}
	truth := map[bool]uint64{true: 1}
	managed := a.origin == fromMemAllocManaged
	switch attr {
	case driver.CU_POINTER_ATTRIBUTE_CONTEXT:
		return uint64(a.ctx.handle), nil
	case driver.CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
		return uint64(a.ctx.device.ordinal), nil
	case driver.CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
		if a.host != nil {
			return uint64(driver.CU_MEMORYTYPE_HOST), nil
		}
		return uint64(driver.CU_MEMORYTYPE_DEVICE), nil
	case driver.CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
		return uint64(ptr), nil
	case driver.CU_POINTER_ATTRIBUTE_HOST_POINTER:
		if a.host != nil || managed {
			return uint64(ptr), nil
		}
	case driver.CU_POINTER_ATTRIBUTE_BUFFER_ID, driver.CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID:
		return a.id, nil
	case driver.CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, driver.CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR:
		return a.addr, nil
	case driver.CU_POINTER_ATTRIBUTE_RANGE_SIZE, driver.CU_POINTER_ATTRIBUTE_MAPPING_SIZE:
		return uint64(a.size), nil
	case driver.CU_POINTER_ATTRIBUTE_IS_MANAGED:
		return truth[managed], nil
	case driver.CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
		return truth[canShare && a.origin == fromMemAlloc], nil
	case driver.CU_POINTER_ATTRIBUTE_MAPPED:
		return 1, nil
	case driver.CU_POINTER_ATTRIBUTE_ACCESS_FLAGS:
		const readWrite = 3
		return readWrite * truth[a.host != nil || managed || slices.Contains(r.ctx.reach, a.ctx.owner())], nil
	case driver.CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, driver.CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES,
		driver.CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE, driver.CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE:
		return 0, nil
	}
	return 0, r.fail(driver.CUDA_ERROR_INVALID_VALUE, "this memory has no %v", attr)
}
