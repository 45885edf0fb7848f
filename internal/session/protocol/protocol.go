// Package protocol has the messages between a session's supervisor and its interpreter.
package protocol

import (
	"errors"
	"go/token"
	"strings"

	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/internal/session"
	"github.com/gpurepl/gpurepl/internal/session/display"
)

// Role is the interpreter's, for package child.
const Role = "interpreter"

// ErrInterrupted is the error of a request that was cancelled.
var ErrInterrupted = errors.New("interrupted")

// A Mode is the kind of front end.
type Mode int

// The Modes.
const (
	Piped    Mode = iota
	Terminal      // a person types, and the entries' code may read the keyboard
	Notebook      // values and questions for input travel as events
)

// An Operation is what a Request asks for.
type Operation int

// The Operations.
const (
	Start     Operation = iota // the first request; the answer's Text is the device, its Words the lost variables
	Interrupt                  // cancels the request with the same ID, and has no answer of its own
	Silence                    // stops the goroutines that entries have left running
	Evaluate                   // Text, as the entry File
	Command                    // Command, with the argument Text
	Complete                   // Text, as Go
	Files                      // completes Text as a file's name
	Source                     // of the declaration Text
	Value                      // of the expression Text, spelled
	Input                      // Text is the line that an event has asked for; no answer follows
	EndInput                   // there is no such line; no answer follows
)

// A Request goes from the supervisor to the interpreter.
type Request struct {
	ID                  int
	Op                  Operation
	Command, Text, File string
	Start               *Setup
}

// A Setup is what a new interpreter is told.
type Setup struct {
	Options gpurt.Options
	Open    bool // find the device now
	Mode    Mode
	Shared  bool               // standard output and error are one stream
	Past    [][]session.Record // the entries of each earlier interpreter
}

// An Event holds one thing that the interpreter has to say.
type Event struct {
	Stdout, Stderr []byte
	Running        *session.Record // an entry is about to be compiled and run
	Ran            *Ran
	Device         string // the current device has changed to this one
	Display        *Display
	NeedsInput     bool // a read of standard input waits
	NeedsCommand   bool // the debugger waits, for an Input or EndInput
	RestartsGPU    bool // the worker is being replaced
	Answer         *Answer
}

// A Display is something for a notebook to show.
type Display struct {
	display.Bundle
	IsResult bool // the value of an entry's last statement
}

// Ran follows each Running.
type Ran struct {
	Compiled bool
	Record   session.Record
}

// An Answer ends a Request.
type Answer struct {
	ID      int
	Text    string
	Words   []string
	Failure *Failure
}

// A Failure is the error of a request that the interpreter has answered.
type Failure struct {
	Message     string // for an interruption, what else there is to say
	Interrupted bool
	Panicked    bool           // host code or a kernel did
	Place       token.Position // of a compiler's first error, or of a panic in host code; else invalid
}

func (f *Failure) Error() string {
	if f.Interrupted {
		return strings.TrimSuffix(ErrInterrupted.Error()+"\n"+f.Message, "\n")
	}
	return f.Message
}

// Is makes an interruption ErrInterrupted.
func (f *Failure) Is(target error) bool { return f.Interrupted && target == ErrInterrupted }
