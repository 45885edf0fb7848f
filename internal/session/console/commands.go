package console

import (
	"fmt"
	"strings"

	"github.com/gpurepl/gpurepl/internal/session/command"
	"github.com/gpurepl/gpurepl/internal/session/protocol"
)

// ownCommand returns nil for a command that the interpreter runs.
func (c *Console) ownCommand(name string) func(argument string) error {
	switch name {
	case "help":
		return c.help
	case "history":
		return c.history
	case "reset":
		return func(string) error { return c.Reset() }
	}
	return c.Commands[name]
}

func (c *Console) command(text string, file filer) error {
	named, argument, err := command.Parse(text)
	if err != nil {
		return err
	}
	if run := c.ownCommand(named.Name); run != nil {
		return run(argument)
	}
	r := protocol.Request{Op: protocol.Command, Command: named.Name, Text: argument}
	if named.Argument == command.TakesEntry {
		r.File, r.Text = file(argument)
	}
	_, err = c.Call(r)
	return err
}

const introduction = `Type Go: declarations, statements or expressions. Imports are automatic, anything
can be defined again, and it holds the last value. For example:

  x := gpu.ToDevice([]float32{1, 2, 3})
  gpu.For(x.Len(), func(i int) { x.Data()[i] *= 2 })
  x
`

func (c *Console) help(name string) error {
	if name != "" {
		named, err := command.Find(strings.TrimPrefix(name, ":"))
		if err != nil {
			return fmt.Errorf("%w, and :doc %s looks it up as Go", err, name)
		}
		c.Print(named.Synopsis() + "\n    " + named.Summary)
		return nil
	}
	var rows []string
	for _, each := range command.All() {
		rows = append(rows, each.Synopsis()+"\t"+each.Summary)
	}
	c.Print(introduction + "\n" + command.Columns(rows) + "\n\n" + c.Keys)
	return nil
}

// history lists the entries that hold some text, as they were typed.
func (c *Console) history(wanted string) error {
	var rows []string
	for i, text := range c.entries {
		if text = strings.TrimRight(text, "\r\n"); strings.Contains(text, wanted) {
			prompt := fmt.Sprintf("[%d]> ", i+1)
			rows = append(rows, prompt+strings.ReplaceAll(text, "\n", fmt.Sprintf("\n%*s", len(prompt), "... ")))
		}
	}
	if len(rows) == 0 {
		rows = []string{"no entries"}
	}
	c.Print(strings.Join(rows, "\n"))
	return nil
}
