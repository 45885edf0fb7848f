package systems

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/creack/pty"
)

const columns, rows = 100, 40

// A terminal keeps what Wine's console sends, which redraws its cells in any order.
type terminal struct {
	t    *testing.T
	keys *os.File
	mu   sync.Mutex
	raw  []byte
}

func (term *terminal) Write(p []byte) (int, error) {
	term.mu.Lock()
	defer term.mu.Unlock()
	term.raw = append(term.raw, p...)
	return len(p), nil
}

var control = regexp.MustCompile(`(?s)\x1b\[([0-9;?]*)([@-~])|\x1b\].*?\a|.`)

// screen plays the output, and returns the lines that it leaves, with those that have scrolled away.
func (term *terminal) screen() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	var lines [][]rune
	x, y := 0, 0
	for _, part := range control.FindAllStringSubmatch(string(term.raw), -1) {
		for len(lines) <= y {
			lines = append(lines, slices.Repeat([]rune{' '}, columns+1))
		}
		first, second, _ := strings.Cut(part[1], ";")
		n, _ := strconv.Atoi(first)
		switch n = max(n, 1); {
		case part[2] == "C":
			x = min(x+n, columns)
		case part[2] == "D":
			x = max(x-n, 0)
		case part[2] == "H":
			x, _ = strconv.Atoi(second)
			x, y = max(x-1, 0), max(len(lines)-rows, 0)+n-1
		case part[2] == "A":
			y = max(y-n, 0)
		case part[2] == "K":
			copy(lines[y][x:], slices.Repeat([]rune{' '}, columns))
		case part[0] == "\r":
			x = 0
		case part[0] == "\n":
			y++
		case part[0] == "\b":
			x = max(x-1, 0)
		case part[0][0] >= ' ':
			lines[y][x], x = []rune(part[0])[0], min(x+1, columns)
		}
	}
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(strings.TrimRight(string(line), " ") + "\n")
	}
	return strings.TrimSpace(text.String())
}

// press waits until the screen ends with want.
func (term *terminal) press(keys, want string) {
	term.t.Helper()
	if _, err := term.keys.WriteString(keys); err != nil {
		term.t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); !strings.HasSuffix(term.screen(), want); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			term.t.Fatalf("after %q the screen does not end with %q:\n%s", keys, want, term.screen())
		}
	}
}

func (s system) usePrompt(t *testing.T) {
	cmd := s.command(t, t.TempDir())
	keys, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: rows, Cols: columns})
	if err != nil {
		t.Fatal(err)
	}
	defer keys.Close() //nolint:errcheck // the session has ended
	term := &terminal{t: t, keys: keys}
	go keys.WriteTo(term) //nolint:errcheck // it ends with the session

	const home, end, remove, up = "\x1b[H", "\x1b[F", "\x1b[3~", "\x1b[A"
	term.press("", "[1]>")
	for i, step := range []struct{ keys, want string }{
		{"6 * 7\r", "[1]> 6 * 7\n42"},
		{`x"é` + home + remove + end + `"` + "\r", "[2]> \"é\"\né"},
		{"6" + up + "\r", "[3]> 6 * 7\n42"},
		{"strconv.Ito\t(5)\r", "[4]> strconv.Itoa(5)\n5"},
		{"func f() string {\r\treturn `a\tb`\r}\r", "[5]> func f() string {\n ...     return `a    b`\n ... }"},
		{"\x1b[200~for range 1 {\r\tfmt.Printf(\"%q\", f())\r}\r\x1b[201~", " ... }\n\"a\\tb\""},
		{"1 + nope\r", "undefined: nope\n    1 + nope\n        ^"},
		{"fmt.Println(plot.Line([]int{1, 4, 9}), `\\drawn`)\r", `\drawn`},
		{"plot.Heat([]int{1, 2, 3, 4}, 2); `drawn too`\r", "drawn too"},
	} {
		term.press(step.keys, fmt.Sprintf("%s\n[%d]>", step.want, i+2))
	}
	term.press("var n int; fmt.Print(`n?`); fmt.Scan(&n); n + 1\r", "\nn?")
	term.press("41\r", "42\n[11]>")
	term.press("fmt.Println(`looping`); for {}\r", "Ctrl-C stops it")
	term.press("\x03", "interrupted\n[12]>")
	if screen := term.screen(); !strings.ContainsAny(screen, "⡀⠁⢀⠈⣀⠉") || regexp.MustCompile(`\[[0-9;?]+[a-zA-Z]`).MatchString(screen) {
		t.Errorf("want a plot, and no escape sequence:\n%s", screen)
	}
	term.press("\x04", "[12]>")
	if err := cmd.Wait(); err != nil {
		t.Error(err)
	}
}
