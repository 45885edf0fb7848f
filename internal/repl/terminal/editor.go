package terminal

import (
	"io"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/chzyer/readline"
)

// A Language is what an Editor needs to know about entries.
type Language struct {
	// Unfinished reports whether Enter starts another line; more says that input is already waiting.
	Unfinished func(text string, more bool) bool
	// Complete returns the end of text that a word is being typed in, and the words that could replace it.
	Complete func(text string) (prefix string, words []string)
	// MaxBytes is the length past which an entry is refused anyway.
	MaxBytes int
}

// An Editor reads entries of any number of lines.
type Editor struct {
	screen   *Screen
	language Language
	input    *input
	keyboard *readline.Terminal
	keys     chan rune // closed at the end of input
	text     *readline.RuneBuffer
	history  history

	prompt string
	top    int      // the first row on the screen, of an entry that is taller
	below  []string // the rows under the entry, until the next key
	// indented says that the last line was begun by hand, so its tabs are ours to take back.
	indented bool
}

// NewEditor returns an editor on standard input, which knows these earlier entries.
func NewEditor(screen *Screen, language Language, earlier []string) (*Editor, error) {
	return newEditor(screen, language, earlier, systemKeyboard())
}

func newEditor(screen *Screen, language Language, earlier []string, config *readline.Config) (*Editor, error) {
	input := newInput(config.Stdin, language.MaxBytes)
	e := &Editor{screen: screen, language: language, input: input, keys: make(chan rune, 4096)}
	e.history.entries = earlier
	config.Stdin, config.FuncIsTerminal = e.input, func() bool { return false } // so that it draws nothing
	var err error
	if e.keyboard, err = readline.NewTerminal(config); err != nil {
		return nil, err
	}
	e.text = readline.NewRuneBuffer(io.Discard, "", config, 0)
	go func() {
		defer close(e.keys)
		for key := e.keyboard.ReadRune(); key != 0; key = e.keyboard.ReadRune() {
			e.keys <- key
		}
	}()
	return e, nil
}

func (e *Editor) acquire() {
	_ = e.keyboard.EnterRawMode() // if that fails, so will reading
	e.screen.show(pasteOn, nil)
}

// Release gives the terminal back as it was found. Read does so itself.
func (e *Editor) Release() {
	e.screen.show(pasteOff, nil)
	_ = e.keyboard.ExitRawMode() // it fails only if the terminal has gone
}

// Remember adds an entry to those that Up and Ctrl-R reach, and reports whether it is new.
func (e *Editor) Remember(entry string) bool { return e.history.add(entry) }

// ErrDropped is the error for an entry that Ctrl-C has dropped.
var ErrDropped = readline.ErrInterrupt

// Read returns the next entry, ErrDropped or io.EOF.
// Nothing reads the terminal between calls, so the entry's code can.
func (e *Editor) Read(prompt string) (string, error) {
	e.prompt, e.top, e.below = prompt, 0, nil
	e.text.Reset()
	e.history.rewind()
	e.acquire()
	defer e.Release()
	e.draw()
	e.keyboard.KickRead()
	for key := range e.keys {
		e.below = nil
		switch {
		case e.history.search(key, e.text):
		case key == readline.CharInterrupt:
			e.leave("^C")
			return "", ErrDropped
		case key == readline.CharDelete && e.text.Len() == 0:
			e.leave("")
			return "", io.EOF
		case key == readline.CharEnter || key == readline.CharCtrlJ:
			text := string(e.text.Runes())
			if !e.language.Unfinished(text, e.input.more()) {
				e.leave("")
				return text, nil
			}
			e.newline(!e.input.more())
		default:
			e.edit(key)
		}
		e.history.browsing = e.history.browsing && (key == readline.CharPrev || key == readline.CharNext)
		if len(e.keys) == 0 {
			e.draw()
		}
		ending := []rune{readline.CharInterrupt, readline.CharDelete, readline.CharEnter, readline.CharCtrlJ}
		if slices.Contains(ending, key) {
			e.keyboard.KickRead() // readline stops after a key that may end the entry
		}
	}
	return "", io.EOF
}

func (e *Editor) draw() {
	columns, rows := e.screen.size()
	runes := e.text.Runes()
	text, cursor := string(runes), len(string(runes[:e.text.Pos()]))
	styles := highlight(text)
	below := e.below
	if status, match := e.history.status(); status != "" {
		below = []string{status}
		fill(styles[cursor:min(cursor+match, len(styles))], matchStyle)
	}
	live := e.screen.layout(e.prompt, text, styles, cursor, columns)
	e.top = live.window(e.top, rows-len(below))
	for _, row := range below {
		live.rows = append(live.rows, clip(row, columns-1))
	}
	e.screen.show("", &live)
}

// leave turns the entry into ordinary output, which the terminal wraps and scrolls.
func (e *Editor) leave(mark string) {
	text := string(e.text.Runes())
	whole := e.screen.layout(e.prompt, text, highlight(text), 0, math.MaxInt)
	e.screen.show(strings.Join(whole.rows, "\r\n")+mark+"\r\n", nil)
}

// line returns the text, the cursor and the ends of the cursor's line.
func (e *Editor) line() (text []rune, cursor, start, end int) {
	text, cursor = e.text.Runes(), e.text.Pos()
	start, end = lineAround(text, cursor)
	return text, cursor, start, end
}

