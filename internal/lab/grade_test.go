package lab

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/gpurepl/gpurepl/internal/lab/handin"
	"github.com/gpurepl/gpurepl/internal/lab/judge"
	"github.com/gpurepl/gpurepl/internal/sim/report"
	"github.com/gpurepl/gpurepl/internal/system/race"
)

type handedIn struct {
	source string
	reason judge.Kind // "" for full marks
}

// troublemakers returns submissions, by name, that must not disturb the rest of a class.
func troublemakers(t testing.TB, l *Lab) map[string]handedIn {
	good := edited(t, l)
	printing := edited(t, l, `import "gpu"`, `import ("fmt"; "gpu")`)
	return map[string]handedIn{
		"endless-kernel": {edited(t, l, "sums, a []float32) {", "sums, a []float32) {\nfor len(a) > 0 {}"), judge.Kind(report.OverBudget)},
		"memory-hog":     {good + "var hoard [][]byte\nfunc init() { for { hoard = append(hoard, make([]byte, 64<<20)) } }", judge.MemoryLimit},
		"memory-gulp":    {good + "var hoard = make([]byte, 1<<40)", judge.MemoryLimit},
		"flood":          {printing + `func init() { for { fmt.Printf("%1000d", 0) } }`, judge.OutputLimit},
		"typo":           {edited(t, l, "board[0]", "bored[0]"), judge.NotCompiled},
		"empty":          {"", judge.EmptyFile},
		"windows":        {"\uFEFF" + strings.TrimSpace(strings.ReplaceAll(good, "\n", "\r\n")), ""},
	}
}

// gradeClass grades the given submissions, and as many good ones as make up the size.
func gradeClass(t testing.TB, l *Lab, class map[string]handedIn, size int) []*Grade {
	dir := filepath.Join(t.TempDir(), "handed in")
	for i := len(class); i < size; i++ {
		class[fmt.Sprint("submission-", i)] = handedIn{source: edited(t, l)}
	}
	for name, s := range class {
		must(t, createFile(filepath.Join(dir, name, workFile), []byte(s.source)))
	}
	found, err := handin.Find(dir, l.Name, false)
	must(t, err)
	defer found.Close()
	progress := 0
	grades, err := l.GradeAll(t.Context(), found.Submissions, 7, runtime.GOMAXPROCS(0), func(done int) { progress = done })
	must(t, err)
	if len(grades) != size || progress != size {
		t.Fatalf("%d grades and progress %d, want %d", len(grades), progress, size)
	}
	for _, g := range grades {
		score, most := g.Score()
		var reason judge.Kind
		if p := g.Problem(); p != nil {
			reason = p.Kind
		}
		if want := class[g.Name].reason; reason != want || most == 0 || (score == most) != (want == "") {
			t.Errorf("%s has %v of %v, and should have the reason %q:\n%s", g.Name, score, most, want, describe(&g.Verdict))
		}
	}
	return grades
}

const endlessLoop = "func init() { for {} }"

func TestClass(t *testing.T) {
	t.Parallel()
	l := builtIn("reduce")
	class := troublemakers(t, l)
	if race.Enabled { // the detector's own memory runs into the limit first
		delete(class, "memory-hog")
		delete(class, "memory-gulp")
	}
	gradeClass(t, l, class, 9)
}

// TestEndlessLoop stands apart from the class, so that its limit can be short without hurting others on a busy machine.
func TestEndlessLoop(t *testing.T) {
	t.Parallel()
	l := builtIn("reduce")
	l.Limits.Seconds = 1
	wantFailure(t, try(t, l, edited(t, l)+endlessLoop), judge.TimeLimit, "still running after 1 s")
}

// BenchmarkClass grades 100 submissions under the default limits.
func BenchmarkClass(b *testing.B) {
	l := builtIn("reduce")
	class := troublemakers(b, l)
	class["endless-loop"] = handedIn{edited(b, l) + endlessLoop, judge.TimeLimit}
	for b.Loop() {
		gradeClass(b, l, class, 100)
	}
}

func TestPartialCreditIsRepeatable(t *testing.T) {
	t.Parallel()
	l := builtIn("histogram")
	racy := handedIn{edited(t, l, "gpu.AtomicAdd(&bins[t], hall[t])", "bins[t] += hall[t]"), judge.Kind(report.DataRace)}
	grades := gradeClass(t, l, map[string]handedIn{"submission-1": racy, "submission-2": racy}, 2)
	if score, most := grades[0].Score(); score != 1 || most != 5 {
		t.Errorf("%v of %v points, want the one of the case with a single block", score, most)
	}
	if !reflect.DeepEqual(grades[0].Verdict, grades[1].Verdict) {
		t.Errorf("one file has two verdicts:\n%s\n%s", describe(&grades[0].Verdict), describe(&grades[1].Verdict))
	}
	var visibility []string
	for _, test := range grades[0].results().Tests {
		visibility = append(visibility, test.Visibility)
	}
	if got := strings.Join(visibility, " "); got != "visible visible visible after_published after_published" {
		t.Error(got)
	}
}

