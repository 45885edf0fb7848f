package repl

import (
	"go/scanner"
	"go/token"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/gpurepl/gpurepl/internal/repl/history"
	"github.com/gpurepl/gpurepl/internal/repl/terminal"
	"github.com/gpurepl/gpurepl/internal/script/load"
	"github.com/gpurepl/gpurepl/internal/session/console"
)

// A source gives whole entries and commands, and then io.EOF.
type source interface {
	read(prompt string) (string, error)
	remember(entry string)
	// line gives one line that is no entry, or false at the end of input.
	line(prompt string) (string, bool)
}

// lines is the source for a pipe, a file or a terminal that cannot move its cursor.
type lines struct {
	*console.Reader
	prompts io.Writer // nil for none
}

func newLines(r io.Reader, prompts io.Writer) lines {
	if prompts == nil {
		return lines{Reader: console.NewFileReader(r)}
	}
	return lines{console.NewReader(r), prompts}
}

func (l lines) remember(string) {}

func (l lines) line(prompt string) (string, bool) {
	if l.prompts != nil {
		_, _ = io.WriteString(l.prompts, prompt) // a terminal that has gone is noticed when it is read
	}
	text, err := l.Line()
	return text, err == nil
}

func (l lines) read(prompt string) (string, error) {
	if l.prompts == nil {
		return l.Read()
	}
	l.Prompt = func(first bool) {
		if !first {
			prompt = "... "
		}
		_, _ = io.WriteString(l.prompts, prompt) // a terminal that has gone is noticed when it is read
	}
	text, err := l.Read()
	if err != nil {
		_, _ = io.WriteString(l.prompts, "\n")
	}
	return text, err
}

// keyboard is the source for a terminal.
type keyboard struct {
	editor  *terminal.Editor
	out     *output
	history history.File // "" once it has failed
}

func (s *session) newKeyboard(screen *terminal.Screen) (*keyboard, error) {
	k := &keyboard{out: s.out}
	var earlier []string
	var err error
	if k.history, err = history.Default(); err == nil {
		earlier, err = k.history.Load()
	}
	if err != nil {
		k.out.warn(terminal.Notice, "warning: history: "+err.Error())
	}
	language := terminal.Language{Unfinished: needsMore, Complete: s.Complete, MaxBytes: load.MaxBytes}
	if k.editor, err = terminal.NewEditor(screen, language, earlier); err != nil {
		return nil, err
	}
	ended := make(chan os.Signal, 1)
	signal.Notify(ended, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		number := (<-ended).(syscall.Signal)
		k.editor.Release()
		os.Exit(128 + int(number)) // the interpreter ends with its pipe
	}()
	return k, nil
}

// needsMore also keeps a program together that is pasted on a terminal without bracketed paste.
func needsMore(text string, more bool) bool {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(text)), []byte(text), nil, 0)
	_, first, _ := s.Scan()
	onlyComments := first == token.EOF && text != ""
	return more && (first == token.PACKAGE || onlyComments) || console.Unfinished(text)
}

func (k *keyboard) read(prompt string) (string, error) {
	text, err := k.editor.Read(prompt)
	k.remember(text)
	return text, err
}

func (k *keyboard) line(prompt string) (string, bool) {
	text, err := k.editor.Read(prompt)
	if err == terminal.ErrDropped {
		k.out.print(terminal.Faint, "nothing is running: quit, or Ctrl-D, leaves the debugger")
		return "", true
	}
	k.editor.Remember(strings.TrimRight(text, "\n"))
	return text, err == nil
}

func (k *keyboard) remember(entry string) {
	if !k.editor.Remember(strings.TrimRight(entry, "\n")) || k.history == "" {
		return
	}
	if err := k.history.Append(strings.TrimRight(entry, "\n")); err != nil {
		k.out.warn(terminal.Notice, "warning: this session's history is not saved: "+err.Error())
		k.history = ""
	}
}
