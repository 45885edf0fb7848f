package sim

import (
	"fmt"
	"slices"

	"github.com/gpurepl/gpurepl/internal/sim/alu"
	"github.com/gpurepl/gpurepl/internal/sim/report"
	"github.com/gpurepl/gpurepl/ptx"
)

// A collective is a warp operation. When all the live lanes of its mask have come,
// each offers a value, and then each takes its result from the values of all.
type collective struct {
	member   int  // the slot of the mask
	uniform  bool // all lanes have the same mask
	aligned  bool // the lanes must be at this one instruction, in one frame
	orders   bool // it is a barrier for memory
	shuffles bool
	offer    func(f *frame, mask uint32, values *alu.Vec)
	take     func(w *warp, f *frame, mask, group uint32, values *alu.Vec)
}

func (d *decoder) collective(in *instr, member ptx.Operand) *collective {
	c := new(collective)
	if d.Has("sync") {
		c.member = d.source(member, ptx.B32)
		_, c.uniform = member.(ptx.Int)
	} else {
		// Before sm_70 there was no mask: the lanes that are active take part.
		c.member, c.uniform = d.newSlot(), true
		in.effect = func(_ *warp, f *frame, mask uint32) { fill(&f.regs.V[c.member], mask, uint64(mask)) }
	}
	in.flow, in.collective = flowCollective, c
	return c
}

func (w *warp) waitAtCollective(p path, c *collective) {
	members := &p.frame.regs.V[c.member]
	for rest := p.mask; rest != 0; rest &^= p.mask {
		p.mask, p.waitsFor = rest, uint32(members[firstLane(rest)])
		if !c.uniform {
			p.mask = lanesWith(members, rest, uint64(p.waitsFor), 32)
		}
		if outside := p.mask &^ p.waitsFor; outside != 0 {
			lane := firstLane(outside)
			w.fail(lane, report.Report{
				Kind: report.WarpMask, Summary: "a lane runs a warp operation that does not name it",
				Hint: "the mask must have the bit of every lane that runs the operation. Guard the operation so that only those lanes reach it.",
			}, "is lane %d, and runs %s with the mask %#08x", lane, operationName(w.site), p.waitsFor)
		}
		w.blocked = merged(w.blocked, p)
	}
	w.settle()
}

// together reports whether two blocked paths are parts of one warp operation. PTX lets
// them be at different instructions of one kind; the checkers hold Go to one place.
func (r *runner) together(p, q path) bool {
	a, b := p.instr(), q.instr()
	switch {
	case b.collective == nil || p.waitsFor != q.waitsFor:
		return false
	case a.collective.aligned:
		return a == b && p.frame == q.frame
	}
	return a == b || a.site.opcode == b.site.opcode && (r.checker == nil || !a.site.fromGo)
}

// present returns the lanes that have come to the warp operation at which p waits.
func (w *warp) present(p path) (group uint32) {
	for _, q := range w.blocked {
		if w.runner.together(p, q) {
			group |= q.mask
		}
	}
	return group
}

// completeCollective runs a warp operation to which all lanes have come, if there is one.
func (w *warp) completeCollective() bool {
	i := slices.IndexFunc(w.blocked, func(p path) bool {
		return p.instr().collective != nil && w.present(p) == p.waitsFor&w.live
	})
	if i < 0 {
		return false
	}
	r, member := w.runner, w.blocked[i].waitsFor
	group := member & w.live
	for _, p := range w.blocked {
		if c := p.instr().collective; p.mask&group != 0 && c.offer != nil {
			c.offer(p.frame, p.mask, &r.exchange)
		}
	}
	if w.order != nil && w.blocked[i].instr().collective.orders {
		w.order.Sync(member | ^w.existing()&lanesIf(member&w.existing() == w.existing()))
	} else if w.order != nil {
		w.order.Exchange(group)
	}
	w.blocked = slices.DeleteFunc(w.blocked, func(p path) bool {
		if p.mask&group == 0 {
			return false
		}
		in := p.instr()
		if w.site = in.site; in.collective.take != nil {
			in.collective.take(w, p.frame, p.mask, group, &r.exchange)
		}
		if r.observer != nil && in.collective.shuffles {
			r.observer.count(w, p.mask, func(ops *report.Operations) { ops.Shuffles++ })
		}
		w.resume(p.at(p.pc+1, p.mask))
		return true
	})
	return true
}

// existing returns the lanes that the warp started with.
func (w *warp) existing() uint32 {
	return 1<<min(warpSize, volume(w.runner.Block)-w.index*warpSize) - 1
}

func (d *decoder) syncWarp(in *instr) {
	d.collective(in, d.Args[0]).orders = true
	if mask, ok := d.Args[0].(ptx.Int); !ok || uint32(mask) != allLanes {
		d.fn.traits |= irregular
	}
}

func offerRegister(slot int) func(*frame, uint32, *alu.Vec) {
	return func(f *frame, mask uint32, values *alu.Vec) { assign(values, &f.regs.V[slot], mask) }
}

