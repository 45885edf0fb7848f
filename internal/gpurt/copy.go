package gpurt

import (
	"bytes"
	"encoding/binary"
	"runtime"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/gpurt/hostalloc"
	"github.com/gpurepl/gpurepl/internal/gpurt/staging"
	"github.com/gpurepl/gpurepl/internal/gpurt/value"
	"github.com/gpurepl/gpurepl/internal/gpurt/words"
)

func (c *context) stages(host []byte) bool {
	return len(host) >= staging.Threshold && c.dev.kind.stagesCopies() && !c.rt.pins.hold(host)
}

// upload copies to the device in the default stream. Like download, it has finished with
// the host's memory when it returns.
func (c *context) upload(drv driver.Driver, dst driver.DevicePtr, src []byte) error {
	switch {
	case len(src) == 0:
		return nil
	case c.stages(src):
		return c.stager.Upload(dst, src)
	}
	return drv.MemcpyHtoD(c.handle, dst, src)
}

func (c *context) download(drv driver.Driver, dst []byte, src driver.DevicePtr) error {
	switch {
	case len(dst) == 0:
		return nil
	case c.stages(dst):
		return c.stager.Download(dst, src)
	}
	return drv.MemcpyDtoH(c.handle, dst, src)
}

// match returns the context of a, and the memory of a slice that is as long.
func (a *Array) match(op string, s any) (*context, []byte) {
	c := a.open(op)
	_, span := c.rt.mustSlice(op, s)
	if span.Len != a.n {
		c.rt.failf(op, "length mismatch: the array has %s and the slice has %d", words.Count(a.n, "element", "elements"), span.Len)
	}
	return c, span.Bytes(a.elem.size)
}

// CopyFrom copies a slice to the array.
func (a *Array) CopyFrom(op string, src any) {
	c, host := a.match(op, src)
	c.check(op, c.upload(c.described(op, a), a.ptr, host))
	runtime.KeepAlive(a)
}

// CopyTo waits for the device and copies the array to a slice.
func (a *Array) CopyTo(op string, dst any) {
	_, host := a.match(op, dst)
	a.read(op, host)
}

// ToHost waits for the device and stores a copy of the array in the slice that dst points to.
func (a *Array) ToHost(dst any) {
	a.open("ToHost").rt.storeSlice(dst, a.fetch("ToHost"))
}

// storeSlice sets the slice that dst points to, whatever its element type.
func (rt *Runtime) storeSlice(dst any, span value.Span) {
	_, at := rt.host.Unbox(dst)
	**(**[]struct{})(at) = unsafe.Slice((*struct{})(span.Ptr), span.Len)
}

// fetch waits for the device and returns a copy of the array.
func (a *Array) fetch(op string) value.Span {
	mem, err := hostalloc.Buffer(a.bytes())
	a.mem.ctx.check(op, err)
	a.read(op, mem)
	return value.Span{Ptr: unsafe.Pointer(unsafe.SliceData(mem)), Len: a.n}
}

func (a *Array) read(op string, host []byte) {
	c := a.mem.ctx
	c.waitForLaunches(op)
	c.check(op, c.download(c.described(op, a), host, a.ptr))
	runtime.KeepAlive(a)
}

// laneFor returns the lane of a stream that must be on the array's device.
func (a *Array) laneFor(op string, s *Stream) *lane {
	c, l := a.open(op), s.open(op)
	if l.ctx != c {
		c.rt.failf(op, "the array is on %v, but the stream is on another device, %v", c.dev, l.ctx.dev)
	}
	l.horizon(true)
	return l
}

// CopyFromAsync queues a copy from a slice. It waits for the copy unless the slice is pinned.
func (a *Array) CopyFromAsync(src any, s *Stream) {
	const op = "CopyFromAsync"
	c, host := a.match(op, src)
	if l := a.laneFor(op, s); len(host) > 0 {
		c.check(op, c.described(op, a).MemcpyHtoDAsync(c.handle, a.ptr, host, l.handle))
	}
	runtime.KeepAlive(a)
	runtime.KeepAlive(s)
}

// CopyToAsync queues a copy to a slice. It waits for the copy unless the slice is pinned.
func (a *Array) CopyToAsync(dst any, s *Stream) {
	const op = "CopyToAsync"
	c, host := a.match(op, dst)
	if l := a.laneFor(op, s); len(host) > 0 {
		c.check(op, c.described(op, a).MemcpyDtoHAsync(c.handle, host, a.ptr, l.handle))
	}
	runtime.KeepAlive(a)
	runtime.KeepAlive(s)
}

// Copy copies src to a, which may be on another device or overlap it. Within one device the copy
// is queued, on s if that is not nil.
func (a *Array) Copy(op string, src *Array, s *Stream) {
	c, from := a.open(op), src.open(op)
	if a.n != src.n {
		c.rt.failf(op, "length mismatch: the destination has %s and the source has %d", words.Count(a.n, "element", "elements"), src.n)
	}
	var l *lane
	if s != nil {
		l = a.laneFor(op, s)
	}
	switch {
	case a.bytes() == 0:
	case c.drv != from.drv:
		c.check(op, c.upload(c.described(op, a), a.ptr, src.fetch(op).Bytes(a.elem.size)))
	case c != from:
		from.wait(op)
		c.check(op, c.described(op, a, src).MemcpyPeerAsync(c.handle, a.ptr, c.handle, src.ptr, from.handle, a.bytes(), l.id()))
		c.wait(op) // the source's device knows nothing of this copy
	case a.overlaps(src):
		between := src.Clone()
		a.Copy(op, between, s)
		between.Free()
	default:
		c.check(op, c.described(op, a, src).MemcpyDtoDAsync(c.handle, a.ptr, src.ptr, a.bytes(), l.id()))
	}
	runtime.KeepAlive(a)
	runtime.KeepAlive(src)
	runtime.KeepAlive(l)
}

// Clone returns a copy on the same device.
func (a *Array) Clone() *Array {
	const op = "Clone"
	clone := a.open(op).newArray(op, a.elem, a.n)
	clone.Copy(op, a, nil)
	return clone
}

// Fill sets every element to that of a slice of one.
func (a *Array) Fill(one any) {
	const op = "Fill"
	c := a.open(op)
	_, span := c.rt.mustSlice(op, one)
	if a.bytes() > 0 {
		c.check(op, c.fill(c.described(op, a), a.ptr, a.bytes(), span.Bytes(a.elem.size)))
	}
	runtime.KeepAlive(a)
}

func (c *context) fill(drv driver.Driver, dst driver.DevicePtr, size int, pattern []byte) error {
	repeats := func(n int) bool {
		return len(pattern)%n == 0 && dst%driver.DevicePtr(n) == 0 && bytes.Equal(pattern[n:], pattern[:len(pattern)-n])
	}
	switch {
	case repeats(1):
		return drv.MemsetD8Async(c.handle, dst, pattern[0], size, 0)
	case repeats(2):
		return drv.MemsetD16Async(c.handle, dst, binary.LittleEndian.Uint16(pattern), size/2, 0)
	case repeats(4):
		return drv.MemsetD32Async(c.handle, dst, binary.LittleEndian.Uint32(pattern), size/4, 0)
	}
	// Any other pattern is copied once and then doubled, which needs no kernel.
	seed := bytes.Repeat(pattern, min(size, max(64<<10, len(pattern)))/len(pattern))
	err := c.upload(drv, dst, seed)
	for done := len(seed); done < size && err == nil; done *= 2 {
		err = drv.MemcpyDtoDAsync(c.handle, dst+driver.DevicePtr(done), dst, min(done, size-done), 0)
	}
	return err
}
