// Package protocol has the messages between a session's supervisor and its interpreter.
package protocol

import (
	"errors"

	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/internal/session"
)

// Role is the interpreter's, for package child.
const Role = "interpreter"

// ErrInterrupted is the error of a request that was cancelled.
var ErrInterrupted = errors.New("interrupted")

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
	Options  gpurt.Options
	Open     bool               // find the device now
	Terminal bool               // the entries' code may read it
	Shared   bool               // standard output and error are one stream
	Past     [][]session.Record // the entries of each earlier interpreter
}

// An Event holds one thing that the interpreter has to say.
type Event struct {
	Stdout, Stderr []byte
	Running        *session.Record // an entry is about to be compiled and run
	Ran            *Ran
	Device         string // the current device has changed to this one
	Answer         *Answer
}

// Ran follows each Running.
type Ran struct {
	Compiled bool
	Record   session.Record
}

// An Answer ends a Request.
type Answer struct {
	ID          int
	Text        string
	Words       []string
	Error       string
	Interrupted bool
}
