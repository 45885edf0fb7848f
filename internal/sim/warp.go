package sim

import (
	"fmt"
	"slices"

	"github.com/gpurepl/gpurepl/internal/sim/race"
	"github.com/gpurepl/gpurepl/internal/sim/report"
	"github.com/gpurepl/gpurepl/ptx"
)

// A warp is up to 32 threads. Each live lane is in exactly one path.
type warp struct {
	runner  *runner
	block   *block
	index   int
	live    uint32
	started bool
	order   *race.Warp // nil without the checkers
	site    *site      // of the instruction in progress, if it can fail

	ready   []path
	yielded []path // ready again at the next turn
	blocked []path // at a barrier or a warp operation
	arrived bool   // at a barrier, with all its lanes

	// poll sums up what atomic reads have seen since the last loop iteration, and
	// lastPoll what they saw in that one.
	poll, lastPoll uint64
	pollSite       *site
	pollAddr       uint64
	givesWay       bool // its turn ends after the instruction in progress
	exhausted      int  // turns in a row that ended with paths still ready

	stack     *region // each lane has stride bytes
	stride    uint64
	copies    *asyncCopies
	bulk      *[warpSize]bulkGroups
	frames    *[warpSize]*frame // for a debugger: in which each lane last stopped
	lastRead  *region           // by a debugger
	atCluster clusterLanes
	counts    *[warpSize]report.Operations // for a profile
}

// A path is the lanes of a warp that are at the same instruction of the same frame.
type path struct {
	frame *frame
	pc    int
	mask  uint32
	rank  int32
	// waitsFor is, in a blocked path, the barrier's number or the warp operation's mask.
	waitsFor uint32
}

func (p path) instr() *instr { return &p.frame.fn.code[p.pc] }

// at returns the lanes of mask, at another instruction of p's frame.
func (p path) at(pc int, mask uint32) path {
	return path{frame: p.frame, pc: pc, mask: mask, rank: p.frame.fn.code[pc].rank}
}

// merged adds p to a list of paths, as part of one that is at the same place.
func merged(paths []path, p path) []path {
	if p.mask == 0 {
		return paths
	}
	for i := range paths {
		if q := &paths[i]; q.pc == p.pc && q.frame == p.frame && q.waitsFor == p.waitsFor {
			q.mask, q.rank = q.mask|p.mask, max(q.rank, p.rank)
			return paths
		}
	}
	return append(paths, p)
}

func (w *warp) resume(p path) { w.ready = merged(w.ready, p) }

// pick removes the path that is furthest behind from the ready ones.
func (w *warp) pick() path {
	best := 0
	for i, p := range w.ready[1:] {
		if b := w.ready[best]; p.frame.depth > b.frame.depth || p.frame.depth == b.frame.depth && p.rank < b.rank {
			best = i + 1
		}
	}
	p := w.ready[best]
	w.ready = slices.Delete(w.ready, best, best+1)
	return p
}

// starvation is the number of whole turns after which the path that has used them
// lets the others of its warp run, in case it waits for them.
const starvation = 32

// turn runs the warp until all its lanes wait or end, or for one quantum.
func (w *warp) turn() {
	r := w.runner
	r.current = w
	if !w.started {
		w.started = true
		w.resume(path{frame: w.newFrame(r.kernel.fn, nil, w.live)}.at(0, w.live))
	}
	for _, p := range w.yielded {
		w.resume(p)
	}
	w.yielded = w.yielded[:0]
	interval := w.block.interval
	w.givesWay = false
	for end := r.steps + quantum; len(w.ready) > 0 && !w.givesWay; {
		if r.call.Strict && w.block.interval != interval {
			return // the warp that opens a barrier waits its turn, so that Reversed is the exact opposite
		}
		p := w.pick()
		if r.steps >= r.nextCheck {
			r.checkLimits(w, p)
		}
		if r.steps < end {
			w.advance(p, min(end, r.nextCheck+1))
			continue
		}
		if w.exhausted = (w.exhausted + 1) % starvation; w.exhausted != 0 {
			w.resume(p)
			return
		}
		w.yielded, w.exhausted, end = append(w.yielded, p), starvation-1, r.steps+quantum
	}
	w.exhausted = 0
}

