package session

import (
	"errors"
	"strings"

	"github.com/gpurepl/gpurepl/internal/host"
)

// A Fault is a kernel's fault that nothing had waited for when the script or the entry ended.
type Fault struct{ Err error }

func (f *Fault) Error() string { return "panic: " + f.Err.Error() }
func (f *Fault) Unwrap() error { return f.Err }

// Errors are the failures that one run has ended with, each to be told by itself.
type Errors []error

func (e Errors) Error() string   { return errors.Join(e...).Error() }
func (e Errors) Unwrap() []error { return e }

// join is errors.Join for two, of which first is not nil.
func join(first, second error) error {
	if second == nil {
		return first
	}
	return Errors{first, second}
}

// The exit statuses of a script, besides 0 and its own.
const (
	StatusCannotRun = 1
	StatusPanic     = 2
	StatusReported  = 66 // as with Go's race detector
)

// Status returns the exit status for a script that ended with err.
func (s *Session) Status(err error) int {
	exit, exited := errors.AsType[*host.Exit](err)
	switch {
	case exited && exit.Code != 0:
		return exit.Code
	case is[*Fault](err), is[*host.Panic](err), is[*host.Fatal](err):
		return StatusPanic
	case err != nil && !exited:
		return StatusCannotRun
	case s.GPU.Reported():
		return StatusReported
	}
	return 0
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// Describe returns what to tell the user of err, with no last newline. For os.Exit that is nothing.
func Describe(err error) string {
	if err == nil {
		return ""
	}
	if is[*host.Exit](err) {
		fault, ok := errors.AsType[*Fault](err)
		if !ok {
			return ""
		}
		err = fault
	}
	return strings.TrimRight(err.Error(), "\n")
}
