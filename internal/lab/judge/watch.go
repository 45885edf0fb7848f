package judge

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/internal/lab/picture"
	"github.com/gpurepl/gpurepl/internal/sim/report"
	"github.com/gpurepl/gpurepl/internal/system/lazy"
)

const (
	maxLaunches   = 100  // of one case
	maxReplayed   = 1000 // with those that graphs repeat
	shownFindings = 2
)

// A watch records what the simulator saw of a case's launches.
type watch struct {
	mode
	mu        sync.Mutex
	byHost    []bool // for each launch that was queued, whether it is no repeat by a graph
	launches  []launch
	timelines []*report.Timeline // one for each Launch or Call
}

// A mode says how a case is run.
type mode struct {
	schedule report.Schedule
	trace    func(launch int) int // how many accesses to keep, if not nil
}

type launch struct {
	call report.Call
	report.Result
	err error
}

func (c *Case) observer() gpurt.Observer {
	w, job, known := &c.watch, &c.worker.job, c.arrays()
	rt := c.worker.session.GPU
	repeats := rt.Repeats()
	return gpurt.Observer{
		Quiet: true,
		Prepare: func(call *report.Call) {
			call.Profile, call.Writers, call.Budget, call.Known = true, true, job.Limits.Instructions, known
			if call.Strict, call.Schedule = job.Strict, w.schedule; job.Strict {
				call.Tables = c.worker.tables(call.Arrays, known)
			}
			if !slices.ContainsFunc(job.Submission, func(f File) bool { return strings.HasPrefix(call.Pos, f.Name) }) {
				call.Pos = "" // a line of the check would tell the student nothing
			}
			if w.trace != nil {
				call.Trace = w.trace(len(w.byHost))
			}
			now := rt.Repeats()
			w.byHost, repeats = append(w.byHost, now == repeats), now
			if w.calls() > maxLaunches || len(w.byHost) > maxReplayed {
				c.worker.stop(&Problem{LaunchLimit,
					fmt.Sprintf("more than %d launches in one case, or %d with the replays of graphs", maxLaunches, maxReplayed)})
			}
		},
		Done: func(call report.Call, result report.Result, err error) {
			w.mu.Lock()
			defer w.mu.Unlock()
			if result.Profile == nil { // it never started
				result.Profile = new(report.Profile)
			}
			w.launches = append(w.launches, launch{call, result, err})
		},
	}
}

// launchedByCheck matches the part of an error that points at a launch in the check.
var launchedByCheck = lazy.Regexp(
	`\n\s*(check|hidden)\.go:[\d:]+ launched here|^(check|hidden)\.go:[\d:]+ gpu: Launch: `)

// problem returns the worst that has happened, given the error of running the submission.
func (w *watch) problem(err error, stray func(launch) *report.Report) *Problem {
	w.mu.Lock()
	defer w.mu.Unlock()
	var findings []report.Report
	for _, l := range w.launches {
		if r, ok := errors.AsType[*report.Report](l.err); ok {
			return &Problem{Kind(r.Kind), r.Error()}
		}
		findings = append(findings, l.Reports...)
	}
	if err != nil {
		return &Problem{Fault, launchedByCheck().ReplaceAllString(err.Error(), "")}
	}
	for _, l := range w.launches {
		if r := stray(l); r != nil {
			return &Problem{Kind(r.Kind), r.Error()}
		}
	}
	if len(findings) == 0 {
		return nil
	}
	// A read that races with the first write is also uninitialized, but the race is the cause.
	if slices.ContainsFunc(findings, isRace) {
		findings = slices.DeleteFunc(findings, func(r report.Report) bool { return !isRace(r) })
	}
	var texts []string
	for _, r := range findings[:min(len(findings), shownFindings)] {
		texts = append(texts, r.Error())
	}
	if findings[0].Kind == report.UninitializedRead {
		texts = append(texts, w.absentLoaders()...)
	}
	return &Problem{Kind(findings[0].Kind), strings.Join(texts, "\n")}
}

// absentLoaders points at an early return, which is the usual reason why a part of a tile was never loaded.
func (w *watch) absentLoaders() []string {
	for _, l := range w.launches {
		if len(l.Reports) > 0 && len(l.ThinBarriers) > 0 {
			thin := l.ThinBarriers[0]
			return []string{fmt.Sprintf("%v: %s\n  The others have returned. Had they a share of the loading to do?",
				thin.Places[0], l.attendance(thin))}
		}
	}
	return nil
}

func (l launch) attendance(thin report.ThinBarrier) string {
	return fmt.Sprintf("only %d of the %d threads of block %s come to this barrier",
		thin.Threads, l.Profile.Occupancy.Threads, l.shape().BlockName(thin.Block))
}

// emptyShuffle describes the first shuffle whose result was undefined, if any was.
func (w *watch) emptyShuffle() string {
	for _, l := range w.launches {
		if s := l.EmptyShuffle; s != nil {
			return fmt.Sprintf("\n%v: %s\n  What it gets is undefined, and NaN in a check. "+
				"Every lane whose value is used must make the call.", s.Place, s.Text)
		}
	}
	return ""
}

// usedAtomics reports whether the order of the threads could matter without a race.
func (w *watch) usedAtomics() bool { return w.total(GlobalAtomics)+w.total(SharedAtomics) > 0 }

// A writer is the thread that last stored to an element.
type writer struct {
	launch        int
	shape         picture.Launch
	block, thread int
	place         report.Place
}

func (w *writer) String() string {
	if w == nil {
		return ""
	}
	return fmt.Sprintf("written last by thread %s of block %s, at %v", w.shape.ThreadName(w.thread),
		w.shape.BlockName(w.block), w.place)
}

// writer returns that of element i of d, or nil if there is none.
func (w *watch) writer(d *Data, i int) *writer {
	if d.device == nil {
		return nil
	}
	own := d.array()
	addr := own.Addr + uint64(i*own.ElemSize)
	for number, l := range slices.Backward(w.launches) {
		for a, writers := range l.Writers {
			array := l.call.Arrays[a]
			n := (addr - array.Addr) / uint64(max(array.ElemSize, 1))
			if n >= uint64(len(writers.Threads)) || writers.Threads[n] < 0 {
				continue
			}
			shape := l.shape()
			threads := shape.Block[0] * shape.Block[1] * shape.Block[2]
			return &writer{number, shape, writers.Threads[n] / threads, writers.Threads[n] % threads, writers.Places[n]}
		}
	}
	return nil
}

func (l launch) shape() picture.Launch {
	return picture.Launch{Kernel: l.Profile.Kernel, Grid: l.Profile.Grid, Block: l.Profile.Block}
}
