package tests

import (
	"archive/zip"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// TestFirstReleaseStillOpens uses a home directory that the first release has filled: it had a session
// and saved it in a directory from its init, and a lab was passed. Package lab tests the labs' own files.
func TestFirstReleaseStillOpens(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	archive, err := zip.OpenReader("testdata/release1.zip")
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(os.CopyFS(home, archive), archive.Close()); err != nil {
		t.Fatal(err)
	}
	project := filepath.Join(home, "project")
	want := func(t *testing.T, part string, line ...string) {
		t.Helper()
		cmd := exec.Command(line[0], line[1:]...)
		cmd.Dir = project
		cmd.Env = append(os.Environ(), "GPUREPL_DEVICE=sim", "GPUREPL_PROGRESS=../.config/gpurepl/progress.json")
		if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), part) {
			t.Fatalf("%v: %v, want %q in\n%s", line, err, part, out)
		}
	}
	const printed = "[5 25]\nÉ\t[100 500]\n"

	t.Run("history", func(t *testing.T) {
		term := openTerminal(t, home)
		if strings.Contains(term.banner, "history") {
			t.Error(term.banner)
		}
		term.enter("type"+upKey, "")
		term.enter("func (p"+upKey, "")
		term.enter("point{1, 2}.dot()", "5")
	})
	t.Run("progress", func(t *testing.T) { want(t, "passed   One thread, one element", binary, "lab", "list") })
	t.Run("saved script", func(t *testing.T) { want(t, printed, binary, "run", "saved.go") })
	t.Run("directory from init", func(t *testing.T) {
		needGo(t)
		warmUp(t)
		want(t, "", "go", "vet", ".")
		want(t, "", binary, "build", "-ldflags=-w", "-o", "saved")
		want(t, printed, "./saved")
		want(t, "set up", binary, "init")
		want(t, "github.com/gpurepl/gpurepl/internal/gpurt\n", "go", "list", "-deps")
	})
}
