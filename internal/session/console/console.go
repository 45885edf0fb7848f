// Package console is what the terminal and the notebook have in common:
//
//	front end -> (this package) -> supervisor
//
// It cuts what is typed into Go and commands, runs each, and keeps the entries for :history and
// for messages that point into one.
package console

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gpurepl/gpurepl/internal/session/command"
	"github.com/gpurepl/gpurepl/internal/session/protocol"
	"github.com/gpurepl/gpurepl/internal/session/supervisor"
)

// A Console runs input in a supervised session. It is not safe for concurrent use.
type Console struct {
	*supervisor.Supervisor
	Noun  string            // what messages call an entry, before its number
	Keys  string            // the end of :help
	Print func(text string) // writes a command's output, as whole lines
	// Commands holds the front end's own, by name.
	Commands map[string]func(argument string) error

	entries []string
}

// Add numbers an entry, and returns the name that messages give to it.
func (c *Console) Add(text string) (name string) {
	c.entries = append(c.entries, text)
	return c.name(len(c.entries))
}

func (c *Console) name(number int) string { return fmt.Sprint(c.Noun, number) }

// Entries returns all that were numbered. The caller must not change them.
func (c *Console) Entries() []string { return c.entries }

// Submit runs each part of text as an entry of its own. It passes each outcome to report, and
// stops if that returns an error.
func (c *Console) Submit(text string, report func(error) error) error {
	for _, p := range split(text) {
		if err := report(c.run(p.text, func(code string) (string, string) { return c.Add(code), code })); err != nil {
			return err
		}
	}
	return nil
}

// RunCell runs the parts of text until one fails. Messages give name, and the place in the whole text.
func (c *Console) RunCell(name, text string) error {
	for _, p := range split(text) {
		inPlace := func(code string) (string, string) {
			before := p.text[:strings.LastIndex(p.text, code)]
			return name, strings.Repeat("\n", p.line) + strings.Repeat(" ", len(before)) + code
		}
		if err := c.run(p.text, inPlace); err != nil {
			return err
		}
	}
	return nil
}

// A filer returns the name of some Go, and the text that is to be compiled under that name.
type filer func(code string) (name, text string)

// habits are what people type at other prompts.
var habits = map[string]string{"exit": ":quit", "quit": ":quit", "help": ":help", "?": ":help"}

func (c *Console) run(text string, file filer) error {
	if command.Is(text) {
		return c.command(text, file)
	}
	r := protocol.Request{Op: protocol.Evaluate}
	r.File, r.Text = file(text)
	_, err := c.Call(r)
	if meant, ok := habits[strings.TrimSuffix(strings.TrimSpace(text), "()")]; ok && err != nil {
		err = fmt.Errorf("%w; did you mean %s?", err, meant)
	}
	return err
}

// SourceOf returns the line of an entry that an error concerns, and the place in it.
func (c *Console) SourceOf(err error) (line string, at protocol.Failure, ok bool) {
	failure, ok := errors.AsType[*protocol.Failure](err)
	if !ok {
		return "", at, false
	}
	for i, text := range c.entries {
		if c.name(i+1) != failure.Place.Filename {
			continue
		}
		if lines := strings.Split(text, "\n"); failure.Place.Line >= 1 && failure.Place.Line <= len(lines) {
			return strings.TrimSuffix(lines[failure.Place.Line-1], "\r"), *failure, true
		}
	}
	return "", at, false
}

// Complete returns the word that text ends with, and what it may become.
func (c *Console) Complete(text string) (prefix string, words []string) {
	if parts := split(text); len(parts) > 0 && !strings.HasSuffix(text, "\n") {
		text = strings.TrimSuffix(parts[len(parts)-1].text, "\n")
	}
	return c.Supervisor.Complete(text)
}
