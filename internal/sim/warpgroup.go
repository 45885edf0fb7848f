package sim

import (
	"cmp"
	"slices"

	"github.com/gpurepl/gpurepl/internal/sim/race"
)

const groupWarps = 4

// A wait is an instruction that a path tries again at each turn, until it can go on.
type wait struct {
	over func(w *warp, p path) bool
	whom string // it waits for
}

const forWarpgroup = "the rest of its warpgroup"

func (d *decoder) waitUntil(in *instr, whom string, over func(w *warp, p path) bool) {
	in.flow, in.wait, in.joins = flowWait, &wait{over, whom}, true
}

func (w *warp) tryWait(p path, until *wait) {
	if until.over(w, p) {
		w.resume(p.at(p.pc+1, p.mask))
	} else {
		w.yielded, w.runner.polled = merged(w.yielded, p), true
	}
}

// A warpgroup is four warps, which meet at each instruction that they run together.
type warpgroup struct {
	warps    []*warp
	waiting  [groupWarps]path
	released [groupWarps]bool

	registers int // for each thread, if setmaxnreg has set them

	// For the checkers: the groups of wgmma, and what a wgmma.fence would have to cover.
	channel           race.Channel
	committed, waited uint64
	fenced            bool // since the last wait
	safe              bool // no sum has been used since the last fence
}

func (w *warp) group() *warpgroup {
	b := w.block
	if b.groups == nil {
		b.groups = make([]warpgroup, (len(b.warps)+groupWarps-1)/groupWarps)
		for i := range b.warps {
			g := &b.groups[i/groupWarps]
			if g.warps = append(g.warps, &b.warps[i]); g.channel == 0 && b.order != nil {
				g.channel = w.runner.checker.NewChannel()
			}
		}
	}
	return &b.groups[w.index/groupWarps]
}

// byWarpgroup decodes an instruction that runs once, when all of a warpgroup has come to it.
// If run returns false it is tried again.
func (d *decoder) byWarpgroup(in *instr, run func(w *warp, g *warpgroup) bool) {
	d.fn.traits |= irregular
	d.waitUntil(in, forWarpgroup, func(w *warp, p path) bool {
		g, own := w.group(), w.index%groupWarps
		if !g.released[own] {
			if p.mask != allLanes {
				return false
			}
			if g.waiting[own].frame == nil {
				w.runner.changes++
			}
			g.waiting[own] = p
			absent := func(q path) bool { return q.frame == nil || q.instr() != in }
			if slices.ContainsFunc(g.waiting[:], absent) || !run(w, g) {
				return false
			}
			g.waiting, g.released = [groupWarps]path{}, [groupWarps]bool{true, true, true, true}
		}
		g.released[own] = false
		w.runner.changes++
		return true
	})
}

// setRegisters decodes setmaxnreg. The simulator allocates no registers, but a warpgroup
// that asks for more than the others have left waits, as it does on a GPU.
func (d *decoder) setRegisters(in *instr) {
	const fewest, all = 24, 64 << 10
	d.form()
	want := int(d.integer(d.Args[0]))
	d.byWarpgroup(in, func(w *warp, g *warpgroup) bool {
		used := want
		for i := range w.block.groups {
			if other := &w.block.groups[i]; other != g && other.warps[0].live != 0 {
				used += cmp.Or(other.registers, fewest)
			}
		}
		if used*groupWarps*warpSize > all {
			return false
		}
		g.registers = want
		return true
	})
	in.wait.whom += ", or for registers"
}
