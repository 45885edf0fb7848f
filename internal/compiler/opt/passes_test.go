package opt

import (
	"encoding/json"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
)

var update = flag.Bool("update", false, `rewrite the "after" sections in testdata`)

// TestEachPassAlone runs the files testdata/PASS/*.txtar. Each has the IR "before", and may have what is known of
// the "launch". One with no section "after" says that the pass changes nothing.
//
// The passes come from the pipeline's own lists, so one that is taken out or does nothing fails here.
func TestEachPassAlone(t *testing.T) {
	passes := map[string]pass{"fuse": {run: plain(Fuse)}} // which only the front end runs
	for _, p := range slices.Concat(beforeUnrolling, unrolling, afterEachUnrolling, afterUnrolling, specializing) {
		passes[strings.ReplaceAll(p.name, " ", "_")] = p
	}
	files, err := filepath.Glob("testdata/*/*.txtar")
	if err != nil {
		t.Fatal(err)
	}
	untested := maps.Clone(passes)
	for _, file := range files {
		name := filepath.Base(filepath.Dir(file))
		c := readCase(t, file)
		if c.section("after") != nil {
			delete(untested, name)
		}
		t.Run(name+"/"+filepath.Base(file), func(t *testing.T) {
			if passes[name].run == nil {
				t.Fatal("the pipeline has no such pass")
			}
			c.check(t, passes[name])
		})
	}
	for name := range untested {
		t.Errorf("no file in testdata/%s shows the pass changing something", name)
	}
}

type passCase struct {
	*txtar.Archive
	file string
}

func readCase(t *testing.T, file string) passCase {
	archive, err := txtar.ParseFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return passCase{archive, file}
}

func (c passCase) section(name string) *txtar.File {
	if i := slices.IndexFunc(c.Files, func(f txtar.File) bool { return f.Name == name }); i >= 0 {
		return &c.Files[i]
	}
	return nil
}

func (c passCase) check(t *testing.T, p pass) {
	j := c.job(t)
	before := j.f.Dump()
	p.run(j)
	got := parse(t, j.f.Dump()).Dump() // verified, and numbered afresh
	after := c.section("after")
	switch {
	case after == nil && got != before:
		t.Errorf("the pass should change nothing, but gives\n%s", got)
	case after == nil:
	case got == before:
		t.Error("the pass changes nothing")
	case *update:
		after.Data = []byte(got)
		if err := os.WriteFile(c.file, txtar.Format(c.Archive), 0o666); err != nil {
			t.Fatal(err)
		}
	case got != parse(t, string(after.Data)).Dump():
		t.Errorf("got\n%s\nwant\n%s\nIf the change is meant, run the test with -update.", got, after.Data)
	}
}

func (c passCase) job(t *testing.T) *job {
	var known struct {
		Block  [3]int
		Memory Memory
		Params map[string][2]int64
	}
	if section := c.section("launch"); section != nil {
		if err := json.Unmarshal(section.Data, &known); err != nil {
			t.Fatal(err)
		}
	}
	f := parse(t, string(c.section("before").Data))
	j := &job{Pipeline: Pipeline{Block: known.Block}, f: f, memory: known.Memory}
	launch := j.AnyLaunch(f)
	for i, param := range f.Params {
		if r, ok := known.Params[param.Name]; ok {
			launch.Params[i] = Interval{r[0], r[1]}
		}
	}
	j.facts = NewProver(f).Prove(launch)
	return j
}

func parse(t *testing.T, text string) *ir.Func {
	t.Helper()
	f, err := ir.Parse(text)
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return f
}

// TestLevels pins what the simulator's checkers rely on: below Full, no pass moves an access or changes a branch.
func TestLevels(t *testing.T) {
	for level, want := range map[Level][]string{
		None:     {"apply facts", "dead code"},
		Faithful: {"apply facts", "block size", "dead code", "fold ranges", "narrow", "simplify"},
	} {
		ran := map[string]bool{}
		p := Pipeline{Level: level, After: func(pass string, _ *ir.Func) { ran[pass] = true }}
		f := parse(t, "func k\nentry:\nreturn")
		p.Prepare(f)
		p.Specialize(f, nil, Memory{})
		if got := slices.Sorted(maps.Keys(ran)); !slices.Equal(got, want) {
			t.Errorf("level %d runs %q, want %q", level, got, want)
		}
	}
}
