package interp

import (
	"errors"
	"go/token"
	"strconv"

	"github.com/gpurepl/gpurepl/internal/host"
	"github.com/gpurepl/gpurepl/internal/script/load"
	"github.com/gpurepl/gpurepl/internal/session"
)

// A CompileError says why source was refused. None of it has run.
type CompileError struct {
	Pos  token.Position // of the first fault
	text string
}

// Error returns up to ten faults, one a line, in Go's words.
func (e *CompileError) Error() string { return e.text }

// A PanicError is a panic that the script did not recover, a kernel's fault, a deadlock or a stack overflow.
type PanicError struct {
	// Value is the argument of panic: a *gpu.Error for a kernel's fault, nil for a deadlock or a stack overflow.
	Value any
	text  string
}

// Error returns the message with the script's stack.
func (e *PanicError) Error() string { return e.text }

// Unwrap returns Value if that is an error.
func (e *PanicError) Unwrap() error {
	err, _ := e.Value.(error)
	return err
}

// An ExitError is a script's call of os.Exit, which ends the call but not the session or the program.
type ExitError struct{ Code int }

// Error names the exit status.
func (e *ExitError) Error() string { return "exit status " + strconv.Itoa(e.Code) }

func publicError(err error) error {
	if list, ok := errors.AsType[load.Errors](err); ok && len(list) > 0 {
		return &CompileError{list[0].Pos, err.Error()}
	}
	if fault, ok := errors.AsType[*session.Fault](err); ok {
		return &PanicError{fault.Err, session.Describe(err)}
	}
	if p, ok := errors.AsType[*host.Panic](err); ok {
		return &PanicError{p.Value, session.Describe(err)}
	}
	if _, ok := errors.AsType[*host.Fatal](err); ok {
		return &PanicError{nil, session.Describe(err)}
	}
	if exit, ok := errors.AsType[*host.Exit](err); ok {
		return &ExitError{exit.Code}
	}
	return err
}
