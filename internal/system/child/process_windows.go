package child

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
)

// command returns a command that runs this binary, and the numbers that the files have in it.
func command(_ string, requests, events *os.File) (*exec.Cmd, [2]uintptr, error) {
	cmd, err := selfCommand()
	cmd.SysProcAttr = &syscall.SysProcAttr{}
	handles := [2]uintptr{requests.Fd(), events.Fd()}
	for _, handle := range handles {
		cmd.SysProcAttr.AdditionalInheritedHandles = append(cmd.SysProcAttr.AdditionalInheritedHandles, syscall.Handle(handle))
		err = errors.Join(err, syscall.SetHandleInformation(syscall.Handle(handle), syscall.HANDLE_FLAG_INHERIT, syscall.HANDLE_FLAG_INHERIT))
	}
	return cmd, handles, err
}

func inherited(handle uintptr) *os.File { return os.NewFile(handle, "parent") }
