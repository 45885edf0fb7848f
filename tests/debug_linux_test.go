package tests

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const endlessKernel = `gpu.For(1, func(int) { for n := 0; ; n++ { gpu.AtomicAdd(&x[0], 1) } })`

func TestDebuggingAtThePrompt(t *testing.T) {
	t.Parallel()
	term := openTerminal(t, t.TempDir())
	term.enter("x := []int32{0}", "")
	term.expect(":debug "+endlessKernel, "help lists the commands")
	term.expect("step", "index 0 in ")
	term.press("print no" + ctrlC)
	term.answer()
	term.start("continue")
	term.await("Ctrl-C stops it") // until then the editor may still have the keyboard
	term.press(ctrlC)
	term.answer("interrupted: index 0 in ")
	term.enter("print len(x)", "1")
	term.press(ctrlD)
	term.answer()
	term.enter("len(x) + 1", "2")
}

func TestInterruptingTheDebugger(t *testing.T) {
	t.Parallel()
	script := filepath.Join(t.TempDir(), "main.go")
	src := "package main\nimport \"gpu\"\nfunc main() { x := []int32{0}; " + endlessKernel + " }"
	if err := os.WriteFile(script, []byte(src), 0o666); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), binary, "debug", script)
	commands, _ := cmd.StdinPipe()
	output, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	_, _ = io.WriteString(commands, "step\n") // a failure shows below
	stopped := false
	for lines := bufio.NewScanner(output); lines.Scan(); {
		switch line := lines.Text(); {
		case strings.HasPrefix(line, "index 0"):
			_, _ = io.WriteString(commands, "continue\n")
			_ = cmd.Process.Signal(os.Interrupt)
		case strings.HasPrefix(line, "nothing is running"): // the signal overtook the command
			_ = cmd.Process.Signal(os.Interrupt)
		case strings.HasPrefix(line, "interrupted: index 0"):
			stopped, _ = true, commands.Close()
		}
	}
	if err := cmd.Wait(); err != nil || !stopped {
		t.Errorf("stopped: %v, and then: %v", stopped, err)
	}
}

// TestDocumentedDebugging types the tutorial's commands, in the program before them.
func TestDocumentedDebugging(t *testing.T) {
	t.Parallel()
	before, after, _ := strings.Cut(read(t, "../docs/tutorial.md"), "```text\n$ gpurepl debug main.go\n")
	programs := program.FindAllStringSubmatch(before, -1)
	transcript, _, _ := strings.Cut(after, "```")
	var commands, want strings.Builder
	for line := range strings.Lines(transcript) {
		if command, ok := strings.CutPrefix(line, "(debug) "); ok {
			commands.WriteString(command)
		} else {
			want.WriteString(line)
		}
	}
	cmd := exec.Command(binary, "debug", "main.go")
	cmd.Dir, cmd.Stdin = t.TempDir(), strings.NewReader(commands.String())
	if err := os.WriteFile(filepath.Join(cmd.Dir, "main.go"), []byte(programs[len(programs)-1][1]), 0o666); err != nil {
		t.Fatal(err)
	}
	if got, err := cmd.CombinedOutput(); err != nil || len(got) == 0 || string(got) != want.String() {
		t.Errorf("%v\n%s--- want\n%s", err, got, &want)
	}
}
