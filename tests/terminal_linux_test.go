package tests

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
)

// A terminal is the binary's prompt on a pseudo-terminal.
type terminal struct {
	t      testing.TB
	cmd    *exec.Cmd
	keys   *os.File
	output chan string // closed when nothing has the terminal open
	unread string
	banner string
}

// The editor turns bracketed paste on while it reads, which marks where each entry begins and ends.
const (
	reading = "\x1b[?2004h"
	running = "\x1b[?2004l"

	upKey, leftKey = "\x1b[A", "\x1b[D"
	ctrlC, ctrlD   = "\x03", "\x04"
)

// openTerminal starts a session on the simulator, with dir as its working and home directory.
// Each of settings is a flag or a variable of the environment.
func openTerminal(t testing.TB, dir string, settings ...string) *terminal {
	t.Helper()
	cmd := exec.Command(binary)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "HOME="+dir, "XDG_STATE_HOME=", "TERM=xterm", "NO_COLOR=", "VISUAL=", "GPUREPL_DEVICE=sim")
	for _, setting := range settings {
		if strings.HasPrefix(setting, "-") {
			cmd.Args = append(cmd.Args, setting)
		} else {
			cmd.Env = append(cmd.Env, setting)
		}
	}
	keys, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 100})
	if err != nil {
		t.Skipf("no pseudo-terminal: %v", err)
	}
	term := &terminal{t: t, cmd: cmd, keys: keys, output: make(chan string, 16)}
	go func() {
		defer close(term.output)
		for buf := make([]byte, 64<<10); ; {
			n, err := keys.Read(buf)
			if term.output <- string(buf[:n]); err != nil {
				return
			}
		}
	}()
	t.Cleanup(func() { _, _, _ = cmd.Process.Kill(), cmd.Wait(), keys.Close() }) // it may have ended
	term.banner = visible(term.await(reading))
	return term
}

func (term *terminal) press(keys string) {
	term.t.Helper()
	if _, err := term.keys.WriteString(keys); err != nil {
		term.t.Fatal(err)
	}
}

// await returns the raw output up to the next text.
func (term *terminal) await(text string) string {
	term.t.Helper()
	for hung := time.After(2 * time.Minute); ; { // only so that a hang names its test
		if before, after, found := strings.Cut(term.unread, text); found {
			term.unread = after
			return before
		}
		select {
		case more, open := <-term.output:
			if term.unread += more; open {
				continue
			}
		case <-hung:
		}
		term.t.Fatalf("no %q in\n%s", text, visible(term.unread))
	}
}

var (
	erased = regexp.MustCompile(`[^\n]*\r\x1b\[J`)
	escape = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]|\r`)
)

// visible returns what raw output leaves on the screen, if it never moves up.
func visible(raw string) string {
	return strings.TrimSpace(escape.ReplaceAllString(erased.ReplaceAllString(raw, ""), ""))
}

// answer returns what appears before the next prompt, and checks that it has each of want.
func (term *terminal) answer(want ...string) string {
	term.t.Helper()
	got := visible(term.await(reading))
	for _, part := range want {
		if !strings.Contains(got, part) {
			term.t.Errorf("no %q in\n%s", part, got)
		}
	}
	if strings.Contains(got, "github.com/") || strings.Contains(got, "runtime.") || strings.Contains(got, "internal error") {
		term.t.Errorf("our own stack or bug is shown in\n%s", got)
	}
	return got
}

// start presses keys and Enter, and waits until the entry is taken.
func (term *terminal) start(keys string) {
	term.t.Helper()
	term.press(keys + "\r")
	term.await(running)
}

// enter wants exactly this output.
func (term *terminal) enter(keys, want string) {
	term.t.Helper()
	term.start(keys)
	if got := term.answer(); got != want {
		term.t.Errorf("%q gave\n%s\nwant\n%s", keys, got, want)
	}
}

// expect wants an output with each of some parts.
func (term *terminal) expect(keys string, parts ...string) string {
	term.t.Helper()
	term.start(keys)
	return term.answer(parts...)
}

// interrupt starts an entry that does not end, after one that says so, and presses Ctrl-C in it.
func (term *terminal) interrupt(entry string, parts ...string) {
	term.t.Helper()
	term.start(`fmt.Println("under", "way"); ` + entry)
	term.await("under way")
	term.await("Ctrl-C stops it") // the spinner
	start := time.Now()
	term.press(ctrlC)
	term.answer(parts...)
	term.t.Logf("%v from Ctrl-C to the prompt: %s", time.Since(start).Round(time.Millisecond), entry)
}

func pasted(text string) string {
	return "\x1b[200~" + strings.ReplaceAll(text, "\n", "\r") + "\x1b[201~"
}

// status waits for the session to end.
func (term *terminal) status() int {
	_ = term.cmd.Wait() // the state has the status
	return term.cmd.ProcessState.ExitCode()
}

// process returns a process's state and parent, or "" if it has gone.
func process(pid int) (state string, parent int) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	_, _ = fmt.Sscan(string(stat[strings.LastIndex(string(stat), ")")+1:]), &state, &parent)
	return state, parent
}

// descendants returns the interpreter's process and then, if there is one, the worker's.
func (term *terminal) descendants() []int { return descendants(term.cmd.Process.Pid) }

func descendants(pid int) []int {
	all, _ := filepath.Glob("/proc/[0-9]*")
	for family := []int{pid}; ; {
		i := slices.IndexFunc(all, func(dir string) bool {
			pid, _ := strconv.Atoi(filepath.Base(dir))
			_, parent := process(pid)
			return parent == family[len(family)-1]
		})
		if i < 0 {
			return family[1:]
		}
		pid, _ := strconv.Atoi(filepath.Base(all[i]))
		family = append(family, pid)
	}
}

// awaitGone fails unless the processes end.
func awaitGone(t *testing.T, pids ...int) {
	t.Helper()
	for _, pid := range pids {
		awaitState(t, pid, "", "Z")
	}
}

func awaitState(t *testing.T, pid int, states ...string) {
	t.Helper()
	deadline := time.Now().Add(time.Minute)
	for state, _ := process(pid); !slices.Contains(states, state); state, _ = process(pid) {
		if time.Now().After(deadline) {
			t.Fatalf("process %d is in the state %s, want one of %q", pid, state, states)
		}
		time.Sleep(10 * time.Millisecond)
	}
}
