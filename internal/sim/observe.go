package sim

import (
	"cmp"
	"maps"
	"math/bits"
	"slices"

	"github.com/gpurepl/gpurepl/internal/sim/race"
	"github.com/gpurepl/gpurepl/internal/sim/report"
	"github.com/gpurepl/gpurepl/ptx"
)

const (
	sectorSize = report.SectorBytes
	banks      = 32
	bankWidth  = 4
)

// An observer collects the profile, the trace and the last writers of a launch.
type observer struct {
	launch    *launch
	counts    []*report.Counts // by site
	perThread report.Operations
	writers   []report.Writers
	trace     report.Trace
	racy      map[racyCell]bool
	requests  int // so far

	tallies      map[*block]*tally
	lastBlock    *block
	lastTally    *tally
	steps        int64
	thinned      map[*site]bool
	thinBarriers []report.ThinBarrier
	emptyShuffle *report.Party
}

// A racyCell is an element with a data race, in one barrier interval of a block or, with both -1, anywhere.
type racyCell struct {
	variable               string
	index, block, interval int
}

func newObserver(l *launch) *observer {
	o := &observer{launch: l, counts: make([]*report.Counts, len(l.module.sites)), racy: map[racyCell]bool{}}
	o.tallies, o.thinned = map[*block]*tally{}, map[*site]bool{}
	for _, a := range l.call.Arrays {
		if n := max(0, min(a.Len, report.MaxWriters)); l.call.Writers {
			o.writers = append(o.writers, report.Writers{
				Array: a.Name, Threads: slices.Repeat([]int{-1}, n), Places: make([]report.Place, n),
			})
		}
	}
	return o
}

func (o *observer) at(s *site) *report.Counts {
	if o.counts[s.id] == nil {
		o.counts[s.id] = new(report.Counts)
	}
	return o.counts[s.id]
}

// instruction counts one that the lanes of path reach, and whose guard lets those of mask run it.
func (o *observer) instruction(w *warp, in *instr, path, mask uint32) {
	if !in.site.hidden {
		o.work(w, in, path, mask)
	}
	c := o.at(in.site)
	c.Instructions++
	c.ThreadInstructions += int64(bits.OnesCount32(path))
	if in.guard != unguarded && (in.flow == flowBranch || in.flow == flowExit || in.flow == flowReturn) {
		if c.Branches++; mask != 0 && mask != path {
			c.DivergentBranches++
		}
	}
}

// count adds an operation for each lane of mask, at the instruction in progress.
func (o *observer) count(w *warp, mask uint32, add func(*report.Operations)) {
	if w.site.hidden {
		return
	}
	if w.counts == nil {
		w.counts = new([warpSize]report.Operations)
	}
	total := &o.at(w.site).Operations
	for lane := range lanes(mask) {
		add(total)
		add(&w.counts[lane])
	}
}

func (o *observer) warpEnded(w *warp) {
	for _, ops := range w.counts {
		o.perThread.Raise(ops)
	}
	clear(w.counts[:])
}

// request counts a warp's access, at the runner's addresses.
func (o *observer) request(w *warp, a *access, mask uint32) {
	if o.launch.call.Strict {
		mask = o.costly(w, a, mask)
		for i := len(o.trace.Accesses) - 1; i >= 0 && o.trace.Accesses[i].Request == o.requests; i-- {
			o.trace.Accesses[i].Free = mask>>(o.trace.Accesses[i].Thread%warpSize)&1 == 0
		}
	}
	o.requests++
	var global, shared uint32
	for lane := range lanes(mask) {
		switch o.launch.module.spaceOf(w.runner.addresses[lane]) {
		case ptx.Global:
			global |= 1 << lane
		case ptx.Shared:
			shared |= 1 << lane
		}
	}
	c := o.at(a.site)
	if global != 0 {
		var buffer [warpSize]uint64
		distinct := w.distinctAddresses(buffer[:0], global, 1)
		c.GlobalRequests++
		c.IdealTransactions += int64(alignUp(uint64(len(distinct))*a.bytes, sectorSize) / sectorSize)
		if !o.launch.call.Strict || !o.widens(w, a, global) {
			sectors := w.distinctAddresses(buffer[:0], global, sectorSize)
			c.Transactions += int64(len(sectors)) * int64(max(a.bytes/sectorSize, 1))
		}
		o.count(w, global, o.operation(a, func(ops *report.Operations) [3]*int64 {
			return [...]*int64{&ops.GlobalReads, &ops.GlobalWrites, &ops.GlobalAtomics}
		}))
	}
	if shared != 0 {
		c.SharedRequests++
		c.BankConflicts += w.bankConflicts(shared, a.bytes)
		o.count(w, shared, o.operation(a, func(ops *report.Operations) [3]*int64 {
			return [...]*int64{&ops.SharedReads, &ops.SharedWrites, &ops.SharedAtomics}
		}))
	}
}

