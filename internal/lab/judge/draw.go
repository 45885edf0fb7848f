package judge

import (
	"context"
	"slices"
	"strings"

	"github.com/gpurepl/gpurepl/internal/lab/picture"
	"github.com/gpurepl/gpurepl/internal/sim/report"
)

const (
	maxTraced      = 6000    // accesses of one launch that are listed
	maxPictures    = 8       // launches of one case that are listed
	maxCounted     = 32      // launches whose accesses a figure may add up
	maxTracedAmiss = 150_000 // accesses of the launch that the figures are about
	maxFigures     = 5
)

// illustrate runs a case again, now that it is known which launch matters, and draws it.
func (w *worker) illustrate(ctx context.Context, o *Outcome, first *Case, body func(*Case), number int) {
	focus := first.focus()
	c := w.run(ctx, body, number, mode{first.watch.schedule, func(launch int) int {
		switch {
		case launch == focus && w.job.Pictures == OneCase:
			return maxTracedAmiss
		case launch == focus, launch < maxPictures, launch < maxCounted && w.job.Pictures == OneCase:
			return maxTraced
		}
		return 0
	}})
	w.takeOutput()
	c.watch.timelines = first.watch.timelines // whose streams have the numbers that the problem gives
	var subject picture.Launch
	var others []picture.Launch
	for i, l := range c.watch.launches {
		if l.Trace == nil {
			continue
		}
		p := c.picture(l)
		if i == focus {
			subject = p
		} else if others = append(others, p); i >= maxPictures {
			continue
		}
		kept := min(len(p.Trace.Accesses), maxTraced)
		p.Trace.Dropped += int64(len(p.Trace.Accesses) - kept)
		p.Trace.Accesses = p.Trace.Accesses[:kept]
		o.Launch = append(o.Launch, p)
	}
	if w.job.Pictures == OneCase && subject.Kernel != "" && (c.problem == nil) == (first.problem == nil) {
		o.Figures = c.figures(subject, others, c.watch.launches[focus])
	}
}

// focus returns the launch that is most to blame, or else the one that does most.
func (c *Case) focus() int {
	launches := c.watch.launches
	for _, amiss := range []func(launch) bool{
		func(l launch) bool { return l.err != nil },
		func(l launch) bool { return slices.ContainsFunc(l.Reports, isRace) },
		func(l launch) bool { return len(l.Reports) > 0 },
	} {
		if i := slices.IndexFunc(launches, amiss); i >= 0 {
			return i
		}
	}
	if c.wrong != nil {
		if w := c.watch.writer(c.wrong.data, c.wrong.wrong[0]); w != nil {
			return w.launch
		}
	}
	best, most := 0, [2]int64{}
	for i, l := range launches {
		weight := [2]int64{0, l.Profile.Total.Instructions}
		if budgets := c.missedFirst(); len(budgets) > 0 && budgets[0].missed != "" {
			weight[0] = budgets[0].cost(l.Profile)
		}
		if slices.Compare(weight[:], most[:]) > 0 {
			best, most = i, weight
		}
	}
	return best
}

func isRace(r report.Report) bool { return r.Kind == report.DataRace }

func (b budget) cost(p *report.Profile) int64 {
	if b.each {
		return b.measure.cost(report.Counts{Operations: p.PerThread})
	}
	return b.measure.cost(p.Total)
}

func (c *Case) missedFirst() []budget {
	var missed, met []budget
	for _, b := range c.budgets {
		if b.missed != "" {
			missed = append(missed, b)
		} else {
			met = append(met, b)
		}
	}
	return append(missed, met...)
}

// picture returns a launch's trace, with the shapes that the case and the kernel give its variables.
func (c *Case) picture(l launch) picture.Launch {
	p := l.shape()
	p.Trace, p.Shapes = *l.Trace, map[string][]int{}
	for _, a := range l.call.Arrays {
		p.Shapes[a.Name] = []int{a.Len}
		for _, d := range c.data {
			if d.device != nil && d.device.Addr() == a.Addr && d.before.Len() == a.Len {
				p.Shapes[a.Name] = d.dims
			}
		}
	}
	for _, s := range l.call.Shared {
		switch {
		case len(s.Dims) == 0:
			p.Shapes[s.Name] = []int{1}
		case s.Dims[0] == 0:
			p.Shapes[s.Name] = []int{l.Profile.Occupancy.SharedBytes / max(s.ElemSize, 1)}
		default:
			p.Shapes[s.Name] = s.Dims
		}
	}
	return p
}

// figures shows the problem, and then what each budget is about.
func (c *Case) figures(p picture.Launch, others []picture.Launch, l launch) (list []picture.Figure) {
	all, block := c.problemFigures(p, l)
	for _, b := range c.missedFirst() {
		all = append(all, c.budgetFigures(p, others, b)...)
	}
	for _, f := range all {
		repeated := slices.ContainsFunc(list, func(g picture.Figure) bool { return g.Title == f.Title })
		if len(f.Grids) > 0 && len(list) < maxFigures && !repeated {
			list = append(list, f)
		}
	}
	if owners := p.Owners(block); len(owners.Grids) > 0 {
		list = slices.Insert(list, min(len(list), 1), owners)
	}
	return list
}

