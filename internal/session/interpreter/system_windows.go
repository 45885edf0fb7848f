package interpreter

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"syscall"
)

func openKeyboard() (*os.File, error) { return os.OpenFile("CONIN$", os.O_RDWR, 0) }

// allowReads returns a function that ends a read that waits.
func allowReads(keyboard *os.File) (end func()) {
	return func() { _ = syscall.CancelIoEx(syscall.Handle(keyboard.Fd()), nil) } // it fails if there is none
}

// shellCommand passes the line as it is, since cmd.exe does not undo the usual quoting of arguments.
func shellCommand(ctx context.Context, line string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, cmp.Or(os.Getenv("COMSPEC"), "cmd.exe"))
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /s /c "` + line + `"`}
	return cmd
}
