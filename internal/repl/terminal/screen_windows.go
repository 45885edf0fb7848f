package terminal

import (
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/gpurepl/gpurepl/internal/system/ansi"
)

var (
	fillCharacter = kernel32.NewProc("FillConsoleOutputCharacterW")
	fillAttribute = kernel32.NewProc("FillConsoleOutputAttribute")
	setAttribute  = kernel32.NewProc("SetConsoleTextAttribute")
)

func systemOutput() io.Writer {
	if ansi.Enable() {
		return os.Stdout
	}
	c := &plainConsole{}
	c.plain = c.state().Attributes
	return c
}

// A plainConsole is one that knows no escape sequences. Those that a Screen sends become calls, and
// others are dropped. A call that fails only spoils the picture.
type plainConsole struct {
	plain uint16 // the attributes that it was found with
	saved windows.Coord
}

var sequence = regexp.MustCompile(`\x1b(?:\[([0-9;?]*)([@-~])|([78]))`)

func (c *plainConsole) Write(p []byte) (int, error) {
	for rest := string(p); rest != ""; {
		parts := sequence.FindStringSubmatch(rest)
		text := rest
		if rest = ""; parts != nil {
			text, rest, _ = strings.Cut(text, parts[0])
		}
		if _, err := os.Stdout.WriteString(text); err != nil {
			return 0, err
		}
		if parts != nil {
			c.obey(parts[2]+parts[3], parts[1])
		}
	}
	return len(p), nil
}

func (c *plainConsole) state() (info windows.ConsoleScreenBufferInfo) {
	_ = windows.GetConsoleScreenBufferInfo(windows.Stdout, &info)
	return info
}

func (c *plainConsole) obey(name, parameter string) {
	info := c.state()
	n, _ := strconv.Atoi(parameter) // none is 0
	cursor, corner := info.CursorPosition, windows.Coord{Y: info.Window.Top}
	switch name {
	case "A":
		cursor.Y = int16(max(int(cursor.Y)-max(n, 1), 0))
	case "C":
		cursor.X = int16(min(int(cursor.X)+max(n, 1), int(info.Size.X)-1))
	case "H":
		cursor = corner
	case "7":
		c.saved = cursor
	case "8":
		cursor = c.saved
	case "J":
		if n == 0 {
			corner = cursor
		}
		c.erase(corner, int(info.Window.Bottom-corner.Y+1)*int(info.Size.X)-int(corner.X))
	case "m":
		_, _, _ = setAttribute.Call(uintptr(windows.Stdout), uintptr(c.attributes(Style(parameter))))
	}
	if cursor != info.CursorPosition {
		_ = windows.SetConsoleCursorPosition(windows.Stdout, cursor)
	}
}

func (c *plainConsole) erase(from windows.Coord, cells int) {
	var written uint32
	place := uintptr(uint16(from.X)) | uintptr(uint16(from.Y))<<16
	for fill, with := range map[*windows.LazyProc]uint16{fillCharacter: ' ', fillAttribute: c.plain} {
		_, _, _ = fill.Call(uintptr(windows.Stdout), uintptr(with), uintptr(max(cells, 0)), place,
			uintptr(unsafe.Pointer(&written)))
	}
}

// The bits of a console's colour.
const (
	blue = 1 << iota
	green
	red
	bright
	foreground = blue | green | red | bright
)

var colours = map[Style]uint16{
	Faint: bright, Failure: red | bright, Notice: red | green, promptStyle: green | bright,
	keywordStyle: red | blue | bright, numberStyle: green | blue, stringStyle: green, matchStyle: red | green | bright,
}

func (c *plainConsole) attributes(style Style) uint16 {
	if colour, ok := colours[style]; ok {
		return c.plain&^foreground | colour
	}
	return c.plain
}
