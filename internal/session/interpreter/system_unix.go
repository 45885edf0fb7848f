//go:build unix

package interpreter

import (
	"context"
	"os"
	"os/exec"
)

// openKeyboard opens the terminal anew, so that its reads can be cancelled.
func openKeyboard() (*os.File, error) { return os.Open("/dev/tty") }

func shellCommand(ctx context.Context, line string) *exec.Cmd {
	return exec.CommandContext(ctx, "/bin/sh", "-c", line)
}
