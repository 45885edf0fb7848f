// Package bug tells a fault in gpurepl itself from a fault in the user's program.
package bug

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
)

// TracebackVariable names the environment variable that, when set, adds our stack to the message of an Error.
const TracebackVariable = "GPUREPL_TRACEBACK"

// An Error is a fault of ours.
type Error struct {
	Where string // such as "the kernel compiler"
	Cause error
	Stack []byte
}

// New returns the Error for cause, with the caller's stack. The cause is an error, or what recover returned:
// in a deferred function the stack still shows the place of the panic. A cause that is already an Error is kept.
func New(where string, cause any) *Error {
	err, ok := cause.(error)
	if !ok {
		err = fmt.Errorf("%v", cause)
	}
	if known := (*Error)(nil); errors.As(err, &known) {
		return known
	}
	return &Error{Where: where, Cause: err, Stack: debug.Stack()}
}

func (e *Error) Error() string {
	message := fmt.Sprintf("internal error in %s: %v\n\tThis is a bug in gpurepl.", e.Where, e.Cause)
	if os.Getenv(TracebackVariable) == "" {
		return message + " To report it, run again with " + TracebackVariable + "=1."
	}
	return fmt.Sprintf("%s Please report it with this stack:\n\n%s", message, e.Stack)
}

func (e *Error) Unwrap() error { return e.Cause }
