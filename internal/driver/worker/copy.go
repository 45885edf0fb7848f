package worker

import (
	"cmp"
	"sync"
	"sync/atomic"

	"github.com/gpurepl/gpurepl/internal/driver"
)

// Ordinary memory crosses in pieces, several at once, so that the copy into shared memory
// overlaps the worker's copy out of it.
const (
	pieceBytes = 2 << 20
	lanes      = 4
)

// buffers holds the regions that no copy is using. There are as many as have been needed at once.
type buffers struct {
	mu   sync.Mutex
	idle []*region
}

func (b *buffers) get(a *arena) (*region, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if n := len(b.idle) - 1; n >= 0 {
		r := b.idle[n]
		b.idle = b.idle[:n]
		return r, nil
	}
	return a.alloc(pieceBytes)
}

func (b *buffers) put(r *region) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.idle = append(b.idle, r)
}

func (b *buffers) drop(a *arena) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, r := range b.idle {
		a.free(r)
	}
	b.idle = nil
}

// A transfer is a copy between the host and the device.
type transfer struct {
	call     string
	toDevice bool
	ctx      driver.Context
	device   driver.DevicePtr
	host     []byte
	// direct makes the call itself, for memory that the worker can see.
	direct func(s stub, device driver.DevicePtr, host []byte) error
	stream *driver.Stream // if the call only queues the copy
}

func (c *Client) run(t transfer) error {
	if r := c.pinned(t.host); len(t.host) == 0 || r != nil && r.Info.pinnedIn.alive() {
		return t.direct(c.stub, t.device, t.host)
	}
	if len(t.host) <= pieceBytes {
		return c.movePiece(t, 0)
	}
	// A copy that does not fit must change nothing.
	base, size, err := c.MemGetAddressRange(t.ctx, t.device)
	if driver.CodeOf(err) == driver.CUDA_ERROR_NOT_FOUND || err == nil && len(t.host) > size-int(t.device-base) {
		return driver.Fail(t.call, driver.CUDA_ERROR_INVALID_VALUE,
			"%d bytes at %#x do not lie in one allocation", len(t.host), uint64(t.device))
	}
	if err != nil {
		return renamed(err, t.call)
	}
	var taken atomic.Int64
	var errs [lanes]error
	var group sync.WaitGroup
	for lane := range errs {
		group.Go(func() {
			for errs[lane] == nil {
				start := int(taken.Add(pieceBytes)) - pieceBytes
				if start >= len(t.host) {
					return
				}
				errs[lane] = c.movePiece(t, start)
			}
		})
	}
	group.Wait()
	return cmp.Or(errs[:]...)
}

func (c *Client) movePiece(t transfer, start int) error {
	r, err := c.buffers.get(c.arena)
	if err != nil {
		return driver.Fail(t.call, driver.CUDA_ERROR_OUT_OF_MEMORY, "%w", err)
	}
	defer c.buffers.put(r)
	piece := t.host[start:min(start+pieceBytes, len(t.host))]
	shared := r.Mem[:len(piece)]
	if t.toDevice {
		copy(shared, piece)
	}
	if now := c.conn.Load(); len(t.host) > lanes*pieceBytes && r.Info.warmedIn != now {
		// Pinning only makes it faster, so it may fail, or end with the context.
		_ = c.stub.MemHostRegister(t.ctx, r.Mem, driver.CU_MEMHOSTREGISTER_PORTABLE)
		r.Info.warmedIn = now
	}
	waiting := c.stub
	waiting.wait = true
	if err = t.direct(waiting, t.device+driver.DevicePtr(start), shared); err == nil &&
		t.stream != nil && r.Info.warmedIn != nil {
		err = renamed(c.StreamSynchronize(t.ctx, *t.stream), t.call)
	}
	if err == nil && !t.toDevice {
		copy(piece, shared)
	}
	return err
}

func (c *Client) MemcpyHtoD(ctx driver.Context, dst driver.DevicePtr, src []byte) error {
	return c.run(transfer{"cuMemcpyHtoD", true, ctx, dst, src, func(s stub, dst driver.DevicePtr, src []byte) error {
		return s.MemcpyHtoD(ctx, dst, src)
	}, nil})
}

func (c *Client) MemcpyDtoH(ctx driver.Context, dst []byte, src driver.DevicePtr) error {
	return c.run(transfer{"cuMemcpyDtoH", false, ctx, src, dst, func(s stub, src driver.DevicePtr, dst []byte) error {
		return s.MemcpyDtoH(ctx, dst, src)
	}, nil})
}

func (c *Client) MemcpyHtoDAsync(ctx driver.Context, dst driver.DevicePtr, src []byte, stream driver.Stream) error {
	call := func(s stub, dst driver.DevicePtr, src []byte) error {
		return s.MemcpyHtoDAsync(ctx, dst, src, stream)
	}
	return c.run(transfer{"cuMemcpyHtoDAsync", true, ctx, dst, src, call, &stream})
}

func (c *Client) MemcpyDtoHAsync(ctx driver.Context, dst []byte, src driver.DevicePtr, stream driver.Stream) error {
	call := func(s stub, src driver.DevicePtr, dst []byte) error {
		return s.MemcpyDtoHAsync(ctx, dst, src, stream)
	}
	return c.run(transfer{"cuMemcpyDtoHAsync", false, ctx, src, dst, call, &stream})
}
