package gpu_test

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"flag"
	"io/fs"
	"os"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/internal/session"
	"github.com/gpurepl/gpurepl/internal/testkit/drivertest"
)

//go:embed testdata
var testdata embed.FS

var update = flag.Bool("update", false, "rewrite the lines of testdata's outputs that do not match")

// helpers follows every script, so that its line numbers hold.
const helpers = `
func try(f func()) { fmt.Println(gpu.Try(f)) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
`

// A setting is one way to reach a device.
type setting struct {
	name    string
	options gpurt.Options
	worker  string // GPUREPL_WORKER
}

var settings = []setting{
	{name: "sim", options: gpurt.Options{Device: "sim"}},
	{name: "sim-worker", options: gpurt.Options{Device: "sim", Worker: true}, worker: "sim"},
	{name: "cuda", options: gpurt.Options{Device: "cuda"}},
	{name: "cuda-worker", options: gpurt.Options{Device: "cuda", Worker: true}},
}

// open returns a session that writes both its streams to out.
func (s setting) open(t testing.TB, out *bytes.Buffer) *session.Session {
	t.Helper()
	if strings.HasPrefix(s.name, "cuda") {
		drivertest.NeedGPU(t)
	}
	if s.options.Worker && runtime.GOOS != "linux" {
		t.Skip("this system has no worker process")
	}
	t.Setenv("GPUREPL_WORKER", s.worker)
	t.Setenv("GPUREPL_SIM_DEVICES", "2")
	sess, err := session.New(session.Config{Stdout: out, Stderr: out, GPU: s.options})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := sess.Close(); err != nil {
			t.Error(err)
		}
	})
	return sess
}

// TestScripts runs each archive of testdata. Its comment may have a line "only: SETTING...".
// The files that end in .ptx are string constants of its main.go. In its output, … stands for any text within a line.
func TestScripts(t *testing.T) {
	names, err := fs.Glob(testdata, "testdata/*.txtar")
	if err != nil || len(names) == 0 {
		t.Fatal("no scripts:", err)
	}
	for _, name := range names {
		if strings.HasSuffix(name, "_linux.txtar") && runtime.GOOS != "linux" {
			continue
		}
		archive := txtar.Parse([]byte(read(t, name)))
		_, only, limited := strings.Cut(string(archive.Comment), "only: ")
		for _, s := range settings {
			if !limited || slices.Contains(strings.Fields(only), s.name) {
				t.Run(strings.TrimSuffix(path.Base(name), ".txtar")+"/"+s.name, func(t *testing.T) { runScript(t, s, name, archive) })
			}
		}
	}
}

func read(t testing.TB, name string) string {
	t.Helper()
	data, err := testdata.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func runScript(t *testing.T, s setting, name string, archive *txtar.Archive) {
	source, output := string(archive.Files[0].Data)+helpers, &archive.Files[len(archive.Files)-1]
	for _, f := range archive.Files {
		if constant, ok := strings.CutSuffix(f.Name, ".ptx"); ok {
			source += "const " + constant + " = `" + ptxHeader + string(f.Data) + "`\n"
		}
	}
	source += "const kernelsPTX = `" + read(t, "testdata/kernels.ptx") + "`\n"

	var out bytes.Buffer
	s.options.PrintLimit = 4096
	sess := s.open(t, &out)
	pkg, err := sess.Program.File("main.go", source)
	if err != nil {
		t.Fatal(err)
	}
	if err := sess.Run(context.Background(), pkg); err != nil {
		first, _, _ := strings.Cut(session.Describe(err), "\n\n")
		out.WriteString(first + "\n")
	}
	got, want := strings.Split(out.String(), "\n"), strings.Split(string(output.Data), "\n")
	wrong := len(got) != len(want)
	for i, line := range got {
		if pattern := want[min(i, len(want)-1)]; matches(line, pattern) {
			got[i] = pattern
		} else if wrong = true; !*update {
			t.Errorf("line %d:\n got %s\nwant %s", i+1, line, pattern)
		}
	}
	if wrong && *update {
		output.Data = []byte(strings.Join(got, "\n"))
		err = os.WriteFile(name, txtar.Format(archive), 0o666)
	}
	if err != nil || wrong && !*update {
		t.Errorf("%v:\n%s", cmp.Or[any](err, "wrong output"), &out)
	}
}

const ptxHeader = ".version 7.0\n.target sm_70\n.address_size 64\n"

func matches(text, pattern string) bool {
	return regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), "…", ".*") + "$").MatchString(text)
}
