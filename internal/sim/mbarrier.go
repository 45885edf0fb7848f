package sim

import (
	"encoding/binary"

	"github.com/gpurepl/gpurepl/internal/sim/race"
	"github.com/gpurepl/gpurepl/ptx"
)

// An mbarrier is the content of its 8 bytes of shared memory, which are opaque to programs.
type mbarrier struct {
	phase             uint64 // its parity
	expected, pending int    // arrivals
	bytes             int    // of transactions in flight
}

const mbarrierField = 21 // bits

func unpackMbarrier(word uint64) mbarrier {
	field := func(n int) int { return int(int64(word) << (64 - (n+1)*mbarrierField) >> (64 - mbarrierField)) }
	return mbarrier{word >> 63, field(0), field(1), field(2)}
}

func (m mbarrier) pack() uint64 {
	field := func(n, value int) uint64 { return uint64(value) & (1<<mbarrierField - 1) << (n * mbarrierField) }
	return m.phase<<63 | field(0, m.expected) | field(1, m.pending) | field(2, m.bytes)
}

// Arrivals publish to the barrier's address. A phase that completes passes that on to
// the next byte, and that is what waiting threads observe.
const completedOffset = 1

// mbarrierPhases counts a barrier's phases, at the ends of which its bulk copies end.
type mbarrierPhases struct {
	channel   race.Channel
	completed uint64
}

func (b *block) phasesOf(addr uint64) *mbarrierPhases {
	if b.phases[addr] == nil {
		if b.phases == nil {
			b.phases = map[uint64]*mbarrierPhases{}
		}
		b.phases[addr] = &mbarrierPhases{channel: b.warps[0].runner.checker.NewChannel()}
	}
	return b.phases[addr]
}

func (d *decoder) mbarrierAccess(o ptx.Operand, kind race.Kind) *access {
	a := d.accessIn(d.space(), o, kind, 8, 1)
	d.fn.traits |= irregular | communicates
	d.site.narrow = false // its scope limits what it orders, and not whose arrivals count
	return a
}

// eachMbarrier returns the effect of calling do with each lane's barrier.
func (d *decoder) eachMbarrier(
	o ptx.Operand, kind race.Kind, do func(w *warp, f *frame, lane int, target *region, word []byte),
) effect {
	a := d.mbarrierAccess(o, kind)
	return func(w *warp, f *frame, mask uint32) {
		a.address.eval(f, a.window, &w.runner.addresses)
		w.eachElement(f, a, mask, func(_ int, target *region, mask uint32) {
			for lane := range lanes(mask) {
				if target.space != ptx.Shared {
					w.illegal(lane, a, "an mbarrier must be in shared memory")
				}
				do(w, f, lane, target, target.data[w.runner.offsets[lane]:])
			}
			w.record(a, target, mask, mask)
		})
	}
}

// mbarrierUpdate returns the effect of changing a barrier's counts, which may complete its phase.
func (d *decoder) mbarrierUpdate(o ptx.Operand, releases bool, change func(f *frame, lane int, m *mbarrier)) effect {
	return d.eachMbarrier(o, race.AtomicWrite, func(w *warp, f *frame, lane int, target *region, _ []byte) {
		w.updateMbarrier(target, lane, releases, func(m *mbarrier) { change(f, lane, m) })
	})
}

// updateMbarrier changes the barrier at the runner's offset for the lane.
func (w *warp) updateMbarrier(target *region, lane int, releases bool, change func(*mbarrier)) {
	offset := w.runner.offsets[lane]
	m := unpackMbarrier(binary.LittleEndian.Uint64(target.data[offset:]))
	change(&m)
	w.publish(race.Signal{Release: releases}, target, lane)
	if m.pending == 0 && m.bytes == 0 {
		m.phase, m.pending = m.phase^1, m.expected
		target.block.endPhase(target.base + offset)
	}
	binary.LittleEndian.PutUint64(target.data[offset:], m.pack())
	w.runner.changes++
}

func (b *block) endPhase(addr uint64) {
	if p := b.phases[addr]; p != nil {
		p.completed++
		b.order.Announce(addr, p.channel, p.completed)
	}
	if b.order != nil {
		b.order.Forward(addr, addr+completedOffset)
	}
}

// completeBytes tells the barrier at a generic address that a lane's transaction has ended.
func (w *warp) completeBytes(f *frame, barrier *access, lane int, addr uint64, bytes int) {
	target, _ := w.reach(f, barrier, lane, addr)
	if target.space != ptx.Shared {
		w.illegal(lane, barrier, "an mbarrier must be in shared memory")
	}
	w.updateMbarrier(target, lane, true, func(m *mbarrier) { m.bytes -= bytes })
	w.record(barrier, target, 1<<lane, allLanes)
}

