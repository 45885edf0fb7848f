// Package judge runs one submission against a lab's cases, in a process of its own:
//
//	internal/lab -> Run -> child process: Serve -> internal/session -> simulator
//	             <- Verdict <- one event a line <-
//
// The child is given the submission and the cases, never the reference solution. It reports what
// happened in each case; scores are worked out by the parent. A lab's check.go imports the
// declarations of suite.go, case.go and measure.go as package "lab".
package judge

import (
	"slices"
	"time"

	"github.com/gpurepl/gpurepl/internal/lab/picture"
	"github.com/gpurepl/gpurepl/internal/sim/report"
)

// A File is Go source, with its name in messages.
type File struct {
	Name string
	Text []byte
}

// Limits bound one submission. They are part of a lab's manifest.
type Limits struct {
	Instructions int64 `json:"instructions,omitempty"` // warp instructions of one launch
	Seconds      int   `json:"seconds,omitempty"`      // wall time of all cases together
	MemoryMiB    int   `json:"memoryMiB,omitempty"`
	OutputKiB    int   `json:"outputKiB,omitempty"`
}

// A Task says what a Job is for.
type Task int

// The tasks.
const (
	Check Task = iota // run the cases on the simulator
	List              // only name the cases
	Time              // run the benchmark on Job.Device
)

// Pictures says which case is drawn.
type Pictures int

// The choices.
const (
	NoPictures Pictures = iota
	FirstFailure
	// OneCase draws Job.Case, or without one the first case that fails, or else the first.
	OneCase
)

// A Job is all that the child process knows.
type Job struct {
	Task       Task
	Strict     bool   // judge by the rules of format 2
	Submission []File // the work file, then any Go files that lie beside it
	Starter    []File // its declarations are the contract between the submission and the checks
	Checks     []File
	Imports    []string // what the submission may import
	Limits     Limits
	Seed       uint64
	Pictures   Pictures
	Case       int // for OneCase, from 1
	Device     string
}

// A Kind is a reason to fail. Besides these, each kind of the simulator's reports is one.
type Kind string

// The kinds.
const (
	NoSubmission Kind = "no submission"
	Ambiguous    Kind = "ambiguous submission"
	EmptyFile    Kind = "empty file"
	NotCompiled  Kind = "does not compile"
	NotAllowed   Kind = "not allowed"
	WrongAnswer  Kind = "wrong answer"
	OverBudget   Kind = "budget not met"
	OnHost       Kind = "computed on the host"
	Fault        Kind = "fault"
	TimeLimit    Kind = "time limit"
	MemoryLimit  Kind = "memory limit"
	OutputLimit  Kind = "output limit"
	LaunchLimit  Kind = "too many launches"
	Crash        Kind = "crash"
	BrokenLab    Kind = "broken lab" // the instructor's mistake, not the student's
)

// A Problem is why a case failed.
type Problem struct {
	Kind Kind
	Text string
}

func (p *Problem) Error() string { return p.Text }

// An Outcome is how one case went.
type Outcome struct {
	Name    string
	Points  float64
	Hidden  bool
	Problem *Problem         // nil for a pass
	Budgets []string         // each with what was used
	Output  string           // the start of what the submission printed
	Launch  []picture.Launch // with Job.Pictures
	Figures []picture.Figure // likewise; the first shows the problem

	Schedule report.Schedule // under which the problem came up
}

// A Verdict is how a Job went.
type Verdict struct {
	// Stopped is what ended the run early. The cases that it kept from finishing have it as their
	// Problem; if the submission could not be loaded, there are no cases.
	Stopped *Problem
	Cases   []Outcome
	Files   []string      // of the submission, that were judged
	Entries []string      // the starter's functions and texts that the checks use
	Time    time.Duration // of the benchmark; 0 if the lab has none
	Device  string        // that it ran on
}

// Problem returns the first reason to fail, or nil for a pass.
func (v *Verdict) Problem() *Problem {
	if i := slices.IndexFunc(v.Cases, func(o Outcome) bool { return o.Problem != nil }); i >= 0 {
		return v.Cases[i].Problem
	}
	return v.Stopped
}

// An event is one line from the child.
type event struct {
	Planned        []Outcome
	Files, Entries []string
	Outcome        *Outcome
	Stopped        *Problem
	Time           time.Duration
	Device         string
}
