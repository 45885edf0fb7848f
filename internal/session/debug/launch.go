package debug

import (
	"fmt"
	"iter"
	"math/bits"
	"strings"

	"github.com/gpurepl/gpurepl/internal/kernel"
	"github.com/gpurepl/gpurepl/internal/kernel/status"
	"github.com/gpurepl/gpurepl/internal/sim/report"
)

const warpSize = 32

// A launch is the debugger's side of one. It decides where threads stop.
type launch struct {
	d         *Debugger
	code      *kernel.Code
	breaks    map[*report.Statement][]*test
	edition   int     // of the breakpoints, when breaks was filled
	targets   []value // what the pointers without an address point to
	addresses map[*kernel.Parts]uint64
	faulted   bool
}

// A thread is a lane of a warp, while the launch waits.
type thread struct {
	*launch
	warp report.Warp
	lane int
}

type threadID struct {
	block  uint64
	number int
}

func (t *thread) id() threadID {
	block, first := t.warp.Number()
	return threadID{block, first + t.lane}
}

func (t *thread) name() string { return t.warp.Name(t.id().block, t.id().number) }

// statement returns the one that the thread is at, or nil.
func (t *thread) statement() *report.Statement {
	if calls := t.warp.Calls(t.lane); len(calls) > 0 {
		return calls[0]
	}
	return nil
}

// note returns nil for a line of PTX.
func (l *launch) note(s *report.Statement) *kernel.Note {
	if s == nil || l.code == nil || s.Note < 0 || s.Note >= len(l.code.Notes) {
		return nil
	}
	return l.code.Notes[s.Note]
}

func (l *launch) framesOf(s *report.Statement) []kernel.Frame {
	if n := l.note(s); n != nil {
		return n.Calls
	}
	frame := kernel.Frame{Func: s.Func}
	frame.Pos.Filename, frame.Pos.Line = s.Place.File, s.Place.Line
	return []kernel.Frame{frame}
}

// frames returns the calls that the thread is in, innermost first.
func (t *thread) frames() (frames []kernel.Frame) {
	for _, s := range t.warp.Calls(t.lane) {
		frames = append(frames, t.framesOf(s)...)
	}
	return frames
}

func lanes(mask uint32) iter.Seq[int] {
	return func(yield func(int) bool) {
		for ; mask != 0 && yield(bits.TrailingZeros32(mask)); mask &= mask - 1 {
		}
	}
}

// A stop is a moment at which the user is asked.
type stop struct {
	thread      // that the commands are about
	final  bool // the launch cannot go on
}

// A goal is where the program is to stop next, besides at breakpoints and problems.
type goal struct {
	kind      goalKind
	launch    *launch
	thread    threadID
	depth     int               // of calls, for toNext and toCaller
	statement *report.Statement // for toStatement
}

type goalKind int

const (
	toBreakpoint goalKind = iota
	toAny                 // statement, of any thread
	toStep                // the thread's next statement
	toNext                // the same, but not in a call
	toCaller
	toStatement
)

// Reached is part of report.Debugger.
func (l *launch) Reached(w report.Warp, mask uint32, at *report.Statement) error {
	d := l.d
	d.mu.Lock()
	defer d.mu.Unlock()
	d.running.Store(true)
	n := l.note(at)
	resumes := n != nil && n.Resumes
	switch {
	case d.quit:
		return d.converse()
	case d.goal.kind > toAny:
		if stopped, err := l.followThread(w, mask, at, resumes); stopped {
			return err
		}
	}
	first := thread{l, w, bits.TrailingZeros32(mask)}
	switch {
	case resumes:
		return nil
	case d.interrupted.Load():
		return d.halt(first, false, "interrupted: ")
	case d.goal.kind == toAny:
		return d.halt(first, false, "")
	case d.goal.kind == toStatement:
		return nil
	case d.goal.kind != toBreakpoint: // only the thread that steps stops at breakpoints
		mask &= d.goal.lanesIn(w)
	}
	return l.testBreakpoints(w, mask, at)
}

// Followed is part of report.Debugger.
func (l *launch) Followed() (block uint64, thread int, ok bool) {
	l.d.mu.Lock()
	defer l.d.mu.Unlock()
	g := &l.d.goal
	return g.thread.block, g.thread.number, g.kind > toAny && g.launch == l
}

