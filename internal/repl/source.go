package repl

import (
	"bufio"
	"fmt"
	"go/scanner"
	"go/token"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"golang.org/x/text/encoding/unicode"

	"github.com/gpurepl/gpurepl/internal/repl/history"
	"github.com/gpurepl/gpurepl/internal/repl/terminal"
	"github.com/gpurepl/gpurepl/internal/script/load"
	"github.com/gpurepl/gpurepl/internal/session/command"
	"github.com/gpurepl/gpurepl/internal/session/entry"
)

// A source gives whole entries and commands, and then io.EOF.
type source interface {
	read(prompt string) (string, error)
	remember(entry string)
}

// goOf returns the part of an entry or a command that is Go, which may need more lines.
func goOf(text string) (code string, ok bool) {
	if !command.Is(text) {
		return text, true
	}
	name, argument := command.Split(text)
	c, err := command.Find(name)
	return argument, err == nil && c.Argument == command.TakesEntry
}

func unfinished(text string) bool {
	code, ok := goOf(text)
	return ok && entry.Unfinished(code)
}

// lines is the source for a pipe, a file or a terminal that cannot move its cursor.
type lines struct {
	in      *bufio.Reader
	prompts bool
}

func newLines(r io.Reader, prompts bool) *lines {
	if !prompts {
		r = unicode.UTF8BOM.NewDecoder().Reader(r)
	}
	return &lines{bufio.NewReader(r), prompts}
}

// line keeps only so much of a line as shows the compiler that it is too long.
func (l *lines) line() (string, error) {
	var line []byte
	for more := true; more; {
		part, isPrefix, err := l.in.ReadLine()
		if err != nil && len(line) == 0 {
			return "", err
		}
		if more = isPrefix; len(line) <= load.MaxBytes {
			line = append(line, part...)
		}
	}
	return string(line) + "\n", nil
}

func (l *lines) remember(string) {}

func (l *lines) read(prompt string) (string, error) {
	var text strings.Builder
	for open := ""; ; prompt = "... " {
		if l.prompts {
			fmt.Fprint(os.Stderr, prompt)
		}
		line, err := l.line()
		if err != nil && l.prompts {
			fmt.Fprintln(os.Stderr)
		}
		if err == io.EOF && text.Len() > 0 {
			return text.String(), nil // the compiler says what is missing
		} else if err != nil {
			return "", err
		}
		text.WriteString(line)
		if text.Len() > load.MaxBytes || !unfinished(open+line) {
			return text.String(), nil
		}
		code, _ := goOf(open + line)
		open = entry.Carry(code)
	}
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
	return more && (first == token.PACKAGE || onlyComments) || unfinished(text)
}

func (k *keyboard) read(prompt string) (string, error) {
	text, err := k.editor.Read(prompt)
	k.remember(text)
	return text, err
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
