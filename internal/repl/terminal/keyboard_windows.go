package terminal

import (
	"bytes"
	"strings"
	"unicode/utf16"
	"unsafe"

	"github.com/chzyer/readline"
	"golang.org/x/sys/windows"
)

var (
	kernel32         = windows.NewLazySystemDLL("kernel32.dll")
	readConsoleInput = kernel32.NewProc("ReadConsoleInputW")
)

func systemKeyboard() *readline.Config {
	var cooked uint32
	return &readline.Config{
		Stdin: &consoleKeys{},
		FuncMakeRaw: func() error {
			if err := windows.GetConsoleMode(windows.Stdin, &cooked); err != nil {
				return err
			}
			raw := cooked &^ (windows.ENABLE_ECHO_INPUT | windows.ENABLE_LINE_INPUT | windows.ENABLE_PROCESSED_INPUT)
			// Only with this mode does a console mark a paste. One that lacks it sends keys.
			if windows.SetConsoleMode(windows.Stdin, raw|windows.ENABLE_VIRTUAL_TERMINAL_INPUT) == nil {
				return nil
			}
			return windows.SetConsoleMode(windows.Stdin, raw)
		},
		FuncExitRaw: func() error { return windows.SetConsoleMode(windows.Stdin, cooked) },
	}
}

// An inputRecord is an INPUT_RECORD that holds a KEY_EVENT_RECORD.
type inputRecord struct {
	kind                           uint16
	down                           int32
	repeats, key, scanCode, letter uint16
	modifiers                      uint32
}

// consoleKeys gives the console's keys as a terminal would send them. Each Read takes all that are
// waiting, by which a paste is known.
type consoleKeys struct {
	records [8192]inputRecord
	text    bytes.Buffer
	high    rune // the first half of a surrogate pair
}

func (c *consoleKeys) Close() error { return nil }

func (c *consoleKeys) Read(p []byte) (int, error) {
	for c.text.Len() == 0 {
		var n uint32
		ok, _, err := readConsoleInput.Call(uintptr(windows.Stdin),
			uintptr(unsafe.Pointer(&c.records)), uintptr(len(c.records)), uintptr(unsafe.Pointer(&n)))
		if ok == 0 {
			return 0, err
		}
		for _, r := range c.records[:n] {
			// A character that is typed by its number comes with the release of Alt.
			if r.kind == windows.KEY_EVENT && (r.down != 0 || r.key == windows.VK_MENU) {
				c.text.WriteString(strings.Repeat(c.spell(r), max(int(r.repeats), 1)))
			}
		}
	}
	return c.text.Read(p)
}

var namedKeys = map[uint16]string{
	windows.VK_UP: "\x1b[A", windows.VK_DOWN: "\x1b[B", windows.VK_RIGHT: "\x1b[C", windows.VK_LEFT: "\x1b[D",
	windows.VK_HOME: "\x1b[1~", windows.VK_END: "\x1b[4~", windows.VK_DELETE: "\x1b[3~",
}

func (c *consoleKeys) spell(r inputRecord) string {
	alt := r.modifiers&(windows.LEFT_ALT_PRESSED|windows.RIGHT_ALT_PRESSED) != 0
	control := r.modifiers&(windows.LEFT_CTRL_PRESSED|windows.RIGHT_CTRL_PRESSED) != 0
	switch letter := rune(r.letter); {
	case r.key == windows.VK_LEFT && letter == 0 && (alt || control):
		return "\x1bb"
	case r.key == windows.VK_RIGHT && letter == 0 && (alt || control):
		return "\x1bf"
	case letter == 0:
		return namedKeys[r.key]
	case utf16.IsSurrogate(letter) && c.high == 0:
		c.high = letter
		return ""
	case utf16.IsSurrogate(letter):
		letter, c.high = utf16.DecodeRune(c.high, letter), 0
		return string(letter)
	case alt && !control: // both together are AltGr, which makes ordinary characters
		return "\x1b" + string(letter)
	default:
		return string(letter)
	}
}
