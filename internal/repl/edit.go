package repl

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gpurepl/gpurepl/internal/repl/terminal"
	"github.com/gpurepl/gpurepl/internal/script/load"
	"github.com/gpurepl/gpurepl/internal/session/command"
	"github.com/gpurepl/gpurepl/internal/session/protocol"
)

func (s *session) edit(argument string) error {
	if !s.interactive {
		return errors.New(":edit needs a terminal")
	}
	if name := command.Path(argument); strings.HasSuffix(name, ".go") {
		path, err := filepath.Abs(name)
		if err == nil {
			err = runEditor(path)
		}
		if err == nil {
			err = s.run(":load " + path)
		}
		return err
	}

	var before string
	if argument != "" {
		a, err := s.Call(protocol.Request{Op: protocol.Source, Text: argument})
		if err != nil {
			return err
		}
		before = a.Text
	} else if entries := s.Entries(); len(entries) > 0 {
		before = entries[len(entries)-1]
	}
	after, err := editText(before)
	if err != nil {
		return err
	}
	if strings.TrimSpace(after) == strings.TrimSpace(before) {
		s.out.warn(terminal.Notice, "nothing changed, so nothing was run")
		return nil
	}
	s.source.remember(after)
	return s.run(after)
}

// run leaves the first error for its caller to report.
func (s *session) run(text string) error { return s.Submit(text, func(err error) error { return err }) }

func editText(before string) (after string, err error) {
	dir, err := os.MkdirTemp("", "gpurepl")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // it is in the temporary directory
	path := filepath.Join(dir, "entry.go")
	if err := os.WriteFile(path, []byte(before), 0o600); err != nil {
		return "", err
	}
	if err := runEditor(path); err != nil {
		return "", err
	}
	text, err := load.ReadFile(path)
	return string(text), err
}

func runEditor(path string) error {
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), defaultEditor)
	cmd := editorCommand(editor, path)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("the editor %q failed (%w), so nothing was run; $VISUAL or $EDITOR chooses it", editor, err)
	}
	return nil
}
