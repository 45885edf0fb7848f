package sim

import (
	"strings"

	"github.com/gpurepl/gpurepl/internal/sim/alu"
	"github.com/gpurepl/gpurepl/ptx"
)

// special returns the slot of a special register.
func (d *decoder) special(name ptx.Name) int {
	if shift, ok := clockShift(name); ok {
		slot := d.newSlot()
		d.fn.traits |= communicates | warpOrderShows
		d.before = append(d.before, func(w *warp, f *frame) {
			w.runner.changes++ // a thread that watches the clock is not stuck
			fill(&f.regs.V[slot], allLanes, uint64(w.runner.steps)*nanosecondsPerStep>>shift)
		})
		return slot
	}
	value := specialValue(name)
	if value == nil {
		d.fail("%s is not declared", name)
	}
	return d.entrySlot(entryKey{special: name}, value)
}

// nanosecondsPerStep makes clocks run about as fast as real time does while the simulator works.
const nanosecondsPerStep = 32

func clockShift(name ptx.Name) (shift uint, ok bool) {
	switch name {
	case "%clock", "%clock64", "%globaltimer", "%globaltimer_lo":
		return 0, true
	case "%clock_hi", "%globaltimer_hi":
		return 32, true
	}
	return 0, false
}

// specialValue returns what fills a special register that stays the same for a thread, or nil.
func specialValue(name ptx.Name) func(w *warp, f *frame, out *alu.Vec) {
	uniform := func(value func(w *warp) int) func(*warp, *frame, *alu.Vec) {
		return func(w *warp, _ *frame, out *alu.Vec) { fill(out, allLanes, uint64(value(w))) }
	}
	fixed := func(n int) func(*warp, *frame, *alu.Vec) { return uniform(func(*warp) int { return n }) }
	byLane := func(value func(lane uint32) uint32) func(*warp, *frame, *alu.Vec) {
		var all alu.Vec
		for lane := range all {
			all[lane] = uint64(value(uint32(lane)))
		}
		return func(_ *warp, _ *frame, out *alu.Vec) { *out = all }
	}
	if vector, selector, ok := strings.Cut(string(name), "."); ok {
		axis := strings.Index("xyzw", selector)
		if len(selector) != 1 || axis < 0 {
			return nil
		}
		var value func(*warp, *frame, *alu.Vec)
		switch vector {
		case "%tid":
			value = func(w *warp, _ *frame, out *alu.Vec) { *out = w.runner.threadIndex[w.index][axis] }
		case "%ntid":
			value = uniform(func(w *warp) int { return w.runner.Block[axis] })
		case "%ctaid":
			value = uniform(func(w *warp) int { return w.block.index[axis] })
		case "%nctaid":
			value = uniform(func(w *warp) int { return w.runner.Grid[axis] })
		case "%clusterid":
			value = uniform(func(w *warp) int { return w.block.index[axis] / w.runner.Cluster[axis] })
		case "%nclusterid":
			value = uniform(func(w *warp) int { return w.runner.clusterCounts()[axis] })
		case "%cluster_ctaid":
			value = uniform(func(w *warp) int { return w.block.index[axis] % w.runner.Cluster[axis] })
		case "%cluster_nctaid":
			value = uniform(func(w *warp) int { return w.runner.Cluster[axis] })
		}
		if value != nil && axis == 3 {
			return fixed(0)
		}
		return value
	}
	switch name {
	case "%laneid":
		return byLane(func(lane uint32) uint32 { return lane })
	case "%lanemask_eq":
		return byLane(func(lane uint32) uint32 { return 1 << lane })
	case "%lanemask_lt":
		return byLane(func(lane uint32) uint32 { return 1<<lane - 1 })
	case "%lanemask_le":
		return byLane(func(lane uint32) uint32 { return 2<<lane - 1 })
	case "%lanemask_gt":
		return byLane(func(lane uint32) uint32 { return ^(2<<lane - 1) })
	case "%lanemask_ge":
		return byLane(func(lane uint32) uint32 { return ^(1<<lane - 1) })
	case "%warpid":
		return uniform(func(w *warp) int { return w.index })
	case "%nwarpid":
		return fixed(MaxThreadsPerMultiprocessor / warpSize)
	case "%smid":
		return uniform(func(w *warp) int { return int(w.block.number % Multiprocessors) })
	case "%nsmid":
		return fixed(Multiprocessors)
	case "%gridid":
		return uniform(func(w *warp) int { return w.runner.id })
	case "%dynamic_smem_size":
		return uniform(func(w *warp) int { return w.runner.SharedBytes })
	case "%total_smem_size", "%aggr_smem_size":
		return uniform(func(w *warp) int { return int(alignUp(uint64(w.runner.SharedBytes+w.runner.kernel.SharedBytes), 128)) })
	case "%cluster_nctarank":
		return uniform(func(w *warp) int { return volume(w.runner.Cluster) })
	case "%cluster_ctarank":
		return uniform(func(w *warp) int { return w.block.rank })
	case "%current_graph_exec":
		return fixed(0)
	}
	for _, family := range []string{"%envreg", "%pm", "%reserved_smem_offset_"} {
		if strings.HasPrefix(string(name), family) {
			return fixed(0)
		}
	}
	return nil
}
