package sim

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"unsafe"

	"github.com/gpurepl/gpurepl/ptx"
)

// Generic addresses. Mapped host memory keeps its own, which lie below all of these.
const (
	windowSize     = 1 << 32
	sharedWindow   = 0x8001 * windowSize
	localWindow    = 0x8002 * windowSize
	paramWindow    = 0x8003 * windowSize
	functionWindow = 0x8004 * windowSize
	firstAlloc     = 1 << 48
	// allocGap keeps allocations so far apart that no 32-bit index leads from one to the next.
	allocGap = 1 << 34

	// Each shared variable lies in a slot of its own, for the same reason.
	sharedSlotShift = 20
	// paramBase tells a kernel's parameters from a function's, which are in local memory.
	// Its low bits are an H100's, since they decide where a parameter that is aligned beyond 16 bytes lies.
	paramBase = 1<<30 + 0x210
	localBase = 16
)

// Host owns the memory that every launch may access and that the host may change at any time.
const Host = -1

// ErrOutOfMemory is returned when the machine has no room for an allocation.
var ErrOutOfMemory = errors.New("out of device memory")

// keptFreed is how many freed regions are remembered, to explain a use of one.
const keptFreed = 1024

// memory is the table of global regions.
type memory struct {
	sync.RWMutex
	live      []*region // by address
	freed     []extent  // oldest first
	reserved  uint64    // addresses given out after firstAlloc
	allocated int
}

type extent struct{ base, size uint64 }

func (e extent) contains(addr uint64) bool { return addr-e.base < e.size }

// Alloc returns the address of size bytes that count as unwritten.
func (m *Machine) Alloc(size, owner int) (uint64, error) {
	r, err := m.alloc(size, owner, false)
	if err != nil {
		return 0, err
	}
	return r.base, nil
}

func (m *Machine) alloc(size, owner int, initialized bool) (*region, error) {
	mem := &m.memory
	mem.Lock()
	defer mem.Unlock()
	if free := m.options.Memory - mem.allocated; size < 0 || size > free || mem.reserved >= 1<<62 {
		return nil, fmt.Errorf("%w: %d bytes wanted, %d free", ErrOutOfMemory, size, free)
	}
	r := newRegion(ptx.Global, firstAlloc+mem.reserved, make([]byte, size), initialized || m.options.NoCheck)
	r.owner, r.charged = owner, size
	mem.reserved += (uint64(size)/allocGap + 2) * allocGap
	mem.allocated += size
	mem.live = append(mem.live, r)
	return r, nil
}

// Map makes backing reachable from kernels, at its address in the host.
func (m *Machine) Map(backing []byte, initialized bool, owner int) (uint64, error) {
	r := newRegion(ptx.Global, hostAddress(backing), backing, initialized || m.options.NoCheck)
	r.owner, r.external = owner, true
	mem := &m.memory
	mem.Lock()
	defer mem.Unlock()
	i := mem.after(r.base)
	if r.size == 0 || i > 0 && mem.live[i-1].contains(r.base) || i < len(mem.live) && r.contains(mem.live[i].base) {
		return 0, fmt.Errorf("the %d bytes at %#x are none, or are mapped already", r.size, r.base)
	}
	mem.live = slices.Insert(mem.live, i, r)
	return r.base, nil
}

func hostAddress(b []byte) uint64 { return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(b)))) }

// Free ends an allocation or a mapping.
func (m *Machine) Free(addr uint64) error {
	mem := &m.memory
	mem.Lock()
	defer mem.Unlock()
	i := mem.after(addr) - 1
	if i < 0 || mem.live[i].base != addr {
		return fmt.Errorf("no allocation starts at %#x", addr)
	}
	r := mem.live[i]
	mem.live = slices.Delete(mem.live, i, i+1)
	mem.allocated -= r.charged
	mem.freed = append(mem.freed[max(0, len(mem.freed)+1-keptFreed):], r.extent)
	return nil
}

// Rehome moves the bytes of the allocation at addr into backing. Its address stays.
func (m *Machine) Rehome(addr uint64, backing []byte) error {
	m.working.Lock()
	defer m.working.Unlock()
	r := m.memory.find(addr)
	if r == nil || r.base != addr || len(backing) < len(r.data) {
		return fmt.Errorf("no allocation of at most %d bytes starts at %#x", len(backing), addr)
	}
	r.data, r.unwritten, r.external = backing[:copy(backing, r.data)], nil, true
	return nil
}

// Range returns the allocation or mapping that holds addr.
func (m *Machine) Range(addr uint64) (base uint64, size int, ok bool) {
	r := m.memory.find(addr)
	if r == nil {
		return 0, 0, false
	}
	return r.base, int(r.size), true
}

// after returns the index of the first region that starts above addr.
func (mem *memory) after(addr uint64) int {
	i, found := slices.BinarySearchFunc(mem.live, addr, func(r *region, a uint64) int { return cmp.Compare(r.base, a) })
	if found {
		i++
	}
	return i
}

// find returns the region that holds addr, or nil.
func (mem *memory) find(addr uint64) *region {
	mem.RLock()
	defer mem.RUnlock()
	if i := mem.after(addr); i > 0 && mem.live[i-1].contains(addr) {
		return mem.live[i-1]
	}
	return nil
}

// nearest explains an address that no region holds. It returns the freed memory
// that held it, or else the region that it is closest to, if any is close.
func (mem *memory) nearest(addr uint64) (near *region, freed extent) {
	mem.RLock()
	defer mem.RUnlock()
	for _, e := range slices.Backward(mem.freed) {
		if e.contains(addr) {
			return nil, e
		}
	}
	i, best := mem.after(addr), uint64(allocGap)
	for _, r := range mem.live[max(i-1, 0):min(i+1, len(mem.live))] {
		if distance := min(r.base-addr, addr-(r.base+r.size)); distance < best {
			near, best = r, distance
		}
	}
	return near, extent{}
}
