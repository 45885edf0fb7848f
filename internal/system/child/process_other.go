//go:build !linux

package child

import (
	"os"
	"os/exec"
)

func selfCommand() (*exec.Cmd, error) {
	path, err := os.Executable()
	return exec.Command(path), err
}