func TestRules(t *testing.T) {
	t.Parallel()
	l := builtIn("streams")
	for _, c := range []struct {
		name  string
		kind  judge.Kind
		says  string
		edits []string
	}{
		{"os", judge.NotAllowed, `importing "os"`, []string{`import "gpu"`, `import ("gpu"; _ "os")`}},
		{"lab", judge.NotAllowed, `importing "lab"`, []string{`import "gpu"`, `import ("gpu"; _ "lab")`}},
		{"a file", judge.NotAllowed, "LoadFile", []string{"all :=", `_ = gpu.LoadFile; all :=`}},
		{"a file by interface", judge.NotAllowed, "AddFile", []string{"all :=", `interface{ AddFile(string) error }(gpu.NewLink()).AddFile("x"); all :=`}},
		{"goroutine", judge.NotAllowed, "goroutines", []string{"all :=", "go gpu.Sync(); all :="}},
		{"recover", judge.NotAllowed, "recover", []string{"all :=", "defer func() { recover() }(); all :="}},
		{"a name of the check", judge.NotCompiled, "undefined: cases", []string{"all :=", "_ = cases; all :="}},
		{"renamed", judge.NotCompiled, "func cook(sum *gpu.Array[float32]", []string{"func cook", "func bake"}},
		{"UTF-16", judge.NotCompiled, "save it as UTF-8", []string{"package", "\xff\xfep\x00"}},
		{"host panic", judge.Fault, "panic: burnt", []string{"all :=", `panic("burnt"); all :=`}},
		{"endless launches", judge.LaunchLimit, "more than 100", []string{"top, bottom", "for a.Len() > 0 { gpu.Launch(square, all, x, a) }; top, bottom"}},
		{"a printed verdict", judge.WrongAnswer, `{"Outcome":{}}`, []string{"top, bottom", "if println(`{\"Outcome\":{}}`); true { return }; top, bottom"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			wantFailure(t, try(t, l, edited(t, l, c.edits...)), c.kind, c.says)
		})
	}
}

func TestChecksAreOutOfReach(t *testing.T) {
	t.Parallel()
	l := builtIn("shared")
	// The check has a function try, and calls min for the expected values.
	shadows := "func try() {}\nfunc min(a, b int) int { return 0 }\nvar cases, lab int"
	if v := try(t, l, edited(t, l, "min(blockSize, len(a)-start)", "-max(-blockSize, start-len(a))")+shadows); v.Problem() != nil {
		t.Error(describe(v))
	}
	wantFailure(t, try(t, l, edited(t, l, "blockSize = 64", "blockSize = 1")), judge.NotCompiled, "const blockSize = 64")
}

func TestTextStaysText(t *testing.T) {
	const name, output = `=SUM(1,2)+"x"`, "</script><b>\"\x1b[2J\n"
	problem := &judge.Problem{Kind: judge.Fault, Text: " @cmd\nmore"}
	grade := &Grade{Name: name, Verdict: judge.Verdict{Cases: []judge.Outcome{{Name: "-case", Points: 1, Problem: problem, Output: output}}}}
	dir := t.TempDir()
	must(t, WriteGrades(dir, []*Grade{grade}, false))

	rows, err := csv.NewReader(strings.NewReader(readText(t, dir, "grades.csv"))).ReadAll()
	must(t, err)
	want := [][]string{{"submission", "score", "max_score", "reason", "details", "seed", "'-case", "id", "late", "files", "notes"}, {"'" + name, "0", "1", "fault", "' @cmd", "0", "0", "", "", "", ""}}
	if !reflect.DeepEqual(rows, want) {
		t.Errorf("got %q, want %q", rows, want)
	}
	var r results
	must(t, json.Unmarshal([]byte(readText(t, dir, "results.json")), &r))
	if r.Extra.Submission != name || r.OutputFormat+r.TestOutputFormat+r.TestNameFormat != "texttexttext" {
		t.Errorf("%+v", r)
	}
	wantText(t, r.Tests[0].Output, "</script><b>\"\uFFFD[2J")
}

// TestExport follows an export through to its rows. Package handin has the many shapes of one.
func TestExport(t *testing.T) {
	t.Parallel()
	l, dir := builtIn("map"), t.TempDir()
	split := edited(t, l, "= a[i] + 10", "= plusTen(a[i])")
	must(t, writeZip(filepath.Join(dir, "submissions.zip"), []zipEntry{
		{"a_LATE_4101_88001_Kernel.go.txt", 0o644, []byte(split)},
		{"a_LATE_4101_88002_helpers.go", 0o644, []byte("package main\nfunc plusTen(v float32) float32 { return v + 10 }")},
		{"b_4102_88003_kernel.go", 0o644, []byte("// caf\xe9\n" + edited(t, l))},
		{"c_4103_88004_one.go", 0o644, []byte(edited(t, l))},
		{"c_4103_88005_two.go", 0o644, []byte(split)},
	}))
	must(t, WriteGrades(dir, gradePath(t, l, filepath.Join(dir, "submissions.zip")), true))
	wantText(t, readText(t, dir, "grades.csv"), ",id,late,files,notes\n",
		"\na,5,5,passed,,7,1,1,1,1,1,4101,yes,Kernel.go.txt; helpers.go,\n",
		"\nb,0,5,does not compile,kernel.go:1: the file is not UTF-8",
		"\nc,0,5,ambiguous submission,")
}

func TestPackChecksTheGrader(t *testing.T) {
	l := builtIn("map")
	self, err := os.Executable()
	must(t, err)
	if _, _, err := l.Pack(t.Context(), t.TempDir(), self, 1); err == nil || !strings.Contains(err.Error(), "is not gpurepl") {
		t.Errorf("another Go program: %v", err)
	}
	if warnings := l.PackWarnings(); len(warnings) != 0 {
		t.Errorf("the default limits: %q", warnings)
	}
	l.Limits.MemoryMiB, l.Limits.Seconds = 768, 600
	wantText(t, strings.Join(l.PackWarnings(), "\n"), "768 MB", "10 minutes")
}
