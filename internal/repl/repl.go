// Package repl is the prompt, the front end of a session for terminals and pipes:
//
//	terminal <-> (this package) <-> session/console
package repl

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/internal/repl/terminal"
	"github.com/gpurepl/gpurepl/internal/session/console"
	"github.com/gpurepl/gpurepl/internal/session/debug"
	"github.com/gpurepl/gpurepl/internal/session/protocol"
	"github.com/gpurepl/gpurepl/internal/session/supervisor"
)

// The exit statuses of a session, besides 0.
const (
	statusFailed      = 1
	statusInterrupted = 130
)

// A session is the loop that reads entries, in the supervisor's process.
type session struct {
	*console.Console
	out         *output
	source      source
	interactive bool
	failed      bool
}

const keys = `Tab completes. Up and Ctrl-R reach earlier entries. Alt-Enter adds a line.
Ctrl-C stops what is running, a kernel too.`

func newSession(options gpurt.Options, out *output, interactive bool) *session {
	s := &session{out: out, interactive: interactive}
	config := supervisor.Config{GPU: options, Watcher: out, Stdout: out.stdout, Stderr: out.stderr, Shared: out.shared}
	config.DebugCommand = func() (string, bool) { return s.source.line(debug.Prompt) }
	if interactive {
		config.Mode = protocol.Terminal
	}
	s.Console = &console.Console{
		Supervisor: supervisor.New(config), Noun: "entry", Keys: keys,
		Print:    func(text string) { out.print(terminal.Plain, text) },
		Commands: map[string]func(string) error{"edit": s.edit, "quit": func(string) error { return errQuit }},
	}
	return s
}

// Run runs a session on the process's standard streams, and returns its exit status.
// The error says why it could not start. Of options, only plain values reach the interpreter.
func Run(options gpurt.Options) (status int, err error) {
	interactive := terminal.IsTerminal(os.Stdin)
	var screen *terminal.Screen
	if interactive && terminal.IsTerminal(os.Stdout) && os.Getenv("TERM") != "dumb" {
		screen = terminal.NewScreen()
	}
	s := newSession(options, newOutput(screen), interactive)
	defer s.Close()
	if s.interactive {
		signal.Notify(s.Interrupts, os.Interrupt, syscall.SIGQUIT)
	}
	device, err := s.Open()
	if err != nil {
		return 0, err
	}
	if s.interactive {
		s.out.print(terminal.Bold, "gpurepl on "+device)
		s.out.print(terminal.Faint, `Type Go. Try  gpu.For(4, func(i int) { fmt.Println("thread", i) })  or :help`)
	}
	if !interactive {
		s.source = newLines(os.Stdin, nil)
	} else if screen == nil {
		s.source = newLines(os.Stdin, os.Stderr)
	} else if s.source, err = s.newKeyboard(screen); err != nil {
		return 0, err
	}
	return s.loop(), nil
}

// errQuit ends the loop.
var errQuit = errors.New("quit")

func (s *session) loop() (status int) {
	for {
		text, err := s.source.read(fmt.Sprintf("[%d]> ", len(s.Entries())+1))
		switch err {
		case nil:
			err = s.Submit(text, s.report)
		case terminal.ErrDropped:
			err = s.report(s.Silence())
		}
		switch {
		case errors.Is(err, protocol.ErrInterrupted) && !s.interactive:
			return statusInterrupted
		case err == nil || errors.Is(err, protocol.ErrInterrupted):
		case err != io.EOF && err != errQuit:
			s.out.warn(terminal.Failure, "gpurepl: "+err.Error())
			return statusFailed
		case s.failed && !s.interactive:
			return statusFailed
		default:
			return 0
		}
	}
}

// report tells of an error. It returns only errQuit and interruptions.
func (s *session) report(err error) error {
	switch {
	case err == nil || err == errQuit:
		return err
	case errors.Is(err, protocol.ErrInterrupted):
		s.out.warn(terminal.Notice, err.Error())
		return err
	}
	s.failed = true
	first, rest, _ := strings.Cut(err.Error(), "\n")
	s.out.warn(terminal.Failure, first)
	s.out.warn(terminal.Plain, strings.TrimSuffix(s.pointAt(err)+rest, "\n"))
	return nil
}

// pointAt shows the place in an entry that a compiler's message starts with.
func (s *session) pointAt(err error) string {
	line, failure, ok := s.SourceOf(err)
	if !ok || failure.Panicked || s.out.screen == nil {
		return ""
	}
	return s.out.screen.Point(line, failure.Place.Column)
}
