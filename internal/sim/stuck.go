package sim

import (
	"fmt"
	"hash/maphash"
	"slices"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/sim/report"
)

// waiting returns a party for each place at which threads of the block are blocked.
func (b *block) waiting() (parties []report.Party, places []path) {
	threads := map[*instr][]int{}
	for i := range b.warps {
		for _, p := range b.warps[i].blocked {
			if threads[p.instr()] == nil {
				places = append(places, p)
			}
			for lane := range lanes(p.mask) {
				threads[p.instr()] = append(threads[p.instr()], i*warpSize+lane)
			}
		}
	}
	for _, p := range places {
		in := p.instr()
		numbers := slices.Sorted(slices.Values(threads[in]))
		text := b.warps[0].runner.threads(b.number, numbers) + " wait"
		if len(numbers) == 1 {
			text += "s"
		}
		text += " at " + operationName(in.site)
		if in.barrier != nil && !in.site.fromGo {
			text += fmt.Sprint(" ", p.waitsFor)
		}
		for _, caller := range p.callers() {
			text += ", called from " + caller.String()
		}
		parties = append(parties, report.Party{Place: in.site.place, Text: text})
	}
	return parties, places
}

// callers returns the calls that lead to p's instruction, innermost first.
func (p path) callers() []report.Place {
	callers := slices.Clone(p.instr().site.callers)
	for f := p.frame; f.parent != nil && len(callers) < maxCallers; f = f.parent {
		call := f.parent.fn.code[f.callPC].site
		callers = append(append(callers, call.place), call.callers...)
	}
	return callers
}

const divergenceHint = "threads that wait for each other must all reach the same call, unless they have returned. " +
	"Move it out of the branch, and give a loop around it the same number of rounds in every thread."

// stuck ends the launch because the block's threads wait at barriers that cannot open.
func (b *block) stuck() {
	r := b.warps[0].runner
	parties, places := b.waiting()
	problem := report.Report{Kind: report.BarrierDivergence, Summary: "threads wait for each other at different barriers", Parties: parties, Hint: divergenceHint}
	if !slices.ContainsFunc(places, func(p path) bool { return p.instr().barrier == nil || p.instr().barrier.count < 0 }) {
		bar := b.barriers[places[0].waitsFor]
		problem.Kind, problem.Hint = report.Deadlock, "the thread count of a barrier must match the threads that arrive at it."
		problem.Summary = fmt.Sprintf("barrier %d expects %d threads, and only %d can come",
			places[0].waitsFor, bar.expected*warpSize, bar.arrived*warpSize)
		if len(places) > 1 {
			problem.Summary += " (barrier divergence: the others wait elsewhere)"
		}
	} else if slices.ContainsFunc(places, func(p path) bool { return p.waitsFor != places[0].waitsFor }) {
		problem.Summary += ", which is a deadlock"
	}
	if len(parties) > 1 && parties[0].Place == parties[1].Place {
		problem.Summary += " (one function has the barrier, and they called it from different places)"
	}
	r.fail(problem)
}

// absent says which lane a warp operation waits for in vain, or returns "" if none waits.
func (w *warp) absent() string {
	for _, p := range w.blocked {
		if p.instr().collective != nil {
			return fmt.Sprintf("the warp mask %#08x names lane %d, which never arrives",
				p.waitsFor, firstLane(p.waitsFor&w.live&^w.present(p)))
		}
	}
	return ""
}

// stuck ends the launch because all of the warp's lanes wait, and for different things.
func (w *warp) stuck() {
	absent := w.absent()
	if absent == "" {
		w.block.stuck()
	}
	parties, _ := w.block.waiting()
	problem := report.Report{Kind: report.BarrierDivergence, Summary: "threads wait for each other at different places: " + absent, Parties: parties, Hint: divergenceHint}
	if first := w.blocked[0].instr(); !slices.ContainsFunc(w.blocked, func(p path) bool { return p.instr() != first }) {
		problem.Kind, problem.Summary = report.WarpMask, absent+" with that mask"
		problem.Hint = "every lane that a mask names must give the operation the same mask."
	}
	w.runner.fail(problem)
}

