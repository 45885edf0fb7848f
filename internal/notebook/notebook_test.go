package notebook

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gpurepl/gpurepl/internal/notebook/wire"
)

func TestOutput(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var sent []string
		o := newOutput(func(_ *wire.Message, kind string, content any) {
			c := content.(object)
			sent = append(sent, fmt.Sprint(kind, " ", c["name"], " ", c["text"], " ", c["data"]))
		})
		expect := func(want ...string) {
			t.Helper()
			time.Sleep(time.Second)
			o.mu.Lock()
			defer o.mu.Unlock()
			if !slices.EqualFunc(sent, want, strings.HasSuffix) {
				t.Errorf("sent %.200q, want %q", sent, want)
			}
			sent = nil
		}
		write := func(name, text string) { _, _ = io.WriteString(o.stream(name), text) }

		o.warn("lost")
		o.begin(&wire.Message{}, 1, false)
		write("stdout", "a")
		write("stdout", "b世"[:2])
		expect("stream stderr lost <nil>", "stream stdout ab <nil>")
		write("stdout", "世"[1:])
		expect("stream stdout 世 <nil>")

		write("stdout", strings.Repeat("x\n", maxLines)+"1\n2\n")
		expect("x\n <nil>", "4 more bytes, which end with]\n1\n2\n]")
		write("stderr", "3\n")
		expect("update_display_data <nil> <nil> map[text/plain:[too much output for one cell: 6 more bytes, which end with]\n1\n2\n3\n]")

		o.begin(&wire.Message{}, 2, true)
		write("stdout", "silent")
		expect()
	})
}

func TestNamesAt(t *testing.T) {
	for text, want := range map[string]string{
		"x.To|Host()": "x.ToHost", "gpu.Alloc[int](|": "gpu.Alloc", "f(g(1), wel|t)": "welt f", "|": "", "é.|": "é",
	} {
		before, after, _ := strings.Cut(text, "|")
		if got := strings.Join(namesAt(before, after), " "); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestTutorial(t *testing.T) {
	const page = "# Title\n\nAbout files.\n\n## One\n\nSee [this](a.md#b).\n\n```go\npackage main\n\nimport \"fmt\"\n\n" +
		"// f fails.\nfunc f() {}\n\nfunc main() {\n\tif true {\n\t\tf() // exit status 2\n\t}\n}\n```\n\n```output\nx\n```\n\nThe end.\n"
	text, err := Tutorial(page)
	var book struct {
		Cells []struct {
			Source   []string
			Metadata struct{ Tags []string }
		}
	}
	if err != nil || json.Unmarshal(text, &book) != nil {
		t.Fatal(err)
	}
	var got []string
	for _, c := range book.Cells[1:] {
		got = append(got, strings.Join(append(c.Source, c.Metadata.Tags...), ""))
	}
	want := []string{"## One\n\nSee this (`docs/a.md`).", "// f fails.\nfunc f() {}\n\nif true {\n\tf()\n}raises-exception", "The end."}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestInstall(t *testing.T) {
	data := t.TempDir()
	t.Setenv("JUPYTER_DATA_DIR", data)
	const command = `C:\my "tools"\gpurepl`
	if _, err := Install("", []string{command}); err != nil {
		t.Fatal(err)
	}
	var spec struct{ Argv []string }
	text, err := os.ReadFile(filepath.Join(data, "kernels", "gpurepl", "kernel.json"))
	if err != nil || json.Unmarshal(text, &spec) != nil || !slices.Equal(spec.Argv, []string{command, "{connection_file}"}) {
		t.Errorf("%v\n%s", err, text)
	}
}
