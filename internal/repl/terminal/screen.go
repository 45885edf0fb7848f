// Package terminal is the prompt's keyboard and screen:
//
//	keys -> chzyer/readline -> Editor -> internal/repl -> Screen
//
// readline sets the terminal's mode, decodes the keys and edits the text. Drawing is done here,
// because readline knows only one line and an entry has many.
package terminal

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"
)

// A Style is the parameter of the escape sequence that colours text.
type Style string

// The styles use the terminal's own palette, so that they suit light and dark backgrounds.
const (
	Plain   Style = ""
	Bold    Style = "1"
	Faint   Style = "2"
	Failure Style = "31"
	Notice  Style = "33"

	promptStyle  Style = "1;32"
	keywordStyle Style = "35"
	numberStyle  Style = "36"
	stringStyle  Style = "32"
	matchStyle   Style = "7"
)

const (
	eraseBelow    = "\r\x1b[J"
	clearScreen   = "\x1b[H\x1b[2J"
	saveCursor    = "\x1b7"
	restoreCursor = "\x1b8"
	pasteOn       = "\x1b[?2004h"
	pasteOff      = "\x1b[?2004l"
)

// IsTerminal reports whether f is one.
func IsTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// A Screen is output that scrolls, with a live area below it for the entry being edited or the
// spinner. It is safe for concurrent use.
type Screen struct {
	out    io.Writer
	size   func() (columns, rows int)
	colour bool

	mu      sync.Mutex
	midLine bool  // the output so far does not end with a newline
	live    *area // nil if there is none
	drawn   bool
}

// An area is rows that each fit the screen's width, and where the cursor is in them.
type area struct {
	rows        []string
	row, column int
	yields      bool // it is hidden while output is in progress
}

// NewScreen returns the screen of standard output.
func NewScreen() *Screen {
	return &Screen{out: systemOutput(), colour: os.Getenv("NO_COLOR") == "", size: func() (columns, rows int) {
		columns, rows, err := term.GetSize(int(os.Stdout.Fd()))
		if err != nil || columns == 0 || rows == 0 {
			return 80, 24
		}
		return max(columns, 16), max(rows, 3)
	}}
}

// Paint returns text in a style. A nil Screen has none.
func (s *Screen) Paint(style Style, text string) string {
	if s == nil || !s.colour || style == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// Write adds output above the live area.
func (s *Screen) Write(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	text := s.erase() + string(p)
	s.midLine = p[len(p)-1] != '\n'
	if s.live != nil && !s.live.yields {
		text += s.draw()
	}
	_, err := io.WriteString(s.out, text)
	return len(p), err
}

// EndLine makes the next output start on a line of its own.
func (s *Screen) EndLine() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.midLine {
		s.midLine = false
		s.send("\r\n")
	}
}

// send drops errors: a terminal that has gone is noticed when it is read.
func (s *Screen) send(text string) { _, _ = io.WriteString(s.out, text) }

func (s *Screen) erase() string {
	if !s.drawn {
		return ""
	}
	s.drawn = false
	return up(s.live.row) + eraseBelow
}

func (s *Screen) draw() (text string) {
	if s.live == nil || s.live.yields && s.midLine {
		return ""
	}
	if s.midLine {
		text = "\r\n"
	}
	s.midLine, s.drawn = false, true
	text += eraseBelow + strings.Join(s.live.rows, "\r\n") + up(len(s.live.rows)-1-s.live.row) + "\r"
	if s.live.column > 0 {
		text += fmt.Sprintf("\x1b[%dC", s.live.column)
	}
	return text
}

func up(rows int) string {
	if rows == 0 {
		return ""
	}
	return fmt.Sprintf("\x1b[%dA", rows)
}

// show replaces the live area, after sending text in its place.
func (s *Screen) show(text string, live *area) {
	s.mu.Lock()
	defer s.mu.Unlock()
	text = s.erase() + text
	s.live = live
	s.send(text + s.draw())
}

// Spin shows a spinner, from half a second on, until stop is called.
func (s *Screen) Spin(label func() string) (stop func()) {
	const delay, period = 500 * time.Millisecond, 100 * time.Millisecond
	done, start := make(chan struct{}), time.Now()
	var spinner sync.WaitGroup
	spinner.Go(func() {
		frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
		for i, wait := 0, delay; ; i, wait = i+1, period {
			select {
			case <-done:
				s.turn("")
				return
			case <-time.After(wait):
			}
			columns, _ := s.size()
			text := fmt.Sprintf("%.1fs %s", time.Since(start).Seconds(), label())
			s.turn(clip(fmt.Sprintf("%c %-22s", frames[i%len(frames)], text), columns-3))
		}
	})
	return func() {
		close(done)
		spinner.Wait()
	}
}

// turn draws the spinner over itself, and so spares what is being typed beside it.
// Without text it removes the spinner. An entry that is being edited keeps the live area.
func (s *Screen) turn(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.live != nil && !s.live.yields {
		return
	} else if text == "" {
		s.send(s.erase())
		s.live = nil
		return
	}
	s.live = &area{rows: []string{s.Paint(Faint, text)}, column: textWidth(text), yields: true}
	if s.drawn {
		s.send(saveCursor + "\r" + s.live.rows[0] + restoreCursor)
	} else {
		s.send(s.draw())
	}
}

// Interrupted tidies the ^C that the terminal has echoed.
func (s *Screen) Interrupted() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.midLine {
		s.drawn = false
		s.send(eraseBelow)
	}
}
