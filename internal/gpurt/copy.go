package gpurt

import (
	"bytes"
	"encoding/binary"
	"runtime"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/gpurt/bulk"
	"github.com/gpurepl/gpurepl/internal/gpurt/hostalloc"
	"github.com/gpurepl/gpurepl/internal/gpurt/staging"
	"github.com/gpurepl/gpurepl/internal/gpurt/value"
	"github.com/gpurepl/gpurepl/internal/gpurt/words"
	"github.com/gpurepl/gpurepl/internal/kernel/tensor"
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
		c.rt.failf(op, "length mismatch: the array has %s and the slice has %d",
			words.Count(a.n, "element", "elements"), span.Len)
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

// joinStream returns the lane for a copy between the array and the host.
func (a *Array) joinStream(op string, s *Stream) *lane {
	l := a.mem.ctx.laneFor(op, s.must(op))
	l.join()
	a.noteStream(l)
	return l
}

// CopyFromAsync queues a copy from a slice. It waits for the copy unless the slice is pinned.
func (a *Array) CopyFromAsync(src any, s *Stream) {
	const op = "CopyFromAsync"
	c, host := a.match(op, src)
	if l := a.joinStream(op, s); len(host) > 0 {
		c.check(op, c.described(op, a).MemcpyHtoDAsync(c.handle, a.ptr, host, l.handle))
	}
	runtime.KeepAlive(a)
	runtime.KeepAlive(s)
}

// CopyToAsync queues a copy to a slice. It waits for the copy unless the slice is pinned.
func (a *Array) CopyToAsync(dst any, s *Stream) {
	const op = "CopyToAsync"
	c, host := a.match(op, dst)
	if l := a.joinStream(op, s); len(host) > 0 {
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
		c.rt.failf(op, "length mismatch: the destination has %s and the source has %d",
			words.Count(a.n, "element", "elements"), src.n)
	}
	switch {
	case c == from && a.overlaps(src):
		between := c.newArrayOn(op, src.elem, src.n, s)
		between.Copy(op, src, s)
		a.Copy(op, between, s)
		between.discard()
	case c == from, a.bytes() == 0:
		transfer{op: op, dst: a, src: src}.submit(s)
	default:
		a.copyAcross(op, src, c.laneFor(op, s))
	}
}

// copyAcross copies from another device, and waits.
func (a *Array) copyAcross(op string, src *Array, l *lane) {
	c, from := a.mem.ctx, src.mem.ctx
	if c.drv != from.drv {
		c.check(op, c.upload(c.described(op, a), a.ptr, src.fetch(op).Bytes(a.elem.size)))
	} else {
		from.wait(op)
		drv := c.described(op, a, src)
		c.check(op, drv.MemcpyPeerAsync(c.handle, a.ptr, c.handle, src.ptr, from.handle, a.bytes(), l.id()))
		c.wait(op) // the source's device knows nothing of this copy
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
	pattern := span.Bytes(a.elem.size)
	switch size := repeatedWord(pattern, a.ptr); {
	case size > 0:
		var word [4]byte
		copy(word[:size], pattern)
		transfer{op: op, dst: a, word: binary.LittleEndian.Uint32(word[:]), wordSize: size}.submit(nil)
	case a.bytes() == 0:
	case c.rt.scope() == scope{}:
		c.check(op, c.fillByDoubling(c.described(op, a), a.ptr, a.bytes(), pattern))
	default: // a copy from the host would hold up all streams, and cannot be captured
		layout, _ := tensor.RowMajor([]int{a.n})
		Tensor{a, layout}.walk(op, "Fill", a.n, bulk.NewWalk(layout, layout), c.rt.host.Box(a.elem.typ, span.Ptr))
	}
	runtime.KeepAlive(a)
}

// repeatedWord returns the size of a word that the driver can repeat from dst on to give the pattern, or 0.
func repeatedWord(pattern []byte, dst driver.DevicePtr) int {
	for _, n := range [...]int{1, 2, 4} {
		fits := len(pattern) >= n && len(pattern)%n == 0 && dst%driver.DevicePtr(n) == 0
		if fits && bytes.Equal(pattern[n:], pattern[:len(pattern)-n]) {
			return n
		}
	}
	return 0
}

// fillByDoubling needs no kernel, and so no compiling.
func (c *context) fillByDoubling(drv driver.Driver, dst driver.DevicePtr, size int, pattern []byte) error {
	seed := bytes.Repeat(pattern, min(size, max(64<<10, len(pattern)))/len(pattern))
	err := c.upload(drv, dst, seed)
	for done := len(seed); done < size && err == nil; done *= 2 {
		err = drv.MemcpyDtoDAsync(c.handle, dst+driver.DevicePtr(done), dst, min(done, size-done), 0)
	}
	return err
}
