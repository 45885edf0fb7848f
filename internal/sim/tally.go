package sim

import (
	"math/bits"
	"slices"

	"github.com/gpurepl/gpurepl/internal/sim/race"
	"github.com/gpurepl/gpurepl/internal/sim/report"
	"github.com/gpurepl/gpurepl/ptx"
)

// A tally is what the observer keeps of a running block.
type tally struct {
	number   uint64
	interval int
	steps    int64 // of the intervals that have ended
	barrier  *site // that ends this interval
	arrivals int   // threads that have come to it
	warps    []warpTally
}

type warpTally struct {
	steps int64 // in this interval
	// With Call.Strict: each lane's last reads of this interval, and the lanes in which a register is set.
	recent *[warpSize]recentReads
	set    map[*register]uint32
	last   *globalRequest
}

// A globalRequest is one access of a warp to global memory.
type globalRequest struct {
	access    *access
	mask      uint32
	addresses [warpSize]uint64
}

type recentReads struct {
	addresses [report.RecentReads]uint64
	count     uint
}

// tally returns that of w's block, brought up to the block's present interval.
func (o *observer) tally(w *warp) *tally {
	b := w.block
	if o.lastBlock != b {
		o.lastBlock, o.lastTally = b, o.tallies[b]
	}
	t := o.lastTally
	if t != nil && (t.number != b.number || t.interval != b.interval) {
		o.endInterval(t)
		t.interval = b.interval
	}
	if t == nil || t.number != b.number {
		t = &tally{number: b.number, interval: b.interval, warps: make([]warpTally, len(b.warps))}
		o.tallies[b], o.lastTally = t, t
	}
	return t
}

func (o *observer) endInterval(t *tally) {
	var longest int64
	for i := range t.warps {
		w := &t.warps[i]
		if longest, w.steps = max(longest, w.steps), 0; w.recent != nil {
			clear(w.recent[:])
		}
	}
	t.steps += longest
	o.steps = max(o.steps, t.steps)
	if t.arrivals > 0 && t.arrivals < volume(o.launch.Block) && !o.thinned[t.barrier] {
		o.thinned[t.barrier] = true
		o.thinBarriers = append(o.thinBarriers, report.ThinBarrier{
			Places: append([]report.Place{t.barrier.place}, t.barrier.callers...),
			Block:  int(t.number), Threads: t.arrivals,
		})
	}
	t.arrivals = 0
}

// work counts the arithmetic of an instruction, and notes who comes to a barrier.
func (o *observer) work(w *warp, in *instr, path, mask uint32) {
	u, strict := in.site.usage(), o.launch.call.Strict
	if strict && !in.site.fromGo {
		o.checkRegisters(w, in, path, mask)
	}
	switch n := bits.OnesCount32(mask); {
	case n == 0:
	case in.flow == flowBarrier:
		t := o.tally(w)
		t.barrier, t.arrivals = in.site, t.arrivals+n
	case u.operations > 0 && (u.needed || !strict):
		o.tally(w).warps[w.index].steps++
		c := o.at(in.site)
		*[...]*int64{&c.SingleOperations, &c.DoubleOperations, &c.TensorOperations}[u.unit] += u.operations * int64(n)
	}
}

// checkRegisters ends the launch if a lane reads a register that nothing has set.
func (o *observer) checkRegisters(w *warp, in *instr, path, mask uint32) {
	own, u := &o.tally(w).warps[w.index], in.site.usage()
	if own.set == nil {
		own.set = map[*register]uint32{}
	}
	for i, r := range u.reads {
		readers := mask
		if i == 0 && in.guard != unguarded {
			readers = path
		}
		if unset := readers &^ own.set[r.register]; unset != 0 && !slices.Contains(in.site.study.params, r.decl) {
			w.site = in.site
			w.fail(firstLane(unset), report.Report{
				Kind: report.UninitializedRead, Variable: string(r.name),
				Summary: "nothing has set the register " + string(r.name),
				Hint:    "a register holds garbage until an instruction names it as its destination, which is the first operand.",
			}, "reads %s in %s", r.name, in.site.opcode)
		}
	}
	for _, r := range u.writes {
		own.set[r.register] |= mask
	}
}

// costly returns the lanes whose access, at the runner's addresses, counts under Call.Strict.
func (o *observer) costly(w *warp, a *access, mask uint32) uint32 {
	if !a.kind.Writes() && !a.site.usage().needed {
		return 0
	}
	if a.kind != race.Read {
		return mask
	}
	own := &o.tally(w).warps[w.index]
	if own.recent == nil {
		own.recent = new([warpSize]recentReads)
	}
	for lane := range lanes(mask) {
		addr, recent := w.runner.addresses[lane], &own.recent[lane]
		space := o.launch.module.spaceOf(addr)
		if space != ptx.Global && space != ptx.Shared {
			continue
		}
		if slices.Contains(recent.addresses[:], addr) || o.inTable(addr) {
			mask &^= 1 << lane
			continue
		}
		recent.addresses[recent.count%report.RecentReads] = addr
		recent.count++
	}
	return mask
}

// widens reports whether a request is the next part of an array or a struct that the last one began,
// within the 16 bytes that a compiler would move at once.
func (o *observer) widens(w *warp, a *access, mask uint32) bool {
	const widest = 16
	own := &o.tally(w).warps[w.index]
	if own.last == nil {
		own.last = new(globalRequest)
	}
	last := *own.last
	*own.last = globalRequest{a, mask, w.runner.addresses}
	if last.mask != mask || last.access == a || last.access.site.place != a.site.place {
		return false
	}
	for lane := range lanes(mask) {
		if addr := w.runner.addresses[lane]; addr != last.addresses[lane]+last.access.bytes || addr%widest == 0 {
			return false
		}
	}
	return a.site.fromGo && a.kind == last.access.kind && !a.kind.Atomic()
}

func (o *observer) inTable(addr uint64) bool {
	return slices.ContainsFunc(o.launch.call.Tables, func(a report.Array) bool { return a.Holds(addr) })
}

// strictRoles says whether an atomic counts as a read and as a write too.
func strictRoles(a *access) (reads, writes bool) {
	if a.kind == race.AtomicRead {
		return true, false
	}
	return slices.ContainsFunc(a.site.usage().writes, func(r operandRegister) bool { return r.mentions > 1 }), true
}

// Occupancy returns how many blocks of a launch one multiprocessor can hold. Registers are left out,
// since only a GPU's driver allocates them.
func Occupancy(threads, sharedBytes int) report.Occupancy {
	const sharedUnit, reservedShared = 128, 1 << 10
	warps := (threads + warpSize - 1) / warpSize
	return report.Occupancy{
		Threads: threads, SharedBytes: sharedBytes,
		WarpsPerBlock: warps, MaxWarps: MaxThreadsPerMultiprocessor / warpSize,
		MaxBlocks: MaxBlocksPerMultiprocessor,
		ByShared:  (MaxSharedBytes + reservedShared) / int(alignUp(uint64(sharedBytes+reservedShared), sharedUnit)),
	}
}
