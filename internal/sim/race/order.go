package race

// A Block holds what orders the threads of one running block.
type Block struct {
	Warps []Warp

	d       *Detector
	id      uint64
	now     uint64            // the time that accesses are stamped with
	barrier uint64            // accesses before this time are ordered before all that follow
	viewed  bool              // some warp has views
	signals map[uint64]*Clock // what each address has been given for this block alone
}

// A Warp is 32 threads of a Block.
type Warp struct {
	b      *Block
	first  uint64 // lane 0's number in the grid, with threadBits for each block
	synced uint64 // like Block.barrier, for this warp's accesses
	views  *[32]view

	proxyFences []proxyFence // in order
}

// A view is what a thread knows beyond its block's barriers and its warp's syncs.
// Each clock bounds the times of the accesses that it covers.
type view struct {
	known   *Clock // ordered before the thread's next access
	pending *Clock // seen through atomics; known after the thread's next fence
	// What the thread's atomics hand on: all before its last fence, and before its
	// last fence that reached other blocks.
	released, releasedWide release
}

// A release is what a fence covers. The thread's own accesses are kept out of the
// clock while they can be, so that a whole warp's may join it as one entry.
type release struct {
	clock *Clock
	own   uint64 // a time, or 0
}

func (r release) by(thread uint64) *Clock { return r.clock.With(threadKey(thread), r.own) }

// A clock has keys for whole blocks, whole warps, threads, and a thread's atomic writes alone.
func blockKey(t uint64) uint64  { return t >> threadBits << (threadBits + 2) }
func warpKey(t uint64) uint64   { return blockKey(t) | 1<<threadBits | t>>laneBits&31 }
func threadKey(t uint64) uint64 { return blockKey(t) | 2<<threadBits | t&(1<<threadBits-1) }
func signalKey(t uint64) uint64 { return threadKey(t) | 1<<threadBits }

// NewBlock returns a block of that many warps, to be used after Start.
func (d *Detector) NewBlock(warps int) *Block { return &Block{d: d, Warps: make([]Warp, warps)} }

// Start makes b the block with the given number, with nothing yet ordered.
func (b *Block) Start(number uint64) {
	b.id, b.now, b.barrier, b.viewed = number&(1<<maxBlockBits-1), 1, 0, false
	clear(b.signals)
	for i := range b.Warps {
		b.Warps[i] = Warp{b: b, first: b.id<<threadBits | uint64(i)<<laneBits}
	}
}

// ordered reports whether r happens before what the lane does next.
func (w *Warp) ordered(r record, lane int) bool {
	b := w.b
	t, time := b.d.thread(r), b.d.time(r)
	if apart := t ^ (w.first | uint64(lane)); apart>>threadBits == 0 {
		if apart == 0 || time < b.barrier || apart>>laneBits == 0 && time < w.synced {
			return true
		}
	}
	if w.views == nil {
		return false
	}
	return w.views[lane].known.covers(t, time)
}

// covers reports whether the clock has what thread t did at a time.
func (c *Clock) covers(t, time uint64) bool {
	return c != nil && (time < c.At(blockKey(t)) || time < c.At(threadKey(t)) || time < c.At(warpKey(t)))
}

// acquired reports whether the lane has acquired from the atomic write r, which comes after
// the fence whose past it hands on. The last block to count itself may then reset the counter.
func (w *Warp) acquired(r record, lane int) bool {
	d := w.b.d
	return w.views != nil && d.time(r) < w.views[lane].known.At(signalKey(d.thread(r)))
}

func (w *Warp) view(lane int) *view {
	if w.views == nil {
		w.views, w.b.viewed = new([32]view), true
	}
	return &w.views[lane]
}

// pooled returns the join of v, which is no one thread's, and the views of the lanes.
func (w *Warp) pooled(v view, lanes uint32) view {
	if w.views == nil {
		return v
	}
	alike := lanes == allLanes
	for i := range w.views {
		alike = alike && w.views[i] == w.views[0]
	}
	if alike {
		lanes = 1
	}
	for ; lanes != 0; lanes &= lanes - 1 {
		next, key := &w.views[lowest(lanes)], threadKey(w.first|uint64(lowest(lanes)))
		if alike {
			key = warpKey(w.first)
		}
		v.known, v.pending = Join(v.known, next.known), Join(v.pending, next.pending)
		v.released.clock = Join(v.released.clock, next.released.clock).With(key, next.released.own)
		v.releasedWide.clock = Join(v.releasedWide.clock, next.releasedWide.clock).With(key, next.releasedWide.own)
	}
	return v
}

// adopt gives the lanes a view that includes their own.
func (w *Warp) adopt(v view, lanes uint32) {
	for ; lanes != 0 && v != (view{}); lanes &= lanes - 1 {
		*w.view(lowest(lanes)) = v
	}
}

const allLanes = 1<<32 - 1

// Barrier orders all that the block's threads did before all that they will do.
func (b *Block) Barrier() {
	b.now++
	b.barrier = b.now
	if !b.viewed {
		return
	}
	var v view
	for i := range b.Warps {
		v = b.Warps[i].pooled(v, allLanes)
	}
	for i := range b.Warps {
		b.Warps[i].adopt(v, allLanes)
	}
}

// Sync is a barrier for some lanes of the warp.
func (w *Warp) Sync(lanes uint32) {
	w.b.now++
	v := w.pooled(view{}, lanes)
	if lanes == allLanes {
		w.synced = w.b.now
	} else {
		for rest := lanes; rest != 0; rest &= rest - 1 {
			v.known = v.known.With(threadKey(w.first|uint64(lowest(rest))), w.b.now)
		}
	}
	w.adopt(v, lanes)
}

// Exchange notes that the lanes passed values to each other. That orders no
// access, but a fence in any of them now completes what another has observed.
func (w *Warp) Exchange(lanes uint32) {
	if w.views == nil {
		return
	}
	var pending *Clock
	for rest := lanes; rest != 0; rest &= rest - 1 {
		pending = Join(pending, w.views[lowest(rest)].pending)
	}
	for ; lanes != 0; lanes &= lanes - 1 {
		w.views[lowest(lanes)].pending = pending
	}
}

// A Meeting is a barrier for some warps of a block. The zero value is an empty one.
type Meeting struct{ view view }

// Arrive adds the warp's past to the meeting.
func (w *Warp) Arrive(m *Meeting) {
	w.b.now++
	m.view = w.pooled(m.view, allLanes)
	m.view.known = m.view.known.With(warpKey(w.first), w.b.now)
}

// Depart orders all that arrived at m before what the warp does next.
func (w *Warp) Depart(m *Meeting) { w.adopt(m.view, allLanes) }
