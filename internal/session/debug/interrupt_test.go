package debug_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/internal/session"
	"github.com/gpurepl/gpurepl/internal/session/debug"
)

func TestAnInterruptRightAfterACommandIsNotLost(t *testing.T) {
	var said strings.Builder
	s, err := session.New(session.Config{Stdout: &said, Stderr: &said, GPU: gpurt.Options{Device: "sim"}})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close() //nolint:errcheck // the run has reported
	pkg, err := s.Program.File("main.go", `package main
import "gpu"
func main() {
	x := []int32{0}
	gpu.For(1, func(int) {
		x[0]++
		x[0]++
	})
}`)
	if err != nil {
		t.Fatal(err)
	}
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
	err = d.Run(t.Context(), func(ctx context.Context) error { return s.Run(ctx, pkg) })
	if !errors.Is(err, debug.ErrQuit) || !strings.Contains(said.String(), "interrupted: index 0") {
		t.Errorf("the run ended with %v, after\n%s", err, &said)
	}
}
