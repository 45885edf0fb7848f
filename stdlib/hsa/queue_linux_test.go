package hsa

import (
	"context"
	"runtime"
	"sync"
	"testing"

	"github.com/gpurepl/gpurepl/internal/testkit/hsatest"
	"github.com/gpurepl/gpurepl/stdlib/hsa/rt"
)

func TestSignals(t *testing.T) {
	if !hsatest.InChild(t, hsatest.StandIn) {
		return
	}
	const waiters = 200
	s := must(NewSignal(waiters))
	is(t, s.Wait(briefly(t)), context.DeadlineExceeded)
	ok(t, s.WaitUntil(t.Context(), rt.HSA_SIGNAL_CONDITION_GTE, waiters))
	is(t, s.WaitUntil(briefly(t), rt.HSA_SIGNAL_CONDITION_LT, waiters), context.DeadlineExceeded)
	fails(t, s.WaitUntil(t.Context(), 9, 0), "not a condition")
	var wg sync.WaitGroup
	for range waiters {
		wg.Go(func() {
			ok(t, s.Add(-1))
			ok(t, s.Wait(t.Context()))
		})
	}
	wg.Wait()
	equal(t, must(rt.SignalLoadAcquire(s.Handle())), s.Load())
}

func sum(_ uint16, args [4]uint64) uint64 { return args[0] + args[1] + args[2] + args[3] }

// eachQueue runs test on a GPU's queue and on a host queue, with a maker of more.
func eachQueue(t *testing.T, test func(t *testing.T, newQueue func() *Queue)) {
	if !hsatest.InChild(t, hsatest.StandIn) {
		return
	}
	t.Run("gpu", func(t *testing.T) { test(t, func() *Queue { return must(must(GPU()).NewQueue(1)) }) })
	t.Run("host", func(t *testing.T) { test(t, func() *Queue { return must(must(CPU()).Serve(50, sum)) }) })
}

func TestBarriers(t *testing.T) {
	eachQueue(t, func(t *testing.T, newQueue func() *Queue) {
		ctx, q := t.Context(), newQueue()
		gates := make([]*Signal, 7)
		for i := range gates {
			gates[i] = must(NewSignal(1))
		}
		either := must(q.BarrierOr(ctx, gates[:5]...))
		every := must(q.BarrierAnd(ctx, gates...))
		follower := must(newQueue().BarrierAnd(ctx, every))
		is(t, either.Wait(briefly(t)), context.DeadlineExceeded)
		ok(t, gates[3].Store(0))
		ok(t, either.Wait(ctx))
		for _, gate := range gates[:6] {
			ok(t, gate.Store(0))
		}
		is(t, follower.Wait(briefly(t)), context.DeadlineExceeded)
		equal(t, every.Load(), 1)
		ok(t, gates[6].Store(0))
		ok(t, follower.Wait(ctx))
		ok(t, q.Sync(ctx))

		// A finished packet stays finished when its handle serves another.
		shut := must(NewSignal(1))
		must(q.BarrierAnd(ctx, shut))
		equal(t, either.Load(), 0)
		ok(t, must(newQueue().BarrierOr(ctx, shut, either, every)).Wait(ctx))

		is(t, either.Store(1), errPacketSignal)
		fails(t, errorOf(q.BarrierOr(ctx)), "got 0 signals, want 1 to 5")
		fails(t, errorOf(q.BarrierOr(ctx, gates...)), "got 7 signals")
		fails(t, errorOf(q.BarrierAnd(ctx, nil)), "a signal is nil")
	})
}

func TestFullQueueWaits(t *testing.T) {
	eachQueue(t, func(t *testing.T, newQueue func() *Queue) {
		ctx, q, gate := t.Context(), newQueue(), must(NewSignal(1))
		equal(t, q.Size(), 64)
		for range q.Size() {
			must(q.BarrierAnd(ctx, gate))
		}
		is(t, errorOf(q.BarrierAnd(briefly(t), gate)), context.DeadlineExceeded)
		waited := make(chan *Signal)
		go func() { waited <- must(q.BarrierAnd(ctx)) }()
		is(t, errorOf(q.BarrierAnd(briefly(t))), context.DeadlineExceeded)
		ok(t, gate.Store(0))
		ok(t, (<-waited).Wait(ctx))
		equal(t, must(rt.QueueLoadReadIndexAcquire(q.Handle())), 65)
		equal(t, gate.lease.users, 0)
	})
}

func TestCloseEndsWaits(t *testing.T) {
	eachQueue(t, func(t *testing.T, newQueue func() *Queue) {
		ctx, q := t.Context(), newQueue()
		finished := must(q.BarrierAnd(ctx))
		ok(t, finished.Wait(ctx))
		stuck := must(q.BarrierAnd(ctx, must(NewSignal(1))))
		follower := must(newQueue().BarrierAnd(ctx, stuck))
		waited := make(chan error)
		go func() { waited <- stuck.Wait(ctx) }()
		ok(t, q.Close())
		ok(t, q.Close())
		is(t, <-waited, errClosed)
		is(t, stuck.Wait(ctx), errClosed)
		ok(t, finished.Wait(ctx))
		is(t, errorOf(q.BarrierAnd(ctx)), errClosed)
		fails(t, follower.Wait(ctx), "a packet that will never finish")
		fails(t, errorOf(newQueue().BarrierAnd(ctx, stuck)), "a packet that will never finish")
	})
}

