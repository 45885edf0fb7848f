package host_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

// TestPrograms runs each program of testdata/programs. Its .out file is the output of "go run".
func TestPrograms(t *testing.T) {
	files, _ := filepath.Glob("testdata/programs/*.go")
	if len(files) == 0 {
		t.Fatal("no programs")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			got, err := run(t, readFile(t, file))
			if want := readFile(t, strings.TrimSuffix(file, ".go")+".out"); err != nil || got != want {
				t.Errorf("error %v and output\n%s\nwant\n%s", err, got, want)
			}
		})
	}
}

func TestPackageInitializationOrder(t *testing.T) {
	dir := t.TempDir()
	announce := func(name, imports string) string {
		return "package " + name + "\n" + imports + "\nfunc init() { print(\"" + name + " \") }\nfunc main() {}"
	}
	if err := os.CopyFS(dir, fstest.MapFS{
		"go.mod":  {Data: []byte("module m\ngo 1.26\n")},
		"main.go": {Data: []byte(announce("main", `import (_ "m/d"; _ "m/a"; _ "m/b")`))},
		"a/a.go":  {Data: []byte(announce("a", `import _ "m/c"`))},
		"b/b.go":  {Data: []byte(announce("b", ""))},
		"c/c.go":  {Data: []byte(announce("c", ""))},
		"d/d.go":  {Data: []byte(announce("d", `import _ "strings"`))},
	}); err != nil {
		t.Fatal(err)
	}
	if got, err := runProcess(t, dir); err != nil || string(got) != "b c a d main " {
		t.Errorf("error %v and output %q", err, got)
	}
}

func readFile(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
