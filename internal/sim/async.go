package sim

import (
	"slices"

	"github.com/gpurepl/gpurepl/internal/sim/alu"
	"github.com/gpurepl/gpurepl/internal/sim/race"
	"github.com/gpurepl/gpurepl/internal/sim/report"
	"github.com/gpurepl/gpurepl/ptx"
)

// asyncCopies are a warp's cp.async in flight. Each reads when it is issued and
// writes as late as it may, so that a missing wait shows.
type asyncCopies struct {
	pending   []*asyncCopy
	committed [warpSize]int // groups, by lane
}

type asyncCopy struct {
	to        *access
	mask      uint32
	addresses alu.Vec
	words     []alu.Vec
	group     [warpSize]int
}

const (
	// everyCopy, as the number of groups to leave in flight, completes even uncommitted copies.
	everyCopy = -1
	// maxPendingCopies is how many instructions' copies a warp keeps in flight.
	maxPendingCopies = 256
)

func (d *decoder) asyncCopy(in *instr) {
	if d.Has("bulk") {
		d.bulk(in)
		return
	}
	d.form()
	switch {
	case d.Has("commit_group"):
		in.effect = func(w *warp, _ *frame, mask uint32) {
			for lane := range lanes(mask) {
				w.inFlight().committed[lane]++
			}
		}
	case d.Has("wait_all"):
		in.effect = func(w *warp, _ *frame, mask uint32) { w.completeCopies(mask, everyCopy) }
	case d.Has("wait_group"):
		leave := int(uint32(d.integer(d.Args[0])))
		in.effect = func(w *warp, _ *frame, mask uint32) { w.completeCopies(mask, leave) }
	case d.Has("mbarrier"):
		arrivals := 0
		if d.Has("noinc") {
			arrivals = 1
		}
		arrive := d.mbarrierUpdate(d.Args[0], true, func(_ *frame, _ int, m *mbarrier) { m.pending -= arrivals })
		in.effect = func(w *warp, f *frame, mask uint32) {
			w.completeCopies(mask, everyCopy)
			arrive(w, f, mask)
		}
	default:
		in.effect = d.startCopy()
	}
}

func (w *warp) inFlight() *asyncCopies {
	if w.copies == nil {
		w.copies = new(asyncCopies)
	}
	return w.copies
}

func (d *decoder) startCopy() effect {
	size := d.integer(d.Args[2])
	if size != 4 && size != 8 && size != 16 {
		d.fail("cp.async copies 4, 8 or 16 bytes, not %d", size)
	}
	to := d.accessIn(ptx.Shared, d.Args[0], race.Write, 4, int(size/4))
	words, bytes := d.accessIn(ptx.Global, d.Args[1], race.Read, 4, int(size/4)), d.accessIn(ptx.Global, d.Args[1], race.Read, 1, 1)
	words.copies, bytes.copies = true, true
	// An optional operand says how much to read; the rest is filled with zeros.
	length, ignore := d.constant(size), d.predicate(ptx.Int(0))
	if rest := d.Args[3:]; len(rest) > 1 || len(rest) == 1 && !d.Has("L2::cache_hint") {
		if _, negated := rest[0].(ptx.Not); negated || d.Width(rest[0]) == 1 {
			ignore = d.predicate(rest[0])
		} else {
			length = d.source(rest[0], ptx.U32)
		}
	}
	return func(w *warp, f *frame, mask uint32) {
		r, copies := w.runner, w.inFlight()
		if len(copies.pending) == maxPendingCopies {
			w.completeCopies(allLanes, everyCopy)
		}
		c := &asyncCopy{to: to, mask: mask, words: make([]alu.Vec, size/4), group: copies.committed}
		to.address.eval(f, to.window, &c.addresses)
		lengths, reading := &f.regs.V[length], mask&^ignore.get(f)
		whole := lanesWith(lengths, reading, size, 32)
		words.address.eval(f, 0, &r.addresses)
		w.eachElement(f, words, whole,
			func(i int, target *region, mask uint32) { w.read(words, target, mask, &c.words[i]) })
		for lane := range lanes(reading &^ whole) {
			n := uint64(uint32(lengths[lane]))
			if n > size {
				w.fail(lane, report.Report{Kind: report.IllegalInstruction}, "reads %d bytes for a cp.async of %d",
					n, size)
			}
			for i := range n {
				w.loadAt(f, bytes, 1<<lane, &r.exchange)
				c.words[i/4][lane] |= r.exchange[lane] << (i % 4 * 8)
				r.addresses[lane]++
			}
		}
		copies.pending = append(copies.pending, c)
	}
}

// completeCopies writes the lanes' copies, but for those of each lane's last leave groups.
func (w *warp) completeCopies(mask uint32, leave int) {
	copies, site := w.inFlight(), w.site
	copies.pending = slices.DeleteFunc(copies.pending, func(c *asyncCopy) bool {
		var due uint32
		for lane := range lanes(mask & c.mask) {
			if c.group[lane] < copies.committed[lane]-leave {
				due |= 1 << lane
			}
		}
		w.runner.addresses, w.site = c.addresses, c.to.site
		w.eachElement(nil, c.to, due,
			func(i int, target *region, mask uint32) { w.write(c.to, target, mask, &c.words[i]) })
		c.mask &^= due
		return c.mask == 0
	})
	w.site = site
}
