package terminal

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/chzyer/readline"
)

// A history moves earlier entries into the editor's buffer.
type history struct {
	entries  []string
	at       int    // the entry shown; len(entries) for the new one
	draft    string // the new one, meanwhile
	browsing bool   // the last key was a step, so that Up takes another and does not move in the entry

	searching bool
	query     []rune
	failing   bool
}

func (h *history) add(entry string) bool {
	if n := len(h.entries); strings.TrimSpace(entry) == "" || n > 0 && h.entries[n-1] == entry {
		return false
	}
	h.entries = append(h.entries, entry)
	return true
}

func (h *history) rewind() { *h = history{entries: h.entries, at: len(h.entries)} }

func (h *history) show(at int, text *readline.RuneBuffer) {
	if h.at == len(h.entries) {
		h.draft = string(text.Runes())
	}
	if h.at = at; at == len(h.entries) {
		text.Set([]rune(h.draft))
	} else {
		text.Set([]rune(h.entries[at]))
	}
}

// step goes to the next entry that starts with what had been typed, and is not the one shown.
func (h *history) step(back bool, text *readline.RuneBuffer) {
	shown, prefix, by := string(text.Runes()), h.draft, 1
	if h.at == len(h.entries) {
		prefix = shown
	}
	if back {
		by = -1
	}
	for at := h.at + by; at >= 0 && at <= len(h.entries); at += by {
		if at == len(h.entries) || strings.HasPrefix(h.entries[at], prefix) && h.entries[at] != shown {
			h.show(at, text)
			h.browsing = at < len(h.entries)
			return
		}
	}
}

// search reports whether a key belongs to a search. Any other ends it, and keeps what was found.
func (h *history) search(key rune, text *readline.RuneBuffer) bool {
	switch {
	case key == readline.CharBckSearch && !h.searching:
		h.searching, h.query, h.failing = true, nil, false
	case !h.searching:
		return false
	case key == readline.CharBckSearch:
		h.find(h.at-1, string(text.Runes()), text)
	case key == readline.CharBackspace || key == readline.CharCtrlH:
		h.query = h.query[:max(len(h.query)-1, 0)]
		h.find(len(h.entries), "", text)
	case key == readline.CharBell || key == readline.CharInterrupt:
		h.searching = false
		h.show(len(h.entries), text)
	case readline.IsPrintable(key) && !slices.Contains([]rune{keyPaste, keyDelete, keyTab}, key):
		h.query = append(h.query, key)
		h.find(h.at, "", text)
	default:
		h.searching = false
	}
	return h.searching || key == readline.CharBell || key == readline.CharInterrupt
}

// find shows the latest entry up to from that holds the query, with the cursor on the match.
func (h *history) find(from int, skip string, text *readline.RuneBuffer) {
	for at := min(from, len(h.entries)-1); at >= 0; at-- {
		if before, _, found := strings.Cut(h.entries[at], string(h.query)); found && h.entries[at] != skip {
			h.show(at, text)
			text.SetWithIdx(utf8.RuneCountInString(before), text.Runes())
			h.failing = false
			return
		}
	}
	h.failing = true
}

// status returns the line that shows a search, or "", and the length in bytes of its match.
func (h *history) status() (line string, match int) {
	switch {
	case !h.searching:
		return "", 0
	case h.failing:
		return "search (no match): " + string(h.query), 0
	}
	return "search: " + string(h.query), len(string(h.query))
}
