package debug

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gpurepl/gpurepl/internal/sim/report"
	"github.com/gpurepl/gpurepl/internal/system/lazy"
)

type breakpoint struct {
	number    int
	file      string // "" for any
	line      int
	condition string
	reached   bool
}

func (b *breakpoint) place() string {
	if b.file == "" {
		return fmt.Sprint("line ", b.line)
	}
	return fmt.Sprint(b.file, ":", b.line)
}

func (b *breakpoint) String() string {
	text := fmt.Sprintf("breakpoint %d at %s", b.number, b.place())
	if b.condition != "" {
		text += " if " + b.condition
	}
	return text
}

// sameFile reports whether what the user typed is a file's name, or the end of it.
func sameFile(typed, name string) bool {
	typed, name = filepath.ToSlash(filepath.Clean(typed)), filepath.ToSlash(filepath.Clean(name))
	return typed == name || strings.HasSuffix(name, "/"+typed) || strings.HasSuffix(typed, "/"+name)
}

var breakSyntax = lazy.Regexp(`^(?:(.+?):)??(\d{1,9})(?:\s+if\b\s*(.*))?$`)

func (d *Debugger) setBreakpoint(argument string) error {
	if argument == "" {
		for _, b := range d.breakpoints {
			d.print("%v", b)
		}
		if len(d.breakpoints) == 0 {
			return errors.New("there are no breakpoints: set one with break [FILE:]LINE [if EXPR]")
		}
		return nil
	}
	match := breakSyntax().FindStringSubmatch(argument)
	if match == nil || strings.HasSuffix(argument, " if") {
		return errUsage
	}
	b := &breakpoint{file: match[1], condition: match[3]}
	if b.line, _ = strconv.Atoi(match[2]); b.file == "" {
		b.file = d.File
	}
	if err := d.checkLine(b); err != nil {
		return err
	}
	if b.condition != "" {
		if _, err := parse(b.condition); err != nil {
			return err
		}
	}
	d.numbered++
	b.number, d.breakpoints = d.numbered, append(d.breakpoints, b)
	d.print("%v", b)
	return nil
}

// checkLine refuses a line of Go at which no statement starts. PTX may be loaded at any time, so its lines pass.
func (d *Debugger) checkLine(b *breakpoint) error {
	files := d.session.Program.Statements.Lines(d.session.Program.Fset)
	names := slices.Sorted(maps.Keys(files))
	i := slices.IndexFunc(names, func(name string) bool { return sameFile(b.file, name) })
	switch {
	case i < 0 && strings.HasSuffix(b.file, ".go"):
		return fmt.Errorf("the program has no statements in a file %s", b.file)
	case i < 0:
		return nil
	}
	lines := files[names[i]]
	switch next, found := slices.BinarySearch(lines, b.line); {
	case found:
		return nil
	case next < len(lines):
		return fmt.Errorf("%s has no code: the next statement is on line %d", b.place(), lines[next])
	}
	return fmt.Errorf("%s has no code: the last statement is on line %d", b.place(), lines[len(lines)-1])
}

func (d *Debugger) deleteBreakpoint(argument string) error {
	number, err := strconv.Atoi(argument)
	if err != nil {
		return errUsage
	}
	i := slices.IndexFunc(d.breakpoints, func(b *breakpoint) bool { return b.number == number })
	if i < 0 {
		return fmt.Errorf("there is no breakpoint %d", number)
	}
	d.print("deleted %v", d.breakpoints[i])
	d.breakpoints = slices.Delete(d.breakpoints, i, i+1)
	return nil
}

// A test is a breakpoint at one statement, with its condition compiled for the variables there.
type test struct {
	*breakpoint
	holds func(*thread) bool
}

func (l *launch) testsAt(at *report.Statement) []*test {
	// Each change of the breakpoints raises this number.
	if edition := 2*l.d.numbered - len(l.d.breakpoints); edition != l.edition {
		l.edition = edition
		clear(l.breaks)
	}
	tests, known := l.breaks[at]
	if !known {
		pos := l.framesOf(at)[0].Pos
		for _, b := range l.d.breakpoints {
			if b.line == pos.Line && (b.file == "" || sameFile(b.file, pos.Filename)) {
				tests = append(tests, &test{breakpoint: b})
			}
		}
		l.breaks[at] = tests
	}
	return tests
}

// testBreakpoints stops the first of the lanes for which a breakpoint holds, or cannot be tested.
func (l *launch) testBreakpoints(w report.Warp, mask uint32, at *report.Statement) error {
	if mask == 0 || len(l.d.breakpoints) == 0 {
		return nil
	}
	for _, test := range l.testsAt(at) {
		t, hit := &thread{launch: l, warp: w}, false
		test.reached = true
		err := try(func() {
			for t.lane = range lanes(mask) {
				if test.holds == nil {
					test.holds = t.compileCondition(test.condition)
				}
				if hit = test.holds(t); hit {
					return
				}
			}
		})
		if err != nil {
			l.d.print("the condition of breakpoint %d fails: %v", test.number, err)
		}
		if hit || err != nil {
			return l.d.halt(*t, false, fmt.Sprintf("breakpoint %d: ", test.number))
		}
	}
	return nil
}
