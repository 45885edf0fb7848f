package debug

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gpurepl/gpurepl/internal/session/command"
)

type debugCommand struct {
	name, short, usage, summary string
	run                         func(d *Debugger, argument string) error
	needsThread                 bool
}

// errResume is how a command lets the program go on.
var errResume, errUsage = errors.New("resume"), errors.New("usage")

func commands() []debugCommand {
	return []debugCommand{
		{"break", "b", "[FILE:]LINE [if EXPR]", "stop before a line; by itself, list the breakpoints",
			(*Debugger).setBreakpoint, false},
		{"delete", "d", "N", "remove a breakpoint", (*Debugger).deleteBreakpoint, false},
		{"continue", "c", "", "start the program, or run on to a breakpoint or a problem", goTo(toBreakpoint), false},
		{"next", "n", "", "run this thread to its next statement, over any call", goTo(toNext), false},
		{"step", "s", "", "run this thread to its next statement, into any call", goTo(toStep), false},
		{"finish", "f", "", "run this thread until its function returns", goTo(toCaller), true},
		{"print", "p", "EXPR", "show the value of a Go expression", (*Debugger).printValue, true},
		{"locals", "", "", "show the variables in scope, or the registers of PTX", (*Debugger).printLocals, true},
		{"lanes", "", "EXPR", "show a value in each lane of the warp", (*Debugger).printLanes, true},
		{"thread", "t", "N", "turn to another thread of the block", (*Debugger).turnToThread, true},
		{"block", "", "N", "turn to the same thread of another block", (*Debugger).turnToBlock, true},
		{"where", "w", "", "show the calls that the thread is in", (*Debugger).printCalls, true},
		{"help", "h", "", "show this", (*Debugger).help, false},
		{"quit", "q", "", "stop the program and leave", (*Debugger).leave, false},
	}
}

// obey runs a command, and reports whether the program is to go on.
func (d *Debugger) obey(line string) (resumes bool) {
	words := strings.Fields(strings.TrimPrefix(line, "\ufeff"))
	if len(words) == 0 {
		return false
	}
	_, argument, _ := strings.Cut(line, words[0])
	err := d.runCommand(words[0], strings.TrimSpace(argument))
	if err != nil && err != errResume {
		d.print("%v", err)
	}
	return err == errResume
}

func (d *Debugger) runCommand(name, argument string) (err error) {
	all := commands()
	i := slices.IndexFunc(all, func(c debugCommand) bool { return c.name == name || c.short == name })
	if i < 0 {
		return fmt.Errorf("unknown command %.40q; help lists them", name)
	}
	c := all[i]
	switch {
	case argument != "" && c.usage == "":
		err = errUsage
	case c.needsThread && d.stop == nil:
		return errors.New("no thread has stopped yet: set a breakpoint and continue, " +
			"or step to the first statement of a kernel")
	default:
		failure := try(func() { err = c.run(d, argument) })
		err = cmp.Or(failure, err)
	}
	if err == errUsage {
		return fmt.Errorf("usage: %s (%s)", strings.TrimSpace(c.name+" "+c.usage), c.summary)
	}
	return err
}

func (d *Debugger) help(string) error {
	var rows []string
	for _, c := range commands() {
		rows = append(rows, fmt.Sprintf("%s %s\t%s\t%s", c.name, c.usage, c.short, c.summary))
	}
	d.print("%s\nExpressions may also name thread, block and lane, which are numbers, and gpu.ThreadIdx() and its like.",
		command.Columns(rows))
	return nil
}

func (d *Debugger) leave(string) error {
	d.quit = true
	return errResume
}

func goTo(kind goalKind) func(*Debugger, string) error {
	return func(d *Debugger, _ string) error {
		switch s := d.stop; {
		case kind == toBreakpoint:
			d.goal = goal{}
		case s == nil:
			d.goal = goal{kind: toAny}
		case s.final:
			return errLaunchOver
		case kind == toCaller && len(s.frames()) < 2:
			return errors.New("the thread is in the kernel's own function, which has no caller: use next or continue")
		default:
			d.goal = goal{kind: kind, launch: s.launch, thread: s.id(), depth: len(s.frames())}
		}
		return errResume
	}
}

var errLaunchOver = errors.New("this launch cannot go on: continue ends it")