// deadlock ends the launch because its threads poll memory that nothing will change.
func (r *runner) deadlock() {
	problem := report.Report{
		Kind: report.Deadlock, Summary: "every running thread waits, and none can change what they wait for",
		Hint: "look for a lock that is never released, a flag that is never set, or a barrier between taking a lock and releasing it.",
	}
	if r.started.Load() < r.blocks {
		problem.Hint = fmt.Sprintf("only %d of the %d blocks fit on the device at once, so a block must not wait for a later one.", len(r.resident), r.blocks)
	}
	seen := map[report.Place]bool{}
	add := func(parties ...report.Party) {
		for _, p := range parties {
			if !seen[p.Place] {
				seen[p.Place], problem.Parties = true, append(problem.Parties, p)
			}
		}
	}
	for _, b := range r.resident {
		for i := range b.warps {
			w := &b.warps[i]
			if absent := w.absent(); absent != "" && problem.Kind == report.Deadlock {
				problem.Kind, problem.Summary = report.WarpMask, absent+", and so there is a deadlock"
			}
			if i := slices.IndexFunc(w.yielded, func(p path) bool { return p.instr().wait != nil }); i >= 0 {
				p := w.yielded[i]
				in := p.instr()
				text := fmt.Sprintf("%s waits at %s for %s",
					w.threads(1<<firstLane(p.mask)), in.site.opcode, in.wait.whom)
				if add(report.Party{Place: in.site.place, Text: text}); in.wait.whom == forWarpgroup {
					problem.Kind, problem.Summary = report.BarrierDivergence, "only part of a warpgroup reaches a wgmma"
					problem.Hint = "all 128 threads of a warpgroup must run the same wgmma instructions, and so a block needs a multiple of 128."
				}
			} else if len(w.yielded) > 0 && w.pollSite != nil && !seen[w.pollSite.place] {
				if target := w.regionNear(w.pollAddr); target != nil {
					problem.Variable = r.element(target, int64(w.pollAddr-target.base)).text
				}
				add(report.Party{Place: w.pollSite.place, Text: fmt.Sprintf("%s keeps reading %s", w.threads(1<<firstLane(w.yielded[0].mask)), problem.Variable)})
			}
		}
		parties, _ := b.waiting()
		add(parties...)
	}
	r.fail(problem)
}

// A cycleWatch notices when a runner comes back to a state that it has been in with
// memory unchanged, after which it can never do anything new. This is Brent's method.
type cycleWatch struct {
	changes int64
	rounds  int // since the last change
	state   uint64
}

func (c *cycleWatch) repeats(r *runner) bool {
	const grace = 16 // rounds, before states are worth hashing
	if c.changes != r.changes {
		*c = cycleWatch{changes: r.changes}
	}
	if c.rounds++; c.rounds < grace {
		return false
	}
	state := r.hashState()
	if c.rounds > grace && state == c.state {
		return true
	}
	if c.rounds&(c.rounds-1) == 0 {
		c.state = state
	}
	return false
}

func mix(h, x uint64) uint64 {
	h = (h ^ x) * 0x9e3779b97f4a7c15
	return h ^ h>>32
}

var stateSeed = maphash.MakeSeed()

func hashOf[T any](s []T) uint64 {
	return maphash.Bytes(stateSeed, unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(s[0]))))
}

// hashState sums up all that the resident threads hold, other than shared and global memory.
func (r *runner) hashState() (h uint64) {
	for _, b := range r.resident {
		for i := range b.warps {
			w := &b.warps[i]
			if len(w.ready) > 1 {
				h = mix(h, uint64(w.exhausted))
			}
			if h = mix(mix(h, w.poll), w.lastPoll); w.stack != nil {
				h = mix(h, hashOf(w.stack.data))
			}
			for _, paths := range [...][]path{w.ready, w.yielded, w.blocked} {
				h = mix(h, uint64(len(paths)))
				for _, p := range paths {
					h = mix(h, uint64(p.instr().site.id)<<32|uint64(p.mask))
					for f := p.frame; f != nil; f = f.parent {
						h = mix(mix(mix(h, hashOf(f.regs.V)), hashOf(f.regs.P)), uint64(f.callPC)<<32|uint64(f.regs.Carry))
					}
				}
			}
		}
	}
	return h
}
