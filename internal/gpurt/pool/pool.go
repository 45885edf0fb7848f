// Package pool is the GPU runtime's allocator of device memory. It keeps freed blocks for reuse,
// and takes back the blocks that the garbage collector finds unreachable.
//
// A block is reused at once, perhaps while work on it is still queued. That is safe if its new owner first touches
// it in the default stream, which is ordered with all others, or in the only other stream that has used it.
package pool

import (
	"math/bits"
	"runtime"
	"sync"
	"weak"

	"github.com/gpurepl/gpurepl/internal/driver"
)

// A Block is one allocation. The pool takes it back when the Block is unreachable.
type Block struct {
	Ptr   driver.DevicePtr
	users *users // as a pointer it also keeps a Block from sharing a tiny allocation, which would outlive it
}

type lease struct {
	size  int
	users *users
	owner weak.Pointer[Block]
	once  bool // never reused
}

// A Pool serves one context. It is safe for use from several goroutines.
type Pool struct {
	// BeforeCollecting, if not nil, is called before a collection that an allocation waits for.
	BeforeCollecting func()

	drv   driver.Driver
	ctx   driver.Context
	limit int // of idle bytes
	exact bool

	mu         sync.Mutex
	live       map[driver.DevicePtr]lease
	cached     map[int][]Block    // by size
	doomed     []driver.DevicePtr // to be freed when the device is idle
	used       int                // bytes in live
	idle       int                // bytes in cached and doomed
	survived   int                // bytes in live after the last collection
	sweepAt    int                // of len(live)
	collecting chan struct{}      // closed when the collection in the background ends; nil if there is none
	lastStream Stream
}

// New returns a pool that keeps about limit idle bytes at most. An exact pool neither rounds sizes nor
// reuses blocks, so that the simulator can tell a stray or stale address from a good one.
func New(drv driver.Driver, ctx driver.Context, limit int, exact bool) *Pool {
	return &Pool{
		drv: drv, ctx: ctx, limit: limit, exact: exact,
		live: map[driver.DevicePtr]lease{}, cached: map[int][]Block{},
		sweepAt: minSweep,
	}
}

// class rounds a size up, by an eighth or 2 MiB at most.
func class(bytes int) int {
	step := min(max(512, 1<<bits.Len(uint(bytes))>>4), 2<<20)
	return (bytes + step - 1) / step * step
}

// Get returns a block that is not cleared, for work that starts in a stream. Before it fails for lack of memory,
// it collects garbage and gives all idle memory back to the driver.
func (p *Pool) Get(bytes int, first Stream) (*Block, error) {
	if !p.exact {
		bytes = class(bytes)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.reclaim(bytes)
	b, err := p.reuse(bytes, first)
	if b == nil && err == nil {
		b = &Block{users: new(users)}
		b.Ptr, err = p.allocate(bytes)
	}
	if err != nil {
		return nil, err
	}
	p.live[b.Ptr] = lease{bytes, b.users, weak.Make(b), p.exact}
	p.used += bytes
	return b, nil
}

func (p *Pool) allocate(size int) (driver.DevicePtr, error) {
	if p.idle > p.limit {
		if err := p.trim(); err != nil {
			return 0, err
		}
	}
	// What a sync.Pool or a cleanup still refers to goes only with a second collection.
	const collections = 2
	for tried := 0; ; tried++ {
		ptr, err := p.drv.MemAlloc(p.ctx, size)
		if tried == collections || driver.CodeOf(err) != driver.CUDA_ERROR_OUT_OF_MEMORY {
			return ptr, err
		}
		p.collect()
		if err := p.trim(); err != nil {
			return 0, err
		}
	}
}

// Put gives a block back. It must be called at most once for a block.
func (p *Pool) Put(b *Block) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.release(b.Ptr)
	runtime.KeepAlive(b)
}

// NeverReuse marks a block that another process may still see after it is given back.
func (p *Pool) NeverReuse(b *Block) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if l, ok := p.live[b.Ptr]; ok {
		l.once = true
		p.live[b.Ptr] = l
	}
}

func (p *Pool) release(ptr driver.DevicePtr) {
	l, ok := p.live[ptr]
	if !ok {
		return // the pool was closed
	}
	delete(p.live, ptr)
	p.used -= l.size
	p.idle += l.size
	if l.once {
		p.doomed = append(p.doomed, ptr)
	} else {
		p.cached[l.size] = append(p.cached[l.size], Block{ptr, l.users})
	}
}

// Trim collects garbage, waits for the device, and gives all idle memory back to the driver.
func (p *Pool) Trim() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.collect()
	return p.trim()
}

// Tidy trims an exact pool, at a moment when waiting for the device costs nothing.
func (p *Pool) Tidy() error {
	if !p.exact {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.trim()
}

func (p *Pool) trim() error {
	if p.idle == 0 {
		return nil
	}
	if err := p.drv.CtxSynchronize(p.ctx); err != nil {
		return err
	}
	all := p.doomed
	for _, list := range p.cached {
		for _, b := range list {
			all = append(all, b.Ptr)
		}
	}
	p.doomed, p.idle = nil, 0
	clear(p.cached)
	for _, ptr := range all {
		if err := p.drv.MemFree(p.ctx, ptr); err != nil {
			return err
		}
	}
	return nil
}

// Close frees every block, the live ones too.
func (p *Pool) Close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	for ptr := range p.live {
		p.release(ptr)
	}
	return p.trim()
}

// Usage returns the bytes that are handed out, and those that are kept for reuse.
func (p *Pool) Usage() (used, idle int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sweep()
	return p.used, p.idle
}
