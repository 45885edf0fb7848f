package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gpurepl/gpurepl/internal/sim/report"
)

// end ends the case, with a problem or without. It does not return.
func (c *Case) end(problem *Problem) {
	c.problem = problem
	c.worker.session.Machine.Exit(0)
}

// perform runs the submission under the simulator's eyes, then fetches the case's arrays.
func (c *Case) perform(run func()) {
	rt := c.worker.session.GPU
	if c.worker.job.Task == Time {
		c.measure(run)
	}
	err := func() error {
		defer rt.Observe(c.observer())()
		return rt.Try(func() {
			rt.Profile(func() {}) // takes the check's own copies off the timeline
			c.watch.timelines = append(c.watch.timelines, rt.Profile(run).Timeline)
		})
	}()
	if problem := c.watch.problem(err, c.worker.strayBarrier); problem != nil {
		c.end(problem)
	}
	if rt.Reported() { // about a copy, which no observer sees
		rt.ForgetReports()
		c.end(&Problem{Fault, strings.TrimSpace(c.worker.stderr.take())})
	}
	for _, d := range c.data {
		if d.device != nil {
			c.Must(rt.Try(func() { d.device.CopyTo("CopyTo", d.after.Interface()) }))
		}
	}
}

// measure ends the case with the best time of several runs.
func (c *Case) measure(run func()) {
	const runs = 20
	rt := c.worker.session.GPU
	c.Must(rt.Try(func() {
		for range runs {
			t := rt.Time(run)
			c.time = min(t, cmp.Or(c.time, t))
		}
	}))
	c.end(nil)
}

// A budget is a limit that a case has set, and how the submission did.
type budget struct {
	measure Measure
	limit   int
	each    bool   // it is for the busiest thread
	line    string // what was used
	missed  string // the line with advice, or "" if it was met
}

func (c *Case) budget(m Measure, limit int, met bool, line, blame, advice string) {
	b := budget{measure: m, limit: limit, line: line}
	if !met {
		b.missed = line + blame + "\n  " + advice
	}
	c.budgets = append(c.budgets, b)
}

// conclude makes the checks that wait for the end of a case.
func (c *Case) conclude() {
	c.keepInputs()
	if c.worker.job.Strict && !slices.ContainsFunc(c.budgets, func(b budget) bool { return b.measure == BytesToHost }) {
		for _, timeline := range c.watch.timelines {
			c.keepWorkOnDevice(timeline.Work)
		}
	}
	var missed []string
	for _, b := range c.budgets {
		if b.missed != "" {
			missed = append(missed, b.missed)
		}
	}
	if len(missed) > 0 {
		c.end(&Problem{OverBudget, "the answer is right, but the budget is not met\n" + strings.Join(missed, "\n")})
	}
}

// keepWorkOnDevice fails host code that fetches more than it needs to steer its launches.
// What it fetches after its last work for the device cannot have become part of the answer.
func (c *Case) keepWorkOnDevice(all []report.Work) {
	const bytesForEachLaunch = 8
	var fetched, used, launches int
	var largest, culprit report.Work
	for _, work := range all {
		if fetched += work.ToHost; work.ToHost > largest.ToHost {
			largest = work
		}
		if work.ToHost == 0 {
			used, culprit = fetched, largest
		}
		if work.Kernel {
			launches++
		}
	}
	if used > launches*bytesForEachLaunch {
		c.end(&Problem{OnHost, fmt.Sprintf("the answer is right, but the host fetched %d bytes before the device had "+
			"finished\n"+
			"%s: %s fetches %d\n  The work must be done by kernels. The host may look at one number for each launch, "+
			"such as a count or a flag.", used, culprit.Pos, culprit.Name, culprit.ToHost)})
	}
}
