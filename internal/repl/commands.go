package repl

import (
	"fmt"
	"strings"

	"github.com/gpurepl/gpurepl/internal/repl/terminal"
	"github.com/gpurepl/gpurepl/internal/session/command"
	"github.com/gpurepl/gpurepl/internal/session/protocol"
)

// ownCommand returns nil for a command that the interpreter runs.
func (s *session) ownCommand(name string) func(argument string) error {
	switch name {
	case "help":
		return s.help
	case "edit":
		return s.edit
	case "reset":
		return func(string) error { return s.Reset() }
	case "quit":
		return func(string) error { return errQuit }
	}
	return nil
}

func (s *session) command(text string) error {
	c, argument, err := command.Parse(text)
	if err != nil {
		return err
	}
	if run := s.ownCommand(c.Name); run != nil {
		return run(argument)
	}
	r := protocol.Request{Op: protocol.Command, Command: c.Name, Text: argument}
	if c.Argument == command.TakesEntry {
		r.File = s.number(argument)
	}
	_, err = s.Call(r)
	return err
}

const introduction = `Type Go: declarations, statements or expressions. Imports are automatic, and
anything can be defined again. For example:

  x := gpu.ToDevice([]float32{1, 2, 3})
  gpu.For(x.Len(), func(i int) { x.Data()[i] *= 2 })
  x
`

const keys = `
Tab completes. Up and Ctrl-R reach earlier entries. Alt-Enter adds a line.
Ctrl-C stops what is running, a kernel too.`

func (s *session) help(name string) error {
	if name != "" {
		c, err := command.Find(strings.TrimPrefix(name, ":"))
		if err != nil {
			return fmt.Errorf("%w, and :doc %s looks it up as Go", err, name)
		}
		s.out.print(terminal.Plain, c.Synopsis()+"\n    "+c.Summary)
		return nil
	}
	var rows []string
	for _, c := range command.All() {
		rows = append(rows, c.Synopsis()+"\t"+c.Summary)
	}
	s.out.print(terminal.Plain, introduction+"\n"+command.Columns(rows)+"\n"+keys)
	return nil
}
