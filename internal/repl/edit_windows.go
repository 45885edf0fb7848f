package repl

import (
	"os/exec"
)

func editorCommand(editor, file string) *exec.Cmd { return exec.Command(editor, file) }

const defaultEditor = "notepad"
