package lab

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/gpurepl/gpurepl/internal/lab/handin"
	"github.com/gpurepl/gpurepl/internal/lab/judge"
)

// A Grade is how a submission did in all of a lab's cases.
type Grade struct {
	Name     string   // of the submission
	ID, Late string   // if the export has them
	Paths    []string // of the files that were judged, within the submission
	Notes    []string // on how they were chosen
	Seed     uint64
	judge.Verdict
}

// Score returns the points that were earned, and those that could have been.
func (g *Grade) Score() (score, most float64) {
	for _, o := range g.Cases {
		if most += o.Points; o.Problem == nil {
			score += o.Points
		}
	}
	return score, most
}

// verify returns the lab's cases, as they are before they run. A lab that has its solution must pass them.
func (l *Lab) verify(ctx context.Context, seed uint64) (*judge.Verdict, error) {
	if l.has(solutionFile) {
		v, err := judge.Run(ctx, l.job(l.version(solutionFile), seed, checkFile, hiddenFile))
		if err != nil {
			return nil, err
		}
		if v.Problem() != nil {
			return nil, fmt.Errorf("the lab's own solution fails with seed %d:\n%s", seed, describe(v))
		}
	}
	job := l.job(l.version(starterFile), seed, checkFile, hiddenFile)
	job.Task = judge.List
	v, err := judge.Run(ctx, job)
	if err != nil {
		return nil, err
	}
	if v.Stopped != nil {
		return nil, fmt.Errorf("the lab's cases cannot be listed: %w", v.Stopped)
	}
	return v, nil
}

// GradeAll grades submissions, as many at a time as there are jobs. After each it calls done
// with the number so far. Every one meets the same inputs.
func (l *Lab) GradeAll(
	ctx context.Context, submissions []*handin.Submission, seed uint64, jobs int, done func(int),
) ([]*Grade, error) {
	plan, err := l.verify(ctx, seed)
	if err != nil {
		return nil, err
	}
	sought := l.sought(plan.Entries)
	grades := make([]*Grade, len(submissions))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(jobs)
	var mu sync.Mutex
	finished := 0
	for i, s := range submissions {
		group.Go(func() (err error) {
			if grades[i], err = l.grade(ctx, s, sought, seed, plan.Cases); err != nil {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			finished++
			done(finished)
			return nil
		})
	}
	return grades, group.Wait()
}

// sought describes the lab to the search for its work.
func (l *Lab) sought(entries []string) handin.Lab {
	sought := handin.Lab{Name: l.Name, Entries: entries, Starter: map[string][]byte{}, Record: recordFile}
	for _, other := range Course() {
		sought.Others = append(sought.Others, other.Name)
	}
	for _, name := range l.starters {
		sought.Starter[path.Base(name)] = l.files[name]
	}
	return sought
}

func (l *Lab) grade(
	ctx context.Context, s *handin.Submission, sought handin.Lab, seed uint64, cases []judge.Outcome,
) (*Grade, error) {
	files, notes, err := s.Work(sought)
	g := &Grade{Name: s.Name, ID: s.ID, Late: s.Late, Notes: notes, Seed: seed}
	switch {
	case errors.Is(err, handin.ErrAmbiguous):
		g.Stopped = &judge.Problem{Kind: judge.Ambiguous, Text: err.Error()}
	case err != nil:
		g.Stopped = &judge.Problem{Kind: judge.NoSubmission, Text: err.Error()}
	default:
		if err := l.judgeFiles(ctx, g, files); ctx.Err() != nil {
			return nil, context.Cause(ctx)
		} else if err != nil { // the lab works for others, so the rest of the class goes on
			g.Stopped = &judge.Problem{Kind: judge.Crash, Text: err.Error()}
		}
	}
	if len(g.Cases) == 0 {
		g.Cases = slices.Clone(cases)
		for i := range g.Cases {
			g.Cases[i].Problem = g.Stopped
		}
	}
	return g, nil
}

func (l *Lab) judgeFiles(ctx context.Context, g *Grade, files []*handin.File) error {
	if l.Format == firstFormat {
		files = files[:1]
	}
	work := []judge.File{{Name: workFile, Text: files[0].Text}}
	for _, f := range files[1:min(len(files), maxFiles)] {
		if f.Name == workFile {
			work[0].Name = files[0].Name
		}
		work = append(work, judge.File{Name: f.Name, Text: f.Text})
	}
	g.Paths = []string{files[0].Path}
	v, err := judge.Run(ctx, l.job(work, g.Seed, checkFile, hiddenFile))
	if err != nil {
		return err
	}
	g.Verdict = *v
	for _, f := range files[1:] {
		if slices.Contains(v.Files, f.Name) {
			g.Paths = append(g.Paths, f.Path)
		} else if len(v.Files) > 0 {
			g.Notes = append(g.Notes, "not part of the program: "+f.Path)
		}
	}
	return nil
}
