//go:build !windows

package terminal

import (
	"io"
	"os"

	"github.com/chzyer/readline"
)

func systemOutput() io.Writer { return os.Stdout }

func systemKeyboard() *readline.Config { return &readline.Config{Stdin: os.Stdin} }
