package systems

import (
	"bufio"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// A system is the command line that runs the binary for it.
type system []string

// build compiles gpurepl for a system. The emulator runs it.
func build(t *testing.T, goos, goarch string, emulator ...string) system {
	if os.Getenv("GPUREPL_OTHER_SYSTEMS") == "" {
		t.Skip("needs Wine, qemu and two more builds: source .ci/install/systems.sh")
	}
	binary := filepath.Join(t.TempDir(), "gpurepl.exe")
	cmd := exec.Command("go", "build", "-ldflags=-w", "-o", binary, "../../cmd/gpurepl")
	cmd.Env = append(os.Environ(), "GOOS="+goos, "GOARCH="+goarch, "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return append(emulator, binary)
}

func (s system) command(t *testing.T, dir string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute) // only so that a hang names its test
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, s[0], append(s[1:len(s):len(s)], args...)...)
	cmd.Dir, cmd.WaitDelay = dir, time.Second
	// A path that starts with Z: is the same file under Wine.
	cmd.Env = append(os.Environ(), "GPUREPL_DEVICE=sim", "LANG=C.UTF-8", "TERM=xterm", "XDG_STATE_HOME=Z:"+dir)
	return cmd
}

// run returns the standard output of a command that must end with that status.
func (s system) run(t *testing.T, dir, input string, status int, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd := s.command(t, dir, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != status {
		t.Fatalf("%v: %v, want status %d\n%s%s", args, err, status, &stdout, &stderr)
	}
	return stdout.String()
}

// runScripts runs programs whose output is known: one in every few, or all with GPUREPL_FULL.
func (s system) runScripts(t *testing.T) {
	for _, kind := range []string{"../testdata/cases/kernels", "../../internal/host/testdata/programs"} {
		outputs, _ := filepath.Glob(kind + "/*.out")
		if len(outputs) == 0 {
			t.Fatalf("%s has no programs", kind)
		}
		step := max(len(outputs)/5, 1)
		if os.Getenv("GPUREPL_FULL") != "" {
			step = 1
		}
		for i := 0; i < len(outputs); i += step {
			script := strings.TrimSuffix(filepath.Base(outputs[i]), ".out") + ".go"
			t.Run(script, func(t *testing.T) {
				want, err := os.ReadFile(outputs[i])
				if got := s.run(t, kind, "", 0, "run", script); err != nil || got != string(want) {
					t.Errorf("%v\n%s--- want\n%s", err, got, want)
				}
			})
		}
	}
}

func TestARM64(t *testing.T) {
	t.Parallel()
	build(t, "linux", "arm64", "qemu-aarch64", "-L", "/usr/aarch64-linux-gnu").runScripts(t)
}

// holdWineServer keeps a Windows process alive until the test ends. Wine's server quits after
// its last process, and one that starts at that moment loses its connection.
func holdWineServer(t *testing.T) {
	shell := exec.Command("wine", "cmd")
	input, err := shell.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	output, err := shell.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := shell.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := errors.Join(input.Close(), shell.Wait()); err != nil {
			t.Errorf("Wine's shell: %v", err)
		}
	})
	if _, err := bufio.NewReader(output).ReadString('>'); err != nil {
		t.Fatalf("Wine's shell showed no prompt: %v", err)
	}
}

func TestWindows(t *testing.T) {
	t.Parallel()
	windows := build(t, "windows", "amd64", "wine")
	holdWineServer(t)
	t.Run("scripts", windows.runScripts)
	t.Run("native scripts", append(system{"env", "GPUREPL_NATIVE_THRESHOLD=1"}, windows...).runScripts)
	t.Run("lab", func(t *testing.T) {
		dir := t.TempDir()
		windows.run(t, dir, "", 0, "lab", "start", "map")
		windows.run(t, dir, "", 1, "lab", "check", "map")
		solution := windows.run(t, dir, "", 0, "lab", "solution", "--spoil", "map")
		if err := os.WriteFile(filepath.Join(dir, "map", "kernel.go"), []byte(solution), 0o666); err != nil {
			t.Fatal(err)
		}
		windows.run(t, dir, "", 0, "lab", "check", "map")
	})
	t.Run("piped prompt", func(t *testing.T) {
		got := windows.run(t, t.TempDir(), "x := 6\r\nx * 7\r\n:sh echo \"a b\"\r\nnope\r\n", 1)
		if want := "42\n\"a b\"\r\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
	t.Run("prompt", windows.usePrompt)
}
