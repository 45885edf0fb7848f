//go:build unix

package interpreter

import (
	"context"
	"os"
	"os/exec"
	"time"
)

// openKeyboard opens the terminal anew, so that its reads can be cancelled.
func openKeyboard() (*os.File, error) { return os.Open("/dev/tty") }

// allowReads lets the keyboard be read until end is called, which ends a read that waits.
func allowReads(keyboard *os.File) (end func()) {
	_ = keyboard.SetReadDeadline(time.Time{}) // not every system has deadlines
	return func() { _ = keyboard.SetReadDeadline(time.Now()) }
}

func shellCommand(ctx context.Context, line string) *exec.Cmd {
	return exec.CommandContext(ctx, "/bin/sh", "-c", line)
}
