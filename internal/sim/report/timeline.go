package report

import (
	"fmt"
	"strings"
)

// A Timeline lists launches and copies in the order of their calls, and says
// which of them a GPU would be free to run at the same time.
type Timeline struct {
	Work    []Work
	Dropped int // calls past the first MaxWork
}

// MaxWork is the number of calls that a Timeline holds.
const MaxWork = 1000

// Work is one launch or copy.
type Work struct {
	Name, Pos string
	Kernel    bool  // a launch, not a copy
	Stream    int   // numbered from 1 in order of creation; 0 is a default stream
	Overlaps  []int // the indices of the work that is ordered neither before nor after this
	// Waited says that since the call before, the host has waited for a launch, or for a copy to itself.
	Waited           bool
	ToDevice, ToHost int // the bytes of a copy from or to the host
}

// String lists the work that could overlap.
func (t *Timeline) String() string {
	const shown = 8 // overlaps in a row
	var b strings.Builder
	for i, w := range t.Work {
		if len(w.Overlaps) == 0 {
			continue
		}
		fmt.Fprintf(&b, "  #%d %s", i+1, w.Name)
		if w.Pos != "" {
			fmt.Fprintf(&b, " (%s)", w.Pos)
		}
		fmt.Fprintf(&b, " on %s, with", StreamName(w.Stream))
		for _, j := range w.Overlaps[:min(shown, len(w.Overlaps))] {
			fmt.Fprintf(&b, " #%d", j+1)
		}
		if more := len(w.Overlaps) - shown; more > 0 {
			fmt.Fprintf(&b, " and %d more", more)
		}
		b.WriteByte('\n')
	}
	text := "streams: no work could overlap; each call is ordered after the one before\n"
	if b.Len() > 0 {
		text = "streams: this work could overlap\n" + b.String()
	}
	if t.Dropped > 0 {
		text += fmt.Sprintf("  (%d later calls are left out)\n", t.Dropped)
	}
	return text
}

// StreamName words a stream's number.
func StreamName(n int) string {
	if n == 0 {
		return "the default stream"
	}
	return fmt.Sprintf("stream %d", n)
}
