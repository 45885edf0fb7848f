package repl

import (
	"io"
	"os"

	"github.com/gpurepl/gpurepl/internal/repl/terminal"
)

// An output is where the supervisor writes, for itself and for the interpreter.
type output struct {
	screen         *terminal.Screen // nil unless there is an editor
	stdout, stderr io.Writer
	shared         bool // both lead to one place, so their order matters
}

func newOutput(screen *terminal.Screen) *output {
	o := &output{screen: screen, stdout: os.Stdout, stderr: os.Stderr}
	stdout, err1 := os.Stdout.Stat()
	stderr, err2 := os.Stderr.Stat()
	o.shared = err1 == nil && err2 == nil && os.SameFile(stdout, stderr)
	if screen != nil {
		if o.stdout = screen; terminal.IsTerminal(os.Stderr) {
			o.stderr, o.shared = screen, true
		}
	}
	return o
}

func (o *output) print(style terminal.Style, text string) { o.line(o.stdout, style, text) }
func (o *output) warn(style terminal.Style, text string)  { o.line(o.stderr, style, text) }

// line writes text, if there is any, on lines of its own.
func (o *output) line(w io.Writer, style terminal.Style, text string) {
	if text == "" {
		return
	}
	if screen, ok := w.(*terminal.Screen); ok {
		screen.EndLine()
		text = screen.Paint(style, text)
	}
	_, _ = io.WriteString(w, text+"\n") // there is nowhere else to say it
}

// Waiting implements supervisor.Watcher.
func (o *output) Waiting(stopping func() bool) (done func()) {
	if o.screen == nil {
		return func() {}
	}
	return o.screen.Spin(func() string {
		if stopping() {
			return "stopping"
		}
		return "Ctrl-C stops it"
	})
}

// Interrupted implements supervisor.Watcher.
func (o *output) Interrupted() {
	if o.screen != nil {
		o.screen.Interrupted()
	}
}

// Lost implements supervisor.Watcher.
func (o *output) Lost(err error) { o.warn(terminal.Failure, err.Error()) }
