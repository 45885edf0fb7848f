package sim

import (
	"math/bits"
	"slices"

	"github.com/gpurepl/gpurepl/internal/sim/race"
	"github.com/gpurepl/gpurepl/internal/sim/report"
	"github.com/gpurepl/gpurepl/ptx"
)

const barriersPerBlock = 16

// A block is a resident block. When it ends it is used again for a later one.
type block struct {
	number    uint64
	index     [3]int
	warps     []warp
	liveWarps int
	shared    []*region // by slot
	barriers  [barriersPerBlock]barrier
	interval  int         // how many barriers have been passed
	order     *race.Block // nil without the checkers

	cluster *cluster // nil if it is alone, and its module is not packed
	rank    int
	groups  []warpgroup // once one is needed
	phases  map[uint64]*mbarrierPhases
}

// A barrier counts warps, as the hardware does.
type barrier struct {
	arrived  int    // warps
	expected int    // or 0 for all that have not ended
	waiting  uint32 // a bit for each warp that is blocked here
	first    *warp  // that waits here
	// For bar.red: how many threads came, and how many with a true predicate.
	threads, votes int
	meeting        race.Meeting
}

// A barrierOp is a decoded bar or barrier.
type barrierOp struct {
	number, count int // slots; the count is negative if absent
	arrives       bool
	// alone says that threads which meet at it may not be at any other instruction.
	alone  bool
	vote   predicate
	reduce func(f *frame, mask uint32, b *barrier) // stores the result of a bar.red
}

func (r *runner) newBlock() *block {
	b := &block{warps: make([]warp, len(r.threadIndex)), shared: make([]*region, len(r.module.shared))}
	for _, v := range r.kernel.shared {
		size := v.size
		if isDynamicShared(v.decl) {
			size = uint64(r.SharedBytes)
		}
		if slot := v.sharedSlot(); b.shared[slot] == nil {
			b.shared[slot] = newRegion(ptx.Shared, sharedWindow+v.addr, make([]byte, size), r.checker == nil)
			b.shared[slot].variable, b.shared[slot].block = v, b
		}
	}
	if r.checker != nil {
		b.order = r.checker.NewBlock(len(b.warps))
	}
	for i := range b.warps {
		w := &b.warps[i]
		if w.runner, w.block, w.index = r, b, i; b.order != nil {
			w.order = &b.order.Warps[i]
		}
	}
	return b
}

func (b *block) start(number uint64) {
	r := b.warps[0].runner
	b.number, b.index, b.liveWarps, b.interval = number, coordinates(number, r.Grid), len(b.warps), 0
	clear(b.barriers[:])
	b.groups, b.phases = nil, nil
	for i := range b.warps {
		w := &b.warps[i]
		w.live = 1<<min(warpSize, volume(r.Block)-i*warpSize) - 1
		w.started, w.poll, w.lastPoll, w.pollSite, w.copies = false, 0, 0, nil, nil
		w.bulk, w.frames, w.atCluster = nil, nil, clusterLanes{}
	}
	for _, v := range r.kernel.shared {
		s := b.shared[v.sharedSlot()]
		if s.async = nil; r.module.packed {
			s.base = inBlock(sharedWindow+r.kernel.packedAt[v.sharedSlot()], b.rank)
		}
		clear(s.data)
		clear(s.unwritten)
		s.shadow.Reset()
	}
	if b.order != nil {
		b.order.Start(number)
	}
}

func (b *block) turn() {
	for i := range b.warps {
		if b.warps[0].runner.call.Schedule == report.Reversed {
			i = len(b.warps) - 1 - i
		}
		if w := &b.warps[i]; w.live != 0 && !w.arrived && !w.held() {
			w.turn()
		}
	}
	for i := range b.warps {
		if w := &b.warps[i]; w.live != 0 && !w.arrived {
			return
		}
	}
	// All that are left wait. A barrier that only ended warps could fill opens.
	for i := range b.barriers {
		if bar := &b.barriers[i]; bar.waiting != 0 && bar.arrived+len(b.warps)-b.liveWarps >= bar.expected && bar.expected != 0 {
			b.release(bar)
			return
		}
	}
	if b.liveWarps > 0 {
		b.stuck()
	}
}

func (b *block) warpEnded(w *warp) {
	if w.counts != nil {
		w.runner.observer.warpEnded(w)
	}
	if w.bulk != nil {
		w.checkBulkReads()
	}
	if b.liveWarps--; b.liveWarps == 0 && b.cluster != nil {
		b.cluster.live--
	}
	for i := range b.barriers {
		if bar := &b.barriers[i]; bar.arrived > 0 {
			b.releaseIfFull(bar)
		}
	}
}

