package lab

import (
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/gpurepl/gpurepl/internal/lab/handin"
)

func fromRelease(t *testing.T, name string) map[string]string {
	archive, err := txtar.ParseFile(filepath.Join("testdata", "release1", name))
	must(t, err)
	files := map[string]string{}
	for _, f := range archive.Files {
		files[f.Name] = string(f.Data)
	}
	return files
}

// TestFormat1KeepsItsGrades grades, with archives that the first release packed, submissions that format 2
// judges otherwise. The sizes, the inputs, the counts and the points must be those that it gave.
func TestFormat1KeepsItsGrades(t *testing.T) {
	t.Parallel()
	then := fromRelease(t, "grades.txtar")
	for _, name := range []string{"map", "guards", "shared", "reduce", "scan", "histogram", "matmul", "streams"} {
		if name != "map" && name != "histogram" && !full() {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l, err := Open(filepath.Join("testdata", "release1", "own-"+name+"-student.zip"))
			must(t, err)
			dir := t.TempDir()
			samples, _ := filepath.Glob(filepath.Join("testdata", "submissions", "*", name+"--*.go"))
			for _, sample := range samples {
				must(t, createFile(filepath.Join(dir, "class", filepath.Base(sample)), []byte(readText(t, sample))))
			}
			grades := gradePath(t, l, filepath.Join(dir, "class"))
			must(t, WriteGrades(dir, grades, true))
			now, before := strings.Split(readText(t, dir, "grades.csv"), "\n"), strings.Split(then[l.Name+"/grades.csv"], "\n")
			if len(now) != len(before) || len(grades) == 0 {
				t.Fatalf("got\n%q\nwant\n%q", now, before)
			}
			for i := range len(before) - 1 {
				if !strings.HasPrefix(now[i], before[i]+",") {
					t.Errorf("got  %s\nwant %s and further columns", now[i], before[i])
				}
			}
			for _, g := range grades {
				if got, want := g.results().Tests[0].Output, then[l.Name+"/"+g.Name]; got != want {
					t.Errorf("%s: got\n%swant\n%s", g.Name, got, want)
				}
			}
		})
	}
}

func gradePath(t *testing.T, l *Lab, path string) []*Grade {
	class, err := handin.Find(path, l.Name, false)
	must(t, err)
	defer class.Close()
	grades, err := l.GradeAll(t.Context(), class.Submissions, 7, 2, func(int) {})
	must(t, err)
	return grades
}

func TestStartedLabsKeepWorking(t *testing.T) {
	dir := t.TempDir()
	for name, text := range fromRelease(t, "started.txtar") {
		must(t, createFile(filepath.Join(dir, name), []byte(text)))
	}
	t.Setenv("GPUREPL_PROGRESS", filepath.Join(dir, "progress.json"))
	// Nothing looked at other files then, so they may be anything.
	must(t, createFile(filepath.Join(dir, "scan", "old.go"), []byte(readText(t, dir, "scan", workFile))))
	must(t, createFile(filepath.Join(dir, "scan", "notes.go"), []byte("to do: the second barrier")))
	for _, name := range []string{"scan", "own-map"} {
		w, err := OpenWorkspace(filepath.Join(dir, name))
		must(t, err)
		var report strings.Builder
		if passed, err := w.Check(t.Context(), &report, CheckOptions{Seed: NewSeed}); !passed || err != nil {
			t.Errorf("%v\n%s", err, &report)
		}
	}
	list, err := List()
	must(t, err)
	var passed []string
	for _, l := range list {
		if l.Status == "passed" && l.Checks == 2 {
			passed = append(passed, l.Name+strings.Repeat(" with a hint", l.Hints))
		}
	}
	if got := strings.Join(passed, ", "); got != "scan with a hint, own-map" {
		t.Errorf("passed twice: %s", got)
	}
}
