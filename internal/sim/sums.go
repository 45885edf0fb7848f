package sim

import (
	"fmt"
	"slices"

	"github.com/gpurepl/gpurepl/internal/sim/report"
	"github.com/gpurepl/gpurepl/ptx"
)

// The registers that a wgmma writes must not be read until it has been waited for. Compilers copy
// them meanwhile and count on ptxas to remove the copies, so a mov only hands that duty on.

// registers returns the registers that some operands of the statement at pc name.
func (s statement) registers(pc int, operands []ptx.Operand) (list []*register) {
	for _, o := range operands {
		eachName(o, func(name ptx.Name) {
			if sym := s.scope.lookup(string(name), pc); sym != nil && sym.register != nil {
				list = append(list, sym.register)
			}
		})
	}
	return list
}

// findSums marks the registers that can hold a sum of a wgmma.
func (d *decoder) findSums() {
	var work []*register
	copies := map[*register][]*register{}
	for pc, s := range d.body {
		switch {
		case s.Op == "wgmma" && len(s.Args) > 1:
			work = append(work, s.registers(pc, s.Args[:1])...)
		case s.Op == "mov":
			for _, from := range s.registers(pc, s.Args[1:]) {
				copies[from] = append(copies[from], s.registers(pc, s.Args[:1])...)
			}
		}
	}
	for len(work) > 0 {
		r := work[len(work)-1]
		if work = work[:len(work)-1]; !r.sum {
			r.sum, r.transient, work = true, false, append(work, copies[r]...)
		}
	}
}

// watchSums has the current instruction checked, if it uses such a register.
func (d *decoder) watchSums() {
	if d.Op == "wgmma" || len(d.Args) == 0 {
		return
	}
	slots := func(operands []ptx.Operand) (list []int) {
		for _, r := range d.registers(d.pc, operands) {
			if r.sum {
				list = append(list, d.slotsOf(r)[0])
			}
		}
		return list
	}
	written, read, moves, site := slots(d.Args[:1]), slots(d.Args[1:]), d.Op == "mov", d.site
	if len(written)+len(read) == 0 {
		return
	}
	d.before = append(d.before, func(w *warp, f *frame) {
		if f.sums == nil {
			return
		}
		g := w.group()
		var running *asyncOp
		if i := slices.IndexFunc(read, func(slot int) bool { return f.sums[slot].runsIn(g) }); i >= 0 {
			running = f.sums[read[i]]
		}
		if g.safe = g.safe && moves; running != nil && !moves {
			w.runner.checker.earlySum(w, site, running)
			running = nil
		}
		for _, slot := range written {
			f.sums[slot] = running
		}
	})
}

func (op *asyncOp) runsIn(g *warpgroup) bool {
	return op != nil && op.channel == g.channel && op.serial > g.waited
}

// startSums notes that op writes some registers of the frame.
func (w *warp) startSums(f *frame, slots []int, op *asyncOp) {
	if f.sums == nil {
		f.sums = make([]*asyncOp, f.fn.vectors)
	}
	for _, slot := range slots {
		f.sums[slot] = op
	}
}

func (c *checker) earlySum(w *warp, reader *site, op *asyncOp) {
	if c.isNew(op.site.id, reader.id) {
		c.add(w, firstLane(w.live), report.Report{
			Kind: report.MissingWait, Summary: "a sum is read while the wgmma that makes it may be running",
			Parties: []report.Party{
				c.starts(op, "writes the sum"), {Place: reader.place, Text: w.threads(1<<firstLane(w.live)) + " reads it"},
			},
			Hint: fmt.Sprintf("run %s between them.", op.wait),
		})
	}
}

func (c *checker) unfencedSums(w *warp, op *asyncOp) {
	if c.isNew(op.site.id, op.site.id) {
		c.add(w, 0, report.Report{
			Kind: report.MissingFence, Summary: "nothing orders a wgmma after the earlier uses of its registers",
			Parties: []report.Party{c.starts(op, "uses them")},
			Hint:    "run wgmma.fence before the first wgmma, and whenever other instructions have used its registers.",
		})
	}
}
