package sim

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gpurepl/gpurepl/internal/kernel/status"
	"github.com/gpurepl/gpurepl/internal/sim/alu"
	"github.com/gpurepl/gpurepl/internal/sim/report"
	"github.com/gpurepl/gpurepl/ptx"
)

// A Launch is the shape and the arguments of one run of a kernel.
type Launch struct {
	Grid, Block [3]int
	Cluster     [3]int // zeros for the kernel's own shape, if it has one
	SharedBytes int    // dynamic
	Params      []byte // laid out as Kernel.Params says
	// Owners lists whose memory the launch may access, besides the Host's. Nil is everyone's.
	Owners []int
}

// A launch is what the runners of a Launch have in common.
type launch struct {
	Launch
	naming
	ctx         context.Context
	machine     *Machine
	module      *Module
	id          int
	params      *region
	blocks      uint64
	threadIndex [][3]alu.Vec // of each warp in a block

	explicitCluster bool

	started    atomic.Uint64 // how many blocks have been handed out
	failedAt   atomic.Uint64 // the lowest block that has failed
	stateBytes atomic.Int64
	atomics    sync.Mutex

	// Any of these means that there is only one runner.
	checker  *checker
	observer *observer
	output   []byte
}

// Run runs a kernel to its end. The error is a *report.Report, or the cause of ctx's end, or
// wraps ErrBadLaunch. What was found before an error is in the result all the same.
// With a nil op, no race with other calls is looked for.
func (m *Machine) Run(ctx context.Context, op *Op, k *Kernel, shape Launch) (report.Result, error) {
	if err := k.Validate(shape.Grid, shape.Block, shape.SharedBytes); err != nil {
		return report.Result{}, err
	}
	if err := k.ValidateCluster(shape.Grid, shape.Cluster, MaxCluster); err != nil {
		return report.Result{}, err
	}
	if len(shape.Params) < k.ParamBytes {
		return report.Result{}, fmt.Errorf("%w of %s: it takes %d bytes of parameters, not %d",
			ErrBadLaunch, k.Name, k.ParamBytes, len(shape.Params))
	}
	m.working.Lock()
	defer m.working.Unlock()
	m.order.began(op, k.Name, true)
	l := m.newLaunch(ctx, op, k, shape)
	err := l.run()
	if d := l.call.Debugger; d != nil {
		d.Ended(l.thread)
	}
	l.flushOutput()
	var result report.Result
	if l.checker != nil {
		result.Reports = l.checker.finish(op)
	}
	if l.observer != nil {
		l.observer.finish(&result)
	}
	return result, err
}

func (m *Machine) newLaunch(ctx context.Context, op *Op, k *Kernel, shape Launch) *launch {
	m.launches++
	shape.Params = slices.Clone(shape.Params[:k.ParamBytes])
	l := &launch{
		Launch: shape, ctx: ctx, machine: m, module: k.module, id: m.launches,
		naming: naming{call: new(report.Call), kernel: k, arguments: shape.Params},
		params: newRegion(ptx.Param, paramWindow+paramBase, shape.Params, true),
		blocks: uint64(volume(shape.Grid)),
	}
	l.Cluster = cmp.Or(l.Cluster, k.RequiredCluster)
	l.explicitCluster, l.Cluster = l.Cluster != [3]int{}, cmp.Or(l.Cluster, [3]int{1, 1, 1})
	l.failedAt.Store(math.MaxUint64)
	if op != nil {
		l.call = &op.call
	}
	threads := volume(l.Block)
	l.threadIndex = make([][3]alu.Vec, (threads+warpSize-1)/warpSize)
	for t := range threads {
		for axis, n := range coordinates(uint64(t), l.Block) {
			l.threadIndex[t/warpSize][axis][t%warpSize] = uint64(n)
		}
	}
	if !m.options.NoCheck {
		l.checker = newChecker(l)
	}
	if l.call.Profile || l.call.Writers || l.call.Trace > 0 {
		l.observer = newObserver(l)
	}
	return l
}

// coordinates returns the index of the thread or block with a number.
func coordinates(number uint64, dim [3]int) [3]int {
	x, y := uint64(dim[0]), uint64(dim[1])
	return [3]int{int(number % x), int(number / x % y), int(number / x / y)}
}

// minParallelThreads is the size of a launch that repays starting goroutines.
const minParallelThreads = 2048

// run spreads the blocks over the processors where their order cannot show, and
// otherwise runs them in one fixed schedule.
func (l *launch) run() error {
	count := uint64(1)
	if l.checker == nil && l.observer == nil && l.call.Budget == 0 && l.call.Debugger == nil &&
		l.kernel.traits&communicates == 0 &&
		!l.explicitCluster && l.blocks >= minParallelThreads/uint64(volume(l.Block)) {
		count = min(l.blocks, uint64(runtime.GOMAXPROCS(0)))
	}
	runners := make([]*runner, count)
	var others sync.WaitGroup
	for i := range runners {
		runners[i] = &runner{launch: l, frames: map[*function]*framePool{}}
		if i > 0 {
			others.Go(runners[i].run)
		}
	}
	runners[0].run()
	others.Wait()
	runners = slices.DeleteFunc(runners, func(r *runner) bool { return r.err == nil })
	if len(runners) == 0 {
		return nil
	}
	return slices.MinFunc(runners, func(a, b *runner) int { return cmp.Compare(a.errBlock, b.errBlock) }).err
}

// faulted reports whether a thread of a Go kernel has ended with a fault.
func (l *launch) faulted() bool {
	params := l.kernel.Params
	if len(params) == 0 {
		return false
	}
	last := params[len(params)-1]
	if last.Name != status.Symbol || last.Size != 8 {
		return false
	}
	faults := binary.LittleEndian.Uint64(l.Params[last.Offset:]) + status.RecordFaults
	r := l.machine.memory.find(faults)
	return r != nil && r.contains(faults+7) && binary.LittleEndian.Uint64(r.data[faults-r.base:]) != 0
}
