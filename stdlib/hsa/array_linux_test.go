package hsa

import (
	"math"
	"runtime/debug"
	"testing"

	"github.com/gpurepl/gpurepl/internal/testkit/hsatest"
	"github.com/gpurepl/gpurepl/stdlib/hsa/rt"
)

func TestArraysInEveryPool(t *testing.T) {
	if !hsatest.InChild(t, hsatest.StandIn) {
		return
	}
	type particle struct {
		alive bool
		at    [2]float64
	}
	particles := []particle{{true, [2]float64{1, 2}}, {false, [2]float64{3, 4}}}
	pools := append(must(CPU()).Pools(), must(GPU()).Pools()...)
	for _, pool := range pools {
		a := must(ToDevice(pool, particles))
		for _, other := range pools {
			b := must(Alloc[particle](other, 2))
			ok(t, Copy(b, a))
			equal(t, must(b.ToHost()), particles)
		}

		// Freed memory comes back zeroed.
		must(ToDevice(pool, []byte("dirty"))).Free()
		equal(t, must(must(Alloc[byte](pool, 5)).ToHost()), make([]byte, 5))

		text := must(ToDevice(pool, []byte("abcdefg")))
		ok(t, Copy(must(text.Slice(2, 7)), must(text.Slice(0, 5))))
		ok(t, must(must(text.Slice(4, 7)).Slice(1, 2)).CopyFrom([]byte("!")))
		equal(t, string(must(text.ToHost())), "ababc!e")
		equal(t, must(must(Alloc[int](pool, 0)).ToHost()), []int{})
		equal(t, must(must(Alloc[struct{}](pool, 3)).ToHost()), make([]struct{}, 3))
	}
	ramp := make([]int, 100)
	for i := range ramp {
		ramp[i] = i
	}
	a := must(ToDevice(pools[0], ramp))
	equal(t, a.String(), "[0 1 2 3 4 5 6 7 ... 92 93 94 95 96 97 98 99]")
	equal(t, must(a.Slice(3, 5)).String(), "[3 4]")
}

func TestArrayMisuse(t *testing.T) {
	if !hsatest.InChild(t, hsatest.StandIn) {
		return
	}
	pool := must(GPU()).DefaultPool()
	fails(t, errorOf(Alloc[struct{ s string }](pool, 1)), "string is not a boolean, a number")
	fails(t, errorOf(Alloc[any](pool, 1)), "interface")
	fails(t, errorOf(Alloc[int](pool, -1)), "negative")
	fails(t, errorOf(Alloc[int](pool, math.MaxInt)), "the pool has only 67108864 bytes")
	fails(t, errorOf(Alloc[int](nil, 1)), "pool is nil")

	a := must(Alloc[int32](pool, 4))
	fails(t, a.CopyFrom(make([]int32, 3)), "4 elements of int32", "3 of int32")
	fails(t, a.Buffer().CopyTo(make([]float32, 4)), "4 of float32")
	fails(t, a.Buffer().CopyTo(7), "got int, want a slice")
	fails(t, Copy(a, nil), "got nil")
	fails(t, errorOf(a.Slice(2, 5)), "[2:5] out of range with length 4")
	view := must(a.Slice(1, 2))
	a.Free()
	a.Free()
	is(t, errorOf(view.ToHost()), errFreed)
	equal(t, a.String(), "<hsa: copy: the array has been freed>")
}

func TestDeadArraysMakeRoom(t *testing.T) {
	if !hsatest.InChild(t, hsatest.StandIn) {
		return
	}
	pool := must(GPU()).DefaultPool()
	kept := must(ToDevice(pool, []int{42}))
	debug.SetGCPercent(-1)
	for range 4 {
		must(Alloc[byte](pool, pool.Size/2))
	}
	half := must(Alloc[byte](pool, pool.Size/2))
	is(t, errorOf(Alloc[byte](pool, pool.Size/2)), rt.HSA_STATUS_ERROR_OUT_OF_RESOURCES)
	half.Free()
	ok(t, errorOf(Alloc[byte](pool, pool.Size/2)))
	equal(t, must(kept.ToHost()), []int{42})
}
