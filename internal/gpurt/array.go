package gpurt

import (
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"math"
	"runtime"
	"strings"
	"sync/atomic"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/gpurt/hostcopy"
	"github.com/gpurepl/gpurepl/internal/gpurt/pool"
	"github.com/gpurepl/gpurepl/internal/gpurt/value"
	"github.com/gpurepl/gpurepl/internal/gpurt/words"
)

// nowhere is the address of what has no bytes. It is not nil, and no memory lies there.
const nowhere driver.DevicePtr = hostcopy.Nowhere

// An element is a type that device memory can hold.
type element struct {
	typ  types.Type
	size int
}

// An Array is a view of device memory. Its methods take a []T, as the program's interface value,
// where the methods of gpu.Array[T] have a []T or a T.
type Array struct {
	mem  *memory
	elem *element
	ptr  driver.DevicePtr
	n    int
}

// A memory is what all the views of an array share.
type memory struct {
	ctx     *context
	block   *pool.Block  // where it came from the pool
	release func() error // how it is freed otherwise; nil if its owner frees it
	owner   *image       // the module of a variable
	freed   atomic.Pointer[token.Position]
}

// slice takes apart a slice of the program's.
func (rt *Runtime) slice(s any) (*element, value.Span, error) {
	t, p := rt.host.Unbox(s)
	if known, ok := rt.elements.Load(t); ok {
		return known.(*element), *(*value.Span)(p), nil
	}
	typ := t.Underlying().(*types.Slice).Elem()
	if err := value.CheckElement(typ); err != nil {
		return nil, value.Span{}, err
	}
	known, _ := rt.elements.LoadOrStore(t, &element{typ, value.Size(typ)})
	return known.(*element), *(*value.Span)(p), nil
}

func (rt *Runtime) mustSlice(op string, s any) (*element, value.Span) {
	elem, span, err := rt.slice(s)
	if err != nil {
		rt.fail(op, err)
	}
	return elem, span
}

// bytes returns the size of n elements.
func (e *element) bytes(n int) (int, error) {
	const largest = math.MaxInt / 2 // leaves room for rounding
	if n < 0 {
		return 0, fmt.Errorf("the length %d is negative", n)
	}
	if e.size > 0 && n > largest/e.size {
		return 0, fmt.Errorf("out of memory: the length %d is too large for any device", n)
	}
	return n * e.size, nil
}

// allocate returns device memory that is not cleared, for work that starts in a lane.
func (c *context) allocate(bytes int, l *lane) (*pool.Block, error) {
	block, err := c.pool.Get(bytes, l.poolStream())
	if driver.CodeOf(err) == driver.CUDA_ERROR_OUT_OF_MEMORY {
		free, total, _ := c.drv.MemGetInfo(c.handle)
		used, _ := c.pool.Usage()
		err = reword(err, "out of memory on %v: asked for %s with %s free of %s, and %s in arrays that are still reachable (%v)",
			c.dev, words.Bytes(bytes), words.Bytes(free), words.Bytes(total), words.Bytes(used), driver.CodeOf(err))
	}
	return block, err
}

// newArray returns an array that is not cleared.
func (c *context) newArray(op string, elem *element, n int) *Array {
	return c.newArrayOn(op, elem, n, nil)
}

// newArrayOn is newArray for one whose first use is in the stream s, unless that is nil.
func (c *context) newArrayOn(op string, elem *element, n int, s *Stream) *Array {
	bytes, err := elem.bytes(n)
	c.check(op, err)
	a := &Array{mem: &memory{ctx: c}, elem: elem, ptr: nowhere, n: n}
	switch capture := c.rt.scope().capture; {
	case bytes == 0:
	case capture != nil:
		capture.allocate(op, a)
	default:
		block, err := c.allocate(bytes, c.laneFor(op, s))
		c.check(op, err)
		a.setBlock(block)
	}
	return a
}

func (a *Array) setBlock(block *pool.Block) { a.mem.block, a.ptr = block, block.Ptr }

// Alloc returns n zero elements, of the type that the slice like has.
func (rt *Runtime) Alloc(like any, n int) *Array { return rt.alloc("Alloc", like, n) }

func (rt *Runtime) alloc(op string, like any, n int) *Array {
	elem, _ := rt.mustSlice(op, like)
	a := rt.open(op).newArray(op, elem, n)
	a.clear(op)
	return a
}

func (a *Array) clear(op string) { transfer{op: op, dst: a, wordSize: 1}.submit(nil) }

// ToDevice returns a copy of a slice.
func (rt *Runtime) ToDevice(s any) *Array { return rt.toDevice("ToDevice", s) }

func (rt *Runtime) toDevice(op string, s any) *Array {
	elem, span := rt.mustSlice(op, s)
	c := rt.open(op)
	a := c.newArray(op, elem, span.Len)
	c.check(op, c.upload(c.described(op, a), a.ptr, span.Bytes(elem.size)))
	return a
}

func (a *Array) bytes() int { return a.n * a.elem.size }

// overlaps reports whether two arrays of one device share a byte.
func (a *Array) overlaps(b *Array) bool {
	return a.ptr < b.ptr+driver.DevicePtr(b.bytes()) && b.ptr < a.ptr+driver.DevicePtr(a.bytes())
}