// operation returns what counts a, given a space's counters of reads, writes and atomics.
func (o *observer) operation(a *access, counters func(*report.Operations) [3]*int64) func(*report.Operations) {
	var roles [3]bool
	if a.kind.Atomic() && o.launch.call.Strict {
		roles[race.Read], roles[race.Write] = strictRoles(a)
	}
	roles[min(a.kind, race.AtomicRead)] = true
	return func(ops *report.Operations) {
		for i, counter := range counters(ops) {
			if roles[i] {
				*counter++
			}
		}
	}
}

// distinctAddresses appends the different units of memory at which the lanes' accesses start.
func (w *warp) distinctAddresses(list []uint64, mask uint32, unit uint64) []uint64 {
	for lane := range lanes(mask) {
		list = append(list, w.runner.addresses[lane]/unit)
	}
	slices.Sort(list)
	return slices.Compact(list)
}

// bankConflicts returns the extra passes that an access needs. Lanes are served in
// groups that could fill the banks once, and those that want the same word share it.
func (w *warp) bankConflicts(mask uint32, bytes uint64) (extra int64) {
	unit := max(bytes, bankWidth)
	group := int(banks * bankWidth / unit)
	for first := 0; first < warpSize; first += group {
		var buffer [warpSize]uint64
		var wanted [banks]int64
		passes := int64(1)
		for _, word := range w.distinctAddresses(buffer[:0], mask&((1<<group-1)<<first), unit) {
			bank := word % uint64(group)
			wanted[bank]++
			passes = max(passes, wanted[bank])
		}
		extra += passes - 1
	}
	return extra
}

// element notes the lanes' access to one element each, at the runner's offsets.
func (o *observer) element(w *warp, a *access, target *region, mask uint32) {
	l := o.launch
	if l.call.Strict && !a.kind.Writes() && !a.site.usage().needed {
		return
	}
	for lane := range lanes(mask & lanesIf(l.call.Trace > 0 || l.call.Writers)) {
		offset, thread := w.runner.offsets[lane], w.index*warpSize+lane
		if len(o.trace.Accesses) < l.call.Trace {
			e := l.element(target, int64(offset))
			o.trace.Accesses = append(o.trace.Accesses, report.TracedAccess{
				Block: int(w.block.number), Thread: thread, Interval: w.block.interval,
				Variable: e.variable, Shared: target.space == ptx.Shared, Index: int(e.index),
				Write: a.kind.Writes(), Atomic: a.kind.Atomic(), Place: a.site.place,
				Request: o.requests, Addr: target.base + offset, Bytes: int(a.size),
			})
		} else {
			o.trace.Dropped++
		}
		for i, writers := range o.writers {
			array := l.call.Arrays[i]
			n := (target.base + offset - array.Addr) / uint64(max(array.ElemSize, 1))
			if a.kind.Writes() && n < uint64(len(writers.Threads)) {
				writers.Threads[n], writers.Places[n] = int(w.block.number)*volume(l.Block)+thread, a.site.place
			}
		}
	}
}

// race marks an element for the trace.
func (o *observer) race(w *warp, target *region, offset uint64, acrossBlocks bool) {
	if len(o.racy) >= 2*o.launch.call.Trace {
		return
	}
	e := o.launch.element(target, int64(offset))
	cell := racyCell{e.variable, int(e.index), int(w.block.number), w.block.interval}
	if acrossBlocks {
		cell.block, cell.interval = -1, -1
	}
	o.racy[cell] = true
}

func (o *observer) finish(result *report.Result) {
	l := o.launch
	result.Writers = o.writers
	if l.call.Trace > 0 {
		for i, a := range o.trace.Accesses {
			o.trace.Accesses[i].Race = o.racy[racyCell{a.Variable, a.Index, a.Block, a.Interval}] ||
				o.racy[racyCell{a.Variable, a.Index, -1, -1}]
		}
		result.Trace = &o.trace
	}
	if l.call.Profile {
		result.Profile = &report.Profile{
			Kernel: l.kernelName(), Pos: l.call.Pos, Launches: 1, Grid: l.Grid, Block: l.Block, PerThread: o.perThread,
		}
		byNumber := func(a, b *tally) int { return cmp.Compare(a.number, b.number) }
		for _, t := range slices.SortedFunc(maps.Values(o.tallies), byNumber) {
			o.endInterval(t)
		}
		result.Profile.Steps = o.steps
		result.ThinBarriers, result.EmptyShuffle = o.thinBarriers, o.emptyShuffle
		result.Profile.Occupancy = Occupancy(volume(l.Block), l.kernel.SharedBytes+l.SharedBytes)
		for id, c := range o.counts {
			if s := l.module.sites[id]; c != nil && !s.hidden {
				result.Profile.AddLine(s.place, *c)
			}
		}
	}
}
