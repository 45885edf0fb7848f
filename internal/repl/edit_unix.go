//go:build unix

package repl

import (
	"os/exec"
)

// editorCommand lets the shell split the user's setting, which may have arguments. The file's name stays one.
func editorCommand(editor, file string) *exec.Cmd {
	return exec.Command("/bin/sh", "-c", editor+` "$1"`, "sh", file)
}

const defaultEditor = "vi"