func (d *Debugger) printCalls(string) error {
	d.print("%s", d.stop.name())
	for _, f := range d.stop.frames() {
		d.print("  %s at %s:%d", f.Func, f.Pos.Filename, f.Pos.Line)
	}
	return nil
}

func (d *Debugger) printValue(text string) error {
	if text == "" {
		return errUsage
	}
	t := &d.stop.thread
	d.print("%s", t.format(t.compile(text)))
	return nil
}

func (d *Debugger) printLocals(string) error {
	t := &d.stop.thread
	names := t.locals()
	for _, name := range names {
		v, _ := t.variable(name)
		d.print("%s = %s", name, t.attempt(func() string { return t.format(v) }))
	}
	if len(names) == 0 {
		d.print("no variables are in scope")
	}
	return nil
}

// printLanes gives each run of lanes that have the same to say one line.
func (d *Debugger) printLanes(text string) error {
	if text == "" {
		return errUsage
	}
	own := &d.stop.thread
	value, first := own.compile(text), own.id().number-own.lane
	_, block := own.warp.Shape()
	said := make([]string, min(warpSize, volume(block)-first))
	for lane := range said {
		t := &thread{own.launch, own.warp, lane}
		switch frames := t.frames(); {
		case own.warp.Live()>>lane&1 == 0:
			said[lane] = "(ended)"
		case len(frames) == 0:
			said[lane] = "(at no statement)"
		case t.statement() != own.statement() || own.warp.Together(own.lane)>>lane&1 == 0:
			said[lane] = fmt.Sprintf("(elsewhere, last at %s:%d)", frames[0].Pos.Filename, frames[0].Pos.Line)
		default:
			said[lane] = t.attempt(func() string { return t.format(value) })
		}
	}
	for lane, end := 0, 0; lane < len(said); lane = end {
		for end < len(said) && said[end] == said[lane] {
			end++
		}
		if end == lane+1 {
			d.print("lane %d: %s", lane, said[lane])
		} else {
			d.print("lanes %d-%d: %s", lane, end-1, said[lane])
		}
	}
	return nil
}

func volume(dim [3]int) int { return dim[0] * dim[1] * dim[2] }

// numberIn reads "N", or "X,Y" or "X,Y,Z" as reports print them.
func numberIn(argument, noun string, dim [3]int) (number int, err error) {
	fields := strings.FieldsFunc(argument, func(r rune) bool { return strings.ContainsRune("(), ", r) })
	if len(fields) == 1 {
		dim = [3]int{volume(dim), 1, 1}
	}
	if len(fields) == 0 || len(fields) > len(dim) {
		return 0, errUsage
	}
	for axis, field := range slices.Backward(fields) {
		n, err := strconv.Atoi(field)
		if err != nil {
			return 0, errUsage
		}
		if n < 0 || n >= dim[axis] {
			return 0, fmt.Errorf("there is no %s %s: %d is not from 0 to %d", noun, argument, n, dim[axis]-1)
		}
		number = number*dim[axis] + n
	}
	return number, nil
}

func (d *Debugger) turnToThread(argument string) error {
	_, block := d.stop.warp.Shape()
	number, err := numberIn(argument, "thread", block)
	if err != nil {
		return err
	}
	return d.turnTo(threadID{d.stop.id().block, number})
}

func (d *Debugger) turnToBlock(argument string) error {
	grid, _ := d.stop.warp.Shape()
	number, err := numberIn(argument, "block", grid)
	if err != nil {
		return err
	}
	return d.turnTo(threadID{uint64(number), d.stop.id().number})
}

// turnTo shows a thread where it is. One that has not started is run to the current statement.
func (d *Debugger) turnTo(id threadID) error {
	s := d.stop
	name := s.warp.Name(id.block, id.number)
	w, ended := s.warp.Other(id.block, id.number)
	other := thread{s.launch, w, id.number % warpSize}
	switch {
	case ended:
		return fmt.Errorf("%s has ended, and its variables with it: stop it earlier, "+
			"with a condition such as thread == %d && block == %d",
			name, id.number, id.block)
	case w != nil && other.statement() != nil:
		s.thread = other
		d.show("")
		return nil
	case s.final:
		return fmt.Errorf("%s has not started, and %w", name, errLaunchOver)
	}
	d.goal = goal{kind: toStatement, launch: s.launch, thread: id, statement: s.statement()}
	return errResume
}
