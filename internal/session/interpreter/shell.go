package interpreter

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"time"

	"github.com/gpurepl/gpurepl/internal/session/protocol"
)

// runShell runs in the interpreter, whose directory and environment an entry may have changed.
func runShell(ctx context.Context, in *interpreter, line string) error {
	cmd := shellCommand(ctx, line)
	cmd.Stdout, cmd.Stderr = in.stdout, in.stderr
	cmd.WaitDelay = 200 * time.Millisecond // what it has left in the background may hold the streams
	if in.mode == protocol.Terminal {
		if keyboard, err := openKeyboard(); err == nil {
			defer keyboard.Close() //nolint:errcheck // only read
			cmd.Stdin = keyboard
		}
	}
	switch err := cmd.Run(); {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return nil
	case interruptedSoon(ctx, cmd):
		return context.Cause(ctx)
	default:
		return fmt.Errorf(":sh: %w", err)
	}
}

// interruptedSoon allows for Ctrl-C reaching the command before the supervisor has passed it on.
func interruptedSoon(ctx context.Context, cmd *exec.Cmd) bool {
	if cmd.ProcessState != nil && !cmd.ProcessState.Exited() {
		select {
		case <-ctx.Done():
		case <-time.After(200 * time.Millisecond):
		}
	}
	return ctx.Err() != nil
}
