package supervisor

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"strings"
)

// lastWords passes on what a process writes straight to its standard error, until that is the
// report of a crash. Of the report it keeps the one line that says why.
type lastWords struct {
	to      io.Writer
	line    []byte
	crashed bool
	why     string
}

// crashStarts are how the Go runtime begins its reports, the most telling first.
var crashStarts = []string{"fatal error: ", "panic: ", "SIG", "signal ", "unexpected fault", "runtime: ", "goroutine "}

func (w *lastWords) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		if w.line = append(w.line, part...); part[len(part)-1] != '\n' && len(w.line) < 4096 {
			break
		}
		line := string(w.line)
		w.line = w.line[:0]
		switch {
		case rank(line) >= 0:
			if !w.crashed || rank(line) < rank(w.why) {
				w.crashed, w.why = true, line
			}
		case !w.crashed:
			_, _ = io.WriteString(w.to, line) // a failure here must not look like the child's
		}
	}
	return len(p), nil
}

func rank(line string) int {
	return slices.IndexFunc(crashStarts, func(start string) bool { return strings.HasPrefix(line, start) })
}

func (w *lastWords) reason(state string) string {
	if state == "signal: killed" {
		return "it was killed, perhaps for using too much memory"
	}
	return cmp.Or(strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(w.why, crashStarts[0]), "runtime: ")), state)
}
