package terminal

import (
	"bufio"
	"bytes"
	"io"
	"strings"
	"sync"

	"github.com/chzyer/readline"
)

// Keys that readline has no code for, as Unicode's noncharacters.
const (
	keyPaste   = '\uFDD0' // the text waits in input
	keyDelete  = '\uFDD1' // unlike Ctrl-D, it never ends the session
	keyTab     = '\uFDD2' // a tab that is text
	keyNewline = 15       // Ctrl-O
)

// sequences translates the escape sequences that readline would drop or mistake.
var sequences = map[string]string{
	"\r":  string(rune(keyNewline)),
	"[3~": string(keyDelete),
	"[1~": "\x01", "[7~": "\x01", "[4~": "\x05", "[8~": "\x05",
	"[1;5D": "\x1bb", "[1;3D": "\x1bb", "[1;5C": "\x1bf", "[1;3C": "\x1bf",
}

// An input stands between the keyboard and readline, and tells pasted text from typed keys.
// It hands over one key for each Read, so it knows what is waiting behind an Enter.
type input struct {
	from     *bufio.Reader
	key      []byte // the rest of the key being handed over
	inBurst  bool   // a line has ended since the input last ran dry
	afterCR  bool
	mu       sync.Mutex
	pastes   []string
	unread   int // bytes behind the last key
	maxPaste int
}

func newInput(keyboard io.Reader, maxPaste int) *input {
	return &input{from: bufio.NewReaderSize(keyboard, 64<<10), maxPaste: maxPaste}
}

func (in *input) Close() error { return nil }

func (in *input) Read(p []byte) (int, error) {
	for len(in.key) == 0 {
		key, err := in.next()
		if err != nil {
			return 0, err
		}
		in.key = []byte(key)
	}
	in.mu.Lock()
	in.unread = in.from.Buffered()
	in.mu.Unlock()
	n := copy(p, in.key)
	in.key = in.key[n:]
	return n, nil
}

func (in *input) next() (key string, err error) {
	if in.from.Buffered() == 0 {
		in.inBurst, in.afterCR = false, false
	}
	r, _, err := in.from.ReadRune()
	if err != nil {
		return "", err
	}
	afterCR := in.afterCR
	in.afterCR = r == '\r'
	waiting, _ := in.from.Peek(in.from.Buffered())
	switch r {
	case 0, keyPaste: // readline takes a NUL, which is Ctrl-Space, for the end of input
		return "", nil
	case '\r', '\n':
		if in.inBurst = true; r == '\n' && afterCR {
			return "", nil
		}
	case '\t':
		// Nobody types several lines at once: this is a paste, on a terminal that does not mark it.
		severalLines := bytes.Count(waiting, []byte("\r")) > 1 || bytes.Count(waiting, []byte("\n")) > 1
		if len(waiting) > 0 && (in.inBurst || severalLines) {
			return string(keyTab), nil
		}
	case readline.CharEsc:
		return in.escape()
	}
	return string(r), nil
}

func (in *input) escape() (key string, err error) {
	var sequence []byte
	for len(sequence) < 32 {
		b, err := in.from.ReadByte()
		if err != nil {
			return "", err
		}
		sequence = append(sequence, b)
		if sequence[0] != '[' || len(sequence) > 1 && (b < ' ' || b >= '@') {
			break
		}
	}
	if string(sequence) == "[200~" {
		return in.paste()
	} else if key, ok := sequences[string(sequence)]; ok {
		return key, nil
	} else if last := sequence[len(sequence)-1]; last < ' ' {
		return "", in.from.UnreadByte() // a lone Esc must not swallow Ctrl-C
	}
	return "\x1b" + string(sequence), nil
}

// paste reads to the end of a bracketed paste. One that ends its line is followed by Enter.
func (in *input) paste() (key string, err error) {
	const end = "\x1b[201~"
	var text []byte
	for !bytes.HasSuffix(text, []byte(end)) {
		b, err := in.from.ReadByte()
		if err != nil {
			return "", err
		}
		if text = append(text, b); len(text) > in.maxPaste+2*len(end) { // too long to compile, and it stays so
			text = append(text[:len(text)-len(end)-1], text[len(text)-len(end):]...)
		}
	}
	lines := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\uFEFF", "").Replace(string(text[:len(text)-len(end)]))
	lines, ended := strings.CutSuffix(lines, "\n")
	in.mu.Lock()
	defer in.mu.Unlock()
	in.pastes = append(in.pastes, lines)
	if ended {
		return string(keyPaste) + "\r", nil
	}
	return string(keyPaste), nil
}

func (in *input) takePaste() (text string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	text, in.pastes = in.pastes[0], in.pastes[1:]
	return text
}

// more reports whether input had already arrived behind the last key.
func (in *input) more() bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.unread > 0
}
