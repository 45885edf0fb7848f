package judge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/internal/session"
	"github.com/gpurepl/gpurepl/internal/session/debug"
	"github.com/gpurepl/gpurepl/internal/sim/report"
)

// Debug runs one of a job's cases, counted from 0, in this process and under the debugger.
// It returns the case's problem, or nil for a pass, or debug.ErrQuit.
func Debug(ctx context.Context, job Job, number int, schedule report.Schedule) (problem *Problem, err error) {
	w := &worker{job: job}
	w.stdout, w.stderr = newOutput(w), newOutput(w)
	w.session, err = session.New(session.Config{Stdout: os.Stdout, Stderr: os.Stderr, GPU: gpurt.Options{Device: "sim"}})
	if err != nil {
		return nil, err
	}
	submission, checks, problem := w.load()
	if problem != nil {
		return nil, problem
	}
	suite, err := w.plan(ctx, checks)
	if err != nil {
		return nil, broken(err)
	}
	config := debug.Config{File: job.Submission[0].Name, Source: func(name string) string {
		if i := slices.IndexFunc(job.Submission, func(f File) bool { return f.Name == name }); i >= 0 {
			return string(job.Submission[i].Text)
		}
		return ""
	}}
	err = debug.InTerminal(ctx, w.session, config, func(ctx context.Context) error {
		if _, err := w.session.Call(ctx, submission.Func("init")); err != nil {
			return errors.New(session.Describe(err))
		}
		defer context.AfterFunc(ctx, w.session.GPU.Interrupt)()
		problem = w.run(ctx, suite.bodies[number], number, mode{schedule: schedule}).problem
		return nil
	})
	w.session.Flush()
	return problem, err
}

// stopAlone is stop for a worker that has no parent.
func stopAlone(problem *Problem) {
	fmt.Fprintln(os.Stderr, cmp.Or(problem, new(Problem)).Text)
	os.Exit(1)
}