// advance runs a path until it splits, waits, ends or may meet another, or until a loop passes the step end.
func (w *warp) advance(p path, end int64) {
	r, f := w.runner, p.frame
	code, regs := f.fn.code, &f.regs
	watched := r.observer != nil || r.call.Debugger != nil
	for pc := p.pc; ; {
		in := &code[pc]
		mask := p.mask
		if in.guard != unguarded {
			mask &= regs.P[in.guard] ^ in.negate
		}
		r.steps++
		if watched {
			if w.watch(f, pc, p.mask, mask); w.givesWay && in.site.halt != nil {
				w.resume(p.at(pc+1, p.mask))
				return
			}
		}
		pc++
		switch {
		case mask == 0:
		case in.op != nil:
			in.op(regs, mask)
		default:
			if w.site = in.site; in.effect != nil {
				in.effect(w, f, mask)
			}
			if in.flow == flowNext {
				if !w.givesWay {
					break
				}
				w.resume(p.at(pc, p.mask))
				return
			}
			if in.flow == flowBranch && mask == p.mask && len(w.ready) == 0 {
				if j := &in.jumps[0]; !j.back || w.poll == 0 && r.steps < end {
					pc = j.pc
					continue
				}
			}
			if mask != p.mask {
				w.resume(p.at(pc, p.mask&^mask))
			}
			w.control(p.at(pc-1, mask))
			return
		}
		if len(w.ready) > 0 && code[pc].joins {
			w.resume(p.at(pc, p.mask))
			return
		}
	}
}

// control runs an instruction that changes the flow of all of p.
func (w *warp) control(p path) {
	switch in := p.instr(); in.flow {
	case flowBranch:
		w.jump(p, in.jumps[0])
	case flowTable:
		for lane := range lanes(p.mask) {
			n := uint32(p.frame.regs.V[in.index][lane])
			if int(n) >= len(in.jumps) {
				w.fail(lane, report.Report{Kind: report.IllegalInstruction}, "takes branch %d of %d", n, len(in.jumps))
			}
			w.jump(p.at(p.pc, 1<<lane), in.jumps[n])
		}
	case flowCall:
		w.call(p, in.call)
	case flowReturn:
		w.ret(p)
	case flowExit:
		w.exit(p)
	case flowBarrier:
		w.waitAtBarrier(p, in.barrier)
	case flowCollective:
		w.waitAtCollective(p, in.collective)
	case flowWait:
		w.tryWait(p, in.wait)
	}
}

func (w *warp) jump(p path, j jump) {
	p.pc, p.rank = j.pc, j.rank
	if j.back && w.poll != 0 {
		same := w.poll == w.lastPoll
		if w.poll, w.lastPoll = 0, w.poll; same {
			w.yielded, w.runner.polled = merged(w.yielded, p), true
			return
		}
	}
	w.resume(p)
}

// polls notes that a lane has read value from addr, perhaps while it waits for another.
func (w *warp) polls(r *region, addr, value uint64) {
	w.poll = mix(mix(w.poll, addr), value) | 1
	w.pollSite, w.pollAddr = w.site, addr
	w.givesWay = w.runner.call.Schedule == report.Interleaved
	if r.external {
		w.runner.changes++
	}
}

// exit ends the threads of p.
func (w *warp) exit(p path) {
	if w.copies != nil {
		w.completeCopies(p.mask, everyCopy)
	}
	for f := p.frame; f != nil; {
		f = w.leaveFrame(f, p.mask)
	}
	w.live &^= p.mask
	w.runner.changes++
	if w.live == 0 {
		w.block.warpEnded(w)
	} else {
		w.settle()
	}
}

func (d *decoder) branch(in *instr) {
	d.form()
	target := func(name string) jump {
		sym := d.lookup(ptx.Name(name))
		if sym == nil || sym.label == nil {
			d.fail("%s is not a label", name)
		}
		return jump{pc: sym.label.pc}
	}
	if d.Op == "bra" {
		in.flow, in.jumps = flowBranch, []jump{target(d.Args[0].String())}
		return
	}
	list := d.lookup(ptx.Name(d.Args[1].String()))
	if list == nil || list.targets == nil || len(list.targets.Names) == 0 {
		d.fail("%s is not a list of branch targets", d.Args[1])
	}
	in.flow, in.index = flowTable, d.source(d.Args[0], ptx.U32)
	for _, name := range list.targets.Names {
		in.jumps = append(in.jumps, target(name))
	}
}

func (d *decoder) leave(in *instr) {
	d.form()
	switch op := d.Op; {
	case op == "ret" && !d.fn.decl.Entry:
		in.flow = flowReturn
	case op == "ret" || op == "exit":
		in.flow = flowExit
	default:
		in.effect = func(w *warp, _ *frame, mask uint32) {
			w.fail(firstLane(mask), report.Report{Kind: report.Trap}, "runs %s", op)
		}
	}
}

// fail ends the launch with a report, whose first party is the lane at the instruction in progress.
func (w *warp) fail(lane int, problem report.Report, format string, args ...any) {
	text := w.threads(1<<lane) + " " + fmt.Sprintf(format, args...)
	problem.Parties = append([]report.Party{{Place: w.site.place, Text: text}}, problem.Parties...)
	w.failWith(lane, problem)
}

// fail ends the launch with a report on several threads.
func (r *runner) fail(problem report.Report) {
	w, lane := r.culprit()
	w.failWith(lane, problem)
}

func (w *warp) failWith(lane int, problem report.Report) {
	r := w.runner
	problem.Kernel, problem.Pos = r.kernelName(), r.call.Pos
	w.found(lane, &problem, true)
	panic(stop{&problem})
}
