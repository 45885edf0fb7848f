package gpurt

import (
	"errors"
	"os"
	"slices"
	"sync"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/driver/hostmem"
	"github.com/gpurepl/gpurepl/internal/gpurt/hostalloc"
	"github.com/gpurepl/gpurepl/internal/gpurt/value"
)

// A Pinned is host memory that the device reaches by itself.
//
// A program may keep its slice for ever, so the memory is never unmapped. It is Go's own and only
// registered with the driver, except behind a worker: there it is shared, and is reused once freed.
type Pinned struct {
	mapped *Array
	span   value.Span
	shared []byte // all of the worker's mapping
}

// pins has the pinned memory of a runtime.
type pins struct {
	mu    sync.Mutex
	live  hostmem.Ranges[*Pinned]
	spare map[*context][][]byte
}

// hold reports whether mem is pinned.
func (ps *pins) hold(mem []byte) bool {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	return ps.live.Holding(mem) != nil
}

// forget unpins the memory of a context that is ending.
func (ps *pins) forget(c *context, lost bool) error {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	var errs []error
	for _, r := range ps.live.All() {
		if r.Info.mapped.mem.ctx != c {
			continue
		}
		ps.live.Remove(r)
		if !lost && r.Info.shared == nil {
			errs = append(errs, c.drv.MemHostUnregister(c.handle, r.Mem))
		}
	}
	delete(ps.spare, c)
	return errors.Join(errs...)
}

// shared returns zeroed memory that the worker has too.
func (ps *pins) shared(c *context, bytes int) (mem []byte, err error) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	spare := ps.spare[c]
	if i := slices.IndexFunc(spare, func(m []byte) bool { return bytes <= len(m) && len(m)/2 <= bytes }); i >= 0 {
		mem = spare[i]
		ps.spare[c] = slices.Delete(spare, i, i+1)
	} else {
		mem, err = c.drv.MemHostAlloc(c.handle, bytes, driver.CU_MEMHOSTALLOC_PORTABLE|driver.CU_MEMHOSTALLOC_DEVICEMAP)
	}
	clear(mem)
	return mem, err
}

// AllocPinned returns n zero elements of pinned memory, of the type that the slice like has.
func (rt *Runtime) AllocPinned(like any, n int) *Pinned {
	const op = "AllocPinned"
	elem, _ := rt.mustSlice(op, like)
	return rt.open(op).allocPinned(op, elem, n)
}

func (c *context) allocPinned(op string, elem *element, n int) *Pinned {
	bytes, err := elem.bytes(n)
	c.check(op, err)
	c.check(op, hostalloc.Fits(bytes))
	if c.dev.remote() && bytes > 0 {
		shared, err := c.rt.pins.shared(c, bytes)
		c.check(op, err)
		return c.pin(op, elem, &Pinned{span: value.Span{Ptr: unsafe.Pointer(&shared[0]), Len: n}, shared: shared})
	}
	page := os.Getpagesize() // the driver pins whole pages, so share none
	room := make([]byte, bytes+2*page)
	start := &room[-hostmem.Addr(room)%uintptr(page)]
	return c.pin(op, elem, &Pinned{span: value.Span{Ptr: unsafe.Pointer(start), Len: n}})
}

// Pin registers the memory of a slice.
func (rt *Runtime) Pin(s any) *Pinned {
	const op = "Pin"
	elem, span := rt.mustSlice(op, s)
	return rt.open(op).pin(op, elem, &Pinned{span: span})
}

func (c *context) pin(op string, elem *element, p *Pinned) *Pinned {
	p.mapped = &Array{mem: &memory{ctx: c}, elem: elem, ptr: nowhere, n: p.span.Len}
	mem := p.span.Bytes(elem.size)
	if len(mem) == 0 {
		return p
	}
	if p.shared == nil {
		c.check(op, c.drv.MemHostRegister(c.handle, mem, driver.CU_MEMHOSTREGISTER_PORTABLE|driver.CU_MEMHOSTREGISTER_DEVICEMAP))
	}
	ps := &c.rt.pins
	ps.mu.Lock()
	entry := ps.live.Add(mem, p)
	ps.mu.Unlock()
	p.mapped.mem.release = func() error { return c.unpin(entry) }
	var err error
	p.mapped.ptr, err = c.drv.MemHostGetDevicePointer(c.handle, mem, 0)
	c.check(op, err)
	return p
}

func (c *context) unpin(entry *hostmem.Range[*Pinned]) error {
	for _, user := range c.rt.contexts() {
		if user.drv != c.drv {
			continue
		}
		if err := user.drain(); err != nil {
			return err
		}
	}
	ps := &c.rt.pins
	ps.mu.Lock()
	defer ps.mu.Unlock()
	ps.live.Remove(entry)
	if entry.Info.shared == nil {
		return c.drv.MemHostUnregister(c.handle, entry.Mem)
	}
	if ps.spare == nil {
		ps.spare = map[*context][][]byte{}
	}
	ps.spare[c] = append(ps.spare[c], entry.Info.shared)
	return nil
}

func (p *Pinned) must(op string) *Pinned {
	if p == nil {
		panic(Misuse(op, "the pinned memory is nil: get some from AllocPinned or Pin"))
	}
	return p
}

// Host stores the memory in the slice that dst points to.
func (p *Pinned) Host(dst any) {
	m := p.must("Host").mapped.mem
	if pos := m.freed.Load(); pos != nil {
		m.ctx.rt.failf("Host", "use after free: the pinned memory was freed at %v", pos)
	}
	m.ctx.rt.storeSlice(dst, p.span)
}

// Mapped returns the memory as an array.
func (p *Pinned) Mapped() *Array { return p.must("Mapped").mapped }
