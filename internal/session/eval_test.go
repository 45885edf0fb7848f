package session

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/internal/session/entry"
)

var update = flag.Bool("update", false, "rewrite the output in the transcripts")

// A console is a session on the simulator whose output is kept.
type console struct {
	*Session
	stdout, stderr bytes.Buffer
	records        []Record
}

func newConsole(t testing.TB) *console {
	t.Helper()
	c := &console{}
	var err error
	if c.Session, err = New(Config{Stdout: &c.stdout, Stderr: &c.stderr, GPU: gpurt.Options{Device: "sim"}}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := c.Close(); err != nil {
			t.Error(err)
		}
	})
	return c
}

// enter returns what an entry prints, then what it says on stderr with "! " before each line.
func (c *console) enter(t testing.TB, text string) string {
	start := c.stdout.Len()
	c.stderr.Reset()
	result, err := c.Eval(t.Context(), Entry{Text: text, Show: true})
	c.Warn(Describe(err))
	if result.Record != nil {
		c.records = append(c.records, *result.Record)
	}
	out := c.stdout.String()[start:]
	for line := range strings.Lines(c.stderr.String()) {
		out += strings.TrimRight("! "+line, " \n") + "\n"
	}
	return out
}

func (c *console) script() string {
	program, _ := c.Scope.Script()
	return program
}

// entriesOf returns the entries of a transcript: a line after "> " and the lines after ". " that follow it.
func entriesOf(transcript string) (entries []string) {
	for line := range strings.Lines(transcript) {
		if text, ok := strings.CutPrefix(line, "> "); ok {
			entries = append(entries, text)
		} else if text, ok := strings.CutPrefix(line, ". "); ok {
			entries[len(entries)-1] += text
		}
	}
	return entries
}

func transcripts(t testing.TB) map[string]string {
	names, _ := filepath.Glob("testdata/*.txt")
	all := map[string]string{}
	for _, name := range names {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		all[name] = string(text)
	}
	return all
}

// TestTranscripts also checks that each session's script prints what the session did, unless the
// transcript's name starts with "live".
func TestTranscripts(t *testing.T) {
	for name, want := range transcripts(t) {
		t.Run(filepath.Base(name), func(t *testing.T) {
			c := newConsole(t)
			got := ""
			for _, text := range entriesOf(want) {
				got += "> " + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n. ") + "\n" + c.enter(t, text)
			}
			if *update {
				if err := os.WriteFile(name, []byte(got), 0o666); err != nil {
					t.Fatal(err)
				}
			} else if got != want {
				t.Errorf("got:\n%s", got)
			}

			script, replay := c.script(), newConsole(t)
			pkg, err := replay.Program.File("saved.go", script)
			if err == nil {
				err = replay.Run(t.Context(), pkg)
			}
			if err != nil || !strings.HasPrefix(filepath.Base(name), "live") && replay.stdout.String() != c.stdout.String() {
				t.Errorf("the saved script printed:\n%s%v\n%s", &replay.stdout, err, script)
			}

			restored := newConsole(t)
			restored.Restore(c.records)
			if again := restored.script(); again != script || restored.stdout.Len() > 0 {
				t.Errorf("Restore printed %q and has the script:\n%s", &restored.stdout, again)
			}
		})
	}
}

