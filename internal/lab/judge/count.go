package judge

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gpurepl/gpurepl/internal/sim/report"
)

// A meter says how a Measure is taken: from the counts of each line, or else from the whole case.
type meter struct {
	symbol, name string
	count        func(report.Counts) int64
	whole        func(*watch) int
}

type counts = report.Counts

var measures = [...]meter{
	GlobalReads:       {"GlobalReads", "global reads", func(c counts) int64 { return c.GlobalReads }, nil},
	GlobalWrites:      {"GlobalWrites", "global writes", func(c counts) int64 { return c.GlobalWrites }, nil},
	GlobalAtomics:     {"GlobalAtomics", "global atomics", func(c counts) int64 { return c.GlobalAtomics }, nil},
	SharedReads:       {"SharedReads", "shared reads", func(c counts) int64 { return c.SharedReads }, nil},
	SharedWrites:      {"SharedWrites", "shared writes", func(c counts) int64 { return c.SharedWrites }, nil},
	SharedAtomics:     {"SharedAtomics", "shared atomics", func(c counts) int64 { return c.SharedAtomics }, nil},
	Barriers:          {"Barriers", "barriers", func(c counts) int64 { return c.Barriers }, nil},
	Shuffles:          {"Shuffles", "shuffles", func(c counts) int64 { return c.Shuffles }, nil},
	Transactions:      {"Transactions", "transactions", func(c counts) int64 { return c.Transactions }, nil},
	BankConflicts:     {"BankConflicts", "bank conflicts", func(c counts) int64 { return c.BankConflicts }, nil},
	DivergentBranches: {"DivergentBranches", "divergent branches", divergent, nil},
	GlobalBytes:       {"GlobalBytes", "bytes of global memory moved", counts.Bytes, nil},
	Operations:        {"Operations", "floating-point operations", counts.Arithmetic, nil},
	TensorOperations:  {"TensorOperations", "operations on tensor cores", onTensorCores, nil},

	Launches:    {"Launches", "launches", nil, func(w *watch) int { return len(w.launches) }},
	Threads:     {"Threads", "threads launched", nil, (*watch).threads},
	LaunchCalls: {"LaunchCalls", "launches set up by the host", nil, (*watch).calls},
	Overlaps:    {"Overlaps", "pairs of launches that could overlap", nil, (*watch).overlaps},
	Coalescing:  {"Coalescing", "percent of transactions needed", nil, (*watch).coalescing},
	Steps:       {"Steps", "arithmetic steps in a row", nil, func(w *watch) int { return int(w.profile().Steps) }},
	Occupancy:   {"Occupancy", "percent occupancy", nil, (*watch).occupancy},

	HostWaits:     {"HostWaits", "waits by the host before more work", nil, sumOfWork(waits)},
	BytesToDevice: {"BytesToDevice", "bytes copied to the device", nil, sumOfWork(toDevice)},
	BytesToHost:   {"BytesToHost", "bytes copied to the host", nil, sumOfWork(toHost)},
}

func (m Measure) name() string { return measures[m].name }

func divergent(c counts) int64     { return c.DivergentBranches }
func onTensorCores(c counts) int64 { return c.TensorOperations }
func toDevice(w report.Work) int   { return w.ToDevice }
func toHost(w report.Work) int     { return w.ToHost }

func sumOfWork(each func(report.Work) int) func(*watch) int {
	return func(w *watch) (sum int) {
		for _, timeline := range w.timelines {
			for _, work := range timeline.Work {
				sum += each(work)
			}
		}
		return sum
	}
}

// waits leaves out a wait before a copy to the host, which is how a result is fetched.
func waits(w report.Work) int {
	if w.Waited && w.ToHost == 0 {
		return 1
	}
	return 0
}

func (w *watch) overlaps() (pairs int) {
	for _, timeline := range w.timelines {
		for i, work := range timeline.Work {
			for _, other := range work.Overlaps {
				if other > i && work.Kernel && timeline.Work[other].Kernel {
					pairs++
				}
			}
		}
	}
	return pairs
}

func (w *watch) threads() (n int) {
	for _, l := range w.launches {
		n += l.Profile.Grid[0] * l.Profile.Grid[1] * l.Profile.Grid[2] * l.Profile.Occupancy.Threads
	}
	return n
}

func (w *watch) calls() (n int) {
	for _, byHost := range w.byHost {
		if byHost {
			n++
		}
	}
	return n
}

func (w *watch) coalescing() int { return int(100 * w.profile().Total.Coalescing()) }

func (w *watch) occupancy() int { return int(100 * w.profile().Occupancy.Share()) }

func (w *watch) profile() *report.Profile {
	sum := new(report.Profile)
	for _, l := range w.launches {
		sum.Merge(l.Profile)
	}
	return sum
}

func (w *watch) total(m Measure) int {
	if whole := measures[m].whole; whole != nil {
		return whole(w)
	}
	return int(measures[m].count(w.profile().Total))
}

func (w *watch) busiest(m Measure) int {
	return int(measures[m].count(report.Counts{Operations: w.profile().PerThread}))
}

// cost returns how much some counts are to blame for missing a budget of m.
func (m Measure) cost(c report.Counts) int64 {
	switch count := measures[m].count; {
	case m == Transactions, m == Coalescing:
		return (c.Transactions-c.IdealTransactions)<<20 + c.Transactions // the wasted ones first
	case m == Steps:
		return c.Arithmetic()
	case count != nil:
		return count(c)
	}
	return 0
}

// costliest returns the line that counts most towards m, if any counts.
func costliest(p *report.Profile, m Measure) (line report.Line, found bool) {
	if len(p.Lines) == 0 {
		return line, false
	}
	line = slices.MaxFunc(p.Lines,
		func(a, b report.Line) int { return cmp.Compare(m.cost(a.Counts), m.cost(b.Counts)) })
	return line, m.cost(line.Counts) > 0
}

func (w *watch) firstWait() string {
	for _, timeline := range w.timelines {
		if i := slices.IndexFunc(timeline.Work, func(work report.Work) bool { return waits(work) > 0 }); i >= 0 {
			return ", the first before " + timeline.Work[i].Pos
		}
	}
	return ""
}

// blame names the line that counts most towards m.
func (w *watch) blame(m Measure) string {
	switch line, found := costliest(w.profile(), m); {
	case m == Occupancy:
		return ", limited by " + w.profile().Occupancy.Limit()
	case m == HostWaits:
		return w.firstWait()
	case !found || m == Steps:
		return ""
	case m == Coalescing:
		return fmt.Sprintf(", wasted most at %v", line.Place)
	default:
		return fmt.Sprintf(", most of all at %v", line.Place)
	}
}