// gone says why the array cannot be used, or returns nil.
func (a *Array) gone() error {
	m := a.mem
	if pos := m.freed.Load(); pos != nil {
		return fmt.Errorf("use after free: the array was freed at %v", pos)
	}
	if why := m.ctx.lost.Load(); why != nil {
		return fmt.Errorf("the array was lost when %w", *why)
	}
	if m.owner != nil && m.owner.unloaded.Load() {
		return errors.New("use after free: the array's module was unloaded")
	}
	return nil
}

func (a *Array) must(op string) *Array {
	if a == nil {
		panic(Misuse(op, "the array is nil: make one with Alloc or ToDevice"))
	}
	return a
}

// open returns the context of a usable array.
func (a *Array) open(op string) *context {
	c := a.must(op).mem.ctx
	if err := a.gone(); err != nil {
		c.rt.fail(op, err)
	}
	return c
}

// Len returns the number of elements, which is 0 for nil.
func (a *Array) Len() int {
	if a == nil {
		return 0
	}
	return a.n
}

// Device returns the array's device.
func (a *Array) Device() *Device { return a.must("Device").mem.ctx.dev }

// Addr returns the device address of the first element.
func (a *Array) Addr() uint64 {
	if a.open("Addr"); a.mem.block != nil {
		a.mem.block.NoteAnyStream() // whoever has the address may use it in any
	}
	return uint64(a.ptr)
}

// RefuseData panics, because Data was called on the host.
func (a *Array) RefuseData() {
	a.must("Data").mem.ctx.rt.failf("Data", "an array's elements can be reached only inside a kernel: on the host, use ToHost")
}

// Slice returns a view.
func (a *Array) Slice(lo, hi int) *Array {
	if c := a.open("Slice"); lo < 0 || lo > hi || hi > a.n {
		c.rt.failf("Slice", "slice bounds out of range [%d:%d] with length %d", lo, hi, a.n)
	}
	return a.view(lo, hi)
}

func (a *Array) view(lo, hi int) *Array {
	return &Array{a.mem, a.elem, a.ptr + driver.DevicePtr(lo*a.elem.size), hi - lo}
}

func (a *Array) element(op string, i int) *Array {
	if c := a.open(op); i < 0 || i >= a.n {
		c.rt.failf(op, "index out of range [%d] with length %d", i, a.n)
	}
	return a.view(i, i+1)
}

// At copies element i to a slice of one.
func (a *Array) At(i int, dst any) { a.element("At", i).CopyTo("At", dst) }

// Set copies a slice of one to element i.
func (a *Array) Set(i int, src any) { a.element("Set", i).CopyFrom("Set", src) }

// Free frees the memory of the array and of all its views.
func (a *Array) Free() {
	const op = "Free"
	m := a.must(op).mem
	c := m.ctx
	if m.owner != nil {
		c.rt.failf(op, "the array is a variable of a module, and is freed with it")
	}
	here := c.rt.host.Caller()
	if !m.freed.CompareAndSwap(nil, &here) {
		c.rt.failf(op, "double free: the array was already freed at %v", m.freed.Load())
	}
	if a.discard(); m.release != nil && c.lost.Load() == nil {
		c.check(op, m.release())
	}
}

// discard gives memory of the pool's back.
func (a *Array) discard() {
	if c, block := a.mem.ctx, a.mem.block; block != nil && !c.rt.scope().capture.keepAsScratch(a.mem) {
		c.free(block)
	}
}

func (c *context) free(block *pool.Block) {
	if c.lost.Load() == nil {
		c.dev.kind.retire(block.Ptr)
		c.pool.Put(block)
	}
}

// String shows the type, the length, the device and both ends. It raises no fault, since
// package fmt would swallow the panic.
func (a *Array) String() string {
	if a == nil {
		return "gpu.Array(nil)"
	}
	const end = 5
	c := a.mem.ctx
	head := fmt.Sprintf("gpu.Array[%s](len %d, %v)", value.Name(a.elem.typ), a.n, c.dev)
	if err := a.gone(); err != nil {
		return fmt.Sprintf("%s: %v", head, err)
	}
	parts := []*Array{a}
	if a.n > 2*end {
		parts = []*Array{a.view(0, end), a.view(a.n-end, a.n)}
	}
	var shown []string
	for i, part := range parts {
		texts, err := part.texts()
		if err != nil {
			return fmt.Sprintf("%s: %v", head, withoutCall(err))
		}
		if i > 0 {
			shown = append(shown, "...")
		}
		shown = append(shown, texts...)
	}
	c.deliverEarlier()
	return head + " [" + strings.Join(shown, " ") + "]"
}

// texts returns the elements as fmt prints them.
func (a *Array) texts() (texts []string, err error) {
	c, span := a.mem.ctx, value.Make(a.n, a.elem.size)
	if err := c.download(c.described("String", a), span.Bytes(a.elem.size), a.ptr); err != nil {
		return nil, err
	}
	runtime.KeepAlive(a)
	for i := range a.n {
		texts = append(texts, fmt.Sprint(c.rt.host.Box(a.elem.typ, unsafe.Add(span.Ptr, i*a.elem.size))))
	}
	return texts, nil
}

// deliverEarlier puts what kernels have printed before an array that has been read. Failures meet the next wait.
func (c *context) deliverEarlier() {
	if c.drain() == nil {
		c.rt.deliver()
	}
}
