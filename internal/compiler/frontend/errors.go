package frontend

import (
	"fmt"
	"strings"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/kernel"
	"github.com/gpurepl/gpurepl/internal/system/bug"
)

// An Error is Go that a kernel cannot run.
type Error struct {
	Pos     *ir.Pos
	Message string
}

// Error gives the place, the reason, and the calls that lead there from the kernel.
func (e *Error) Error() string {
	if e.Pos == nil {
		return e.Message
	}
	var s strings.Builder
	if e.Pos.IsValid() {
		fmt.Fprintf(&s, "%v: ", e.Pos.Position)
	}
	s.WriteString(e.Message)
	for p := e.Pos; p.Caller != nil; p = p.Caller {
		fmt.Fprintf(&s, "\n\tin %s, called by %s at %v", p.Func, p.Caller.Func, p.Caller.Position)
	}
	return s.String()
}

// refuse ends the analysis with an Error.
func refuse(pos *ir.Pos, format string, args ...any) {
	panic(&Error{pos, fmt.Sprintf(format, args...)})
}

// Catch, deferred, turns a refusal into an error. So it does a fault of the compiler, which must not end a session.
func Catch(name string, err *error) {
	switch r := recover().(type) {
	case nil:
	case *Error:
		*err = r
	case kernel.Refusal:
		*err = &Error{Message: string(r)}
	default:
		*err = bug.New("the kernel compiler, at "+name, r)
	}
}
