package supervisor

import (
	"slices"
	"strings"
	"unicode"

	"github.com/gpurepl/gpurepl/internal/session/command"
	"github.com/gpurepl/gpurepl/internal/session/protocol"
)

// Complete returns the word that text ends with, and what it may become.
func (s *Supervisor) Complete(text string) (prefix string, words []string) {
	r := protocol.Request{Op: protocol.Complete, Text: text}
	if command.Is(text) {
		name, argument := command.Split(text)
		if !strings.ContainsFunc(strings.TrimLeftFunc(text, unicode.IsSpace), unicode.IsSpace) {
			if words = command.Starting(name); len(words) == 1 && command.Named(words[0][1:]).Usage != "" {
				words[0] += " "
			}
			return ":" + name, words
		}
		c, _ := command.Find(name) // an unknown one has no words
		if strings.HasPrefix(argument, "-") && c.Argument != command.TakesEntry {
			_, argument, _ = strings.Cut(argument, " ")
		}
		switch r.Text = argument; c.Argument {
		case command.TakesWords:
			return argument, slices.DeleteFunc(c.Words, func(word string) bool {
				return !strings.HasPrefix(word, argument)
			})
		case command.TakesFile:
			r.Op = protocol.Files
		case command.TakesFiles:
			r.Op, r.Text = protocol.Files, argument[strings.LastIndexByte(argument, ' ')+1:]
		}
	}
	if line := r.Text[strings.LastIndexByte(r.Text, '\n')+1:]; strings.Count(line, `"`)%2 == 1 {
		r = protocol.Request{Op: protocol.Files, Text: line[strings.LastIndexByte(line, '"')+1:]}
	}
	a, _ := s.Call(r) // a failure completes nothing
	if len(a.Words) == 0 && strings.HasPrefix(text, ":edit ") {
		a, _ = s.Call(protocol.Request{Op: protocol.Files, Text: r.Text})
	}
	return a.Text, a.Words
}