// problemFigures draws a problem other than a missed budget, and returns the block that it is in.
func (c *Case) problemFigures(p picture.Launch, l launch) (list []picture.Figure, block int) {
	if c.problem == nil {
		return nil, 0
	}
	switch kind := c.problem.Kind; {
	case c.wrong != nil:
		if w := c.watch.writer(c.wrong.data, c.wrong.wrong[0]); w != nil {
			block = w.block
		}
		return []picture.Figure{c.answerFigure(), p.Stores()}, block
	case kind == Kind(report.DataRace):
		i := slices.IndexFunc(l.Reports, isRace)
		if i < 0 {
			return nil, 0
		}
		r := l.Reports[i]
		if r.Kernel == "" {
			return []picture.Figure{c.timeline(func(w report.Work) bool {
				return slices.ContainsFunc(r.Parties, func(party report.Party) bool { return party.Call == w.Pos })
			})}, 0
		}
		race, block := p.Race([2]report.Place{r.Parties[0].Place, r.Parties[len(r.Parties)-1].Place})
		return []picture.Figure{race}, block
	case kind == Kind(report.UninitializedRead) && l.err == nil:
		return []picture.Figure{p.Unwritten(), p.Stores()}, 0
	case kind == Kind(report.BarrierDivergence):
		if len(l.ThinBarriers) > 0 {
			block = l.ThinBarriers[0].Block
		}
		return []picture.Figure{p.Rounds(block)}, block
	case kind == OnHost:
		return []picture.Figure{c.timeline(func(w report.Work) bool { return w.ToHost > 0 })}, 0
	case kind == OverBudget:
		return nil, 0
	}
	return []picture.Figure{p.Stores(c.faultingThreads(p)...)}, 0
}

// faultingThreads returns the block and the thread that the problem's text names, if it names one.
func (c *Case) faultingThreads(p picture.Launch) [][2]int {
	const mostTried = 1 << 16
	names := func(who string) bool {
		_, rest, found := strings.Cut(c.problem.Text+" ", who)
		return found && (rest[0] < '0' || rest[0] > '9')
	}
	threads := p.Block[0] * p.Block[1] * p.Block[2]
	for block := 0; block < min(p.Grid[0]*p.Grid[1]*p.Grid[2], mostTried/threads); block++ {
		b := "block " + p.BlockName(block)
		for thread := range threads {
			if t := "thread " + p.ThreadName(thread); names(b+", "+t) || names(t+" of "+b) {
				return [][2]int{{block, thread}}
			}
		}
	}
	return nil
}

func (c *Case) answerFigure() picture.Figure {
	with, d := c.wrong, c.wrong.data
	return picture.Answer(d.name, d.dims, with.wrong[0], func(i int) picture.Element {
		writer := c.watch.writer(d, i)
		e := picture.Element{Got: spell(d.after.Index(i)), Want: with.wanted[i], Writer: writer.String()}
		if _, e.Wrong = slices.BinarySearch(with.wrong, i); writer == nil && d.output && d.unchanged(i) {
			e.Got = ""
		}
		return e
	})
}

func (c *Case) timeline(amiss func(report.Work) bool) picture.Figure {
	if n := len(c.watch.timelines); n > 0 {
		return picture.Timeline(c.watch.timelines[n-1].Work, amiss)
	}
	return picture.Figure{}
}

var accessKinds = map[Measure]picture.Kind{
	GlobalReads:   {Name: "Global reads"},
	GlobalWrites:  {Name: "Global writes", Write: true},
	GlobalAtomics: {Name: "Global atomics", Atomic: true},
	SharedReads:   {Name: "Shared reads", Shared: true},
	SharedWrites:  {Name: "Shared writes", Shared: true, Write: true},
	SharedAtomics: {Name: "Shared atomics", Shared: true, Atomic: true},
}

func (c *Case) budgetFigures(p picture.Launch, others []picture.Launch, b budget) []picture.Figure {
	kind, isAccess := accessKinds[b.measure]
	switch {
	case isAccess && b.each:
		return []picture.Figure{p.Load(kind, b.limit)}
	case b.measure == GlobalWrites:
		return []picture.Figure{p.Stores()}
	case isAccess:
		return []picture.Figure{p.Reuse(kind, others, b.missed != "")}
	}
	switch b.measure {
	case Transactions, Coalescing:
		return []picture.Figure{p.Transactions()}
	case BankConflicts:
		return []picture.Figure{p.Banks()}
	case Barriers, DivergentBranches, Steps:
		return []picture.Figure{p.Rounds(0)}
	case Occupancy:
		return []picture.Figure{picture.Occupancy(p.Kernel, c.watch.profile().Occupancy)}
	case GlobalBytes, Operations, TensorOperations:
		return []picture.Figure{picture.Roofline(c.watch.kernels())}
	case Threads:
		return []picture.Figure{p.Stores()}
	case Shuffles:
		return nil
	}
	launches := 0
	return []picture.Figure{c.timeline(func(w report.Work) bool {
		if w.Kernel {
			launches++
		}
		byHost := w.Kernel && launches <= len(c.watch.byHost) && c.watch.byHost[launches-1]
		costs := map[Measure]bool{BytesToHost: w.ToHost > 0, BytesToDevice: w.ToDevice > 0, LaunchCalls: byHost}
		return slices.ContainsFunc(c.budgets, func(b budget) bool { return b.missed != "" && costs[b.measure] })
	})}
}

// kernels returns a profile for each kernel that was launched.
func (w *watch) kernels() (list []*report.Profile) {
	for _, l := range w.launches {
		i := slices.IndexFunc(list, func(p *report.Profile) bool { return p.Kernel == l.Profile.Kernel })
		if i < 0 {
			i, list = len(list), append(list, &report.Profile{Kernel: l.Profile.Kernel})
		}
		list[i].Merge(l.Profile)
	}
	return list
}
