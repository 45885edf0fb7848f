package tests

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestTyping(t *testing.T) {
	t.Parallel()
	term := openTerminal(t, t.TempDir())
	if !strings.Contains(term.banner, "gpurepl on sim") || !strings.Contains(term.banner, ":help") {
		t.Errorf("the banner is\n%s", term.banner)
	}
	term.enter("func fill(x []int) {\rx[gpu.ThreadIdx().X] = 7\r}", "")
	term.enter("x := gpu.Alloc[int](3); gpu.Launch(fill, gpu.Grid(1).Block(3), x); x.ToHost()", "[7 7 7]")
	term.enter("\x12ThreadIdx\x05\x7f8", "") // finds the kernel, and changes its second line
	term.enter(upKey+upKey, "[8 8 8]")
	term.enter("1 + nope", "entry5:1:5: undefined: nope\n    1 + nope\n        ^")
	term.enter(`fmt.Print("no newline")`, "no newline")
	term.expect("os.Exit(3)", "status 3", ":quit")

	term.press("func unfinished() {\r" + ctrlC)
	term.await(running)
	term.answer()
	term.enter("x.Len()", "3")
	term.press(ctrlD)
	if status := term.status(); status != 0 {
		t.Errorf("exit status %d", status)
	}
}

func TestHabits(t *testing.T) {
	t.Parallel()
	term := openTerminal(t, t.TempDir())
	term.enter("type P struct{ X, Y int }; []P{{1, 2}}", "[{X:1 Y:2}]")
	term.enter("it[0].Y * 21", "42")
	term.enter("ty"+upKey, "[{X:1 Y:2}]")
	term.press(pasted("func f(weights []int) int {\ntotal := 0\nfor _, w := range weights {\ntot") + "\t")
	term.await("total\r\x1b[")
	term.enter(pasted(" += w\n}\nreturn total\n}"), "")
	term.enter("f([]int{1, 2})", "3")
	term.enter(":hi it[", "[2]> it[0].Y * 21")
	term.start(":sh echo name?; read name; echo hello $name")
	term.await("name?")
	term.press("you\r")
	term.answer("hello you")
	term.start(":sh echo asleep; sleep 1000")
	term.await("asleep")
	term.press(ctrlC)
	term.answer("interrupted")
	term.enter("it", "3")
}

func TestPasting(t *testing.T) {
	t.Parallel()
	const program = "// A program.\npackage main\n\nimport \"fmt\"\n\nfunc main() {\n\tfmt.Printf(\"%q\\n\", later())\n}\n\nfunc later() string {\n\treturn `a\n\tfmt.Printl\tb`\n}"
	for name, keys := range map[string]string{"bracketed": pasted(program), "plain": strings.ReplaceAll(program, "\n", "\r")} {
		t.Run(name, func(t *testing.T) {
			term := openTerminal(t, t.TempDir())
			term.enter(keys, "note: main is defined, and main() runs it")
			term.enter("main()", `"a\n\tfmt.Printl\tb"`)
			term.enter(pasted("n := 2\n:type n\nn * n"), "int\n4")
		})
	}
}

func TestCompletion(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "my kernels.go"), []byte("\uFEFFfunc loaded() int {\r\n\treturn 5\r\n}"), 0o666); err != nil {
		t.Fatal(err)
	}
	term := openTerminal(t, dir)
	term.enter("point := struct{ Latitude int }{4}; x := gpu.ToDev\t([]int{1})", "")
	term.enter("poi\t.La\t + x.ToH\t()[0]", "5")
	term.enter("strco\t.Ito\t(6)", "6")
	term.enter(":lo\tmy\t", "")
	term.enter(":ty\tloa\t", "func() int")
	term.enter(`filepath.Ext("my k`+"\t\")", ".go")
	term.press("gpu.Atomic\t")
	term.await("AtomicCAS")
}

