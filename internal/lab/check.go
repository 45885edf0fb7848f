package lab

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/gpurepl/gpurepl/internal/lab/judge"
	"github.com/gpurepl/gpurepl/internal/lab/picture"
)

// NewSeed returns a random seed that is short enough to type.
func NewSeed() uint64 { return rand.Uint64N(1_000_000) }

// CheckOptions are the settings of a check.
type CheckOptions struct {
	Seed func() uint64
	GPU  string // the device on which to time a pass, if any
}

// work returns kernel.go and, if the format has them, the Go files beside it.
func (w *Workspace) work() ([]judge.File, error) {
	dir, names := os.DirFS(w.Dir), []string{workFile}
	if w.Lab.Format >= strictFormat {
		others, err := otherSources(dir, ".")
		if err != nil {
			return nil, fmt.Errorf("%s: %w", w.Dir, err)
		}
		names = append(names, others...)
	}
	var files []judge.File
	for i, name := range names {
		text, err := readFile(dir, name)
		switch {
		case err == nil:
			files = append(files, judge.File{Name: w.path(name), Text: text})
		case i > 0: // if it was needed, the check says what is undefined
		case errors.Is(err, fs.ErrNotExist):
			return nil, fmt.Errorf("%s is missing; gpurepl lab start writes the starter again", w.path(workFile))
		default:
			return nil, err
		}
	}
	return files, nil
}

// judge runs all cases, and draws the one of that number, or as pictures says.
func (w *Workspace) judge(
	ctx context.Context, seed uint64, pictures judge.Pictures, number int,
) ([]judge.File, *judge.Verdict, error) {
	work, err := w.work()
	if err != nil {
		return work, nil, err
	}
	job := w.Lab.job(work, seed, checkFile, hiddenFile)
	job.Pictures, job.Case = pictures, number
	verdict, err := judge.Run(ctx, job)
	return work, verdict, err
}

// Check judges the student's work, writes a report and records the progress.
func (w *Workspace) Check(ctx context.Context, out io.Writer, options CheckOptions) (passed bool, err error) {
	seed := options.Seed()
	work, verdict, err := w.judge(ctx, seed, judge.FirstFailure, 0)
	if err != nil {
		return false, err
	}
	passed = verdict.Problem() == nil
	warning := w.Lab.updateProgress(func(p *progress) {
		if p.Checks, p.Passed, p.FailedSeed = p.Checks+1, p.Passed || passed, &seed; passed {
			p.FailedSeed = nil
		}
	})
	text := fmt.Sprintf("%s: %s (seed %d)\n%s\n", w.Lab.Name, w.Lab.Title, seed, describe(verdict))
	if len(work) > 1 && len(verdict.Files) > 0 {
		text += "judged: " + strings.Join(verdict.Files, ", ") + "\n"
	}
	if passed {
		if options.GPU != "" {
			text += w.Lab.compareTimes(ctx, work, options.GPU) + "\n"
		}
		text += "PASS" + w.whatNext() + "\n"
	} else {
		text += fmt.Sprintf("FAIL: %s\n  a hint:     %s\n", verdict.Problem().Kind, w.command("hint"))
		if len(shownCase(verdict).Launch) > 0 {
			text += fmt.Sprintf("  a picture:  %s --seed %d\n", w.command("picture"), seed)
		}
	}
	_, err = io.WriteString(out, printable(text+warning))
	return passed, err
}

func (w *Workspace) whatNext() string {
	if !w.Lab.builtIn {
		return ""
	}
	list, _ := List() // Check has warned of unreadable progress
	i := slices.IndexFunc(list, func(l Listing) bool { return l.Name == w.Lab.Name })
	if next := Next(slices.Concat(list[i+1:], list[:i])); next != "" {
		return ". Next: gpurepl lab start " + next
	}
	return ", and that was the last lab of the course. Go and make something fast."
}