func (d *decoder) shuffle(in *instr) {
	d.form()
	dst, inRange := d.resultPair(d.Args[0])
	src, by, bounds := d.source(d.Args[1], ptx.B32), d.source(d.Args[2], ptx.B32), d.source(d.Args[3], ptx.B32)
	mode := d.oneOf("up", "down", "bfly", "idx")[0]
	c := d.collective(in, d.Args[len(d.Args)-1])
	c.shuffles, c.offer = true, offerRegister(src)
	c.take = func(w *warp, f *frame, mask, group uint32, values *alu.Vec) {
		v := f.regs.V
		var valid uint32
		for lane := range lanes(mask) {
			b, clamp, segment := int(v[by][lane]&31), int(v[bounds][lane]&31), int(v[bounds][lane]>>8&31)
			limit := lane&segment | clamp&^segment
			var from int
			switch mode {
			case 'u':
				from = lane - b
			case 'd':
				from = lane + b
			case 'b':
				from = lane ^ b
			default:
				from = lane&segment | b&^segment
			}
			if mode == 'u' && from >= limit || mode != 'u' && from <= limit {
				valid |= 1 << lane
			} else {
				from = lane
			}
			if v[dst][lane] = values[from&31]; group>>from&1 == 0 {
				v[dst][lane] = w.emptyShuffle(lane, from)
			}
		}
		inRange.set(f, mask, valid)
	}
}

// emptyShuffle returns the undefined value that a lane gets from one that takes no part.
func (w *warp) emptyShuffle(lane, from int) uint64 {
	const notANumber = 0x7fff7fff // as a float32, and as a pair of either half type
	o := w.runner.observer
	if o == nil || !w.runner.call.Strict {
		return 0
	}
	if o.emptyShuffle == nil {
		text := fmt.Sprintf("%s shuffles from lane %d, which takes no part", w.threads(1<<lane), from)
		o.emptyShuffle = &report.Party{Place: w.site.place, Text: text}
	}
	return notANumber
}

// ballot decodes the warp operations that sum up a value of every lane.
func (d *decoder) ballot(in *instr) {
	d.form()
	c := d.collective(in, d.Args[len(d.Args)-1])
	switch d.Op {
	case "vote":
		d.vote(c)
	case "match":
		d.match(c)
	case "redux":
		d.reduce(c)
	default:
		dst, elected := d.resultPair(d.Args[0])
		c.take = func(_ *warp, f *frame, mask, group uint32, _ *alu.Vec) {
			fill(&f.regs.V[dst], mask, uint64(firstLane(group)))
			elected.set(f, mask, 1<<firstLane(group))
		}
	}
}

func (d *decoder) vote(c *collective) {
	src := d.predicate(d.Args[1])
	// The first value holds the votes of all lanes.
	c.offer = func(f *frame, mask uint32, values *alu.Vec) {
		values[0] = values[0]&^uint64(mask) | uint64(src.get(f)&mask)
	}
	if d.Has("ballot") {
		dst := d.result(d.Args[0])
		c.take = func(_ *warp, f *frame, mask, group uint32, values *alu.Vec) {
			fill(&f.regs.V[dst], mask, values[0]&uint64(group))
		}
		return
	}
	dst := d.predicate(d.Args[0])
	ifNone, ifSome := d.Has("uni"), d.Has("any")
	c.take = func(_ *warp, f *frame, mask, group uint32, values *alu.Vec) {
		votes := uint32(values[0]) & group
		dst.set(f, mask, lanesIf(votes == group || votes == 0 && ifNone || votes != 0 && ifSome))
	}
}

func (d *decoder) match(c *collective) {
	t, all := d.Types()[0], d.Has("all")
	dst, agreed := d.resultPair(d.Args[0])
	c.offer = offerRegister(d.source(d.Args[1], t))
	c.take = func(_ *warp, f *frame, mask, group uint32, values *alu.Vec) {
		for lane := range lanes(mask) {
			same := lanesWith(values, group, values[lane], t.Bits())
			if all {
				same &= lanesIf(same == group)
				agreed.set(f, 1<<lane, same)
			}
			f.regs.V[dst][lane] = uint64(same)
		}
	}
}

func (d *decoder) reduce(c *collective) {
	t := d.Types()[0]
	combine := d.atomicUpdate(&ptx.Instr{Op: "atom", Mods: []string{d.oneOf("add", "min", "max", "and", "or", "xor"), string(t)}})
	dst := d.result(d.Args[0])
	c.offer = offerRegister(d.source(d.Args[1], t))
	c.take = func(_ *warp, f *frame, mask, group uint32, values *alu.Vec) {
		total := values[firstLane(group)]
		for lane := range lanes(group & (group - 1)) {
			total = combine(total, values[lane], 0)
		}
		fill(&f.regs.V[dst], mask, total)
	}
}

func (d *decoder) activeMask(in *instr) {
	d.form()
	dst := d.result(d.Args[0])
	in.op = func(r *alu.Regs, mask uint32) { fill(&r.V[dst], mask, uint64(mask)) }
}
