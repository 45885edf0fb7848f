package sim

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpurepl/gpurepl/internal/sim/race"
	"github.com/gpurepl/gpurepl/internal/sim/report"
	"github.com/gpurepl/gpurepl/internal/sim/tensormap"
)

// A bulk copy or a wgmma moves its data when it starts. For the checkers it lasts as long as the ISA
// lets it: for each thread, until a wait for it is ordered before that thread. So whether a missing
// wait is reported does not depend on the schedule.

// An asyncOp is the reading or the writing half of such an operation.
type asyncOp struct {
	*access
	block  uint64
	thread int
	// It has ended for whoever knows that the channel has counted up to serial.
	channel race.Channel
	serial  uint64
	wait    string // the instructions that tell of its end
}

func (w *warp) newAsyncOp(lane int, a *access, channel race.Channel, serial uint64, wait string) *asyncOp {
	return &asyncOp{a, w.block.number, w.index*warpSize + lane, channel, serial, wait}
}

// An asyncCell has the last operations on 16 bytes.
type asyncCell struct {
	writer  *asyncOp
	readers []*asyncOp // since the writer; one of each channel
	whole   bool       // no thread has stored to it since the writer
}

const cellsPerPage = 64

// asyncCells are the cells of a region, in pages that exist once an operation has reached them.
type asyncCells []*[cellsPerPage]asyncCell

func (s asyncCells) find(offset uint64) *asyncCell {
	if n := offset / tensormap.Unit; n/cellsPerPage < uint64(len(s)) && s[n/cellsPerPage] != nil {
		return &s[n/cellsPerPage][n%cellsPerPage]
	}
	return nil
}

func (s *asyncCells) at(offset uint64) *asyncCell {
	if cell := s.find(offset); cell != nil {
		return cell
	}
	page := int(offset / tensormap.Unit / cellsPerPage)
	*s = append(*s, make(asyncCells, max(page+1-len(*s), 0))...)
	(*s)[page] = new([cellsPerPage]asyncCell)
	return s.find(offset)
}

// afterAsync checks the lanes' own access, at the runner's offsets, against operations that may be running.
func (c *checker) afterAsync(w *warp, a *access, target *region, mask uint32) {
	for lane := range lanes(mask) {
		offset := w.runner.offsets[lane]
		if cell := target.async.find(offset); cell != nil {
			c.awaited(cell, w, lane, a, target, offset)
			cell.whole = cell.whole && !a.kind.Writes()
		}
	}
}

// awaited reports the operations on a cell that an access conflicts with, and that the lane has not seen end.
func (c *checker) awaited(cell *asyncCell, w *warp, lane int, a *access, target *region, offset uint64) {
	check := func(op *asyncOp) {
		if op != nil && (!op.kind.Atomic() || !a.kind.Atomic()) && !w.order.Knows(lane, op.channel, op.serial) {
			c.missingWait(op, w, lane, a, target, offset)
		}
	}
	if check(cell.writer); a.kind.Writes() {
		for _, op := range cell.readers {
			check(op)
		}
	}
}

// asyncAccess checks and records op's access to 16 bytes. Each of the warps takes part in op.
func (c *checker) asyncAccess(warps []*warp, op *asyncOp, target *region, offset uint64) {
	cell, lane := target.async.at(offset), op.thread%warpSize
	for _, w := range warps {
		c.awaited(cell, w, lane, op.access, target, offset)
		if target.shadow.Shared && (op.kind.Writes() || !cell.whole) {
			c.afterThreads(w, op, target, offset)
		}
	}
	if op.kind.Writes() {
		target.markWritten(offset, min(tensormap.Unit, target.size-offset))
		*cell = asyncCell{writer: op, readers: cell.readers[:0], whole: true}
		return
	}
	if target.unwritten.hasAll(offset, tensormap.Unit) {
		warps[0].runner.offsets[lane] = offset
		c.unwritten.add(warps[0], op.access, target, lane)
	}
	if i := slices.IndexFunc(cell.readers, func(r *asyncOp) bool { return r.channel == op.channel }); i >= 0 {
		cell.readers[i] = op
	} else {
		cell.readers = append(cell.readers, op)
	}
}

// afterThreads checks op's access to shared memory against what threads have done there.
func (c *checker) afterThreads(w *warp, op *asyncOp, target *region, offset uint64) {
	c.warp, c.target = w, target
	lane, l := op.thread%warpSize, c.launch
	later := race.Access{Block: int(op.block), Thread: w.index*warpSize + lane, Site: op.site.id, Kind: op.kind}
	write, unfenced := w.order.Precede(&target.shadow, offset, tensormap.Unit, later, lane)
	// Compilers put no fence after cp.async, and GPUs need none.
	if !unfenced || strings.HasPrefix(l.module.sites[write.Site].opcode, "cp.") || !c.isNew(write.Site, op.site.id) {
		return
	}
	name, writer := l.element(target, int64(offset)).text, l.thread(uint64(write.Block), write.Thread)
	c.add(w, lane, report.Report{
		Kind: report.MissingFence, Variable: name,
		Summary: fmt.Sprintf("%s may not see what a thread has written to %s", asyncName(op.site), name),
		Parties: []report.Party{
			{Place: l.module.sites[write.Site].place, Text: writer + " writes " + name},
			c.starts(op, "reads it"),
		},
		Hint: "run fence.proxy.async in each thread that writes, after its writes and before the barrier.",
	})
}

func (c *checker) missingWait(op *asyncOp, w *warp, lane int, a *access, target *region, offset uint64) {
	c.unwritten.excuse(race.Access{Site: op.site.id, Block: int(op.block)}, target, offset)
	if !c.isNew(op.site.id, a.site.id) {
		return
	}
	name, action := c.launch.element(target, int64(offset)).text, verb(a.kind)+" it"
	if its := asyncName(a.site); its != "" {
		action = "starts " + its + ", which " + action
	}
	c.add(w, lane, report.Report{
		Kind: report.MissingWait, Variable: name,
		Summary: fmt.Sprintf("%s in %s memory is used while %s may be running", name, target.space, asyncName(op.site)),
		Parties: []report.Party{
			c.starts(op, verb(op.kind)+" "+name), {Place: a.site.place, Text: w.threads(1<<lane) + " " + action},
		},
		Hint: fmt.Sprintf("the first ends only at %s. A thread that does not wait there itself "+
			"needs a barrier or an mbarrier after one that does.", op.wait),
	})
}

// asyncName says what the instruction starts, if anything.
func asyncName(s *site) string {
	switch {
	case strings.HasPrefix(s.opcode, "wgmma"):
		return "a wgmma"
	case strings.Contains(s.opcode, ".bulk"):
		return "a bulk copy"
	}
	return ""
}

func (c *checker) starts(op *asyncOp, action string) report.Party {
	text := fmt.Sprintf("%s starts %s, which %s", c.launch.thread(op.block, op.thread), asyncName(op.site), action)
	return report.Party{Place: op.site.place, Text: text}
}