func TestAgentDispatch(t *testing.T) {
	if !hsatest.InChild(t, hsatest.StandIn) {
		return
	}
	ctx, cpu, gpu := t.Context(), must(CPU()), must(GPU())
	q := must(cpu.Serve(2, func(function uint16, args [4]uint64) uint64 { return sum(0, args) / uint64(function) }))
	result := must(Alloc[uint64](cpu.DefaultPool(), 1))
	must(q.AgentDispatch(ctx, 2, [4]uint64{1 << 40, 2, 4, 8}, result.Buffer()))
	equal(t, must(result.ToHost()), []uint64{1<<39 + 7})

	fails(t, errorOf(q.AgentDispatch(ctx, 1, [4]uint64{}, must(Alloc[uint64](gpu.DefaultPool(), 1)).Buffer())), "a CPU's pool")
	fails(t, errorOf(must(gpu.NewQueue(1)).AgentDispatch(ctx, 1, [4]uint64{}, nil)), "use a queue from Serve")
	fails(t, errorOf(gpu.Serve(1, sum)), "want a CPU agent")
	fails(t, errorOf(gpu.NewQueue(1<<20)), "from 1 to 131072")
	fails(t, must(q.AgentDispatch(ctx, 0, [4]uint64{}, nil)).Wait(ctx), "agent dispatch 0", "panicked", "divide by zero")
	ok(t, q.Close())
}

func TestQueueError(t *testing.T) {
	b := onEmulator(t)
	if b == nil {
		return
	}
	counter, gate := must(Alloc[int32](b.gpu.DefaultPool(), 1)), must(NewSignal(1))
	must(b.BarrierAnd(b.ctx, gate))
	before := must(b.Launch(b.ctx, b.kernel("increment"), Items(1), counter))
	bad := must(b.Launch(b.ctx, b.kernel("illegal"), Items(1)))
	after := must(b.Launch(b.ctx, b.kernel("increment"), Items(1), counter))
	ok(t, gate.Store(0))
	for _, err := range []error{bad.Wait(b.ctx), after.Wait(b.ctx), b.Sync(b.ctx), errorOf(b.BarrierAnd(b.ctx)), errorOf(counter.ToHost())} {
		is(t, err, rt.HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION)
		fails(t, err, "the queue stopped at the launch of illegal")
	}
	ok(t, before.Wait(b.ctx))
	ok(t, b.Close())

	must(must(b.gpu.NewQueue(1)).Launch(b.ctx, b.kernel("increment"), Items(1), counter))
	equal(t, must(counter.ToHost()), []int32{2})
}

func TestMemoryFaultIsAnError(t *testing.T) {
	b := onEmulator(t)
	if b == nil {
		return
	}
	other := must(Alloc[int](b.gpu.DefaultPool(), 1))
	err := must(b.Launch(b.ctx, b.kernel("increment"), Items(1), nil)).Wait(b.ctx)
	fails(t, err, "the launch of increment", "invalid address 0x0")
	for _, err := range []error{err, errorOf(other.ToHost()), errorOf(b.gpu.NewQueue(1)), errorOf(Alloc[int](b.gpu.DefaultPool(), 1))} {
		is(t, err, rt.HSA_STATUS_ERROR_MEMORY_FAULT)
	}
	ok(t, b.Close())
}

const writers = 8

// flood calls write n times from several goroutines, and checks that the packets leave nothing behind.
func flood(t *testing.T, q *Queue, n int, write func(writer, i int)) {
	round := func(from, to int) (goBytes, driver uint64) {
		var wg sync.WaitGroup
		for w := range writers {
			wg.Go(func() {
				for i := from / writers; i < to/writers; i++ {
					write(w, i)
				}
			})
		}
		wg.Wait()
		ok(t, q.Sync(t.Context()))
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return stats.HeapAlloc, driverBytes(t)
	}
	goBefore, driverBefore := round(0, n/5)
	goAfter, driverAfter := round(n/5, n)
	// A leak of 8 bytes a packet in Go, or of a signal for 1 packet in 50, would be more.
	if goAfter > goBefore+256<<10 || driverAfter > driverBefore+64<<10 {
		t.Errorf("Go's heap went from %d to %d bytes, and the driver's from %d to %d", goBefore, goAfter, driverBefore, driverAfter)
	}
	equal(t, must(rt.QueueLoadReadIndexAcquire(q.Handle())), uint64(n))
	equal(t, len(q.flights), 0)
}

func TestManyPacketsThroughASmallQueue(t *testing.T) {
	b := onEmulator(t)
	if b == nil {
		return
	}
	const n, launchEvery = 100_000, 100
	equal(t, b.Size(), 64)
	increment, open := b.kernel("increment"), must(NewSignal(0))
	counters := must(Alloc[int32](b.gpu.DefaultPool(), writers))
	flood(t, b.Queue, n, func(w, i int) {
		switch {
		case i%launchEvery == 0:
			must(b.Launch(b.ctx, increment, Items(1), must(counters.Slice(w, w+1))))
		case i%2 == 0:
			must(b.BarrierAnd(b.ctx, open))
		default:
			must(b.BarrierOr(b.ctx, open, open))
		}
	})
	for _, count := range must(counters.ToHost()) {
		equal(t, count, n/writers/launchEvery)
	}
}

func TestManyAgentDispatchesArriveOnceAndInOrder(t *testing.T) {
	if !hsatest.InChild(t, hsatest.StandIn) {
		return
	}
	const n = 100_000
	var next [writers]uint64
	q := must(must(CPU()).Serve(16, func(w uint16, args [4]uint64) uint64 {
		if i := next[w]; args != [4]uint64{i, ^i, i, ^i} {
			panic(args)
		}
		next[w]++
		return 0
	}))
	flood(t, q, n, func(w, i int) {
		must(q.AgentDispatch(t.Context(), uint16(w), [4]uint64{uint64(i), ^uint64(i), uint64(i), ^uint64(i)}, nil))
	})
	ok(t, q.Close())
	for _, count := range next {
		equal(t, count, n/writers)
	}
}
