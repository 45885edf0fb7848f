package simdriver

import (
	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/driver/hostmem"
	"github.com/gpurepl/gpurepl/internal/sim"
)

// pages returns n bytes that start on a page, as pinned and managed memory does.
func pages(n int) []byte {
	const page = 4096
	mem := make([]byte, n+page-1)
	return mem[-hostmem.Addr(mem)%page:][:n:n]
}

// pin makes the host memory that get returns visible to every kernel.
func (r *request) pin(o origin, size int, flags driver.HostAllocFlags, get func() []byte) []byte {
	var mem []byte
	a := r.allocate(o, size, func() (uint64, error) {
		mem = get()
		return r.engine.Map(mem, true, sim.Host)
	})
	if a == nil {
		return nil
	}
	// With unified addressing all pinned memory is mapped.
	a.flags, a.host = flags|driver.CU_MEMHOSTALLOC_DEVICEMAP, r.pinned.Add(mem, a)
	return mem
}

func (d *Driver) MemHostAlloc(ctx driver.Context, bytes int, flags driver.HostAllocFlags) ([]byte, error) {
	r := d.beginIn("cuMemHostAlloc", ctx)
	defer r.end()
	if !r.require(flags&^driver.AllHostAllocFlags == 0, "unknown flags %v", flags) || bytes == 0 {
		return nil, r.err
	}
	mem := r.pin(fromMemHostAlloc, bytes, flags, func() []byte { return pages(bytes) })
	return mem, r.err
}

func (d *Driver) MemFreeHost(ctx driver.Context, mem []byte) error {
	r := d.beginIn("cuMemFreeHost", ctx)
	defer r.end()
	if mem != nil {
		if p := d.pinned.Starting(mem); r.require(p != nil && p.Info.origin == fromMemHostAlloc,
			"the memory is not from cuMemHostAlloc, or has been freed") {
			return r.free(p.Info)
		}
	}
	return r.err
}

func (d *Driver) MemHostRegister(ctx driver.Context, mem []byte, flags driver.HostRegisterFlags) error {
	r := d.beginIn("cuMemHostRegister", ctx)
	defer r.end()
	const (
		supported   = driver.CU_MEMHOSTREGISTER_PORTABLE | driver.CU_MEMHOSTREGISTER_DEVICEMAP
		unsupported = driver.CU_MEMHOSTREGISTER_IOMEMORY | driver.CU_MEMHOSTREGISTER_READ_ONLY
	)
	switch {
	case !r.require(flags&^(supported|unsupported) == 0, "unknown flags %v", flags):
		return r.err
	case flags&unsupported != 0:
		return r.fail(driver.CUDA_ERROR_NOT_SUPPORTED, "the simulator does not have %v", flags&unsupported)
	case len(mem) > 0 && d.pinned.Overlapping(mem) != nil:
		return r.fail(driver.CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED, "")
	}
	r.pin(fromMemHostRegister, len(mem), driver.HostAllocFlags(flags), func() []byte { return mem })
	return r.err
}

func (d *Driver) MemHostUnregister(ctx driver.Context, mem []byte) error {
	r := d.beginIn("cuMemHostUnregister", ctx)
	defer r.end()
	p := d.pinned.Starting(mem)
	if r.err != nil || p == nil || p.Info.origin != fromMemHostRegister {
		return r.fail(driver.CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED, "")
	}
	return r.free(p.Info)
}

// pinnedRange returns the pinned memory that mem lies in, or fails.
func (r *request) pinnedRange(mem []byte) *hostmem.Range[*allocation] {
	p := r.pinned.Holding(mem)
	r.require(p != nil, "the memory is not pinned")
	return p
}

func (d *Driver) MemHostGetDevicePointer(ctx driver.Context, mem []byte, flags int) (driver.DevicePtr, error) {
	r := d.beginIn("cuMemHostGetDevicePointer", ctx)
	defer r.end()
	p := r.pinnedRange(mem)
	if !r.require(flags == 0, "the flags must be 0") {
		return 0, r.err
	}
	return driver.DevicePtr(p.Info.addr) + driver.DevicePtr(p.Offset(mem)), nil
}

func (d *Driver) MemHostGetFlags(ctx driver.Context, mem []byte) (driver.HostAllocFlags, error) {
	r := d.beginIn("cuMemHostGetFlags", ctx)
	defer r.end()
	if p := r.pinnedRange(mem); r.err == nil {
		return p.Info.flags, nil
	}
	return 0, r.err
}
