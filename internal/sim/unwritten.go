package sim

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/gpurepl/gpurepl/internal/sim/race"
	"github.com/gpurepl/gpurepl/internal/sim/report"
	"github.com/gpurepl/gpurepl/ptx"
)

// unwrittenReads holds a launch's reads of unwritten memory until it ends. One that turns
// out to race with the write that it came too early for is reported as that race alone.
type unwrittenReads struct {
	bySite map[int]map[unwrittenCell]firstReader
	count  int
}

type unwrittenCell struct {
	target *region
	offset uint64
	block  int
}

type firstReader struct {
	serial, thread int
	kind           race.Kind
}

// maxUnwrittenCells is how many are held for each instruction.
const maxUnwrittenCells = 1 << 12

// reads reports whether the value that memory held matters to the access.
func (a *access) reads() bool {
	return !a.site.hidden && a.kind != race.Write && !a.signal.Replace && !a.overwrites
}

func (u *unwrittenReads) add(w *warp, a *access, target *region, lane int) {
	// No type needs more alignment than this, so padding lies this close to a field.
	const structAlign = 16
	offset, cells := w.runner.offsets[lane], u.bySite[a.site.id]
	if a.copies && !target.unwritten.hasAll(offset&^(structAlign-1), structAlign) || len(cells) == maxUnwrittenCells {
		return
	}
	if cells == nil {
		cells = map[unwrittenCell]firstReader{}
		u.bySite[a.site.id] = cells
	}
	if cell := (unwrittenCell{target, offset, int(w.block.number)}); cells[cell].serial == 0 {
		u.count++
		cells[cell] = firstReader{u.count, w.index*warpSize + lane, a.kind}
		if len(cells) == 1 && w.runner.call.Debugger != nil {
			problem := cell.report(w.runner.launch, a.site, cells[cell])
			w.found(lane, &problem, false)
		}
	}
}

// excuse forgets a read that raced with a later write.
func (u *unwrittenReads) excuse(read race.Access, target *region, offset uint64) {
	delete(u.bySite[read.Site], unwrittenCell{target, offset, read.Block})
}

// reports has the first read by each instruction.
func (u *unwrittenReads) reports(l *launch) (reports []report.Report) {
	for _, id := range slices.Sorted(maps.Keys(u.bySite)) {
		cells, s := u.bySite[id], l.module.sites[id]
		if len(cells) == 0 {
			continue
		}
		cell := slices.MinFunc(slices.Collect(maps.Keys(cells)), func(a, b unwrittenCell) int {
			return cmp.Compare(cells[a].serial, cells[b].serial)
		})
		reports = append(reports, cell.report(l, s, cells[cell]))
	}
	return reports
}

func (cell unwrittenCell) report(l *launch, s *site, reader firstReader) report.Report {
	name := l.element(cell.target, int64(cell.offset)).text
	hint := "newly allocated device memory holds garbage. Fill it, or copy to it, before a kernel reads it."
	if cell.target.space == ptx.Shared {
		hint = "shared memory starts with garbage in every block. Write each element that will be read, " +
			"those past the end of the data too, and call " + s.words("gpu.SyncThreads", "__syncthreads") + " before reading."
	}
	return report.Report{
		Kind: report.UninitializedRead, Kernel: l.kernelName(), Pos: l.call.Pos, Variable: name, Hint: hint,
		Summary: fmt.Sprintf("nothing has written %s in %s memory", name, cell.target.space),
		Parties: []report.Party{{Place: s.place, Text: fmt.Sprintf("%s %s %s", l.thread(uint64(cell.block), reader.thread),
			verb(reader.kind), name)}},
	}
}
