package lab

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/gpurepl/gpurepl/internal/lab/editor"
)

func isolateProgress(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "progress.json")
	t.Setenv("GPUREPL_PROGRESS", path)
	return path
}

func TestProgressLosesNothing(t *testing.T) {
	path, l := isolateProgress(t), builtIn("map")
	var wg sync.WaitGroup
	for range 20 {
		wg.Go(func() {
			if warning := l.updateProgress(func(p *progress) { p.Checks++ }); warning != "" {
				t.Error(warning)
			}
			if _, err := loadProgress(); err != nil { // while others write
				t.Error(err)
			}
		})
	}
	wg.Wait()
	wantText(t, readText(t, path), `"version": 1`, `"checks": 20`)

	for text, want := range map[string]string{`{"version": 2, "labs": []}`: "newer gpurepl", `{"vers`: "damaged", `{}`: "damaged"} {
		must(t, replaceFile(path, []byte(text)))
		wantText(t, l.updateProgress(func(*progress) {}), path, want)
		if got := readText(t, path); got != text {
			t.Errorf("%s was replaced by %s", text, got)
		}
	}
}

func TestWatch(t *testing.T) {
	isolateProgress(t)
	w := &Workspace{t.TempDir(), builtIn("map")}
	must(t, createFile(w.path(workFile), w.Lab.files[starterFile]))
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	reader, writer := io.Pipe()
	var passed bool
	go func() {
		var err error
		passed, err = w.Watch(ctx, writer, CheckOptions{Seed: NewSeed})
		writer.CloseWithError(err)
	}()
	var verdicts string
	lines := bufio.NewScanner(reader)
	for lines.Scan() {
		if line := lines.Text(); strings.HasPrefix(line, "FAIL") {
			verdicts += "FAIL "
			must(t, replaceFile(w.path(workFile), w.Lab.files[solutionFile]))
		} else if strings.HasPrefix(line, "PASS") {
			verdicts += "PASS"
		} else if strings.Contains(line, "watching") && strings.HasSuffix(verdicts, "PASS") {
			stop()
		}
	}
	if must(t, lines.Err()); verdicts != "FAIL PASS" || !passed {
		t.Error(verdicts, passed)
	}
}

func withManifest(manifest string) fstest.MapFS {
	return fstest.MapFS{manifestFile: {Data: []byte(manifest)}, lessonFile: {}, starterFile: {}, checkFile: {}}
}

func TestManifest(t *testing.T) {
	for manifest, want := range map[string]string{
		"{\n\"format\": 1,\n}":                                  "lab.json: line 3",
		`{"format": 3, "new": true}`:                            "reads format 1 and format 2",
		`{"format": 1, "name": "../x"}`:                         "lowercase letters",
		`{"format": 1, "name": "x", "limit": {}}`:               `unknown field "limit"`,
		`{"format": 1, "name": "x", "imports": null}`:           `"imports" must list`,
		`{"format": 1, "name": "x", "limits": {"seconds": -1}}`: "limits must be positive",
	} {
		if _, err := read(withManifest(manifest)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", manifest, err, want)
		}
	}
	l, err := read(withManifest("\uFEFF{\r\n\"format\": 1, \"name\": \"x\", \"limits\": {\"seconds\": 3}}"))
	if must(t, err); l.Limits.Seconds != 3 || l.Limits.MemoryMiB != 512 {
		t.Errorf("%+v", l.Limits)
	}
}

func FuzzManifest(f *testing.F) {
	f.Add(string(builtIn("link").files[manifestFile]))
	f.Add(`{"format": 1, "name": "x", "limits": {"seconds": 3}}`)
	f.Fuzz(func(t *testing.T, manifest string) {
		if l, err := read(withManifest(manifest)); err == nil && (!filepath.IsLocal(l.Name) || l.Limits.Seconds < 1) {
			t.Errorf("accepted %+v", l)
		}
	})
}

// TestEditors has the go command, offline, vet every lab as an instructor sees it, and every
// package of declarations.
func TestEditors(t *testing.T) {
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("needs the Go toolchain")
	}
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "with space", "squares")
	must(t, Scaffold(dir, nil))
	for _, l := range Course() {
		for _, e := range l.entries(l.Name+"/", allFiles) {
			must(t, createFile(filepath.Join(dir, e.name), e.data))
		}
	}
	goCommand := func(args ...string) string {
		cmd := exec.Command("go", args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOPROXY=off", "GOWORK=off")
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Errorf("go %v: %v\n%s", args, err, out)
		}
		return string(out)
	}
	goCommand("vet", "./...")
	goCommand("build", "gpu/...", "hsa/...", "lab", "npy", "plot", "ptx", "github.com/gpurepl/gpurepl/...")
	wantText(t, goCommand("doc", "gpu.SyncThreads"), "waits until every thread")
	wantText(t, goCommand("doc", "lab.Case.Expect"), "fails the case unless")

	before := readText(t, dir, "go.mod")
	must(t, editor.Init(dir))
	if after := readText(t, dir, "go.mod"); after != before {
		t.Errorf("a second init changed go.mod to\n%s", after)
	}
}
