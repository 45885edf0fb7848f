package worker

import (
	"strings"
	"testing"

	"github.com/gpurepl/gpurepl/internal/driver"
)

// A call that is not waited for can still fail, if another goroutine frees its memory just then.
func TestTheErrorOfAQueuedCallComesOnceAtTheNextWait(t *testing.T) {
	c, err := Start(Options{Backend: Backend{Simulator: true}})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	ctx, err := c.DevicePrimaryCtxRetain(0)
	if err != nil {
		t.Fatal(err)
	}
	const freed = 1 << 20
	c.conn.Load().accepted[shape{uint64(opMemsetD8), uint64(ctx), freed, 1}] = true
	if err := c.MemsetD8(ctx, freed, 0, 1); err != nil {
		t.Fatalf("the call waited for its answer: %v", err)
	}
	if err := c.CtxSynchronize(ctx); driver.CodeOf(err) != driver.CUDA_ERROR_INVALID_VALUE ||
		!strings.HasPrefix(err.Error(), "cuMemsetD8") {
		t.Errorf("the first wait gave %v", err)
	}
	if err := c.CtxSynchronize(ctx); err != nil {
		t.Errorf("the second wait gave %v", err)
	}
}
