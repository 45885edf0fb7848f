package ptxgen

import (
	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/kernel/status"
	"github.com/gpurepl/gpurepl/ptx"
)

// The barrier for a whole launch is two words of its status record. One has two counts:
//
//	blocks that have ended | blocks that wait
//
// The block that makes them add up to the grid, by arriving or by ending, raises the other word, which
// counts the rounds. Waiting blocks read only that one. Were it one word, a block that is slow to leave would
// synchronize with those that have reached the next barrier, and the simulator would miss their races.
// Threads that have ended take no part, so each block also counts its own in shared memory.
const (
	gridCountBits         = 20
	oneWaiting    ptx.Int = 1
	oneEnded              = oneWaiting << gridCountBits
)

// The words that a block keeps in shared memory.
const (
	liveThreads   = 0
	delegateTaken = 4 // whether a thread has taken on to wait for the block
)

// has reports whether an operation occurs in any of the functions.
func has(op ir.Op, funcs ...*ir.Func) bool {
	for _, f := range funcs {
		for v := range f.All() {
			if v.Op == op {
				return true
			}
		}
	}
	return false
}

func (f *function) blockWord(offset int64) ptx.Address {
	if f.gridWords == nil {
		f.gridWords = &ptx.Var{Space: ptx.Shared, Align: 4, Type: ptx.U32, Name: "$grid", Dims: []int64{2}}
		f.declare(f.gridWords)
	}
	return ptx.Address{Base: ptx.Name(f.gridWords.Name), Offset: offset}
}

// overAxes combines the three axes of a register.
func (f *function) overAxes(opcode string, r ir.Register) ptx.Name {
	along := func(axis int) ptx.Name { return f.compute(ir.I32, "mov.u32", special(r.Along(axis))) }
	return f.compute(ir.I32, opcode, f.compute(ir.I32, opcode, along(0), along(1)), along(2))
}

// joinGrid starts a kernel that has the barrier.
func (f *function) joinGrid() {
	first := f.compute(ir.Bool, "setp.eq.u32", f.overAxes("or.b32", ir.ThreadX), ptx.Int(0))
	f.emitIf(first, "st.shared.u32", f.blockWord(liveThreads), f.overAxes("mul.lo.u32", ir.BlockDimX))
	f.emitIf(first, "st.shared.u32", f.blockWord(delegateTaken), ptx.Int(0))
	f.emit("bar.sync", ptx.Int(0))
}

// syncGrid lets one thread wait for the other blocks, between two barriers of its own block.
func (f *function) syncGrid() {
	poll, done := f.newLabel(), f.newLabel()
	delegate := f.chooseDelegate()
	f.emit("bar.sync", ptx.Int(0))
	f.branchIf(ptx.Not(delegate), done)
	f.emit("st.shared.u32", f.blockWord(delegateTaken), ptx.Int(0))
	rounds := field(f.status(), status.RecordRounds)
	before := f.compute(ir.I64, "ld.relaxed.gpu.global.u64", rounds)
	f.countBlock(oneWaiting)
	f.place(poll)
	now := f.compute(ir.I64, "ld.acquire.gpu.global.u64", rounds)
	f.branchIf(f.compute(ir.Bool, "setp.eq.u64", now, before), poll)
	f.place(done)
	f.emit("bar.sync", ptx.Int(0))
}

// chooseDelegate is true in one thread of the block. Any thread may have ended, so each warp's first live one tries.
func (f *function) chooseDelegate() ptx.Name {
	live := f.compute(ir.I32, "vote.sync.ballot.b32", f.compute(ir.Bool, "mov.pred", ptx.Int(1)), allLanes)
	before := f.compute(ir.I32, "and.b32", live, f.compute(ir.I32, "mov.u32", ptx.Name("%lanemask_lt")))
	first := f.compute(ir.Bool, "setp.eq.u32", before, ptx.Int(0))
	f.emitIf(first, "atom.shared.exch.b32", before, f.blockWord(delegateTaken), ptx.Int(1))
	return f.compute(ir.Bool, "setp.eq.u32", before, ptx.Int(0))
}

// countBlock adds the block to one of the counts, and ends the round if no other is missing.
func (f *function) countBlock(one ptx.Int) {
	record := f.status()
	counts := field(record, status.RecordBlocks)
	state := f.compute(ir.I64, "add.u64", f.compute(ir.I64, "atom.acq_rel.gpu.global.add.u64", counts, one), one)
	waiting := f.compute(ir.I64, "and.b64", state, oneEnded-1)
	ended := f.compute(ir.I64, "shr.u64", state, ptx.Int(gridCountBits))
	blocks := f.compute(ir.I64, "cvt.u64.u32", f.overAxes("mul.lo.u32", ir.GridDimX))
	last := f.compute(ir.Bool, "setp.eq.u64", f.compute(ir.I64, "add.u64", waiting, ended), blocks)
	// Once all have ended, both counts go back to zero for the record's next launch.
	over := f.compute(ir.I64, "selp.u64", state, waiting, f.compute(ir.Bool, "setp.eq.u64", ended, blocks))
	f.emitIf(last, "red.relaxed.gpu.global.add.u64", counts, f.compute(ir.I64, "neg.s64", over))
	f.emitIf(last, "red.release.gpu.global.add.u64", field(record, status.RecordRounds), ptx.Int(1))
}

// leaveGrid comes before the end of a thread, in a kernel that has the barrier.
func (f *function) leaveGrid() {
	if !f.SyncsGrid {
		return
	}
	done := f.newLabel()
	live := f.compute(ir.I32, "atom.acq_rel.cta.shared.add.u32", f.blockWord(liveThreads), ptx.Int(-1))
	f.branchIf(f.compute(ir.Bool, "setp.ne.u32", live, ptx.Int(1)), done)
	f.countBlock(oneEnded)
	f.place(done)
}
