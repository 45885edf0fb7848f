package hsa

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"unsafe"

	"github.com/gpurepl/gpurepl/stdlib/hsa/internal/plain"
	"github.com/gpurepl/gpurepl/stdlib/hsa/rt"
)

// A Buffer is an array in a pool whose element type is known only at run time.
// [Array] is its typed form.
type Buffer struct {
	mem         *allocation
	elem        reflect.Type
	offset, len int // in bytes, in elements
}

// An allocation is the memory that a buffer shares with its slices.
type allocation struct {
	pool     *Pool
	ptr      unsafe.Pointer // nil when there are no bytes
	lease    *lease
	lastUses sync.Map // *Queue -> the *Signal of its last packet that uses the memory
}

var errFreed = errors.New("the array has been freed")

// Alloc returns a zeroed buffer of n elements of the type of elem: a boolean, a
// number, or an array or struct of them.
func (p *Pool) Alloc(elem any, n int) (*Buffer, error) {
	t := reflect.TypeOf(elem)
	switch {
	case p == nil:
		return nil, errors.New("hsa: alloc: the pool is nil")
	case t == nil:
		return nil, errors.New("hsa: alloc: an interface cannot be an element")
	}
	mem, err := p.allocateZeroed(t, n)
	if err != nil {
		return nil, fmt.Errorf("hsa: alloc %d elements of %v: %w", n, t, err)
	}
	return &Buffer{mem: mem, elem: t, len: n}, nil
}

func (p *Pool) allocateZeroed(t reflect.Type, n int) (*allocation, error) {
	if err := errors.Join(plain.Check(t), memoryFault.get()); err != nil {
		return nil, err
	}
	switch {
	case n < 0:
		return nil, errors.New("the length is negative")
	case n == 0 || t.Size() == 0:
		return &allocation{pool: p, lease: &lease{destroy: func() {}}}, nil
	case n > p.Size/int(t.Size()):
		return nil, fmt.Errorf("the pool has only %d bytes", p.Size)
	}
	words := (n*int(t.Size()) + 3) / 4
	ptr, err := p.allocate(4 * words)
	if errors.Is(err, rt.HSA_STATUS_ERROR_OUT_OF_RESOURCES) {
		// The collector does not feel this pressure, and may be sitting on dead arrays.
		collect()
		ptr, err = p.allocate(4 * words)
	}
	if err != nil {
		return nil, err
	}
	mem := &allocation{pool: p, ptr: ptr, lease: &lease{destroy: func() { _ = rt.AmdMemoryPoolFree(ptr) }}}
	trackAllocation(mem)
	if err := rt.AmdMemoryFill(ptr, 0, words); err != nil {
		mem.lease.end()
		return nil, err
	}
	runtime.KeepAlive(mem)
	return mem, nil
}

// Len returns the number of elements.
func (b *Buffer) Len() int { return b.len }

func (b *Buffer) size() int { return b.len * int(b.elem.Size()) }

// Pointer returns the address of the first element, for package rt. It is valid
// while b is reachable and not freed; the host may use it only in a CPU's pool.
func (b *Buffer) Pointer() unsafe.Pointer { return unsafe.Add(b.mem.ptr, b.offset) }

// Slice returns elements lo to hi-1, in the same memory.
func (b *Buffer) Slice(lo, hi int) (*Buffer, error) {
	if lo < 0 || hi < lo || hi > b.len {
		return nil, fmt.Errorf("hsa: slice bounds [%d:%d] out of range with length %d", lo, hi, b.len)
	}
	return &Buffer{b.mem, b.elem, b.offset + lo*int(b.elem.Size()), hi - lo}, nil
}

// Free gives the memory back, for all slices of it, once no queued packet uses it.
func (b *Buffer) Free() { b.mem.lease.end() }

// CopyFrom fills b from a Go slice or another buffer with the same element type
// and length. It first waits for the packets that use either.
func (b *Buffer) CopyFrom(src any) error { return b.copy(src, true) }

// CopyTo is [Buffer.CopyFrom] in the other direction.
func (b *Buffer) CopyTo(dst any) error { return b.copy(dst, false) }

func (b *Buffer) copy(other any, inward bool) error {
	err := b.use(func() error {
		transfer := func(elem reflect.Type, n int, ptr unsafe.Pointer) error {
			switch {
			case elem != b.elem || n != b.len:
				return fmt.Errorf("the array has %d elements of %v, and the other side %d of %v",
					b.len, b.elem, n, elem)
			case inward:
				return move(b.Pointer(), ptr, b.size())
			}
			return move(ptr, b.Pointer(), b.size())
		}
		if o := asBuffer(other); o != nil {
			return o.use(func() error { return transfer(o.elem, o.len, o.Pointer()) })
		}
		if s := reflect.ValueOf(other); s.Kind() == reflect.Slice {
			return transfer(s.Type().Elem(), s.Len(), s.UnsafePointer())
		}
		return fmt.Errorf("got %s, want a slice or an array", describe(other))
	})
	if err != nil {
		return fmt.Errorf("hsa: copy: %w", err)
	}
	return nil
}

// move copies through the host when the two ranges overlap, which the runtime does not allow.
func move(dst, src unsafe.Pointer, size int) error {
	switch {
	case size == 0:
		return nil
	case min(uintptr(dst)-uintptr(src), uintptr(src)-uintptr(dst)) >= uintptr(size):
		return rt.MemoryCopy(dst, src, size)
	}
	staged := unsafe.Pointer(unsafe.SliceData(make([]byte, size)))
	if err := rt.MemoryCopy(staged, src, size); err != nil {
		return err
	}
	return rt.MemoryCopy(dst, staged, size)
}

// use calls f when the packets that use b have finished. If one of them never
// will, that is reported once, and the memory stays usable.
func (b *Buffer) use(f func() error) error {
	if !b.mem.lease.acquire() {
		return errFreed
	}
	defer b.mem.lease.release()
	for queue, last := range b.mem.lastUses.Range {
		err := last.(*Signal).wait(context.Background(), rt.HSA_SIGNAL_CONDITION_EQ, 0)
		b.mem.lastUses.CompareAndDelete(queue, last)
		if err != nil {
			return err
		}
	}
	if err := memoryFault.get(); err != nil {
		return err
	}
	return f()
}

// asBuffer returns the buffer that v is or has, or nil.
func asBuffer(v any) *Buffer {
	if array, ok := v.(interface{ Buffer() *Buffer }); ok {
		return array.Buffer()
	}
	b, _ := v.(*Buffer)
	return b
}

// describe names v's type for an error message.
func describe(v any) string {
	if b := asBuffer(v); b != nil {
		return "an array of " + b.elem.String()
	}
	if r := reflect.ValueOf(v); !r.IsValid() || r.Kind() == reflect.Pointer && r.IsNil() {
		return "nil"
	}
	return fmt.Sprintf("%T", v)
}

// String shows the elements, or of a long buffer both ends.
func (b *Buffer) String() string {
	const each = 8
	spans := [][2]int{{0, b.len}}
	if b.len > 2*each {
		spans = [][2]int{{0, each}, {b.len - each, b.len}}
	}
	var parts []string
	for _, span := range spans {
		part, _ := b.Slice(span[0], span[1])
		host := reflect.MakeSlice(reflect.SliceOf(b.elem), part.len, part.len).Interface()
		if err := part.CopyTo(host); err != nil {
			return "<" + err.Error() + ">"
		}
		text := fmt.Sprint(host)
		parts = append(parts, text[1:len(text)-1])
	}
	return "[" + strings.Join(parts, " ... ") + "]"
}