func (d *decoder) barrier(in *instr) {
	d.form()
	if d.Has("warp") {
		d.syncWarp(in)
		return
	}
	if d.Has("cluster") {
		d.clusterBarrier(in)
		return
	}
	args := d.Args
	op := &barrierOp{count: -1, arrives: d.Has("arrive")}
	if d.Has("red") {
		op.vote, op.reduce = d.predicate(args[len(args)-1]), d.barrierResult(args[0])
		args = args[1 : len(args)-1]
	}
	if op.number = d.source(args[0], ptx.U32); len(args) > 1 {
		op.count = d.source(args[1], ptx.U32)
		d.fn.traits |= irregular
	} else {
		op.alone = d.site.fromGo || d.Op == "bar" || d.Has("aligned")
	}
	in.flow, in.barrier = flowBarrier, op
}

func (d *decoder) barrierResult(o ptx.Operand) func(*frame, uint32, *barrier) {
	if d.Has("popc") {
		dst := d.result(o)
		return func(f *frame, mask uint32, b *barrier) { fill(&f.regs.V[dst], mask, uint64(b.votes)) }
	}
	dst := d.predicate(o)
	if d.Has("and") {
		return func(f *frame, mask uint32, b *barrier) { dst.set(f, mask, lanesIf(b.votes == b.threads)) }
	}
	return func(f *frame, mask uint32, b *barrier) { dst.set(f, mask, lanesIf(b.votes > 0)) }
}

func (w *warp) waitAtBarrier(p path, op *barrierOp) {
	lane := firstLane(p.mask)
	if p.waitsFor = uint32(p.frame.regs.V[op.number][lane]); p.waitsFor >= barriersPerBlock {
		w.fail(lane, report.Report{Kind: report.IllegalInstruction}, "waits at barrier %d, and a block has %d",
			p.waitsFor, barriersPerBlock)
	}
	if o := w.runner.observer; o != nil {
		o.count(w, p.mask, func(ops *report.Operations) { ops.Barriers++ })
	}
	w.blocked = merged(w.blocked, p)
	w.settle()
}

// settle lets the warp's blocked paths go on, if the lanes that they wait for have come or ended.
func (w *warp) settle() {
	for w.completeCollective() {
	}
	if len(w.ready) > 0 || len(w.yielded) > 0 || len(w.blocked) == 0 {
		return
	}
	first := w.blocked[0]
	for _, p := range w.blocked {
		if p.instr().barrier == nil || !w.runner.meet(first, p) {
			w.stuck()
		}
	}
	w.arrive(first)
}

// meet reports whether two paths at barriers may count towards the same one.
func (r *runner) meet(p, q path) bool {
	a, b := p.instr(), q.instr()
	return p.waitsFor == q.waitsFor && (a == b || r.checker == nil || !a.barrier.alone || !b.barrier.alone)
}

// arrive counts the warp, all of which is at the barrier of p.
func (w *warp) arrive(p path) {
	b, op := w.block, p.instr().barrier
	bar := &b.barriers[p.waitsFor]
	if bar.first != nil && !w.runner.meet(bar.first.blocked[0], p) {
		b.stuck()
	}
	if op.count >= 0 {
		lane := firstLane(p.mask)
		count := uint32(p.frame.regs.V[op.count][lane])
		if count%warpSize != 0 {
			w.site = p.instr().site
			w.fail(lane, report.Report{Kind: report.IllegalInstruction}, "waits for %d threads, which is not a multiple of %d", count, warpSize)
		}
		bar.expected = int(count / warpSize)
	}
	if w.order != nil && bar.expected != 0 {
		w.order.Arrive(&bar.meeting)
	}
	bar.arrived++
	for _, q := range w.blocked {
		if its := q.instr().barrier; its.reduce != nil {
			bar.threads += bits.OnesCount32(q.mask)
			bar.votes += bits.OnesCount32(q.mask & its.vote.get(q.frame))
		}
	}
	if op.arrives {
		w.pastBarrier(bar)
	} else {
		w.arrived, bar.waiting = true, bar.waiting|1<<w.index
		if bar.first == nil {
			bar.first = w
		}
	}
	b.releaseIfFull(bar)
}

func (b *block) releaseIfFull(bar *barrier) {
	if bar.arrived == bar.expected || bar.expected == 0 && bar.arrived >= b.liveWarps {
		b.release(bar)
	}
}

func (b *block) release(bar *barrier) {
	whole := bar.expected == 0 || bits.OnesCount32(bar.waiting) == len(b.warps)
	if b.interval++; b.order != nil && whole {
		b.order.Barrier()
	}
	for i := range lanes(bar.waiting) {
		w := &b.warps[i]
		if w.order != nil && !whole {
			w.order.Depart(&bar.meeting)
		}
		w.pastBarrier(bar)
	}
	*bar = barrier{}
}

func (w *warp) pastBarrier(bar *barrier) {
	for _, p := range w.blocked {
		if reduce := p.instr().barrier.reduce; reduce != nil {
			reduce(p.frame, p.mask, bar)
		}
		w.resume(p.at(p.pc+1, p.mask))
	}
	w.blocked, w.arrived = slices.Delete(w.blocked, 0, len(w.blocked)), false
}
