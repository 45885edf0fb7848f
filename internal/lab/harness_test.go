package lab

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gpurepl/gpurepl/internal/lab/judge"
)

// TestMain lets the test binary stand in for gpurepl as the judge's child process.
func TestMain(m *testing.M) {
	judge.Serve()
	m.Run()
}

func full() bool { return os.Getenv("GPUREPL_FULL") != "" }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// edited returns a lab's solution, without its indentation, with each old text, which must be there, replaced by the new one after it.
func edited(t testing.TB, l *Lab, oldNew ...string) string {
	t.Helper()
	text := strings.NewReplacer("\r", "", "\t", "").Replace(string(l.files[solutionFile]))
	for pair := range slices.Chunk(oldNew, 2) {
		if !strings.Contains(text, pair[0]) {
			t.Fatalf("the solution of %s lacks %q", l.Name, pair[0])
		}
		text = strings.Replace(text, pair[0], pair[1], 1)
	}
	return text
}

func submission(source string) []judge.File {
	return []judge.File{{Name: workFile, Text: []byte(source)}}
}

// try judges source text as lab check does.
func try(t testing.TB, l *Lab, source string) *judge.Verdict {
	t.Helper()
	job := l.job(submission(source), 1, checkFile, hiddenFile)
	job.Pictures = judge.FirstFailure
	v, err := judge.Run(t.Context(), job)
	must(t, err)
	return v
}

func wantFailure(t *testing.T, v *judge.Verdict, kind judge.Kind, fragments ...string) {
	t.Helper()
	if p := v.Problem(); p == nil || p.Kind != kind {
		t.Fatalf("want %s, got\n%s", kind, describe(v))
	}
	wantText(t, describe(v), fragments...)
}

func wantText(t *testing.T, text string, fragments ...string) {
	t.Helper()
	for _, fragment := range fragments {
		if !strings.Contains(text, fragment) {
			t.Errorf("no %q in\n%s", fragment, text)
		}
	}
}

func readText(t testing.TB, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return string(text)
}
