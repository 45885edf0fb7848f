// Package debug is the debugger for kernels:
//
//	commands -> (this package) <-> the simulator, which stops at the kernel compiler's notes
//
// It has no goroutine of its own. When a thread stops, the commands are read and answered on the
// simulator's, so nothing on the device changes meanwhile.
package debug

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/gpurepl/gpurepl/internal/driver/simdriver"
	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/internal/kernel"
	"github.com/gpurepl/gpurepl/internal/session"
	"github.com/gpurepl/gpurepl/internal/sim/report"
)

// What a front end shows a person, before the first command and before each.
const (
	Welcome = "Set a breakpoint with break LINE and continue, or step into the first kernel. help lists the commands."
	Prompt  = "(debug) "
)

// Config holds a debugger's settings.
type Config struct {
	// Command returns the next line of input, or false at its end.
	Command func() (line string, ok bool)
	Output  io.Writer
	// File is the file of a breakpoint that names none, until a thread has stopped. If it is empty, any will do.
	File string
	// Source returns a file's text, or "" if it is not known.
	Source func(file string) string
}

// A Debugger debugs the kernels of one script or entry.
type Debugger struct {
	Config
	session *session.Session
	cancel  context.CancelCauseFunc

	interrupted, prompting, running atomic.Bool

	mu          sync.Mutex // held by whoever reads the commands or answers the simulator
	breakpoints []*breakpoint
	numbered    int // how many breakpoints there have been
	goal        goal
	stop        *stop // nil while nothing is stopped
	seen        map[string]bool
	quit        bool
}

// New returns a debugger for a session whose current device is a simulator.
func New(s *session.Session, config Config) *Debugger {
	return &Debugger{Config: config, session: s, seen: map[string]bool{}}
}

// ErrQuit is Run's error when the user has left before the end.
var ErrQuit = errors.New("quit")

// Run takes commands until one starts the program, and then runs that.
func (d *Debugger) Run(ctx context.Context, program func(context.Context) error) error {
	ctx, d.cancel = context.WithCancelCause(ctx)
	defer d.cancel(nil)
	defer gpurt.Debug(d.session.GPU, gpurt.Debugging{Statements: &d.session.Program.Statements, Watch: d.watch})()
	if d.converse() != nil {
		return ErrQuit
	}
	err := program(ctx)
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.quit || context.Cause(ctx) == ErrQuit {
		return ErrQuit
	}
	for _, b := range d.breakpoints {
		if !b.reached {
			d.print("no kernel came to breakpoint %d at %s; host code does not stop", b.number, b.place())
		}
	}
	return err
}

// Pause stops the kernel that is running, and reports whether there is one.
// If that has stopped already, it stops again as soon as a command lets it go on.
func (d *Debugger) Pause() bool {
	running := d.running.Load()
	if running {
		d.interrupted.Store(true)
	}
	return running
}

func (d *Debugger) print(format string, args ...any) {
	d.session.Flush()
	_, _ = fmt.Fprintf(d.Output, format+"\n", args...) // there is nowhere else to say it
}

// converse answers commands until one lets the program go on. Its error ends the launch.
func (d *Debugger) converse() error {
	d.prompting.Store(true)
	defer d.prompting.Store(false)
	for !d.quit {
		d.interrupted.Store(false) // asking is the answer to it
		line, ok := d.Command()
		if !ok {
			line = "quit"
		}
		if d.obey(line) && !d.quit {
			return nil
		}
	}
	d.cancel(ErrQuit)
	return simdriver.ErrCancelled
}

// watch returns what the simulator tells of one launch. The code is nil for hand-written PTX.
func (d *Debugger) watch(code *kernel.Code) report.Debugger {
	return &launch{d: d, code: code, breaks: map[*report.Statement][]*test{}, addresses: map[*kernel.Parts]uint64{}}
}
