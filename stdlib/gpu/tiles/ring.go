package tiles

import "github.com/gpurepl/gpurepl/stdlib/gpu"

// A ring is stages of shared memory, which are filled in turn. For bulk copies each has two barriers:
// one completes when the stage is full, and the other when every warp has finished with it.
// Fillings are numbered through all runs of the loop that owns the ring, so the barriers are set up once.
type ring struct {
	at       uint32
	bytes    int // of a stage
	stages   int
	barriers uint32
	taken    *uint32 // how many fillings by bulk copy this thread has finished with
	latest   *uint32 // see Tile
	started  *uint32
}

func newRing(bytes, most int) ring {
	at, stages, barriers, counters := reserve(bytes, most)
	return ring{at, bytes, stages, barriers, counters[0], counters[1], counters[2]}
}

func (r ring) stage(n uint32) uint32  { return r.at + n%uint32(r.stages)*uint32(r.bytes) }
func (r ring) full(n uint32) uint32   { return r.barriers + n%uint32(r.stages)*16 }
func (r ring) empty(n uint32) uint32  { return r.full(n) + 8 }
func (r ring) parity(n uint32) uint32 { return n / uint32(r.stages) & 1 }

// start shows the kernel's own stores to the bulk copies that follow, and sets the barriers up the first time.
func (r ring) start() {
	gpu.AsmDo("fence.proxy.async.global;")
	if *r.started != 0 {
		return
	}
	*r.started = 1
	if n := uint32(thread()); n < uint32(r.stages) {
		gpu.AsmDo("mbarrier.init.shared::cta.b64 [%0], 1;", r.full(n))
		gpu.AsmDo("mbarrier.init.shared::cta.b64 [%0], %1;", r.empty(n), int32(warps()))
		gpu.AsmDo("fence.proxy.async.shared::cta;")
	}
	gpu.SyncThreads()
}

// expect tells a stage's barrier that its bytes are on the way, and returns that barrier.
func (r ring) expect(n uint32) uint32 {
	gpu.AsmDo("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;", r.full(n), int32(r.bytes))
	return r.full(n)
}

func (r ring) awaitFull(n uint32) { await(r.full(n), r.parity(n)) }

// awaitEmpty waits until filling n may start. On a new barrier, the phase of parity 1 counts as over.
func (r ring) awaitEmpty(n uint32) { await(r.empty(n), r.parity(n)^1) }

// release says that the warp has finished with filling n.
func (r ring) release(n uint32) {
	gpu.SyncWarp()
	gpu.AsmDo("@%1 mbarrier.arrive.shared::cta.b64 _, [%0];", r.empty(n), lane() == 0)
}

func await(barrier, parity uint32) {
	gpu.AsmDo(".reg .pred over; again: mbarrier.try_wait.parity.shared::cta.b64 over, [%0], %1; @!over bra again;",
		barrier, parity)
}

// elected is true in one lane of the warp. Unlike after a test of the lane's number, the driver knows that.
func elected() bool { return gpu.Asm[bool]("elect.sync _|%0, 0xffffffff;") }