func TestHistory(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	first, second := openTerminal(t, dir), openTerminal(t, dir)
	first.enter("for i := range 2 {\rfmt.Println(i)\r}", "0\n1")
	second.enter(`"from the second"`, "from the second")
	first.start(":quit")
	second.press(ctrlD)
	if a, b := first.status(), second.status(); a != 0 || b != 0 {
		t.Errorf("exit statuses %d and %d", a, b)
	}

	file := filepath.Join(dir, ".local/state/gpurepl/history.jsonl")
	if err := os.WriteFile(file, []byte(read(t, file)+"\x00{torn"), 0o600); err != nil {
		t.Fatal(err)
	}
	third := openTerminal(t, dir)
	if !strings.Contains(third.banner, "history.jsonl is damaged") {
		t.Errorf("no warning in\n%s", third.banner)
	}
	third.enter(upKey+upKey+upKey, "0\n1")
	third.enter("\x12second", "from the second")

	unwritable := openTerminal(t, dir, "XDG_STATE_HOME="+file)
	unwritable.expect("1 + 1", "history is not saved", "2")
	unwritable.enter("2 + 2", "4")
	unwritable.enter(upKey+upKey, "2")
}

func TestColour(t *testing.T) {
	t.Parallel()
	colour := regexp.MustCompile(`\x1b\[[0-9;]*m`)
	for setting, want := range map[string]bool{"NO_COLOR=": true, "NO_COLOR=1": false} {
		term := openTerminal(t, t.TempDir(), setting)
		for _, entry := range []string{"if nope {}", "plot.Heat([]int{1, 2}, 2)"} {
			term.press(entry + "\r")
			for _, raw := range []string{term.await(running), term.await(reading)} {
				if colour.MatchString(raw) != want {
					t.Errorf("with %s: %q", setting, raw)
				}
			}
		}
	}
}

func TestEntriesReadTheTerminal(t *testing.T) {
	t.Parallel()
	term := openTerminal(t, t.TempDir())
	term.start(`var n int; fmt.Print("number", "? "); fmt.Scan(&n)`)
	term.await("number? ")
	term.press("41\r")
	term.answer()
	term.interrupt("fmt.Scan(&n)", "interrupted")
	term.enter("n + 1", "42") // the abandoned read takes none of these keys
}

func TestEdit(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	term := openTerminal(t, dir, "EDITOR=sed -i s/1/2/")
	term.enter("func f() int { return 11 }", "")
	term.enter("f() + 100", "111")
	term.enter(":edit", "211")
	term.enter(":edit f", "")
	term.enter("f()", "21")
	term.enter(":edit", "nothing changed, so nothing was run")
	if err := os.WriteFile(filepath.Join(dir, "a $b.go"), []byte("const c = 1"), 0o666); err != nil {
		t.Fatal(err)
	}
	term.enter(":edit a $b.go", "")
	term.enter("c", "2")
}

func TestCtrlC(t *testing.T) {
	t.Parallel()
	term := openTerminal(t, t.TempDir())
	term.enter("x := gpu.ToDevice([]int32{0})", "")
	for _, endless := range []string{
		"for {}",
		"time.Sleep(time.Hour)",
		"c := make(chan int); time.AfterFunc(time.Hour, func() { c <- 1 }); <-c",
		"gpu.For(1, func(int) { for { gpu.AtomicAdd(&x.Data()[0], 1) } })",
	} {
		term.interrupt(endless, "interrupted")
		term.enter("x.Fill(3); x.At(0)", "3")
	}
	term.start("for { fmt.Println(6 * 7) }")
	term.await("42")
	term.press(ctrlC)
	term.answer("interrupted")
	term.enter("x.Len()", "1")

	// At the prompt it stops goroutines that print.
	term.start("go func() { for { time.Sleep(20 * time.Millisecond); fmt.Println(6 * 9) } }()")
	term.answer()
	term.await("54")
	term.press(ctrlC)
	term.await(running)
	term.answer("interrupted")
	term.enter("time.Sleep(100 * time.Millisecond)", "")
}

// TestDocumentedSession types the session that the manual shows.
func TestDocumentedSession(t *testing.T) {
	t.Parallel()
	_, page, _ := strings.Cut(read(t, "../docs/session.md"), "```text\n")
	transcript, _, _ := strings.Cut(page, "```")
	steps := regexp.MustCompile(`(?m)^\[\d+\]> `).Split(transcript, -1)[1:]
	if len(steps) == 0 {
		t.Fatal("the page has no session")
	}
	term := openTerminal(t, t.TempDir())
	for _, step := range steps {
		entry, output, _ := strings.Cut(strings.ReplaceAll(step, "\n ... ", "\r"), "\n")
		term.enter(pasted(entry), strings.TrimSpace(output))
	}
}
