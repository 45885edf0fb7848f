package sim

import (
	"context"
	"fmt"
	"math"

	"github.com/gpurepl/gpurepl/internal/sim/alu"
	"github.com/gpurepl/gpurepl/internal/sim/report"
)

const (
	// quantum is about how many instructions a warp runs before the next has its turn.
	quantum = 1 << 13
	// Blocks that keep changing memory may still be waiting for one that has not started. More
	// start when none has ended in this many rounds of polling, or instructions for each block.
	patientRounds = 1 << 8
	patientSteps  = 1 << 23
	// interleavedBlocks is how many start together under report.Interleaved.
	interleavedBlocks = 4
	// maxStateBytes bounds the registers and stacks of a launch's resident blocks.
	maxStateBytes = 1 << 30
)

// A runner runs blocks on one goroutine. It keeps as few resident as it can: one,
// unless that one waits for another.
type runner struct {
	*launch
	resident []*block
	spare    []*block
	frames   map[*function]*framePool

	steps     int64 // instructions run
	nextCheck int64 // when to look at the context and the budget
	changes   int64 // stores and other events that may let a waiting thread go on
	polled    bool  // in this round, a path has given way because memory stayed as it was
	current   *warp

	regions   [256]*region // the last that each site used, by the low bits of its id
	addresses alu.Vec      // of the access in progress
	offsets   alu.Vec
	exchange  alu.Vec                              // of the warp operation in progress
	lines     *[warpRows + maxProductCols]alu.Line // of the wgmma in progress

	err      error
	errBlock uint64
}

// stop is the panic with which a runner leaves the instruction that it is in.
type stop struct{ err error }

func (r *runner) run() {
	defer func() {
		switch p := recover().(type) {
		case nil:
			return
		case stop:
			r.err = p.err
		default:
			r.err = fmt.Errorf("%w in kernel %s: %v", errInternal, r.kernelName(), p)
		}
		if r.current != nil {
			r.errBlock = r.current.block.number
		}
		for old := r.failedAt.Load(); r.errBlock < old && !r.failedAt.CompareAndSwap(old, r.errBlock); {
			old = r.failedAt.Load()
		}
	}()
	var watch cycleWatch
	// Since a block last started or ended.
	lastStart, rounds := r.steps, 0
	atOnce := 1
	if r.call.Schedule == report.Interleaved {
		atOnce = interleavedBlocks
	}
	for len(r.resident) > 0 || r.admit(atOnce) {
		before, changes := len(r.resident), r.changes
		r.round()
		rounds++
		repeats := watch.repeats(r)
		waiting := repeats || r.polled && (r.changes == changes || rounds > patientRounds) ||
			r.steps-lastStart > patientSteps*int64(before)
		switch {
		case len(r.resident) < before, waiting && r.admit(1+before/2):
			lastStart, rounds, watch = r.steps, 0, cycleWatch{}
		case repeats && r.polled:
			r.deadlock()
		}
	}
}

// round gives every resident warp a turn, and retires the blocks that end.
func (r *runner) round() {
	r.polled = false
	running := r.resident[:0]
	for _, b := range r.resident {
		if b.turn(); !b.retired() {
			running = append(running, b)
		} else {
			r.spare = append(r.spare, b)
		}
	}
	r.resident = running
}

// maxResident is how many blocks an H100 could hold at once, at best.
func (r *runner) maxResident() int {
	return Multiprocessors * min(MaxBlocksPerMultiprocessor, MaxThreadsPerMultiprocessor/warpSize/len(r.threadIndex))
}

// admit starts up to n more blocks, and reports whether it started any.
func (r *runner) admit(n int) bool {
	before := len(r.resident)
	if before > 0 { // leave half of the memory for the calls that resident threads may yet make
		used := int(r.stateBytes.Load())
		n = min(n, r.maxResident()-before, (maxStateBytes/2-used)/(used/before+1))
	}
	for size := volume(r.Cluster); n > 0; n -= size {
		first := r.started.Add(uint64(size)) - uint64(size)
		if first >= r.blocks || r.failedAt.Load() != math.MaxUint64 {
			break
		}
		if r.call.Schedule == report.Reversed {
			first = r.blocks - uint64(size) - first
		}
		r.startCluster(first / uint64(size))
	}
	return len(r.resident) > before
}

// spareBlock returns a block to start, which is resident from now on.
func (r *runner) spareBlock() *block {
	if len(r.spare) == 0 {
		r.spare = append(r.spare, r.newBlock())
	}
	b := r.spare[len(r.spare)-1]
	r.spare, r.resident = r.spare[:len(r.spare)-1], append(r.resident, b)
	return b
}

// checkLimits ends the launch if it is cancelled, has failed elsewhere or is over its budget.
func (r *runner) checkLimits(w *warp, p path) {
	r.nextCheck = r.steps + quantum
	if budget := r.call.Budget; budget > 0 {
		if r.steps > budget {
			w.site = p.instr().site
			w.fail(firstLane(p.mask), report.Report{
				Kind: report.OverBudget, Summary: fmt.Sprintf("it has run more than %d warp instructions", budget),
				Hint: "look for a loop that never ends, or that does far more work than it needs to.",
			}, "is here")
		}
		r.nextCheck = min(r.nextCheck, budget)
	}
	if d := r.call.Debugger; d != nil {
		w.obey(d.Running(debugged{w}, p.mask))
	}
	r.checkContext()
	if r.failedAt.Load() < r.resident[0].number {
		panic(stop{})
	}
}

func (r *runner) checkContext() {
	if r.ctx.Err() != nil {
		panic(stop{context.Cause(r.ctx)})
	}
}
