package debug_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/internal/session/debug"
)

func TestAnInterruptRightAfterACommandIsNotLost(t *testing.T) {
	var said strings.Builder
	s, program := load(t, gpurt.Options{Device: "sim"}, `package main
import "gpu"
func main() {
	x := []int32{0}
	gpu.For(1, func(int) {
		x[0]++
		x[0]++
	})
}`, &said)
	defer s.Close() //nolint:errcheck // the run has reported
	commands := []string{"step", "continue", "quit"}
	var d *debug.Debugger
	d = debug.New(s, debug.Config{
		Output: &said, Source: func(string) string { return "" },
		Command: func() (line string, ok bool) {
			if line, commands = commands[0], commands[1:]; line == "continue" {
				d.Pause()
			}
			return line, true
		},
	})
	err := d.Run(t.Context(), program)
	if !errors.Is(err, debug.ErrQuit) || !strings.Contains(said.String(), "interrupted: index 0") {
		t.Errorf("the run ended with %v, after\n%s", err, &said)
	}
}
