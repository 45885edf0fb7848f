package terminal

import (
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/chzyer/readline"
)

const (
	upKey, downKey, leftKey = "\x1b[A", "\x1b[B", "\x1b[D"
	pasteStart, pasteEnd    = "\x1b[200~", "\x1b[201~"
)

var testLanguage = Language{
	Unfinished: func(text string, _ bool) bool { return strings.Count(text, "{") > strings.Count(text, "}") },
	Complete: func(text string) (string, []string) {
		prefix := text[strings.LastIndexAny(text, " \n")+1:]
		return prefix, slices.DeleteFunc([]string{"größe", "grün", "launch"}, func(word string) bool { return !strings.HasPrefix(word, prefix) })
	},
	MaxBytes: 100,
}

// entriesOf returns what an editor makes of some input, on a narrow screen.
func entriesOf(t *testing.T, keyboard io.Reader) (entries []string) {
	screen := &Screen{out: io.Discard, colour: true, size: func() (int, int) { return 16, 3 }}
	nothing := func() error { return nil }
	config := &readline.Config{Stdin: io.NopCloser(keyboard), FuncMakeRaw: nothing, FuncExitRaw: nothing}
	e, err := newEditor(screen, testLanguage, []string{"old one", "f {\n\tx\n}", "old two"}, config)
	if err != nil {
		t.Fatal(err)
	}
	for {
		text, err := e.Read("> ")
		if err == io.EOF {
			return entries
		}
		e.Remember(text)
		entries = append(entries, text)
	}
}

func TestKeys(t *testing.T) {
	for name, test := range map[string]struct{ keys, want string }{
		"indentation":            {"a {\rb {\rc\r}\r}\r", "a {\n\tb {\n\t\tc\n\t}\n}"},
		"Alt-Enter":              {"a\x1b\rb\r", "a\nb"},
		"Ctrl-C":                 {"a {\rb\x03c\r", "|c"},
		"Esc, then Ctrl-C":       {"a\x1b\x03c\r", "|c"},
		"Ctrl-D":                 {"ab" + leftKey + "\x04\r\x04c\r", "a"},
		"Delete and Ctrl-Space":  {"\x1b[3~\x00a\r", "a"},
		"keys stay in the line":  {"a {\rbb\x01<\x05>\x1b\rcc\x15\x19\x19}\r", "a {\n<\tbb>\ncccc}"},
		"words":                  {"aa bb\x1b[1;5Dx\x05 cc\x17\r", "aa xbb "},
		"completion":             {"la\t g\t\r", "launch gr"},
		"a tab that indents":     {"\ta\r", "\ta"},
		"paste":                  {pasteStart + "a\r\n\tla\tb" + pasteEnd + "!\r", "a\n\tla\tb!"},
		"paste of whole lines":   {pasteStart + "a\rb\r" + pasteEnd + "c\r", "a\nb|c"},
		"paste with controls":    {pasteStart + "a\x03\x04" + pasteEnd + "\r", "a\x03\x04"},
		"history":                {upKey + upKey + upKey + downKey + "\r", "f {\n\tx\n}"},
		"history by its start":   {"f" + upKey + upKey + "\r" + "old" + upKey + upKey + "\r", "f {\n\tx\n}|old one"},
		"the draft is kept":      {"new" + upKey + downKey + "\r", "new"},
		"editing an inner line":  {upKey + upKey + leftKey + upKey + "\x05y\r", "f {\n\txy\n}"},
		"search":                 {"\x12old\x12\r", "old one"},
		"search, then edit":      {"\x12x\x05y\r", "f {\n\txy\n}"},
		"search given up":        {"a\x12old\x07b\r", "ab"},
		"search without a match": {"\x12onez\x7f\r", "old one"},
	} {
		if got := strings.Join(entriesOf(t, iotest.OneByteReader(strings.NewReader(test.keys))), "|"); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestPasteThatIsNotBracketed(t *testing.T) {
	got := entriesOf(t, strings.NewReader("a {\r\n\tla\t// b\r\n}\r\nc\r\n"))
	if want := []string{"a {\n\tla\t// b\n}", "c"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLayout(t *testing.T) {
	const text = "世界世界世\n\tx"
	a := (*Screen)(nil).layout("[1]> ", text, make([]Style, len(text)), len("世界世界"), 12)
	if want := []string{"[1]> 世界世", "界世", " ...     x"}; !slices.Equal(a.rows, want) || a.row != 1 || a.column != 2 {
		t.Errorf("got %q with the cursor at %d, %d", a.rows, a.row, a.column)
	}
	if top := a.window(2, 2); top != 1 || a.row != 0 || len(a.rows) != 2 {
		t.Errorf("the window starts at %d and has %q", top, a.rows)
	}
}

// checkRecovers asks that after any keys the editor can still be brought to take an entry.
func checkRecovers(t *testing.T, keys string) {
	entries := entriesOf(t, strings.NewReader(strings.ReplaceAll(strings.ReplaceAll(keys, "\x04", ""), "\x1a", "")+"xx"+pasteEnd+"\x03\x03\x03ok\r"))
	if len(entries) == 0 || entries[len(entries)-1] != "ok" {
		t.Errorf("after %q the entries are %q", keys, entries)
	}
}

func TestRandomKeys(t *testing.T) {
	keys := []string{upKey, downKey, leftKey, pasteStart, pasteEnd, "\x1bb", "\x1bf", "\x1bd", "\x1b\x7f", "\x1b[3~", "\x7f", "{", "}", "`", "g", " ", "世", ":", "\xff"}
	for control := range rune(32) {
		keys = append(keys, string(control))
	}
	random := rand.New(rand.NewPCG(5, 6))
	for range 1500 {
		var typed strings.Builder
		for range random.IntN(60) {
			typed.WriteString(keys[random.IntN(len(keys))])
		}
		checkRecovers(t, typed.String())
	}
}

func FuzzKeys(f *testing.F) {
	f.Add("a {\r" + upKey + "\x12a\t" + pasteStart)
	f.Fuzz(checkRecovers)
}