// storeAsync decodes st.async and red.async, which change another block's memory and then its barrier.
func (d *decoder) storeAsync(in *instr) {
	vector := d.form()[1].Len
	t, size, count := d.shape(vector)
	kind, update := race.Write, func(_, b, _ uint64) uint64 { return b }
	if d.Op == "red" {
		kind, update = race.AtomicWrite, d.atomicUpdate(reduction(d.reductionName(), t))
	}
	a, barrier := d.access(d.Args[0], kind, size, count), d.mbarrierAccess(d.Args[2], race.AtomicWrite)
	a.regs = d.sources(d.Args[1], vector, t)
	in.effect = func(w *warp, f *frame, mask uint32) {
		a.address.eval(f, a.window, &w.runner.addresses)
		w.eachElement(f, a, mask, func(element int, target *region, mask uint32) {
			for lane := range lanes(mask) {
				word := target.data[w.runner.offsets[lane]:]
				storeWord(word, a.size, update(loadWord(word, a.size), f.regs.V[a.regs[element]][lane], 0))
			}
			w.record(a, target, mask, mask)
		})
		for lane := range lanes(mask) {
			w.completeBytes(f, barrier, lane, barrier.addressOf(f, lane), int(a.bytes))
		}
	}
}

func (d *decoder) mbarrier(in *instr) {
	d.form()
	count := func(operand int) func(*frame, int) int {
		slot := d.source(d.Args[operand], ptx.U32)
		return func(f *frame, lane int) int { return int(uint32(f.regs.V[slot][lane])) }
	}
	switch {
	case d.Has("init"):
		n := count(1)
		in.effect = d.eachMbarrier(d.Args[0], race.Write, func(_ *warp, f *frame, lane int, _ *region, word []byte) {
			binary.LittleEndian.PutUint64(word, mbarrier{expected: n(f, lane), pending: n(f, lane)}.pack())
		})
	case d.Has("inval"):
		in.effect = d.eachMbarrier(d.Args[0], race.AtomicRead, func(*warp, *frame, int, *region, []byte) {})
	case d.Has("arrive") || d.Has("arrive_drop"):
		state, drops, expects := d.result(d.Args[0]), d.Has("arrive_drop"), d.Has("expect_tx")
		n := func(*frame, int) int { return 1 }
		if len(d.Args) == 3 {
			n = count(2)
		}
		in.effect = d.mbarrierUpdate(d.Args[1], !d.Has("relaxed"), func(f *frame, lane int, m *mbarrier) {
			arrivals := n(f, lane)
			if f.regs.V[state][lane] = m.pack(); expects {
				m.bytes, arrivals = m.bytes+arrivals, 1
			}
			if m.pending -= arrivals; drops {
				m.expected -= arrivals
			}
		})
	case d.Has("expect_tx") || d.Has("complete_tx"):
		n, sign := count(1), 1
		if d.Has("complete_tx") {
			sign = -1
		}
		in.effect = d.mbarrierUpdate(d.Args[0], false,
			func(f *frame, lane int, m *mbarrier) { m.bytes += sign * n(f, lane) })
	case d.Has("test_wait") || d.Has("try_wait"):
		in.effect = d.mbarrierWait()
	default:
		dst, state := d.result(d.Args[0]), d.source(d.Args[1], ptx.B64)
		in.effect = func(_ *warp, f *frame, mask uint32) {
			for lane := range lanes(mask) {
				f.regs.V[dst][lane] = uint64(unpackMbarrier(f.regs.V[state][lane]).pending)
			}
		}
	}
}

func (d *decoder) mbarrierWait() effect {
	done, state, phaseBit := d.predicate(d.Args[0]), d.source(d.Args[2], ptx.B64), 63
	if d.Has("parity") {
		phaseBit = 0
	}
	signal := race.Signal{Acquire: !d.Has("relaxed")}
	return d.eachMbarrier(d.Args[1], race.AtomicRead, func(w *warp, f *frame, lane int, target *region, word []byte) {
		phase, addr := unpackMbarrier(binary.LittleEndian.Uint64(word)).phase, w.runner.addresses[lane]
		over := phase != f.regs.V[state][lane]>>phaseBit&1
		done.set(f, 1<<lane, lanesIf(over))
		if !over {
			w.polls(target, addr, phase)
		} else if w.order != nil {
			w.order.Observe(lane, addr+completedOffset, signal)
		}
	})
}