func lineAround(text []rune, at int) (start, end int) {
	for start = at; start > 0 && text[start-1] != '\n'; start-- {
	}
	for end = at; end < len(text) && text[end] != '\n'; end++ {
	}
	return start, end
}

// beforeCursor returns the cursor's line up to the cursor.
func (e *Editor) beforeCursor() string {
	text, cursor, start, _ := e.line()
	return string(text[start:cursor])
}

func (e *Editor) newline(indent bool) {
	before, tabs := e.beforeCursor(), 0
	if indent {
		tabs = len(before) - len(strings.TrimLeft(before, "\t"))
		if strings.HasSuffix(before, "{") || strings.HasSuffix(before, "(") {
			tabs++
		}
	}
	e.indented = indent
	e.text.WriteString("\n" + strings.Repeat("\t", tabs))
}

// bufferKeys are those that readline's buffer handles alone.
var bufferKeys = map[rune]func(*readline.RuneBuffer){
	readline.CharBackward:  (*readline.RuneBuffer).MoveBackward,
	readline.CharForward:   (*readline.RuneBuffer).MoveForward,
	readline.MetaBackward:  func(b *readline.RuneBuffer) { b.MoveToPrevWord() },
	readline.MetaForward:   (*readline.RuneBuffer).MoveToNextWord,
	readline.CharBackspace: (*readline.RuneBuffer).Backspace,
	readline.CharCtrlH:     (*readline.RuneBuffer).Backspace,
	readline.CharDelete:    func(b *readline.RuneBuffer) { b.Delete() },
	keyDelete:              func(b *readline.RuneBuffer) { b.Delete() },
	readline.MetaDelete:    (*readline.RuneBuffer).DeleteWord,
	readline.CharCtrlY:     (*readline.RuneBuffer).Yank,
	keyTab:                 func(b *readline.RuneBuffer) { b.WriteRune('\t') },
}

func (e *Editor) edit(key rune) {
	if handle := bufferKeys[key]; handle != nil {
		handle(e.text)
		return
	}
	switch key {
	case keyPaste:
		e.text.WriteString(e.input.takePaste())
	case keyNewline:
		e.newline(true)
	case readline.CharTab:
		e.complete()
	case readline.CharPrev, readline.CharNext:
		e.vertical(key == readline.CharPrev)
	case readline.CharLineStart:
		e.withinLine((*readline.RuneBuffer).MoveToLineStart)
	case readline.CharLineEnd:
		e.withinLine((*readline.RuneBuffer).MoveToLineEnd)
	case readline.CharCtrlU:
		e.withinLine((*readline.RuneBuffer).KillFront)
	case readline.CharKill:
		e.withinLine((*readline.RuneBuffer).Kill)
	case readline.CharCtrlW, readline.MetaBackspace:
		end := e.text.Pos() // readline's own erases everything when the word is the first
		e.text.MoveToPrevWord()
		e.within(e.text.Pos(), end, (*readline.RuneBuffer).Erase)
	case readline.CharTranspose:
		if e.text.Len() > 1 { // or readline moves past the end
			e.text.Transpose()
		}
	case readline.CharCtrlL:
		e.screen.show(clearScreen, nil)
	case readline.CharCtrlZ:
		e.Release()
		suspend()
		e.acquire()
	case '}', ')':
		if before := e.beforeCursor(); e.indented && before != "" && strings.Trim(before, "\t") == "" {
			e.text.Backspace()
		}
		fallthrough
	default:
		if readline.IsPrintable(key) {
			e.text.WriteRune(key)
		}
	}
}

func (e *Editor) withinLine(operation func(*readline.RuneBuffer)) {
	_, _, start, end := e.line()
	e.within(start, end, operation)
}

// within applies one of readline's operations on a whole buffer to a part around the cursor.
func (e *Editor) within(start, end int, operation func(*readline.RuneBuffer)) {
	text, cursor := e.text.Runes(), e.text.Pos()
	e.text.SetWithIdx(cursor-start, slices.Clone(text[start:end]))
	operation(e.text)
	e.text.SetWithIdx(start+e.text.Pos(), slices.Concat(text[:start], e.text.Runes(), text[end:]))
}

// vertical moves a line up or down, and past the entry's ends through the history.
func (e *Editor) vertical(upwards bool) {
	text, cursor, start, end := e.line()
	other := end + 1
	if upwards {
		other = start - 1
	}
	if e.history.browsing || other < 0 || other > len(text) {
		e.history.step(upwards, e.text)
		return
	}
	otherStart, otherEnd := lineAround(text, other)
	e.text.SetWithIdx(min(otherStart+cursor-start, otherEnd), text)
}

func (e *Editor) complete() {
	if strings.TrimSpace(e.beforeCursor()) == "" {
		e.text.WriteRune('\t')
		return
	}
	prefix, words := e.language.Complete(string(e.text.Runes()[:e.text.Pos()]))
	if len(words) == 0 {
		return
	}
	common := words[0]
	for _, word := range words {
		for !strings.HasPrefix(word, common) {
			_, size := utf8.DecodeLastRuneInString(common)
			common = common[:len(common)-size]
		}
	}
	e.text.WriteString(strings.TrimPrefix(common, prefix))
	if columns, rows := e.screen.size(); len(words) > 1 {
		e.below = table(words, columns, max(rows/2, 2))
	}
}
