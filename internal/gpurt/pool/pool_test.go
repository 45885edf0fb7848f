package pool

import (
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
	b, err := p.Get(bytes)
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
		if _, err := p.Get(deviceBytes - 1<<20); driver.CodeOf(err) != driver.CUDA_ERROR_OUT_OF_MEMORY {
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
