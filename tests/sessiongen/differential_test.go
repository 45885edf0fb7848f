package sessiongen

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/internal/script/load"
	"github.com/gpurepl/gpurepl/internal/session"
)

var (
	sessions  = flag.Int("sessions", 0, "how many sessions to try; by default 20, or 2,000 with GPUREPL_FULL")
	firstSeed = flag.Int("seed", 0, "the seed of the first session")
)

// A console is a session whose output is kept.
type console struct {
	*session.Session
	stdout, stderr bytes.Buffer
}

func newConsole(t *testing.T) (c *console, done func()) {
	c = &console{}
	var err error
	c.Session, err = session.New(session.Config{Stdout: &c.stdout, Stderr: &c.stderr, GPU: gpurt.Options{Device: "sim"}})
	if err != nil {
		t.Fatal(err)
	}
	return c, func() {
		if err := c.Close(); err != nil {
			t.Error(err)
		}
	}
}

// A trial is a session that has been typed.
type trial struct {
	seed           int
	entries        []string // those that compiled
	output, script string
	warnings       []string
}

func (tr trial) String() string {
	return fmt.Sprintf("seed %d\n> %s\n--- printed\n%s--- saved\n%s",
		tr.seed, strings.Join(tr.entries, "\n> "), tr.output, tr.script)
}

func typeSession(t *testing.T, seed int) trial {
	c, done := newConsole(t)
	defer done()
	tr := trial{seed: seed}
	for _, text := range generate(seed) {
		_, err := c.Eval(t.Context(), session.Entry{Text: text, Show: true})
		if _, refused := errors.AsType[load.Errors](err); refused {
			continue
		}
		if tr.entries = append(tr.entries, text); err != nil {
			t.Fatalf("%v\n%v", err, tr)
		}
	}
	tr.output = c.stdout.String()
	tr.script, tr.warnings = c.Scope.Script()
	if c.stderr.Len() == 0 {
		checkNothingIsStale(t, c, tr)
	}
	return tr
}

// checkNothingIsStale types the functions again. Unless a note has said so, that changes nothing.
func checkNothingIsStale(t *testing.T, c *console, tr trial) {
	const probe = "fmt.Sprint(h(), via(w), via(u), dyn(w), dyn(u), C{}.N(), w.M())"
	before, err := c.Value(t.Context(), probe)
	if err != nil {
		return // the types lack these methods by now
	}
	for _, name := range []string{"h", "use", "via", "dyn", "B.N", "C.N"} {
		if text, _ := c.Scope.Doc(name); strings.Contains(text, "{") {
			if _, err := c.Eval(t.Context(), session.Entry{Text: text}); err != nil {
				t.Errorf("%s no longer compiles: %v\n%v", name, err, tr)
			}
		}
	}
	if after, _ := c.Value(t.Context(), probe); after != before {
		t.Errorf("the functions gave %v, and %v when typed again\n%v", before, after, tr)
	}
}

func interpret(t *testing.T, script string) string {
	c, done := newConsole(t)
	defer done()
	pkg, err := c.Program.File("saved.go", script)
	if err == nil {
		err = c.Run(t.Context(), pkg)
	}
	return c.stdout.String() + session.Describe(err)
}

// compile returns what each script prints when the toolchain builds it. To link only once, each is a
// package of one program, whose last init function calls its main. Go initializes them one by one.
func compile(t *testing.T, trials []trial) []string {
	const end = "--- end\n"
	files := map[string]string{"go.mod": "module saved\ngo 1.26\n", "main.go": "package main\n"}
	for i, tr := range trials {
		dir := fmt.Sprintf("s%05d", i)
		files[dir+"/a.go"] = strings.Replace(tr.script, "package main", "package s", 1)
		files[dir+"/z.go"] = fmt.Sprintf("package s\nimport \"fmt\"\nfunc init() { main(); fmt.Print(%q) }", end)
		files["main.go"] += fmt.Sprintf("import _ \"saved/%s\"\n", dir)
	}
	files["main.go"] += "func main() {}\n"
	root := t.TempDir()
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.Command("go", "run", "-gcflags=saved/...=-N -l -dwarf=false", ".")
	cmd.Dir = root
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%.4000s", err, out)
	}
	return strings.Split(string(out), end)
}

// inexpressible matches the entries for which a script may come with a warning: those that add a
// method that earlier code would have noticed, or that takes a type out of an interface.
var inexpressible = regexp.MustCompile(`\) (String|n)\(|\*\w\) M|M\(\) int8|\((D|r G\[T\])\) M|\.\(I\)`)

func TestSavedSessions(t *testing.T) {
	count := *sessions
	if count == 0 {
		if count = 20; os.Getenv("GPUREPL_FULL") != "" {
			count = 2000
		}
	}
	var exact []trial
	entries := 0
	for seed := *firstSeed; seed < *firstSeed+count && !t.Failed(); seed++ {
		tr := typeSession(t, seed)
		entries += len(tr.entries) - len(opening)
		if len(tr.warnings) > 0 && slices.ContainsFunc(tr.entries, inexpressible.MatchString) {
			continue
		} else if len(tr.warnings) > 0 {
			t.Errorf("the warnings have no reason\n%v", tr)
		}
		if got := interpret(t, tr.script); got != tr.output {
			t.Errorf("the script printed\n%s\n%v", got, tr)
		}
		exact = append(exact, tr)
	}
	t.Logf("%d sessions with %d random entries that compiled; %d were saved with no warning", count, entries, len(exact))
	if t.Failed() {
		return
	} else if len(exact) < count*2/3 || entries < 10*count {
		t.Error("too little was compared")
	}
	t.Run("go run", func(t *testing.T) {
		if _, err := exec.LookPath("go"); err != nil {
			t.Skip("there is no Go toolchain")
		}
		for batch := range slices.Chunk(exact, 250) {
			for i, got := range compile(t, batch)[:len(batch)] {
				if got != batch[i].output {
					t.Errorf("the compiled script printed\n%s\n%v", got, batch[i])
				}
			}
		}
	})
}