func TestRestore(t *testing.T) {
	before := newConsole(t)
	for _, text := range []string{"big := make([]int, 9)", "n := 2", "func twice() int { return 2 * n }", `import r "math/rand"`} {
		before.enter(t, text)
	}
	c := newConsole(t)
	if lost := c.Restore(before.records); !slices.Equal(lost, []string{"big", "n"}) {
		t.Errorf("lost %v", lost)
	}
	got := c.enter(t, "big") + c.enter(t, "n = 4; twice() + r.Intn(1)")
	if want := "! entry5:1:1: undefined: big (it was lost when the interpreter restarted)\n8\n"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestInspection(t *testing.T) {
	c := newConsole(t)
	c.enter(t, "type Base struct{ id int }\ntype Point struct{ Base; X, Y int }\n// Norm is the square of the length.\nfunc (p *Point) Norm() int { return p.X*p.X + p.Y*p.Y }")
	c.enter(t, "point := Point{X: 1}; var arr *gpu.Array[float32]")
	for text, want := range map[string]string{
		"poi":                                    "point",
		"point.":                                 "Base Norm X Y id",
		"fmt.Println(1, []Point{point}[0].N":     "Norm",
		"gpu.ToDev":                              "ToDevice",
		"strco":                                  "strconv",
		"arr.ToH":                                "ToHost",
		"func f(weights []int) {\n\tif len(wei":  "weights",
		"func f(d gpu.Dim3) {\n\tfor range d.":   "X Y Z",
		"func (p Point) Fresh() { p.Fr":          "Fresh",
		"q := &point; q.i":                       "id",
		`fmt.Println("poi`:                       "",
		"nothing.":                               "",
		"for i := 0; i < point.X; i += point.No": "Norm",
	} {
		if _, names := c.Scope.Complete(text); strings.Join(names, " ") != want {
			t.Errorf("Complete(%q) = %v", text, names)
		}
	}
	if _, names := c.Scope.Complete("point.Fr"); len(names) > 0 {
		t.Errorf("completion has defined %v", names)
	}
	for text, want := range map[string]string{
		"arr": "*gpu.Array[float32]", "1.5": "untyped float", "point.Norm": "func() int", "Base": "type Base struct{id int}",
		"strconv.Atoi(``)": "(int, error)", "gpu.Sync()": "no value", "nope": "expression:1:1: undefined: nope", "x := 1": "one expression is needed",
	} {
		if got, err := c.Scope.TypeOf(text); got != want && fmt.Sprint(err) != want {
			t.Errorf("TypeOf(%q) = %q, %v", text, got, err)
		}
	}
	for name, want := range map[string]string{
		"gpu": "func Launch(", "gpu.Launch": "func Launch(", "Launch": "func Launch(", "gpu.Array.Len": "Len() int\n    Len ", "arr.Len": "Len() int\n    Len ",
		"gpu/libdevice": "func Expf(", "Point.Norm": "// Norm is", "strings.Cut": "func strings.Cut(s string", "strings": "type Builder", "gpu.Nope": "no documentation",
	} {
		if got, err := c.Scope.Doc(name); !strings.Contains(got+fmt.Sprint(err), want) {
			t.Errorf("Doc(%q) = %.200q, %v", name, got, err)
		}
	}
	c.enter(t, "arr := 1.5")
	if got, err := c.Variables(t.Context()); err != nil || fmt.Sprint(got) != "[{arr float64 1.5} {point Point {{0} 1 0}}]" {
		t.Errorf("Variables: %v, %v", got, err)
	}
}

func TestScriptSaysWhereItDiffers(t *testing.T) {
	for session, want := range map[string]string{
		"type T int|T(1)|func (T) String() string { return `one` }":               "T has its method String from the start",
		"type T int|var v any = T(1)|_, _ = v.(interface{ M() })|func (T) M() {}": "T has its method M from the start",
		"type T int|fmt.Printf(`%T`, T(1))|type T uint":                           "the T of entry1 is named T_1",
		"n := 1|order := func() any { return n }()|type T int|T(1)|type T uint":   "",
		"n := 1|n, order := n, binary.BigEndian|func f() { _ = order }":           "it does not compile",
		"type T int|func (T) String() string { return `one` }|T(1)":               "",
	} {
		c := newConsole(t)
		for text := range strings.SplitSeq(session, "|") {
			c.enter(t, text)
		}
		script, warnings := c.Scope.Script()
		if got := strings.Join(warnings, "; "); !strings.HasPrefix(got, want) || (got == "") != (want == "") ||
			!strings.Contains(script, got) {
			t.Errorf("%s: the warnings are %q, want %q\n%s", session, got, want, script)
		}
	}
}

func TestScriptSaysThatFailedStatementsAreLost(t *testing.T) {
	c := newConsole(t)
	c.enter(t, "x := make([]int, 2)")
	if got := c.enter(t, "for i := range 3 { x[i] = 7 }"); !strings.Contains(got, "out of range") {
		t.Fatal(got)
	}
	if _, warnings := c.Scope.Script(); warnings != nil {
		t.Errorf("nothing has used x yet, but the warnings are %q", warnings)
	}
	c.enter(t, "x")
	if _, warnings := c.Scope.Script(); len(warnings) != 1 || !strings.HasSuffix(warnings[0], "{ x[i] = 7 }") {
		t.Errorf("the warnings are %q", warnings)
	}
}

// TestReplacedVariablesAreFreed wants the array of each session gone at its end, or kept while code can reach it.
func TestReplacedVariablesAreFreed(t *testing.T) {
	const array = "gpu.Alloc[uint8](1 << 20)"
	for session, kept := range map[string]bool{
		"x := @|x := gpu.Alloc[float32](0)":                                                              false,
		"var x = @|var x = 0":                                                                            false,
		"x := @|gpu.For(1, func(i int) { x.Data()[i] = 1 })|x := 0":                                      false,
		"x := @|gpu.Launch(func(x []uint8) { x[0] = 1 }, gpu.Grid(1).Block(1), x)|func x() {}":           false,
		"x := @|func f() { gpu.For(1, func(i int) { x.Data()[i] = 1 }) }|f()|x := gpu.Alloc[int](0)":     false,
		"x := @|func f() int { return x.Len() }|f()|x := 0|func f() {}":                                  false,
		"type M struct{ a *gpu.Array[uint8] }|func (m *M) Init() { m.a = @ }|var m M|m.Init()|var m int": false,
		"x := @|p := &x|x := 0|p := 0":                                                                   false,
		"@|1":                                                                                            false,
		"x := @|p := &x|x := 0":                                                                          true,
		"x := @|f := func() int { return x.Len() }|x := 0":                                               true,
		"x := @|func f() int { return x.Len() }|x := 0":                                                  true,
		"x := @|func f() int { return x.Len() }|g := f|x := 0|func f() {}":                               true,
	} {
		c := newConsole(t)
		for text := range strings.SplitSeq(strings.ReplaceAll(session, "@", array), "|") {
			if out := c.enter(t, text); strings.Contains(strings.ReplaceAll(out, "! note", ""), "! ") {
				t.Fatalf("%s: %s", text, out)
			}
		}
		inUse := func() bool {
			runtime.GC()
			time.Sleep(time.Millisecond) // for the cleanups
			_, _, used, _ := c.GPU.Current().Memory()
			return used >= 1<<20
		}
		for tries := 0; tries < 3 || !kept && tries < 500 && inUse(); tries++ {
			inUse()
		}
		if inUse() != kept {
			t.Errorf("%s: the array is in use: %v", session, !kept)
		}
	}
}

func TestBenchIsSaved(t *testing.T) {
	c := newConsole(t)
	c.enter(t, "n := 0; func next() (int, error) { n++; return n, nil }")
	for _, text := range []string{"next()", "step := 2; defer next(); n += step"} {
		_, result, err := c.Bench(t.Context(), Entry{Text: text})
		if err != nil {
			t.Fatal(err)
		}
		c.records = append(c.records, *result.Record)
	}
	c.enter(t, "n")
	restored := newConsole(t)
	restored.Restore(c.records)
	replay := newConsole(t)
	pkg, err := replay.Program.File("saved.go", restored.script())
	if err == nil {
		err = replay.Run(t.Context(), pkg)
	}
	if err != nil || replay.stdout.String() != c.stdout.String() {
		t.Errorf("the session printed %q, and its script %q, %v\n%s", &c.stdout, &replay.stdout, err, restored.script())
	}
}

func TestValue(t *testing.T) {
	c := newConsole(t)
	c.enter(t, "x := 2")
	before := c.script()
	if v, err := c.Value(t.Context(), "x + 1"); v != 3 || err != nil {
		t.Errorf("got %v, %v", v, err)
	}
	if _, err := c.Value(t.Context(), "y := 1"); err == nil || c.script() != before || len(c.Scope.Variables()) != 1 {
		t.Errorf("the session has changed: %v\n%s", err, c.script())
	}
}

// checkOnly gives text to everything that reads an entry without running it.
func checkOnly(t *testing.T, c *console, text string) {
	defer func() {
		if r := recover(); r != nil {
			t.Errorf("%q: %v", text, r)
			panic(r)
		}
	}()
	before := c.Scope.Variables()
	entry.Unfinished(text)
	c.Scope.Complete(text)
	_, _ = c.Scope.TypeOf(text)
	_, _ = c.Scope.Doc(text)
	if steps, err := c.Scope.Check("entry", text); err == nil {
		c.Scope.Settle(steps, len(steps), false)
	} else if !slices.Equal(before, c.Scope.Variables()) {
		t.Errorf("%q failed and changed the variables", text)
	}
}

// TestShuffledEntries checks the transcripts' entries in any order, and damaged.
func TestShuffledEntries(t *testing.T) {
	var entries []string
	for _, text := range transcripts(t) {
		entries = append(entries, entriesOf(text)...)
	}
	slices.Sort(entries)
	sessions := 5
	if os.Getenv("GPUREPL_FULL") != "" {
		sessions = 100
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range sessions {
		c := newConsole(t)
		for range 300 {
			text, other := entries[random.IntN(len(entries))], entries[random.IntN(len(entries))]
			switch cut := random.IntN(len(text)); random.IntN(6) {
			case 0:
				text = text[:cut] + other[random.IntN(len(other)):]
			case 1:
				text = text[:cut] + text[cut+1:]
			case 2:
				text += other
			}
			checkOnly(t, c, text)
		}
		if script := c.script(); !strings.Contains(script, "package main") {
			t.Errorf("the script is %q", script)
		}
	}
}

func FuzzEntries(f *testing.F) {
	f.Add("type T struct{ x int }; v := T{}", "func (t T) M() int { return v.x }")
	f.Fuzz(func(t *testing.T, first, second string) {
		c := newConsole(t)
		checkOnly(t, c, first)
		checkOnly(t, c, second)
		c.script()
	})
}

// BenchmarkEntry times a simple entry in sessions that have had few and many.
func BenchmarkEntry(b *testing.B) {
	for _, earlier := range []int{10, 1000} {
		b.Run(fmt.Sprint("after", earlier), func(b *testing.B) {
			c := newConsole(b)
			for i := range earlier {
				c.enter(b, fmt.Sprintf([]string{"x%d := 1", "func f%d() int { return x0 }", "type T%d struct{}", "fmt.Sprint(%d)"}[i%4], i))
			}
			for b.Loop() {
				if got := c.enter(b, "x0 + f1()"); got != "2\n" {
					b.Fatal(got)
				}
			}
		})
	}
}

func TestValuesThatContainThemselves(t *testing.T) {
	c := newConsole(t)
	got := c.enter(t, `m := map[int]any{}; m[0] = m; m`) + c.enter(t, `s := []any{1, nil}; s[1] = s; s`)
	if want := "map[...] (len 1)\n[1 [1 [1 [1 ...]]]]\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTypeOfGenericFunction(t *testing.T) {
	got, err := newConsole(t).Scope.TypeOf("gpu.Alloc")
	if want := "func[T any](n int) *gpu.Array[T]"; got != want || err != nil {
		t.Errorf("got %q, %v, want %q", got, err, want)
	}
}
