package sim

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gpurepl/gpurepl/internal/sim/race"
	"github.com/gpurepl/gpurepl/internal/sim/report"
	"github.com/gpurepl/gpurepl/ptx"
)

// maxReports is how many pairs of instructions one launch reports on.
const maxReports = 1000

// A checker looks for the data races and uninitialized reads of a launch.
type checker struct {
	*race.Detector
	launch    *launch
	touched   []*region // in global memory
	seen      map[[2]int]bool
	races     []report.Report
	unwritten unwrittenReads

	// The access in progress.
	warp   *warp
	target *region
}

func newChecker(l *launch) *checker {
	c := &checker{launch: l, seen: map[[2]int]bool{}}
	c.unwritten.bySite = map[int]map[unwrittenCell]firstReader{}
	config := race.Config{
		Blocks: l.blocks, Sites: len(l.module.sites), Irregular: l.kernel.traits&irregular != 0, Found: c.race,
	}
	if l.kernel.traits&narrowAtomics != 0 {
		config.Narrow = func(site int) bool { return l.module.sites[site].narrow }
	}
	c.Detector = race.NewDetector(config)
	return c
}

func (c *checker) access(w *warp, a *access, target *region, mask, altered uint32) {
	offsets := &w.runner.offsets
	if unwritten := target.unwritten; unwritten != nil {
		for lane := range lanes(mask) {
			offset := offsets[lane]
			if unwritten.hasAll(offset, a.size) {
				if altered |= 1 << lane; a.reads() {
					c.unwritten.add(w, a, target, lane)
				}
			}
			if a.kind.Writes() {
				unwritten.remove(offset, a.size)
			}
		}
	}
	if a.site.hidden {
		return
	}
	if target.async != nil {
		c.afterAsync(w, a, target, mask)
	}
	if target.space == ptx.Global && target.shadow.Empty() {
		c.touched, target.readOnly = append(c.touched, target), c.readOnly(target)
	}
	if target.readOnly && a.kind == race.Read {
		target.shadow.Mark(a.site.id, int(a.size), (*[warpSize]uint64)(offsets), mask)
		return
	}
	c.warp, c.target = w, target
	w.order.Access(&target.shadow, a.site.id, a.kind, int(a.size), (*[warpSize]uint64)(offsets), mask, altered)
}

// readOnly reports whether the call was given r, and only to read.
func (c *checker) readOnly(r *region) (given bool) {
	for _, a := range c.launch.call.Arrays {
		if r.contains(a.Addr) {
			if !a.ReadOnly {
				return false
			}
			given = true
		}
	}
	return given
}

// race is told of each conflict within the launch.
func (c *checker) race(offset uint64, earlier, later race.Access) {
	l := c.launch
	if l.observer != nil {
		l.observer.race(c.warp, c.target, offset, earlier.Block != later.Block)
	}
	if later.Kind.Writes() {
		c.unwritten.excuse(earlier, c.target, offset)
	}
	if !c.isNew(earlier.Site, later.Site) {
		return
	}
	cell := l.element(c.target, int64(offset))
	name := cell.text
	party := func(a race.Access) report.Party {
		return report.Party{Place: l.module.sites[a.Site].place, Text: fmt.Sprintf("%s %s %s", l.thread(uint64(a.Block), a.Thread), verb(a.Kind), name)}
	}
	c.add(c.warp, later.Thread%warpSize, report.Report{
		Kind: report.DataRace, Variable: name,
		Summary: fmt.Sprintf("two threads use %s in %s memory, and nothing orders them", name, c.target.space),
		Parties: []report.Party{party(earlier), party(later)},
		Hint:    c.raceHint(cell, earlier, later),
	})
}

// isNew reports whether a pair of sites is still to be reported on, and counts it as done.
func (c *checker) isNew(earlier, later int) bool {
	pair := [2]int{earlier, later}
	if len(c.seen) == maxReports || c.seen[pair] {
		return false
	}
	c.seen[pair] = true
	return true
}

// add keeps a report on what a lane has done.
func (c *checker) add(w *warp, lane int, problem report.Report) {
	problem.Kernel, problem.Pos = c.launch.kernelName(), c.launch.call.Pos
	c.races = append(c.races, problem)
	w.found(lane, &problem, false)
}

// finish compares the launch with other calls, clears the shadows and returns the reports.
func (c *checker) finish(op *Op) []report.Report {
	l, reports := c.launch, c.races
	for _, r := range c.touched {
		if op != nil {
			reports = append(reports, r.recordUse(use{op, cmp.Or(op.call.Name, l.kernel.Name), l.module, c.Footprint(&r.shadow)})...)
		}
		r.shadow.Reset()
		r.async = nil
	}
	// Threads that fault leave their part unwritten, which is no second mistake.
	if !l.faulted() {
		reports = append(reports, c.unwritten.reports(l)...)
	}
	return distinct(reports)
}

// distinct keeps the first report of each kind and pair of lines.
func distinct(reports []report.Report) []report.Report {
	seen := map[string]bool{}
	return slices.DeleteFunc(reports, func(r report.Report) bool {
		key := r.Key()
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}
