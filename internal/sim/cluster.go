package sim

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/gpurepl/gpurepl/internal/sim/alu"
	"github.com/gpurepl/gpurepl/internal/sim/race"
	"github.com/gpurepl/gpurepl/internal/sim/report"
	"github.com/gpurepl/gpurepl/ptx"
)

// How many blocks a cluster may have on every GPU, and on an H100.
const (
	MaxPortableCluster = 8
	MaxCluster         = 16
)

// ErrBadCluster is returned for a cluster that a GPU would refuse.
var ErrBadCluster = errors.New("invalid cluster")

// A cluster is blocks that start together, and that reach each other's shared memory.
type cluster struct {
	blocks []*block // by rank
	live   int
}

// ValidateCluster checks the shape of a launch's clusters, which is zeros if it gives none.
func (k *Kernel) ValidateCluster(grid, shape [3]int, limit int) error {
	bad := func(format string, args ...any) error {
		return fmt.Errorf("%w of %s: %s", ErrBadCluster, k.Name, fmt.Sprintf(format, args...))
	}
	if shape = cmp.Or(shape, k.RequiredCluster); shape == [3]int{} {
		if k.NeedsCluster {
			return bad("the kernel has .explicitcluster, and the launch gives no shape")
		}
		return nil
	}
	limit = min(limit, cmp.Or(k.maxCluster, limit))
	for axis, n := range shape {
		if n < 1 || n > limit || grid[axis]%n != 0 {
			return bad("the grid %v is not made of clusters of %v", grid, shape)
		}
	}
	if volume(shape) > limit {
		return bad("it has %d blocks, and may have %d", volume(shape), limit)
	}
	return nil
}

// clusterCounts returns how many clusters the grid has along each axis.
func (l *launch) clusterCounts() (counts [3]int) {
	for axis := range counts {
		counts[axis] = l.Grid[axis] / l.Cluster[axis]
	}
	return counts
}

// blockNumber returns the number in the grid of a block of the nth cluster.
func (l *launch) blockNumber(n uint64, rank int) (number uint64) {
	outer, inner := coordinates(n, l.clusterCounts()), coordinates(uint64(rank), l.Cluster)
	for axis := 2; axis >= 0; axis-- {
		number = number*uint64(l.Grid[axis]) + uint64(outer[axis]*l.Cluster[axis]+inner[axis])
	}
	return number
}

// clusterOf is the reverse: it returns the n of a block's cluster.
func (l *launch) clusterOf(block uint64) (n uint64) {
	index, counts := coordinates(block, l.Grid), l.clusterCounts()
	for axis := 2; axis >= 0; axis-- {
		n = n*uint64(counts[axis]) + uint64(index[axis]/l.Cluster[axis])
	}
	return n
}

// startCluster makes the nth cluster's blocks resident.
func (r *runner) startCluster(n uint64) {
	size := volume(r.Cluster)
	if size == 1 && !r.module.packed {
		r.spareBlock().start(n)
		return
	}
	c := &cluster{live: size}
	for rank := range size {
		b := r.spareBlock()
		b.cluster, b.rank, c.blocks = c, rank, append(c.blocks, b)
		b.start(r.blockNumber(n, rank))
	}
}

// retired reports whether the block can be used again: none that could reach it is running.
func (b *block) retired() bool { return b.liveWarps == 0 && (b.cluster == nil || b.cluster.live == 0) }

// clusterLanes is where the lanes of a warp stand at their cluster's barrier.
type clusterLanes struct {
	arrived uint32 // in the present phase
	passed  uint32 // their phase is over, and they have not waited for it
}

// clusterBarrierAddress stands for the barrier among the signals of the first block. No memory is there.
const clusterBarrierAddress = sharedWindow

