package pool

import (
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/driver/platform"
	"github.com/gpurepl/gpurepl/internal/testkit/drivertest"
)

const deviceBytes = 32 << 20

func newPool(t *testing.T, exact bool) *Pool {
	drv, ctx := drivertest.Open(t, platform.Options{Device: "sim", SimMemory: deviceBytes, NoCheck: true})
	return New(drv, ctx, deviceBytes/4, exact)
}

func get(t *testing.T, p *Pool, bytes int) *Block {
	t.Helper()
	b, err := p.Get(bytes, DefaultStream)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func TestDroppedBlocksNeverRunOut(t *testing.T) {
	for _, exact := range []bool{false, true} {
		p := newPool(t, exact)
		kept := get(t, p, deviceBytes/4)
		for total, i := 0, 0; total < 10*deviceBytes; i++ {
			size := deviceBytes / (2 + i%7)
			if b := get(t, p, size); b.Ptr == kept.Ptr {
				t.Fatal("a reachable block was handed out again")
			}
			total += size
		}
		if _, err := p.Get(deviceBytes-1<<20, DefaultStream); driver.CodeOf(err) != driver.CUDA_ERROR_OUT_OF_MEMORY {
			t.Errorf("beside a reachable block, nearly all memory gives %v", err)
		}
		if used, idle := p.Usage(); used != deviceBytes/4 || idle != 0 {
			t.Errorf("%d bytes are used and %d idle", used, idle)
		}
		runtime.KeepAlive(kept)
	}
}

func TestReuse(t *testing.T) {
	for _, c := range []struct{ exact, exported, reused bool }{{false, false, true}, {true, false, false}, {false, true, false}} {
		p := newPool(t, c.exact)
		first := get(t, p, 1000)
		if c.exported {
			p.NeverReuse(first)
		}
		p.Put(first)
		if reused := get(t, p, 1000).Ptr == first.Ptr; reused != c.reused {
			t.Errorf("%+v: reused is %v", c, reused)
		}
		if err := p.Close(); err != nil {
			t.Error(err)
		}
		if free, total, _ := p.drv.MemGetInfo(p.ctx); free != total {
			t.Errorf("%+v: %d bytes are left after Close", c, total-free)
		}
	}
}

func TestClassWastesLittle(t *testing.T) {
	for bytes := 1; bytes < 1<<40; bytes += bytes/3 + 1 {
		if size := class(bytes); size < bytes || size-bytes > min(max(512, bytes/8), 2<<20) {
			t.Errorf("class(%d) = %d", bytes, size)
		}
	}
}

// fences counts the work that the pool itself puts in the default stream.
type fences struct {
	driver.Driver
	count int
}

func (f *fences) MemsetD8Async(driver.Context, driver.DevicePtr, uint8, int, driver.Stream) error {
	f.count++
	return nil
}

// TestReuseAcrossStreams follows a model of which streams may still have work on each address.
func TestReuseAcrossStreams(t *testing.T) {
	p, r := newPool(t, false), rand.New(rand.NewPCG(1, 2))
	counter := &fences{Driver: p.drv}
	p.drv = counter
	streams := []Stream{DefaultStream, p.NewStream(), p.NewStream(), p.NewStream()}
	busy := map[driver.DevicePtr]map[Stream]bool{}
	var held []*Block
	for range 5000 {
		first, before := streams[r.IntN(len(streams))], counter.count
		b := drivertest.Must(p.Get(512, first))
		if counter.count > before {
			for ptr := range busy {
				clear(busy[ptr])
			}
		}
		for other := range busy[b.Ptr] {
			if first != DefaultStream && other != first {
				t.Fatalf("stream %d gets a block on which stream %d has work", first, other)
			}
		}
		if busy[b.Ptr] == nil {
			busy[b.Ptr] = map[Stream]bool{}
		}
		for _, s := range []Stream{first, streams[r.IntN(len(streams))]}[:1+r.IntN(2)] {
			if s != DefaultStream {
				b.NoteStream(s)
				busy[b.Ptr][s] = true
			}
		}
		if held = append(held, b); len(held) > r.IntN(4) {
			p.Put(held[0])
			held = held[1:]
		}
	}
	if len(busy) > 4+maxPassedOver || counter.count == 0 {
		t.Errorf("%d blocks were made, and the streams were ordered %d times", len(busy), counter.count)
	}
}

func TestStreamsThatKeepTheirBlocksAreNeverOrdered(t *testing.T) {
	p := newPool(t, false)
	counter := &fences{Driver: p.drv}
	p.drv = counter
	streams := []Stream{p.NewStream(), p.NewStream(), p.NewStream()}
	for i := range 100 {
		b := drivertest.Must(p.Get(512, streams[i%3]))
		b.NoteStream(streams[i%3])
		p.Put(b)
	}
	if _, idle := p.Usage(); counter.count > 0 || idle != 3*512 {
		t.Errorf("%d bytes are idle, and the streams were ordered %d times", idle, counter.count)
	}
}

// endless is a device with any amount of memory.
type endless struct {
	driver.Driver
	allocated int
}

func (e *endless) MemAlloc(_ driver.Context, bytes int) (driver.DevicePtr, error) {
	e.allocated += bytes
	return driver.DevicePtr(e.allocated), nil
}

func TestDroppingBlocksTakesBoundedMemoryAndFewCollections(t *testing.T) {
	const size, rounds, limit = 64 << 20, 1000, 20 << 30
	device := new(endless)
	p := New(device, 0, limit, false)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for range rounds {
		get(t, p, size)
	}
	runtime.ReadMemStats(&after)
	collections := after.NumForcedGC - before.NumForcedGC
	if device.allocated > limit/2 || collections > rounds/16 {
		t.Errorf("%d blocks were made, in %d collections", device.allocated/size, collections)
	}
}
