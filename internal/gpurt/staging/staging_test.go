package staging

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/testkit/drivertest"
)

func TestRoundTrip(t *testing.T) {
	drivertest.Run(t, func(t *testing.T, drv driver.Driver, ctx driver.Context) {
		check := func(err error) {
			t.Helper()
			if err != nil {
				t.Fatal(err)
			}
		}
		c := New(drv, ctx)
		defer c.Close(false)
		random := rand.NewChaCha8([32]byte{})
		for _, size := range []int{1, c.chunkBytes, 9*c.chunkBytes + 3} {
			want, direct, staged := make([]byte, size), make([]byte, size), make([]byte, size)
			_, _ = random.Read(want)
			ptr, err := drv.MemAlloc(ctx, size)
			check(err)
			check(c.Upload(ptr, want))
			check(drv.MemcpyDtoH(ctx, direct, ptr))
			check(c.Download(staged, ptr))
			if !bytes.Equal(direct, want) || !bytes.Equal(staged, want) {
				t.Errorf("%d bytes came back changed", size)
			}
			check(drv.MemFree(ctx, ptr))
		}
	})
}
