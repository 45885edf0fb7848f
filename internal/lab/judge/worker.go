package judge

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"sync"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/internal/host"
	"github.com/gpurepl/gpurepl/internal/session"
	"github.com/gpurepl/gpurepl/internal/sim/report"
	"github.com/gpurepl/gpurepl/internal/system/child"
)

// A worker is the child's side of Run.
type worker struct {
	job            Job
	session        *session.Session
	stdout, stderr *output
	source         *checked // the submission
	entries        []string
	besideProblem  *Problem // of files that were left out of it

	sending sync.Mutex
	parent  *child.Parent[Job, event]
}

// Serve does a job and exits, if Run started this process. Otherwise it returns at once.
func Serve() {
	parent := child.Join[Job, event](role)
	if parent == nil {
		return
	}
	parent.Receive(func(job Job) {
		w := &worker{job: job, parent: parent}
		go func() { w.stop(w.work(context.Background())) }()
	})
	os.Exit(1) // the parent has gone
}

func (w *worker) send(e event) {
	w.sending.Lock()
	defer w.sending.Unlock()
	w.parent.Send(e)
}

// stop ends the process, from any goroutine.
func (w *worker) stop(problem *Problem) {
	if w.sending.Lock(); w.parent == nil {
		stopAlone(problem)
	}
	if problem != nil {
		w.parent.Send(event{Stopped: problem})
	}
	os.Exit(0)
}

func broken(err error) *Problem {
	return &Problem{BrokenLab, "the lab is at fault: " + session.Describe(err)}
}

func (w *worker) work(ctx context.Context) *Problem {
	options := gpurt.Options{Device: w.job.Device, PrintLimit: 4 << 20}
	if w.job.Task != Time {
		options.Device = "sim"
		w.limitMemory()
	}
	w.stdout, w.stderr = newOutput(w), newOutput(w)
	var err error
	w.session, err = session.New(session.Config{Stdout: w.stdout, Stderr: w.stderr, GPU: options})
	if err != nil {
		return broken(err)
	}
	for _, path := range w.job.Imports {
		if !w.allows(path) {
			return broken(fmt.Errorf("cannot allow %q: there is no such built-in package", path))
		}
	}
	submission, checks, problem := w.load()
	if problem != nil {
		return problem
	}
	suite, err := w.plan(ctx, checks)
	if err != nil {
		return broken(err)
	}
	if w.job.Task != Time {
		w.send(event{Planned: suite.planned, Files: w.fileNames(), Entries: w.entries})
	}
	if w.job.Task == List {
		return nil
	}
	if _, err := w.session.Call(ctx, submission.Func("init")); err != nil {
		return &Problem{Fault, session.Describe(err)}
	}
	if w.job.Task == Time {
		return w.time(ctx, suite.benchmark)
	}
	w.judge(ctx, suite)
	return nil
}

// judge runs the cases, and tells the parent of each.
func (w *worker) judge(ctx context.Context, suite *Suite) {
	drawn := w.job.Pictures == NoPictures
	for i, outcome := range suite.planned {
		body := suite.bodies[i]
		c := w.run(ctx, body, i, mode{})
		outcome.Output = w.takeOutput()
		if unlucky, output := w.otherSchedules(ctx, c, body, i); unlucky != nil {
			c, outcome.Output = unlucky, output
		}
		outcome.Problem, outcome.Schedule = c.problem, c.watch.schedule
		for _, b := range c.budgets {
			outcome.Budgets = append(outcome.Budgets, b.line)
		}
		firstFailure := !drawn && w.job.Case == 0 && c.problem != nil
		if firstFailure || w.job.Pictures == OneCase && i == max(w.job.Case-1, 0) {
			w.illustrate(ctx, &outcome, c, body, i)
			drawn = drawn || firstFailure
		}
		w.checkMemory()
		w.send(event{Outcome: &outcome})
	}
}

var luck = [...]string{
	report.Reversed: `
This case passed with threads run from first to last, and fails in the opposite order.
A GPU promises neither. An atomic keeps an update whole, but does not say who goes first.`,
	report.Interleaved: `
This case passed with one warp run at a time, and fails when several take turns, as on a GPU.
Each atomic is whole, but another thread can come between two of them: a load and a store are not one update.`,
}

// otherSchedules returns a run of a case that fails although the first passed, with its output.
// Budgets are left to the first, since what waits for another thread costs more in some orders.
func (w *worker) otherSchedules(ctx context.Context, first *Case, body func(*Case), number int) (*Case, string) {
	if !w.job.Strict || first.problem != nil || !first.watch.usedAtomics() {
		return nil, ""
	}
	for _, schedule := range []report.Schedule{report.Reversed, report.Interleaved} {
		c := w.run(ctx, body, number, mode{schedule: schedule})
		if output := w.takeOutput(); c.problem != nil && c.problem.Kind != OverBudget {
			c.problem.Text += luck[schedule]
			return c, output
		}
	}
	return nil, ""
}

func (w *worker) fileNames() (names []string) {
	for _, file := range w.source.files {
		names = append(names, w.session.Program.Fset.File(file.Pos()).Name())
	}
	return names
}

func (w *worker) takeOutput() string { return w.stdout.take() + w.stderr.take() }

// plan collects the cases before any of the submission has run. The hidden ones come last, so
// that nothing learned from them can be printed in a case that the student sees.
func (w *worker) plan(ctx context.Context, checks *ssa.Package) (*Suite, error) {
	suite := &Suite{random: rand.New(rand.NewPCG(w.job.Seed, 0))}
	if _, err := w.session.Call(ctx, checks.Func("init")); err != nil {
		return nil, err
	}
	for _, name := range []string{"cases", "hidden"} {
		fn := checks.Func(name)
		if fn == nil {
			continue
		}
		if params := fn.Signature.Params(); params.Len() != 1 || params.At(0).Type().String() != "*lab.Suite" {
			return nil, fmt.Errorf("%s must be func %[1]s(s *lab.Suite)", name)
		}
		suite.hiding = name == "hidden"
		if _, err := w.session.Call(ctx, fn, reflect.ValueOf(suite)); err != nil {
			return nil, err
		}
	}
	if !slices.ContainsFunc(suite.planned, func(o Outcome) bool { return !o.Hidden }) {
		return nil, errors.New("check.go must have a func cases(s *lab.Suite) that adds a case")
	}
	return suite, nil
}

func (w *worker) run(ctx context.Context, body func(*Case), number int, how mode) *Case {
	c := &Case{worker: w, random: rand.New(rand.NewPCG(w.job.Seed, uint64(number)+1)), tolerance: 1e-6}
	c.watch.mode = how
	err := w.session.Machine.Do(ctx, func() {
		body(c)
		c.conclude()
	})
	err = errors.Join(err, w.session.GPU.Finish())
	if _, ended := errors.AsType[*host.Exit](err); err != nil && !ended && c.problem == nil {
		c.problem = &Problem{Fault, session.Describe(err)}
	}
	if c.problem != nil && c.problem.Kind == BrokenLab {
		w.stop(c.problem)
	}
	return c
}

func (w *worker) time(ctx context.Context, benchmark func(*Case)) *Problem {
	if benchmark == nil {
		return nil
	}
	if err := w.session.GPU.Open(); err != nil {
		return &Problem{Fault, err.Error()}
	}
	c := w.run(ctx, benchmark, 0, mode{})
	w.send(event{Time: c.time, Device: w.session.GPU.Current().Name()})
	return c.problem
}
