// Package repl is the prompt, the front end of a session for terminals and pipes:
//
//	terminal <-> (this package) <-> session/supervisor
package repl

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"strconv"
	"strings"
	"syscall"

	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/internal/repl/terminal"
	"github.com/gpurepl/gpurepl/internal/session/command"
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
	*supervisor.Supervisor
	out         *output
	source      source
	interactive bool
	entries     []string // all that were numbered, for messages that point into one
	failed      bool
}

// Run runs a session on the process's standard streams, and returns its exit status.
// The error says why it could not start. Of options, only plain values reach the interpreter.
func Run(options gpurt.Options) (status int, err error) {
	s := &session{interactive: terminal.IsTerminal(os.Stdin)}
	var screen *terminal.Screen
	if s.interactive && terminal.IsTerminal(os.Stdout) && os.Getenv("TERM") != "dumb" {
		screen = terminal.NewScreen()
	}
	s.out = newOutput(screen)
	s.Supervisor = supervisor.New(supervisor.Config{
		GPU: options, Interactive: s.interactive, Watcher: s.out,
		Stdout: s.out.stdout, Stderr: s.out.stderr, Shared: s.out.shared,
	})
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
	if screen == nil {
		s.source = newLines(os.Stdin, s.interactive)
	} else if s.source, err = s.newKeyboard(screen); err != nil {
		return 0, err
	}
	return s.loop(), nil
}

// errQuit ends the loop.
var errQuit = errors.New("quit")

func (s *session) loop() (status int) {
	for {
		text, err := s.source.read(fmt.Sprintf("[%d]> ", len(s.entries)+1))
		switch err {
		case nil:
			err = s.submit(text)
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

// submit runs what was typed or pasted, and reports its errors. It returns only errQuit and protocol.ErrInterrupted.
func (s *session) submit(text string) error {
	parts := newLines(strings.NewReader(text), false)
	var code strings.Builder // Go between commands stays one entry, so that a program's order is free
	for more := true; more; {
		part, err := parts.read("")
		if more = err == nil; more && !command.Is(part) {
			code.WriteString(part)
			continue
		}
		if err := s.report(s.evaluate(code.String())); err != nil {
			return err
		}
		if code.Reset(); more {
			if err := s.report(s.command(part)); err != nil {
				return err
			}
		}
	}
	return nil
}

// habits are what people type at other prompts.
var habits = map[string]string{"exit": ":quit", "quit": ":quit", "help": ":help", "?": ":help"}

func (s *session) evaluate(text string) error {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	_, err := s.Call(protocol.Request{Op: protocol.Evaluate, Text: text, File: s.number(text)})
	if meant, ok := habits[strings.TrimSuffix(strings.TrimSpace(text), "()")]; ok && err != nil {
		err = fmt.Errorf("%w; did you mean %s?", err, meant)
	}
	return err
}

// number returns the name that messages give to a new entry.
func (s *session) number(text string) string {
	s.entries = append(s.entries, text)
	return fmt.Sprint("entry", len(s.entries))
}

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
	s.out.warn(terminal.Plain, strings.TrimSuffix(s.pointAt(first)+rest, "\n"))
	return nil
}

// pointAt shows the place in an entry that a compiler's message starts with.
func (s *session) pointAt(message string) string {
	if s.out.screen == nil {
		return ""
	}
	place := regexp.MustCompile(`^entry(\d+):(\d+):(\d+): `).FindStringSubmatch(message)
	if place == nil {
		return ""
	}
	at := func(i int) int {
		n, _ := strconv.Atoi(place[i]) // digits; too many give a number that is out of range below
		return cmp.Or(n, 1)
	}
	if at(1) > len(s.entries) {
		return ""
	}
	lines := strings.Split(s.entries[at(1)-1], "\n")
	if at(2) > len(lines) {
		return ""
	}
	return s.out.screen.Point(lines[at(2)-1], at(3))
}