func (d *decoder) clusterBarrier(in *instr) {
	d.fn.traits |= irregular | communicates
	signal := race.Signal{Release: !d.Has("relaxed"), Acquire: true}
	if d.Has("arrive") {
		in.effect = func(w *warp, _ *frame, mask uint32) { w.arriveAtCluster(mask, signal) }
		return
	}
	d.waitUntil(in, "its cluster", func(w *warp, p path) bool {
		c := w.block.cluster
		if c.openBarrier(); p.mask&^w.atCluster.passed != 0 {
			return false
		}
		w.atCluster.passed &^= p.mask
		for lane := range lanes(p.mask & lanesIf(w.order != nil)) {
			w.order.Observe(lane, clusterBarrierAddress+completedOffset, signal.In(c.blocks[0].order))
		}
		return true
	})
}

func (w *warp) arriveAtCluster(mask uint32, signal race.Signal) {
	if again := mask & (w.atCluster.arrived | w.atCluster.passed); again != 0 {
		w.fail(firstLane(again), report.Report{Kind: report.BarrierDivergence},
			"arrives at its cluster's barrier again, and has not waited at it")
	}
	w.atCluster.arrived |= mask
	w.runner.changes++
	for lane := range lanes(mask & lanesIf(w.order != nil)) {
		w.order.Publish(lane, clusterBarrierAddress, signal.In(w.block.cluster.blocks[0].order))
	}
}

// openBarrier ends the phase if every thread has arrived or ended.
func (c *cluster) openBarrier() {
	for _, b := range c.blocks {
		for i := range b.warps {
			if w := &b.warps[i]; w.live&^w.atCluster.arrived != 0 {
				return
			}
		}
	}
	for _, b := range c.blocks {
		for i := range b.warps {
			w := &b.warps[i]
			w.atCluster = clusterLanes{passed: w.atCluster.passed | w.atCluster.arrived}
		}
	}
	if order := c.blocks[0].order; order != nil {
		order.Forward(clusterBarrierAddress, clusterBarrierAddress+completedOffset)
	}
}

// mapAddress decodes mapa and getctarank.
func (d *decoder) mapAddress(in *instr) {
	t := d.form()[1].Type
	dst, src := d.result(d.Args[0]), d.source(d.Args[1], t)
	if d.Op == "getctarank" {
		in.op = func(r *alu.Regs, mask uint32) {
			for lane := range lanes(mask) {
				r.V[dst][lane] = uint64(rankOf(r.V[src][lane]))
			}
		}
		return
	}
	rank := d.source(d.Args[2], ptx.U32)
	in.op = func(r *alu.Regs, mask uint32) {
		for lane := range lanes(mask) {
			r.V[dst][lane] = inBlock(r.V[src][lane], int(uint32(r.V[rank][lane])))
		}
	}
}

// checkRemote fails unless an access may reach the shared memory of another block.
func (w *warp) checkRemote(lane int, a *access, owner *block) {
	switch {
	case a.space != "" && !a.remote:
		w.illegal(lane, a, "that is another block's shared memory, which takes .shared::cluster")
	case owner.liveWarps == 0:
		w.fail(lane, report.Report{
			Kind:    report.IllegalAccess,
			Summary: "the shared memory of " + w.runner.blockName(owner.number) + " has ended with it",
			Hint:    "have the blocks of a cluster meet at barrier.cluster before they end.",
		}, "%s of it", a.describe())
	}
}

// describeCluster reads a kernel's directive about clusters, if it is one.
func (k *Kernel) describeCluster(d ptx.Directive, dim [3]int) {
	switch d.Name {
	case "explicitcluster":
		k.NeedsCluster = true
	case "reqnctapercluster":
		k.RequiredCluster = dim
	case "maxclusterrank":
		k.maxCluster = dim[0]
	case "blocksareclusters":
		k.fn.unit.fail(k.fn.decl.Pos, "the simulator does not support .%s", d.Name)
	}
}

// explicitCluster returns the predicate %is_explicit_cluster.
func (d *decoder) explicitCluster() int {
	index := d.newPredicate()
	d.fn.onEntry = append(d.fn.onEntry, func(w *warp, f *frame) { f.regs.P[index] = lanesIf(w.runner.explicitCluster) })
	return index
}
