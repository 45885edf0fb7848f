package kernel

import (
	"cmp"
	"fmt"
	"go/token"

	"github.com/gpurepl/gpurepl/internal/kernel/status"
)

// FaultKind is a reason for which a thread ends early.
type FaultKind uint8

// The kinds of fault. The comments say what a Fault's X and Y hold.
const (
	Index         FaultKind = iota // s[X] with length Y
	SliceLen                       // s[:X] with length Y
	SliceCap                       // s[:X] with capacity Y
	SliceOrder                     // s[X:Y]
	Slice3Len                      // s[::X] with length Y
	Slice3Cap                      // s[::X] with capacity Y
	Slice3Max                      // s[:X:Y]
	Slice3Order                    // s[X:Y:]
	SliceToArray                   // a slice of length Y converted to an array of length X
	NilPointer                     // nothing
	DivideByZero                   // nothing
	NegativeShift                  // nothing
	StackOverflow                  // the depth X that was allowed
	Panic                          // a string at offset X of Code.Strings, of length Y
	Printed                        // a panic, whose value is the thread's last record in the output
	Worded                         // the two numbers of the site's Format
)

// A FaultSite is one check in a kernel.
type FaultSite struct {
	Kind     FaultKind
	Pos      token.Position // the innermost place in the script
	Unsigned bool           // X has an unsigned type
	Format   string         // of a Worded site
}

// boundsText has Go's words for a failed bounds check: for any X, then for a negative one.
var boundsText = map[FaultKind][2]string{
	Index:       {"index out of range [%d] with length %d", "index out of range [%d]"},
	SliceLen:    {"slice bounds out of range [:%d] with length %d", "slice bounds out of range [:%d]"},
	SliceCap:    {"slice bounds out of range [:%d] with capacity %d", "slice bounds out of range [:%d]"},
	SliceOrder:  {"slice bounds out of range [%d:%d]", "slice bounds out of range [%d:]"},
	Slice3Len:   {"slice bounds out of range [::%d] with length %d", "slice bounds out of range [::%d]"},
	Slice3Cap:   {"slice bounds out of range [::%d] with capacity %d", "slice bounds out of range [::%d]"},
	Slice3Max:   {"slice bounds out of range [:%d:%d]", "slice bounds out of range [:%d:]"},
	Slice3Order: {"slice bounds out of range [%d:%d:]", "slice bounds out of range [%d::]"},
}

// Message returns what Go prints after "panic: " for the same fault.
func (c *Code) Message(f status.Fault) string {
	const prefix = "runtime error: "
	site := c.Faults[f.Site]
	switch site.Kind {
	case SliceToArray:
		return prefix + fmt.Sprintf("cannot convert slice with length %d to array or pointer to array with length %d",
			f.Y, f.X)
	case NilPointer:
		return prefix + "invalid memory address or nil pointer dereference"
	case DivideByZero:
		return prefix + "integer divide by zero"
	case NegativeShift:
		return prefix + "negative shift amount"
	case StackOverflow:
		return fmt.Sprintf("stack overflow: recursion deeper than %d calls", f.X)
	case Worded:
		return prefix + fmt.Sprintf(site.Format, f.X, f.Y)
	case Printed:
		return "a panic, whose value did not fit in the launch's output (see --print-limit)"
	case Panic:
		return c.Strings[f.X:][:f.Y]
	}
	text := boundsText[site.Kind]
	switch {
	case site.Unsigned:
		return prefix + fmt.Sprintf(text[0], uint64(f.X), f.Y)
	case f.X < 0:
		return prefix + fmt.Sprintf(text[1], f.X)
	default:
		return prefix + fmt.Sprintf(text[0], f.X, f.Y)
	}
}

// RemainingChecks describes the checks that the code makes at run time, one line each.
func (c *Code) RemainingChecks() []string {
	names := map[FaultKind]string{
		Index: "index", SliceToArray: "slice to array", NilPointer: "nil pointer", DivideByZero: "division by zero",
		NegativeShift: "negative shift", StackOverflow: "depth of recursion", Panic: "panic", Printed: "panic",
		Worded: "size or capacity",
	}
	lines := make([]string, len(c.Checks))
	for i, site := range c.Checks {
		lines[i] = fmt.Sprintf("%v: %s", c.Faults[site].Pos, cmp.Or(names[c.Faults[site].Kind], "slice bounds"))
	}
	return lines
}
