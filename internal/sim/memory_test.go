package sim

import (
	"errors"
	"math"
	"slices"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/sim/report"
	"github.com/gpurepl/gpurepl/internal/system/race"
)

func TestUnwrittenMemoryFollowsCopies(t *testing.T) {
	r := kernelsRig(t, Options{})
	x, _ := r.Alloc(4*100, 0)
	r.must(r.Write(nil, x, make([]byte, 4*70)))
	clone := r.zeros(101)
	r.must(r.Copy(nil, clone+4, x, 4*100))
	r.launch("saxpy", grid(1, 128), 0, clone, r.zeros(100), 71)
	got := findings(r.launchOn(r.stream, report.Call{}, "saxpy", grid(1, 128), 0, clone, r.zeros(100), 72))
	wantAll(t, got, "uninitialized read", "byte 284 of the memory at saxpy_param_1", "thread 71")
}

func TestFreedMemory(t *testing.T) {
	r := kernelsRig(t, Options{})
	out := r.zeros(8)
	if err := r.Free(out); err != nil {
		t.Fatal(err)
	}
	r.zeros(8)
	wantAll(t, findings(r.launchOn(r.stream, report.Call{}, "fill", grid(1, 8), out, 1)), "use after free", "kernels.cu:")
	wantAll(t, findings(r.Write(nil, out, []byte{1})), "use after free")
	if r.Free(out) == nil {
		t.Error("a second Free succeeds")
	}
}

func TestAbsurdSizes(t *testing.T) {
	r := kernelsRig(t, Options{Memory: 1 << 20})
	for _, size := range []int{-1, 1 << 20, math.MaxInt} {
		if _, err := r.Alloc(size, 0); !errors.Is(err, ErrOutOfMemory) {
			t.Errorf("Alloc(%d): %v", size, err)
		}
	}
	out := r.zeros(8)
	for _, n := range []int{-1, 33, math.MaxInt} {
		wantAll(t, findings(r.Set(nil, out, n, []byte{1})), "out of bounds")
	}
	tooMuchShared := grid(1, 1)
	tooMuchShared.SharedBytes = math.MaxInt
	for _, shape := range []Launch{grid(0, 1), grid(1<<31, 1), grid(1, 1025), {Grid: [3]int{1, 1, 1}, Block: [3]int{64, 64, 1}}, tooMuchShared} {
		if _, err := r.launchOn(r.stream, report.Call{}, "fill", shape, out, 1); !errors.Is(err, ErrBadLaunch) {
			t.Errorf("%v: %v", shape, err)
		}
	}
}

func TestOwners(t *testing.T) {
	r := kernelsRig(t, Options{})
	shape := grid(1, 1)
	shape.Owners = []int{1}
	wantAll(t, findings(r.launchOn(r.stream, report.Call{}, "fill", shape, r.zeros(1), 1)), "illegal access", "peer access")
	shape.Owners = []int{1, 0}
	r.launch("fill", shape, r.zeros(1), 1)
}

func TestMappedMemory(t *testing.T) {
	r := kernelsRig(t, Options{})
	words := make([]int32, 4)
	backing := unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), 16)
	addr, err := r.Map(backing, true, Host)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := r.Map(backing[4:], true, Host); err == nil {
		t.Error("memory is mapped twice")
	}
	r.launch("fill", grid(1, 2), addr+8, 9)
	if !slices.Equal(words, []int32{0, 0, 9, 9}) {
		t.Errorf("the host sees %v", words)
	}
	if race.Enabled {
		t.Skip("kernels read mapped memory with plain loads")
	}
	// A kernel that waits for the host is in no deadlock.
	go func() {
		for atomic.LoadInt32(&words[1]) == 0 {
			time.Sleep(time.Millisecond)
		}
		time.Sleep(10 * time.Millisecond)
		atomic.StoreInt32(&words[0], 1)
	}()
	r.launch("awaitHost", grid(1, 1), addr)
}
