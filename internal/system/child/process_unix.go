//go:build unix

package child

import (
	"os"
	"os/exec"
	"syscall"
)

// command returns a command that runs this binary, and the numbers that the files have in it.
func command(role string, requests, events *os.File) (*exec.Cmd, [2]uintptr, error) {
	cmd, err := selfCommand()
	cmd.Args, cmd.ExtraFiles = []string{"gpurepl-" + role}, []*os.File{requests, events}
	return cmd, [2]uintptr{3, 4}, err
}

// inherited returns a file from the parent, which this process's children must not get.
func inherited(fd uintptr) *os.File {
	syscall.CloseOnExec(int(fd))
	return os.NewFile(fd, "parent")
}
