// Package gpu declares the error type of the public package gpu, which the runtime below that
// package must make and recognise. It has the same name so that the type prints as *gpu.Error.
package gpu

import (
	"fmt"
	"go/token"
	"slices"
	"strings"

	"github.com/gpurepl/gpurepl/internal/gpurt/words"
)

// An Error is a failed operation or the fault of a kernel.
type Error struct {
	pos  token.Position // of the call that failed; a fault has its places in err
	op   string         // that call
	err  error
	more []*Error // what else surfaced at the same wait
}

// CallError returns the error of the program's call of op. The place may be unknown.
func CallError(pos token.Position, op string, err error) *Error {
	return &Error{pos: pos, op: op, err: err}
}

// Fault returns an error whose text says where it happened.
func Fault(err error) *Error { return &Error{err: err} }

// Error names the cause and its place: for a fault the kernel, its line, the thread and the
// launch, and for anything else the call that failed.
func (e *Error) Error() string {
	const shown = 3
	var b strings.Builder
	if e.pos.IsValid() {
		fmt.Fprintf(&b, "%v: ", e.pos)
	}
	if e.op != "" {
		fmt.Fprintf(&b, "gpu: %s: ", e.op)
	}
	b.WriteString(e.err.Error())
	for _, other := range e.more[:min(len(e.more), shown)] {
		fmt.Fprintf(&b, "\nalso: %v", other)
	}
	if n := len(e.more) - shown; n > 0 {
		fmt.Fprintf(&b, "\nand %s failed", words.Count(n, "more launch", "more launches"))
	}
	return b.String()
}

// Unwrap returns the driver's error, if there is one.
func (e *Error) Unwrap() error { return e.err }

// Join returns the errors that are not nil as one *Error, or nil.
func Join(list []*Error) error {
	list = slices.DeleteFunc(list, func(e *Error) bool { return e == nil })
	if len(list) == 0 {
		return nil
	}
	first := *list[0]
	first.more = slices.Concat(first.more, list[1:])
	return &first
}
