package gpurt

import (
	"errors"
	"fmt"
	"go/token"

	"github.com/gpurepl/gpurepl/internal/gpurt/compiled"
	"github.com/gpurepl/gpurepl/internal/gpurt/gpu"
)

// reword returns an error that unwraps to cause, but has its own words.
func reword(cause error, format string, args ...any) error {
	return reworded{fmt.Sprintf(format, args...), cause}
}

type reworded struct {
	text  string
	cause error
}

func (e reworded) Error() string { return e.text }
func (e reworded) Unwrap() error { return e.cause }

// A site is the place of a call in the program.
type site struct {
	pos token.Position
	pc  uintptr // in a compiled program, where finding the position can wait
}

func (s site) position() token.Position {
	if s.pc != 0 {
		return compiled.Position(s.pc)
	}
	return s.pos
}

func (s site) String() string {
	if pos := s.position(); pos.IsValid() {
		return pos.String()
	}
	return ""
}

// fail panics for the operation op, at the program's call.
func (rt *Runtime) fail(op string, err error) {
	panic(gpu.CallError(rt.host.Caller(), op, err))
}

func (rt *Runtime) failf(op, format string, args ...any) { rt.fail(op, fmt.Errorf(format, args...)) }

// Misuse returns the *gpu.Error of a call that involves no runtime, such as one on a nil pointer.
func Misuse(op, text string) error { return gpu.CallError(anyCaller(), op, errors.New(text)) }

// refused is the result of an operation that returns its errors.
func refused(op string, err error) error { return gpu.CallError(token.Position{}, op, err) }
