package race

import (
	"slices"
	"sort"
)

// Bulk copies and wgmma belong to no thread. The engine keeps their accesses, and this file
// answers its two questions: who knows that one has ended, and what is ordered before its start.

// A Channel counts asynchronous operations that end in order, such as a thread's bulk groups.
type Channel uint64

// NewChannel returns a channel whose key is no thread's, warp's or block's.
func (d *Detector) NewChannel() Channel {
	d.channels++
	return Channel(1<<62 | d.channels)
}

// Learn notes that the lanes have seen the first n of a channel's operations end.
func (w *Warp) Learn(lanes uint32, c Channel, n uint64) {
	news := (*Clock)(nil).With(uint64(c), n)
	for ; lanes != 0; lanes &= lanes - 1 {
		v := w.view(lowest(lanes))
		v.known = w.b.d.join(v.known, news)
	}
}

// Announce tells the same to whoever observes an address of the block.
func (b *Block) Announce(addr uint64, c Channel, n uint64) {
	b.give(addr, b.signals[addr].With(uint64(c), n))
}

// Knows reports whether the end of a channel's nth operation is ordered before what the lane does next.
func (w *Warp) Knows(lane int, c Channel, n uint64) bool {
	return w.views != nil && w.views[lane].known.At(uint64(c)) >= n
}

// A proxyFence makes the writes that are ordered before it visible to asynchronous operations that are after it.
type proxyFence struct {
	lanes uint32
	time  uint64
	past  *Clock // without the lanes' own accesses
}

// ProxyFence is fence.proxy.async in each of the lanes.
func (w *Warp) ProxyFence(lanes uint32) {
	w.b.now++
	w.proxyFences = append(w.proxyFences, proxyFence{lanes, w.b.now, w.past(w.pooled(view{}, lanes).known).clock})
}

// Precede checks size bytes of shared memory, within a page, that an operation which the lane starts
// will access. It reports their races with threads' accesses. For a read it also returns a
// write that is ordered before the operation, but not by way of a proxy fence.
func (w *Warp) Precede(s *Shadow, offset, size uint64, later Access, lane int) (unfenced Access, found bool) {
	d, number := w.b.d, int(offset>>pageShift)
	if number >= len(s.pages) || s.pages[number] == nil {
		return unfenced, false
	}
	p := s.pages[number]
	var last record
	check := func(r record, kind Kind) {
		if r == 0 || r == last {
			return
		}
		if last = r; !w.ordered(r, lane) {
			d.Found(offset, d.access(r, kind), later)
		} else if later.Kind == Read && !found && !w.fenced(r, lane) {
			unfenced, found = d.access(r, kind), true
		}
	}
	for kind := range kinds {
		if p.present>>kind&1 == 0 || !kind.conflicts(later.Kind) {
			continue
		}
		for cell := offset % pageSize >> p.shift; cell < (offset%pageSize+size)>>p.shift; cell++ {
			check(p.planes[2*kind][cell], kind)
			if high := p.planes[2*kind+1]; high != nil {
				check(high[cell], kind)
			}
			if later.Kind != Read && p.overflow != nil { // of a cell's writes, the last is enough
				for _, r := range p.overflow[overflowKey{uint16(cell), kind}] {
					check(r, kind)
				}
			}
		}
	}
	return unfenced, found
}

// fenced reports whether a proxy fence lies between the write r and what the lane does next.
// Another block's write is given the benefit of the doubt.
func (w *Warp) fenced(r record, lane int) bool {
	b, thread := w.b, w.b.d.thread(r)
	if thread>>threadBits != b.id {
		return true
	}
	between := func(other Warp) bool {
		fence, ok := other.firstFenceAfter(r)
		return ok && w.ordered(fence, lane)
	}
	return between(b.Warps[thread>>laneBits&31]) || slices.ContainsFunc(b.Warps, between)
}

// firstFenceAfter returns the warp's first proxy fence that r is ordered before, as if it were an access.
func (w *Warp) firstFenceAfter(r record) (record, bool) {
	d := w.b.d
	thread, time := d.thread(r), d.time(r)
	first := sort.Search(len(w.proxyFences), func(i int) bool { return w.proxyFences[i].time > time })
	for _, f := range w.proxyFences[first:] {
		by := w.first | uint64(lowest(f.lanes))
		if thread>>laneBits == w.first>>laneBits && f.lanes>>(thread&31)&1 != 0 {
			by = thread
		} else if !f.past.covers(thread, time) {
			continue
		}
		return record(by<<d.threadShift | min(f.time, d.maxTime)<<d.timeShift), true
	}
	return 0, false
}
