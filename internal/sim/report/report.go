package report

import (
	"fmt"
	"strings"
)

// A Kind says what went wrong, in the words that open the report.
type Kind string

// After these the program goes on.
const (
	DataRace          Kind = "data race"
	UninitializedRead Kind = "uninitialized read"
	MissingWait       Kind = "missing wait"  // for a bulk copy or a wgmma
	MissingFence      Kind = "missing fence" // before one
)

// These end the launch.
const (
	BarrierDivergence  Kind = "barrier divergence"
	OutOfBounds        Kind = "out of bounds"
	Misaligned         Kind = "misaligned address"
	UseAfterFree       Kind = "use after free"
	WarpMask           Kind = "warp mask"
	Deadlock           Kind = "deadlock"
	IllegalAccess      Kind = "illegal access" // memory that exists, but not for this use
	IllegalInstruction Kind = "illegal instruction"
	StackOverflow      Kind = "stack overflow"
	Trap               Kind = "trap"
	AssertionFailed    Kind = "assertion failed"
	OverBudget         Kind = "instruction budget exceeded"
)

// A Report is one finding of the checkers. It is also the error of a launch
// that could not finish.
type Report struct {
	Kind     Kind
	Kernel   string // empty for a race between two calls
	Pos      string // the call's position, if known
	Variable string // with the element: "s[3][4]"
	Summary  string // the rest of the first line
	Parties  []Party
	Hint     string
}

// A Party is one side of a report: who did what, and where.
type Party struct {
	Place Place  // the zero Place for a copy
	Call  string // in a race between two calls, this one's position
	Text  string // "thread 3 of block 0 reads s[3]"
}

// Error returns the report, on several lines.
func (r *Report) Error() string {
	var b strings.Builder
	b.WriteString(string(r.Kind))
	if r.Kernel != "" {
		b.WriteString(" in kernel " + r.Kernel)
	}
	if r.Summary != "" {
		b.WriteString(": " + r.Summary)
	}
	for _, p := range r.Parties {
		b.WriteString("\n  ")
		switch {
		case p.Call != "":
			b.WriteString(p.Call + ": ")
		case p.Place != Place{}:
			b.WriteString(p.Place.String() + ": ")
		}
		b.WriteString(p.Text)
	}
	if r.Pos != "" {
		fmt.Fprintf(&b, "\n  %s: launched here", r.Pos)
	}
	if r.Hint != "" {
		b.WriteString("\n  hint: " + r.Hint)
	}
	return b.String()
}

// Key is equal for reports of the same kind about the same source lines. Whoever
// prints the reports of many launches prints each key once.
func (r *Report) Key() string {
	lines := make([]string, len(r.Parties))
	for i, p := range r.Parties {
		if p.Place.File == Unnamed { // only the kernel tells such texts apart
			p.Place.File = r.Kernel
		}
		lines[i] = fmt.Sprintf("%s:%d %s", p.Place.File, p.Place.Line, p.Call)
	}
	if len(lines) == 2 && lines[0] > lines[1] {
		lines[0], lines[1] = lines[1], lines[0]
	}
	return fmt.Sprint(r.Kind, lines)
}