// lanesIn returns the goal's thread as a mask, if it is in the warp.
func (g *goal) lanesIn(w report.Warp) uint32 {
	if block, first := w.Number(); block == g.thread.block && g.thread.number/warpSize == first/warpSize {
		return 1 << (g.thread.number % warpSize)
	}
	return 0
}

// followThread stops the goal's thread if it has arrived, and otherwise notices when it has ended.
func (l *launch) followThread(
	w report.Warp, mask uint32, at *report.Statement, resumes bool,
) (stopped bool, err error) {
	g := &l.d.goal
	if mask&g.lanesIn(w) == 0 || g.launch != l {
		if _, ended := w.Other(g.thread.block, g.thread.number); ended {
			l.d.lost(w.Name(g.thread.block, g.thread.number))
		}
		return false, nil
	}
	t := thread{l, w, g.thread.number % warpSize}
	switch depth := len(t.frames()); g.kind {
	case toStep:
		stopped = !resumes
	case toNext:
		stopped = !resumes && depth <= g.depth
	case toCaller:
		stopped = depth < g.depth
	default:
		stopped = at == g.statement
	}
	if stopped {
		err = l.d.halt(t, false, "")
	}
	return stopped, err
}

// lost tells that the goal's thread has ended. The next thread to run stops in its place.
func (d *Debugger) lost(name string) {
	if d.goal.kind == toStatement {
		d.print("%s has ended without coming here", name)
	} else {
		d.print("%s has ended", name)
	}
	d.goal = goal{kind: toAny}
}

// Ended is part of report.Debugger.
func (l *launch) Ended(name func(block uint64, thread int) string) {
	d := l.d
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.running.Store(false); d.goal.launch == l && d.goal.kind > toAny && !d.quit {
		d.lost(name(d.goal.thread.block, d.goal.thread.number))
	}
}

// Running is part of report.Debugger. It serves a loop that never leaves its statement.
func (l *launch) Running(w report.Warp, mask uint32) error {
	t := thread{l, w, bits.TrailingZeros32(mask)}
	if !l.d.interrupted.Load() || t.statement() == nil {
		return nil
	}
	l.d.mu.Lock()
	defer l.d.mu.Unlock()
	return l.d.halt(t, false, "interrupted: ")
}

// Found is part of report.Debugger.
func (l *launch) Found(w report.Warp, lane int, problem *report.Report, final bool) error {
	if l.faulted && problem.Kind == report.UninitializedRead {
		return nil // the thread that faulted would have written it
	}
	return l.problem(thread{l, w, lane}, problem.Key(), problem.Error(), final)
}

// Faulted is part of report.Debugger.
func (l *launch) Faulted(w report.Warp, lane int, fault status.Fault) error {
	if l.faulted = true; l.code == nil || fault.Site >= len(l.code.Faults) {
		return nil
	}
	site := l.code.Faults[fault.Site]
	message := "the kernel panics"
	if site.Kind != kernel.Printed { // the host words those later
		message = "panic: " + l.code.Message(fault)
	}
	return l.problem(thread{l, w, lane}, fmt.Sprint(site), fmt.Sprintf("%s\n  %v", message, site.Pos), false)
}

// problem stops at the first of each kind and place. Many threads usually have the same.
func (l *launch) problem(t thread, key, text string, final bool) error {
	d := l.d
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.seen[key] && !final || d.quit {
		return nil
	}
	d.seen[key] = true
	d.print("%s", text)
	return d.halt(t, final, "stopped: ")
}

// halt shows where a thread is, and asks the user.
func (d *Debugger) halt(t thread, final bool, why string) error {
	d.stop, d.goal = &stop{t, final}, goal{}
	defer func() { d.stop = nil }()
	d.prompting.Store(true)
	d.show(why)
	return d.converse()
}

func (d *Debugger) show(why string) {
	frames := d.stop.frames()
	if len(frames) == 0 {
		d.print("%s%s is at no statement of the program", why, d.stop.name())
		return
	}
	at := frames[0].Pos
	d.File = at.Filename
	d.print("%s%s in %s at %s:%d", why, d.stop.name(), frames[0].Func, at.Filename, at.Line)
	if lines := strings.Split(d.Source(at.Filename), "\n"); at.Line <= len(lines) && len(lines[0])+len(lines) > 1 {
		d.print("%d\t%s", at.Line, strings.TrimSpace(lines[at.Line-1]))
	} else if text := d.stop.statement().Text; text != "" {
		d.print("%d\t%s", at.Line, text)
	}
}
