package repl

import (
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/internal/session/interpreter"
)

func TestMain(m *testing.M) {
	interpreter.Serve()
	m.Run()
}

type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

// converse runs the loop on some input, as from a pipe or from a terminal that cannot move its cursor.
func converse(t *testing.T, input string, interactive bool) (text string, status int) {
	var all transcript
	s := newSession(gpurt.Options{Device: "sim"}, &output{stdout: &all, stderr: &all, shared: true}, interactive)
	if s.source = newLines(strings.NewReader(input), nil); interactive {
		s.source = newLines(strings.NewReader(input), &all)
	}
	if _, err := s.Open(); err != nil {
		t.Fatal(err)
	}
	status = s.loop()
	s.Close()
	return all.text.String(), status
}

func TestLoop(t *testing.T) {
	for name, test := range map[string]struct {
		input, want string
		interactive bool
		status      int
	}{
		"piped":          {input: "\uFEFFif true {\r\nprintln(1)\r\n}\r\n\r\nstruct{ X int }{2}", want: "1\n{2}\n"},
		"prompts":        {input: "f(\n1)\n:type 1\nstruct{ X int }{2}\n", interactive: true, want: "[1]> ... entry1:1:1: undefined: f\n[2]> untyped int\n[2]> {X:2}\n[3]> \n"},
		"errors go on":   {input: "exit\n1", status: 1, want: "entry1:1:1: undefined: exit; did you mean :quit?\n1\n"},
		"quit":           {input: "1\n:q\n2", want: "1\n"},
		"cut short":      {input: "func f() {", status: 1, want: "entry1:2:1: syntax error: expected '}', found 'EOF'\n"},
		"it is unlisted": {input: "1\n:vars", want: "1\nno variables\n"},
		"history":        {input: "x := []int{\n1,\n}\n:type x\nx\n:history\n:hi 1,\n:hi z", want: "[]int\n[1]\n[1]> x := []int{\n ... 1,\n ... }\n[2]> x\n[1]> x := []int{\n ... 1,\n ... }\nno entries\n"},
		"shell":          {input: ":sh echo one\n:sh exit 3", status: 1, want: "one\n:sh: exit status 3\n"},
		"exit":           {input: "os.Exit(3)", status: 1, want: "the entry exited with status 3; :quit ends the session\n"},
		// What a panic says is not taken for our own words.
		"a panic's text": {input: `panic("a\ninterrupted\nmain._entry()\nb")`, status: 1, want: "panic: a\n\tinterrupted\n\tmain._entry()\n\tb\n\tat entry1:1:6\n"},
		"a stack":        {input: "func f() { panic(1) }\nf()", status: 1, want: "panic: 1\n\ngoroutine 1 [running]:\nmain.f()\n\tentry1:1:17\nthe entry\n\tentry2:1:2\n"},
	} {
		t.Run(name, func(t *testing.T) {
			got, status := converse(t, test.input, test.interactive)
			if got = strings.ReplaceAll(got, "\r", ""); got != test.want || status != test.status {
				t.Errorf("got status %d and\n%s\nwant %d and\n%s", status, got, test.status, test.want)
			}
		})
	}
}

func TestBench(t *testing.T) {
	const times = `median \S+s +middle half \S+s to \S+s +\d+ runs`
	got, _ := converse(t, ":bench s := []int{0}; gpu.For(1, func(i int) { s[i]++ })\n:b 1 + 1\n:bench panic(1)\n:bench func f() {}\ns", false)
	want := regexp.MustCompile(`^device +` + times + ` +1 launch a run, simulated.*\nhost +` + times + `.*\nhost +` + times +
		`.*\npanic: 1\n\tat entry3:1:6\nonly statements .*\nentry5:1:1: undefined: s\n$`)
	if !want.MatchString(got) {
		t.Error(got)
	}
}

func TestNeedsMore(t *testing.T) {
	for text, want := range map[string][2]bool{ // when typed, and when more input is waiting
		"x := 1": {false, false}, "f(": {true, true}, ":time f(": {true, true}, ":sh echo (": {false, false},
		"package main": {false, true}, "// a comment": {false, true},
	} {
		if got := [2]bool{needsMore(text, false), needsMore(text, true)}; got != want {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}
