package simdriver

import (
	"encoding/binary"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/sim"
	"github.com/gpurepl/gpurepl/internal/sim/report"
)

// within reports whether all is well and n elements at ptr lie in one allocation.
func (r *request) within(ptr driver.DevicePtr, n, elemSize int) bool {
	if !r.require(n >= 0, "the size cannot be %d", n) || n == 0 {
		return r.err == nil
	}
	a := r.holding(ptr)
	if !r.require(a != nil, "%#x is in no allocation", uint64(ptr)) {
		return false
	}
	left := a.size - int(uint64(ptr)-a.addr)
	return r.require(n <= left/elemSize, "only %d bytes of the allocation lie at and after %#x", left, uint64(ptr))
}

// hostCopy queues a copy between host and ptr. It waits unless it is async and host is pinned.
func (d *Driver) hostCopy(
	name string, ctx driver.Context, ptr driver.DevicePtr, host []byte, in driver.Stream, async bool, run operation,
) error {
	r := d.beginIn(name, ctx)
	defer r.end()
	s := r.stream(in)
	if !r.within(ptr, len(host), 1) || len(host) == 0 {
		return r.err
	}
	async = async && d.pinned.Holding(host) != nil
	r.submit(s, name, run)
	if async {
		return nil
	}
	return r.await(r.mark(s))
}

func (m *machine) write(dst driver.DevicePtr, src []byte) operation {
	return func(op *sim.Op) (report.Result, error) { return m.engine.Write(op, uint64(dst), src) }
}

func (m *machine) read(dst []byte, src driver.DevicePtr) operation {
	return func(op *sim.Op) (report.Result, error) { return m.engine.Read(op, dst, uint64(src)) }
}

func (d *Driver) MemcpyHtoD(ctx driver.Context, dst driver.DevicePtr, src []byte) error {
	return d.hostCopy("cuMemcpyHtoD", ctx, dst, src, 0, false, d.write(dst, src))
}

func (d *Driver) MemcpyHtoDAsync(ctx driver.Context, dst driver.DevicePtr, src []byte, in driver.Stream) error {
	return d.hostCopy("cuMemcpyHtoDAsync", ctx, dst, src, in, true, d.write(dst, src))
}

func (d *Driver) MemcpyDtoH(ctx driver.Context, dst []byte, src driver.DevicePtr) error {
	return d.hostCopy("cuMemcpyDtoH", ctx, src, dst, 0, false, d.read(dst, src))
}

func (d *Driver) MemcpyDtoHAsync(ctx driver.Context, dst []byte, src driver.DevicePtr, in driver.Stream) error {
	return d.hostCopy("cuMemcpyDtoHAsync", ctx, src, dst, in, true, d.read(dst, src))
}

// deviceCopy queues a copy within the address space that all devices share.
func (d *Driver) deviceCopy(
	name string, ctx driver.Context, dst, src driver.DevicePtr, bytes int, in driver.Stream, peers ...driver.Context,
) error {
	r := d.beginIn(name, ctx)
	defer r.end()
	for _, peer := range peers {
		r.context(peer)
	}
	if s := r.stream(in); r.within(dst, bytes, 1) && r.within(src, bytes, 1) && bytes > 0 {
		r.submit(s, name, func(op *sim.Op) (report.Result, error) {
			return d.engine.Copy(op, uint64(dst), uint64(src), bytes)
		})
	}
	return r.err
}

func (d *Driver) MemcpyDtoD(ctx driver.Context, dst, src driver.DevicePtr, bytes int) error {
	return d.deviceCopy("cuMemcpyDtoD", ctx, dst, src, bytes, 0)
}

func (d *Driver) MemcpyDtoDAsync(ctx driver.Context, dst, src driver.DevicePtr, bytes int, in driver.Stream) error {
	return d.deviceCopy("cuMemcpyDtoDAsync", ctx, dst, src, bytes, in)
}

// MemcpyPeer is ordered with all the work of both contexts.
func (d *Driver) MemcpyPeer(
	ctx driver.Context, dst driver.DevicePtr, dstCtx driver.Context,
	src driver.DevicePtr, srcCtx driver.Context, bytes int,
) error {
	const name = "cuMemcpyPeer"
	synchronize := func() error {
		r := d.beginIn(name, ctx)
		defer r.end()
		for _, c := range []driver.Context{ctx, dstCtx, srcCtx} {
			r.ctx = r.context(c)
			_ = r.synchronizeContext()
		}
		return r.err
	}
	if err := synchronize(); err != nil {
		return err
	}
	if err := d.deviceCopy(name, ctx, dst, src, bytes, 0); err != nil {
		return err
	}
	return synchronize()
}

func (d *Driver) MemcpyPeerAsync(
	ctx driver.Context, dst driver.DevicePtr, dstCtx driver.Context,
	src driver.DevicePtr, srcCtx driver.Context, bytes int, in driver.Stream,
) error {
	return d.deviceCopy("cuMemcpyPeerAsync", ctx, dst, src, bytes, in, dstCtx, srcCtx)
}

// fill queues the setting of n elements of elemSize bytes.
func (d *Driver) fill(
	name string, ctx driver.Context, dst driver.DevicePtr, value uint32, elemSize, n int, in driver.Stream,
) error {
	r := d.beginIn(name, ctx)
	defer r.end()
	s := r.stream(in)
	if r.within(dst, n, elemSize) && r.require(uint64(dst)%uint64(elemSize) == 0,
		"%#x is not a multiple of %d", uint64(dst), elemSize) && n > 0 {
		pattern := binary.LittleEndian.AppendUint32(nil, value)[:elemSize]
		r.submit(s, name, func(op *sim.Op) (report.Result, error) {
			return d.engine.Set(op, uint64(dst), n*elemSize, pattern)
		})
	}
	return r.err
}

func (d *Driver) MemsetD8(ctx driver.Context, dst driver.DevicePtr, value uint8, n int) error {
	return d.fill("cuMemsetD8", ctx, dst, uint32(value), 1, n, 0)
}

func (d *Driver) MemsetD16(ctx driver.Context, dst driver.DevicePtr, value uint16, n int) error {
	return d.fill("cuMemsetD16", ctx, dst, uint32(value), 2, n, 0)
}

func (d *Driver) MemsetD32(ctx driver.Context, dst driver.DevicePtr, value uint32, n int) error {
	return d.fill("cuMemsetD32", ctx, dst, value, 4, n, 0)
}

func (d *Driver) MemsetD8Async(ctx driver.Context, dst driver.DevicePtr, value uint8, n int, in driver.Stream) error {
	return d.fill("cuMemsetD8Async", ctx, dst, uint32(value), 1, n, in)
}

func (d *Driver) MemsetD16Async(ctx driver.Context, dst driver.DevicePtr, value uint16, n int, in driver.Stream) error {
	return d.fill("cuMemsetD16Async", ctx, dst, uint32(value), 2, n, in)
}

func (d *Driver) MemsetD32Async(ctx driver.Context, dst driver.DevicePtr, value uint32, n int, in driver.Stream) error {
	return d.fill("cuMemsetD32Async", ctx, dst, value, 4, n, in)
}
