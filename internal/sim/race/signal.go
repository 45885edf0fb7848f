package race

import "cmp"

// past returns all that is ordered before the next access of a thread that knows known.
func (w *Warp) past(known *Clock) release {
	return release{known.With(blockKey(w.first), w.b.barrier).With(warpKey(w.first), w.synced), w.b.now}
}

// Fence is a fence in each of the lanes. A wide one reaches beyond the block.
func (w *Warp) Fence(lanes uint32, wide bool) {
	w.b.now++
	var before, after view
	for first := true; lanes != 0; lanes, first = lanes&(lanes-1), false {
		v := w.view(lowest(lanes))
		if first || *v != before {
			before, after = *v, view{known: Join(v.known, v.pending), releasedWide: v.releasedWide}
			if after.released = w.past(after.known); wide {
				after.releasedWide = after.released
			}
		}
		*v = after
	}
}

// A Signal is the part that an atomic access plays in ordering others.
type Signal struct {
	Acquire, Release bool // as if with a fence after or before it, for this address alone
	Wide             bool // its scope reaches other blocks, and so does its memory
	Replace          bool // a store, which breaks the chain of read-modify-writes

	home *Block // whose shared memory has the address, if that may be another's
}

// In returns the signal for an address in the shared memory of b.
func (s Signal) In(b *Block) Signal {
	s.home = b
	return s
}

func (b *Block) give(addr uint64, c *Clock) {
	if b.signals == nil {
		b.signals = map[uint64]*Clock{}
	}
	b.signals[addr] = c
}

// Observe notes that the lane read addr atomically.
func (w *Warp) Observe(lane int, addr uint64, s Signal) {
	c := cmp.Or(s.home, w.b).signals[addr]
	if s.Wide {
		c = Join(c, w.b.d.signals[addr])
	}
	switch {
	case c == nil:
	case s.Acquire:
		w.view(lane).known = w.b.d.join(w.view(lane).known, c)
	default:
		w.view(lane).pending = w.b.d.join(w.view(lane).pending, c)
	}
}

// join is Join, but remembers its last answer: the lanes of a warp mostly ask the same.
func (d *Detector) join(a, b *Clock) *Clock {
	if last := &d.lastJoin; last.a != a || last.b != b {
		last.a, last.b, last.result = a, b, Join(a, b)
	}
	return d.lastJoin.result
}

// Publish notes that the lane wrote addr atomically.
func (w *Warp) Publish(lane int, addr uint64, s Signal) {
	b, home := w.b, cmp.Or(s.home, w.b)
	if s.Replace {
		delete(home.signals, addr)
		delete(b.d.signals, addr)
	}
	var near, wide release
	if b.now++; s.Release {
		near = w.past(w.view(lane).known)
		wide = near
	} else if w.views != nil {
		near, wide = w.views[lane].released, w.views[lane].releasedWide
	}
	thread := w.first | uint64(lane)
	if s.Wide && wide != (release{}) {
		b.d.signals[addr] = Join(wide.by(thread), b.d.signals[addr]).With(signalKey(thread), b.now)
	}
	if near != (release{}) && (!s.Wide || near != wide) {
		home.give(addr, Join(near.by(thread), home.signals[addr]).With(signalKey(thread), b.now))
	}
}

// Forward moves all that from was given in this block to the address to.
func (b *Block) Forward(from, to uint64) {
	if c := b.signals[from]; c != nil {
		b.signals[to] = Join(b.signals[to], c)
	}
}
