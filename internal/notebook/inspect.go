package notebook

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gpurepl/gpurepl/internal/session/display"
	"github.com/gpurepl/gpurepl/internal/session/protocol"
)

// A place is a cell with a cursor, which counts code points.
type place struct {
	Code   string
	Cursor int `json:"cursor_pos"`
}

func (p place) cut() (before, after string) {
	runes := []rune(p.Code)
	at := min(max(p.Cursor, 0), len(runes))
	return string(runes[:at]), string(runes[at:])
}

func (k *kernel) complete(_ *request, p place) object {
	before, _ := p.cut()
	prefix, words := k.console.Complete(before)
	end := utf8.RuneCountInString(before)
	return object{
		"matches":      append([]string{}, words...),
		"cursor_start": end - utf8.RuneCountInString(prefix),
		"cursor_end":   end,
		"metadata":     object{},
	}
}

func (k *kernel) inspect(_ *request, p place) object {
	for _, name := range namesAt(p.cut()) {
		if a, err := k.console.Call(protocol.Request{Op: protocol.Source, Text: name}); err == nil {
			return object{"found": true, "data": object{display.Text: a.Text}, "metadata": object{}}
		}
	}
	return object{"found": false, "data": object{}, "metadata": object{}}
}

func inName(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// nameEnding returns the name, with its qualifiers, that text ends with.
func nameEnding(text string) string {
	return text[len(strings.TrimRightFunc(text, func(r rune) bool { return inName(r) || r == '.' })):]
}

// namesAt returns the name at the cursor, and that of the function whose arguments the cursor is in.
func namesAt(before, after string) (names []string) {
	rest := after[:len(after)-len(strings.TrimLeftFunc(after, inName))]
	if name := strings.Trim(nameEnding(before)+rest, "."); name != "" {
		names = append(names, name)
	}
	for depth, i := 0, len(before)-1; i >= 0; i-- {
		switch before[i] {
		case ')':
			depth++
		case '(':
			if depth--; depth < 0 {
				callee := before[:i]
				if open := strings.LastIndexByte(callee, '['); open >= 0 && strings.HasSuffix(callee, "]") {
					callee = callee[:open] // type arguments
				}
				return append(names, nameEnding(callee))
			}
		}
	}
	return names
}
