package console

import (
	"bufio"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"github.com/gpurepl/gpurepl/internal/script/load"
	"github.com/gpurepl/gpurepl/internal/session/command"
	"github.com/gpurepl/gpurepl/internal/session/entry"
)

// goOf returns the part of an entry or a command that is Go, which may need more lines.
func goOf(text string) (code string, ok bool) {
	if !command.Is(text) {
		return text, true
	}
	name, argument := command.Split(text)
	c, err := command.Find(name)
	return argument, err == nil && c.Argument == command.TakesEntry
}

// Unfinished reports whether text is an entry or a command that needs more lines.
func Unfinished(text string) bool {
	code, ok := goOf(text)
	return ok && entry.Unfinished(code)
}

// UnfinishedCell is Unfinished for text that may hold several of them.
func UnfinishedCell(text string) bool {
	parts := split(text)
	return len(parts) > 0 && Unfinished(parts[len(parts)-1].text)
}

// A Reader cuts lines into whole entries and commands.
type Reader struct {
	in *bufio.Reader
	// Prompt, if not nil, is called before each line is read.
	Prompt func(first bool)
}

// NewReader returns a Reader of r.
func NewReader(r io.Reader) *Reader { return &Reader{in: bufio.NewReader(r)} }

// NewFileReader is NewReader for text that may start with a byte order mark.
func NewFileReader(r io.Reader) *Reader { return NewReader(unicode.UTF8BOM.NewDecoder().Reader(r)) }

// Line returns the next line, or io.EOF. It keeps only so much of a line as shows the compiler that it is too long.
func (r *Reader) Line() (string, error) {
	var line []byte
	for more := true; more; {
		part, isPrefix, err := r.in.ReadLine()
		if err != nil && len(line) == 0 {
			return "", err
		}
		if more = isPrefix; len(line) <= load.MaxBytes {
			line = append(line, part...)
		}
	}
	return string(line) + "\n", nil
}

// Read returns the next entry or command, or io.EOF.
func (r *Reader) Read() (string, error) {
	var text strings.Builder
	for open := ""; ; {
		if r.Prompt != nil {
			r.Prompt(text.Len() == 0)
		}
		line, err := r.Line()
		if err == io.EOF && text.Len() > 0 {
			return text.String(), nil // the compiler says what is missing
		} else if err != nil {
			return "", err
		}
		text.WriteString(line)
		if text.Len() > load.MaxBytes || !Unfinished(open+line) {
			return text.String(), nil
		}
		code, _ := goOf(open + line)
		open = entry.Carry(code)
	}
}

// A part is a command, or all the Go between two commands, so that a program's order is free.
type part struct {
	text string
	line int // how many are before it
}

func split(text string) (parts []part) {
	var code strings.Builder
	line := 0
	add := func(text string) {
		if strings.TrimSpace(text) != "" {
			parts = append(parts, part{text, line})
		}
		line += strings.Count(text, "\n")
	}
	for reader := NewFileReader(strings.NewReader(text)); ; {
		next, err := reader.Read()
		if err == nil && !command.Is(next) {
			code.WriteString(next)
			continue
		}
		add(code.String())
		code.Reset()
		if add(next); err != nil {
			return parts
		}
	}
}
