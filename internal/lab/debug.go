package lab

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/gpurepl/gpurepl/internal/lab/judge"
	"github.com/gpurepl/gpurepl/internal/session/debug"
)

// Debug runs a case under the debugger: the one with a number, from 1, or else the first that fails.
// It reports whether the case passed, or the student quit before its end.
func (w *Workspace) Debug(ctx context.Context, out io.Writer, seed uint64, number int) (ok bool, err error) {
	work, verdict, err := w.judge(ctx, seed, judge.NoPictures, 0)
	if err != nil {
		return false, err
	}
	cases := slices.DeleteFunc(slices.Clone(verdict.Cases), func(o judge.Outcome) bool { return o.Hidden })
	switch {
	case len(cases) == 0:
		return false, errors.New(printable("there is nothing to debug yet\n" + verdict.Problem().Text))
	case number < 0 || number > len(cases):
		return false, fmt.Errorf("there is no case %d: they are numbered from 1 to %d", number, len(cases))
	case number == 0:
		number = 1 + max(slices.IndexFunc(cases, func(o judge.Outcome) bool { return o.Problem != nil }), 0)
	}
	shown := cases[number-1]
	text := fmt.Sprintf("%s, case %d: %s (seed %d)\n", w.Lab.Name, number, shown.Name, seed)
	if shown.Problem != nil {
		text += indent(shown.Problem.Text + "\n")
	}
	if _, err := io.WriteString(out, printable(text)); err != nil {
		return false, err
	}
	problem, err := judge.Debug(ctx, w.Lab.job(work, seed, checkFile), number-1, shown.Schedule)
	switch {
	case errors.Is(err, debug.ErrQuit):
		return true, nil
	case err != nil:
		return false, errors.New(printable(err.Error()))
	case problem != nil:
		_, err = fmt.Fprintf(out, "the case fails: %s\n", problem.Kind)
	default:
		_, err = fmt.Fprintln(out, "the case passes")
	}
	return problem == nil, err
}

// FailedSeed returns the seed of the last check, if that failed, and otherwise a new one.
func (w *Workspace) FailedSeed() uint64 {
	saved, _ := loadProgress() // checks report a damaged file
	if seed := saved.Labs[w.Lab.progressKey()].FailedSeed; seed != nil {
		return *seed
	}
	return NewSeed()
}
