// Package command lists what can be typed after a colon. A front end runs the commands that concern
// it, and the interpreter the others.
package command

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"
)

// A Command is something typed after a colon.
type Command struct {
	Name, Usage, Summary string // Usage is the argument, in brackets if it may be left out
	Argument             Argument
	Words                []string // complete a first argument
	// Yields keeps a later command from taking the abbreviations of an earlier one.
	Yields bool
}

// An Argument says how an argument is completed.
type Argument int

// The kinds of Argument.
const (
	TakesWords Argument = iota
	TakesGo
	TakesEntry // it is numbered, and may have several lines
	TakesFile
	TakesFiles // among other words
)

// All returns all of them, in the order of :help.
func All() []Command {
	return []Command{
		{Name: "help", Usage: "[COMMAND]", Summary: "show this"},
		{Name: "doc", Usage: "[NAME]", Summary: "documentation, as in :doc gpu or :doc gpu.Launch", Argument: TakesGo},
		{Name: "type", Usage: "EXPR", Summary: "the type of an expression, which is not run", Argument: TakesGo},
		{Name: "vars", Summary: "the variables, with their types and values"},
		{
			Name: "ptx", Usage: "[--checks] [FUNC]", Argument: TakesGo,
			Summary: "a kernel's PTX as it ran, or the checks that remain in it",
		},
		{Name: "time", Usage: "ENTRY", Summary: "run an entry, and time it and its kernels", Argument: TakesEntry},
		{
			Name: "bench", Usage: "ENTRY", Argument: TakesEntry,
			Summary: "run statements many times, for the median and spread of their time",
		},
		{
			Name: "profile", Usage: "ENTRY", Argument: TakesEntry,
			Summary: "run an entry, and show what the simulator counted",
		},
		{
			Name: "debug", Usage: "ENTRY", Argument: TakesEntry, Yields: true,
			Summary: "run an entry under the kernel debugger",
		},
		{Name: "devices", Summary: "list the devices"},
		{
			Name: "device", Usage: "[NAME]", Words: []string{"cuda", "sim"},
			Summary: "show the current device, or change to sim or cuda:N",
		},
		{Name: "mem", Summary: "the memory in use, on the device and on the host"},
		{Name: "get", Usage: "MODULE[@VERSION]", Summary: "add a module to import from, as go get does"},
		{Name: "load", Usage: "FILE", Summary: "run a file as one entry", Argument: TakesFile},
		{
			Name: "edit", Usage: "[NAME|FILE.go]", Argument: TakesGo,
			Summary: "change the last entry, a declaration or a file in $EDITOR",
		},
		{
			Name: "save", Usage: "[-f] FILE", Argument: TakesFile,
			Summary: "write the session as a script; -f overwrites",
		},
		{Name: "history", Usage: "[TEXT]", Summary: "the entries so far, or those that hold the text", Yields: true},
		{
			Name: "sh", Usage: "COMMAND", Argument: TakesFiles, Yields: true,
			Summary: "run a command of the system's shell",
		},
		{
			Name: "lab", Usage: "[list|start|check ...]",
			Summary: "the teaching labs, as with gpurepl lab",
			Words:   []string{"check", "debug", "hint", "list", "picture", "solution", "start"},
		},
		{Name: "reset", Summary: "forget all entries and free the device's memory"},
		{Name: "quit", Summary: "leave, as Ctrl-D does"},
	}
}

// Is reports whether text is a command, and not Go.
func Is(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), ":") }

// Split leaves the space at the argument's end, which matters to completion.
func Split(text string) (name, argument string) {
	name = strings.TrimPrefix(strings.TrimLeftFunc(text, unicode.IsSpace), ":")
	if i := strings.IndexFunc(name, unicode.IsSpace); i >= 0 {
		return name[:i], strings.TrimLeftFunc(name[i:], unicode.IsSpace)
	}
	return name, ""
}

// Named returns the zero command if there is none.
func Named(name string) (c Command) {
	all := All()
	if i := slices.IndexFunc(all, func(c Command) bool { return c.Name == name }); i >= 0 {
		c = all[i]
	}
	return c
}

// Starting returns the names, with their colons, that start with prefix.
func Starting(prefix string) (names []string) {
	for _, c := range All() {
		if strings.HasPrefix(c.Name, prefix) {
			names = append(names, ":"+c.Name)
		}
	}
	slices.Sort(names)
	return names
}

// Find takes a name, or a start that only one has.
func Find(name string) (Command, error) {
	near := Starting(name)
	earlier := slices.DeleteFunc(slices.Clone(near), func(name string) bool { return Named(name[1:]).Yields })
	switch {
	case name == "" || name == "?":
		return Named("help"), nil
	case slices.Contains(near, ":"+name):
		return Named(name), nil
	case len(earlier) == 1:
		return Named(earlier[0][1:]), nil
	case len(near) == 1:
		return Named(near[0][1:]), nil
	case len(near) > 1:
		return Command{}, fmt.Errorf(":%s could be %s", name, strings.Join(near, " or "))
	}
	return Command{}, fmt.Errorf("unknown command :%.40s; :help lists them", name)
}

// Synopsis shows how c is typed.
func (c Command) Synopsis() string { return strings.TrimSpace(":" + c.Name + " " + c.Usage) }

// Misused is the error of a wrong argument.
func (c Command) Misused() error { return fmt.Errorf("usage: %s (%s)", c.Synopsis(), c.Summary) }

// Parse returns the command that text names, and its argument if the command allows that.
func Parse(text string) (c Command, argument string, err error) {
	name, argument := Split(strings.TrimSpace(text))
	if c, err = Find(name); err != nil {
		return c, "", err
	}
	optional := strings.HasPrefix(c.Usage, "[") && strings.HasSuffix(c.Usage, "]")
	required := c.Usage != "" && !optional
	if argument != "" && c.Usage == "" || argument == "" && required {
		return c, "", c.Misused()
	}
	return c, argument, nil
}

// Path reads a command's argument as a path. Spaces are part of it, quotes around it are not,
// and ~ is the home directory.
func Path(argument string) string {
	if n := len(argument); n >= 2 && argument[0] == argument[n-1] && strings.ContainsRune("\"'`", rune(argument[0])) {
		argument = argument[1 : n-1]
	}
	if rest, ok := strings.CutPrefix(argument, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	return argument
}

// Columns aligns rows whose cells are separated by tabs.
func Columns(rows []string) string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprint(w, strings.Join(rows, "\n")) // a Builder does not fail
	_ = w.Flush()
	return text.String()
}
