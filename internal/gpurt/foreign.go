package gpurt

import (
	"errors"
	"fmt"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/gpurt/value"
	"github.com/gpurepl/gpurepl/internal/gpurt/words"
)

const behindWorker = "the driver is in a worker process, which other libraries cannot reach: " +
	"start gpurepl with --worker=off"

// Handle returns the stream's CUstream.
func (s *Stream) Handle() uintptr {
	const op = "Stream.Handle"
	l := s.open(op)
	l.ctx.dev.mustBeLocal(op)
	return uintptr(l.handle)
}

// Context returns the device's primary CUcontext, started.
func (d *Device) Context() uintptr {
	const op = "Context"
	d.must(op).mustBeLocal(op)
	return uintptr(d.open(op).handle)
}

// Unreachable says why other libraries in this process cannot work with the current device, or returns nil.
func (rt *Runtime) Unreachable() error {
	if rt.opts.Worker {
		if d, err := rt.device(); err == nil && d.remote() {
			return errors.New(behindWorker)
		}
	}
	return nil
}

func (d *Device) mustBeLocal(op string) {
	if d.remote() {
		d.rt.failf(op, behindWorker)
	}
}

// ArrayAt returns an array over memory of the current device that something else owns.
// Its elements are of the type that the slice like has.
func (rt *Runtime) ArrayAt(like any, addr uint64, n int) *Array {
	const op = "ArrayAt"
	elem, _ := rt.mustSlice(op, like)
	c := rt.open(op)
	bytes, err := elem.bytes(n)
	c.check(op, err)
	a := &Array{mem: &memory{ctx: c}, elem: elem, ptr: nowhere, n: n}
	if bytes == 0 {
		return a
	}
	if align := value.Align(elem.typ); addr%uint64(align) != 0 {
		rt.failf(op, "%#x is not a multiple of %d, as an address of %s must be", addr, align, value.Name(elem.typ))
	}
	a.ptr = driver.DevicePtr(addr)
	c.check(op, c.checkForeign(a.ptr, bytes))
	return a
}

// checkForeign makes sure that kernels can reach all of a range, since a stray address would end the context.
func (c *context) checkForeign(start driver.DevicePtr, bytes int) error {
	// A library that maps its own memory may have put the range together from several pieces.
	for known := 0; known < bytes; {
		at := start + driver.DevicePtr(known)
		base, size, err := c.drv.MemGetAddressRange(c.handle, at)
		switch {
		case driver.Fatal(err):
			return err
		case err != nil && known > 0:
			return fmt.Errorf("the array needs %s, but the memory at %#x has %d",
				words.Count(bytes, "byte", "bytes"), uint64(start), known)
		case err != nil && c.dev.remote():
			return reword(err, "%#x is not in device memory; if a library gave it, %s", uint64(start), behindWorker)
		case err != nil:
			return reword(err, "%#x is not in device memory", uint64(start))
		}
		ordinal, err := c.drv.PointerGetAttribute(c.handle, driver.CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, at)
		if err != nil {
			return err
		}
		if int(ordinal) != c.dev.ordinal {
			return fmt.Errorf("%#x is on %s, and the current device is %v: see gpu.Use",
				uint64(at), c.dev.kind.label(int(ordinal)), c.dev)
		}
		known += size - int(at-base)
	}
	return nil
}
