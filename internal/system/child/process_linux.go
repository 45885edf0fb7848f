package child

import (
	"os/exec"
	"syscall"
)

// selfCommand works even if the binary has been replaced. Its process dies with this one, even when stuck.
func selfCommand() (*exec.Cmd, error) {
	return &exec.Cmd{Path: "/proc/self/exe", SysProcAttr: &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}}, nil
}
