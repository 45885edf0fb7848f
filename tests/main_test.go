package tests

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/gpurepl/gpurepl/internal/testkit/drivertest"
)

// binary is the absolute path of the gpurepl under test.
var binary string

func TestMain(m *testing.M) {
	if err := withBinary(m.Run); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func withBinary(run func() int) (err error) {
	if binary = os.Getenv("GPUREPL_BINARY"); binary != "" {
		if binary, err = filepath.Abs(binary); err == nil {
			run()
		}
		return err
	}
	dir, err := os.MkdirTemp("", "gpurepl-tests")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	binary = filepath.Join(dir, "gpurepl")
	if runtime.GOOS == "windows" {
		binary += ".exe"
	}
	if out, err := exec.Command("go", "build", "-ldflags=-w", "-o", binary, "../cmd/gpurepl").CombinedOutput(); err != nil {
		return fmt.Errorf("building gpurepl: %w\n%s", err, out)
	}
	run()
	return nil
}

// An outcome is how a run of the binary ended.
type outcome struct {
	stdout, stderr string
	status         int
}

func (o outcome) String() string {
	return fmt.Sprintf("exit status %d\n--- stdout\n%.4000s--- stderr\n%.4000s", o.status, o.stdout, o.stderr)
}

// gpurepl runs the binary in a new directory.
func gpurepl(t testing.TB, args ...string) outcome {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute) // only so that a hang names its test
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, binary, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = t.TempDir(), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// A target is a way to run kernels.
type target struct {
	name  string
	flags []string
}

var (
	checked   = target{"sim", []string{"--device=sim"}}
	unchecked = target{"sim-check-off", []string{"--device=sim", "--check=off"}}
	onGPU     = target{"cuda", []string{"--device=cuda"}}
)

// run runs a script, and skips the test if that needs a GPU that is not there.
func (tg target) run(t *testing.T, script string, args ...string) outcome {
	t.Helper()
	if tg.name == onGPU.name {
		drivertest.NeedGPU(t)
	}
	return gpurepl(t, append(append(append([]string{"run"}, tg.flags...), script), args...)...)
}

// eachScript runs f in parallel for each target and each file or directory that matches pattern.
// It passes an absolute path.
func eachScript(t *testing.T, pattern string, targets []target, f func(t *testing.T, tg target, script string)) {
	t.Parallel()
	pattern, err := filepath.Abs(pattern)
	matches, _ := filepath.Glob(pattern)
	if len(matches) == 0 {
		t.Fatalf("nothing matches %s: %v", pattern, err)
	}
	for _, script := range matches {
		if filepath.Base(script) == "main.go" {
			script = filepath.Dir(script)
		}
		for _, tg := range targets {
			t.Run(strings.TrimSuffix(filepath.Base(script), ".go")+"/"+tg.name, func(t *testing.T) {
				t.Parallel()
				f(t, tg, script)
			})
		}
	}
}

func read(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

// beside reads the file that has a script's name and another extension.
func beside(t *testing.T, script, extension string) string {
	t.Helper()
	return read(t, strings.TrimSuffix(script, ".go")+extension)
}