// compareTimes times the lab's benchmark for a submission and for the reference solution.
func (l *Lab) compareTimes(ctx context.Context, submission []judge.File, device string) string {
	measure := func(f []judge.File) (*judge.Verdict, error) {
		job := l.job(f, 1, checkFile)
		job.Task, job.Device = judge.Time, device
		v, err := judge.Run(ctx, job)
		if err == nil && v.Stopped != nil {
			err = v.Stopped
		}
		return v, err
	}
	own, err := measure(submission)
	switch {
	case err != nil:
		return fmt.Sprintf("not timed on %s: %v", device, err)
	case own.Time == 0:
		return "this lab has nothing large enough to time"
	}
	text := fmt.Sprintf("on %s: yours takes %v", own.Device, own.Time.Round(100*time.Nanosecond))
	if !l.has(solutionFile) {
		return text
	}
	reference, err := measure(l.version(solutionFile))
	if err != nil {
		return fmt.Sprintf("%s; the reference was not timed: %v", text, err)
	}
	return fmt.Sprintf("%s and the reference %v: %.2f times as long", text, reference.Time.Round(100*time.Nanosecond),
		float64(own.Time)/float64(reference.Time))
}

// Watch checks the work now and after each change, until ctx is done. It returns the last result.
func (w *Workspace) Watch(ctx context.Context, out io.Writer, options CheckOptions) (passed bool, err error) {
	var checked, previous []judge.File
	for ticks := time.Tick(150 * time.Millisecond); ; {
		// Editors save in several steps, so the text must be there and hold still for one tick.
		work, err := w.work()
		if err != nil && checked == nil {
			return false, err
		}
		if err == nil && (checked == nil || reflect.DeepEqual(work, previous) && !reflect.DeepEqual(work, checked)) {
			checked = work
			result, err := w.Check(ctx, out, options)
			if ctx.Err() != nil {
				return false, nil
			} else if err != nil {
				return false, err
			}
			passed = result
			if _, err := fmt.Fprintf(out, "\n--- watching %s; Ctrl-C stops ---\n\n", work[0].Name); err != nil {
				return false, err
			}
		}
		previous = work
		select {
		case <-ctx.Done():
			return passed, nil
		case <-ticks:
		}
	}
}

const figuresInTerminal = 2

// Picture runs the cases and draws one: that of the given number, from 1, or with 0 the first that fails.
// It returns the drawing for a terminal, and writes the whole to htmlFile unless that is "".
func (w *Workspace) Picture(ctx context.Context, seed uint64, number int, htmlFile string) (string, error) {
	_, verdict, err := w.judge(ctx, seed, judge.OneCase, number)
	if err != nil {
		return "", err
	}
	shown := shownCase(verdict)
	if n := len(verdict.Cases); n > 0 && number != 0 {
		if number < 0 || number > n {
			return "", fmt.Errorf("there is no case %d: they are numbered from 1 to %d", number, n)
		}
		shown = verdict.Cases[number-1]
	}
	page := picture.Page{Title: fmt.Sprintf("%s, %s (seed %d)", w.Lab.Name, shown.Name, seed), Output: shown.Output,
		Figures: shown.Figures, Launches: shown.Launch}
	if shown.Problem != nil {
		page.Problem = shown.Problem.Text
	}
	if len(page.Launches) == 0 {
		return "", errors.New(printable(strings.TrimSpace("there is nothing to draw, since no kernel ran\n" + page.Problem)))
	}
	if htmlFile != "" {
		var html bytes.Buffer
		if err := page.Write(&html); err != nil {
			return "", err
		}
		return "wrote " + htmlFile + "\n", os.WriteFile(htmlFile, html.Bytes(), 0o666)
	}
	text := page.Title + "\n"
	for _, figure := range page.Figures[:min(len(page.Figures), figuresInTerminal)] {
		text += "\n" + figure.Text()
	}
	for _, launch := range page.Launches {
		text += "\n" + launch.Text()
	}
	return printable(text), nil
}
