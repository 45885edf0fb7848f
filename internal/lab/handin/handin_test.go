package handin

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const starter = "package main\nfunc square() {}\n"

var week3 = Lab{
	Name: "week3", Entries: []string{"square"}, Others: []string{"map", "reduce"},
	Starter: map[string][]byte{workFile: []byte(starter)}, Record: ".gpurepl/started.json",
}

// work returns a solution that can be told from the others.
func work(mark string) string { return "package main\nfunc square() { " + mark + " }\n" }

type tree map[string]string

func zipped(t testing.TB, files tree) string {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		w, err := archive.Create(name)
		must(t, err)
		_, err = w.Write([]byte(files[name]))
		must(t, err)
	}
	must(t, archive.Close())
	return data.String()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func written(t testing.TB, files tree) string {
	dir := t.TempDir()
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
	return dir
}

// rows returns a line for each submission: its name, id and lateness, the marks of its files or its error, and its notes.
func rows(t testing.TB, at string) string {
	class, err := Find(at, week3.Name, false)
	if err != nil {
		return err.Error()
	}
	defer class.Close()
	var lines []string
	for _, s := range class.Submissions {
		if !filepath.IsLocal(s.Name) || strings.ContainsAny(s.Name, `/\`) {
			t.Errorf("the name %q is not one of a directory", s.Name)
		}
		files, notes, err := s.Work(week3)
		var found []string
		for _, f := range files {
			_, mark, _ := strings.Cut(string(f.Text), "{ ")
			found = append(found, strings.TrimSuffix(mark, " }\n"))
		}
		if err != nil {
			found = []string{err.Error()}
		}
		lines = append(lines, strings.Join([]string{s.Name, s.ID, s.Late, strings.Join(found, "+"), strings.Join(notes, "; ")}, "|"))
	}
	slices.Sort(lines)
	return "\n" + strings.Join(lines, "\n")
}

func TestExports(t *testing.T) {
	const other = "package main\nfunc addTen() { other }\n"
	for name, c := range map[string]struct {
		files tree
		want  string
	}{
		"canvas": {tree{
			"a_4101_88001_kernel.go":                                      work("a"),
			"a_4101_88002_notes.pdf":                                      "",
			"b_4102_9999_kernel.go":                                       work("first"),
			"b_LATE_4102_88003_kernel-1.go":                               work("second"),
			"c_4103_88004_week3.zip":                                      zipped(t, tree{"week3/Kernel.GO": work("c"), "__MACOSX/week3/._Kernel.GO": ""}),
			"c_LATE_4103_88009_apology.pdf":                               "",
			"d_4104_88005_kernel.go.txt":                                  work("first"),
			"d_4104_88010_kernel.go-1.txt":                                work("second"),
			"e_4105_88006_kernel.go":                                      work("loose"),
			"e_4105_88007_work.zip":                                       zipped(t, tree{"kernel.go": work("packed")}),
			"f_4106_text.html":                                            "",
			"f_4107_88008_my_week_3_sol.go":                               work("f"),
			"g_4108_88011_week3.zip":                                      "not an archive",
			"h_4109_88012_kernel.go":                                      work("h"),
			"h_4109_88013_helpers.go":                                     "package main\nfunc help() { help }\n",
			"i_4110_88014_kernel.go":                                      work("first"),
			"i_4110_88015_kernel-3b1f6c1e-8a2d-4c55-9d0e-0a1b2c3d4e5f.go": work("ninth"),
			"export_summary_for_teacher.csv":                              "",
		}, `
a|4101|no|a|
b|4102|yes|second|kernel-1.go replaces kernel.go
c|4103|no|c|
d|4104|no|second|kernel.go-1.txt replaces kernel.go.txt
e|4105|no|cannot tell which file is meant: the submission has 2 Go files that could be: work.zip/kernel.go, kernel.go|
f_4106|4106|no|the submission has no Go file, only text.html; hand in kernel.go|
f_4107|4107|no|f|
g|4108|no|the submission has no Go file, only week3.zip; hand in kernel.go|the archive week3.zip cannot be read: zip: not a valid zip file
h|4109|no|h+help|
i|4110|no|ninth|kernel-3b1f6c1e-8a2d-4c55-9d0e-0a1b2c3d4e5f.go replaces kernel.go`},
		"moodle": {tree{
			"Student A_7001_assignsubmission_file/kernel.go":              work("a"),
			"Student A_7001_assignsubmission_onlinetext/onlinetext.html":  "",
			"Student B_7002_assignsubmission_file_/KERNEL.GO":             work("b"),
			"Stüdent C_7003_assignsubmission_file_kernel.go.txt":          work("c"),
			"Stüdent C_7003_assignsubmission_onlinetext_onlinetext.html":  "",
			"Student D_7004_assignsubmission_file/kernel.go":              work("one"),
			"Student D_7004_assignsubmission_file/kernel (1).go":          work("two"),
			"Student E_7005_assignsubmission_onlinetext_/onlinetext.html": "",
			"Student F_7006_assignsubmission_file_w.ZIP":                  zipped(t, tree{`w\in.zip`: zipped(t, tree{"kernel.go": work("f")})}),
		}, `
Student A|7001||a|
Student B|7002||b|
Student D|7004||cannot tell which file is meant: the submission has 2 Go files that could be: kernel (1).go, kernel.go|
Student E|7005||the submission has no Go file, only onlinetext.html; hand in kernel.go|
Student F|7006||f|
Stüdent C|7003||c|`},
		"classroom": {tree{
			"hw-3-a/.git/kernel.go": work("git"), "hw-3-a/kernel.go": work("a"), "hw-3-a/starter/kernel.go": starter,
			"hw-3-b-b/.git/HEAD": "", "hw-3-b-b/map/kernel.go": other, "hw-3-b-b/reduce/kernel.go": work("reduce"), "hw-3-b-b/mine/kernel.go": work("b"),
			"hw-3-c/.git/HEAD": "", "hw-3-c/starter/kernel.go": strings.ReplaceAll(starter, "\n", "\r\n"), "hw-3-c/week3/kernel.go": starter,
			"hw-3-d/.git/HEAD": "", "hw-3-d/x/kernel.go": work("x"), "hw-3-d/x/.gpurepl/started.json": `{"lab": "week2"}`, "hw-3-d/y/kernel.go": work("d"),
			"hw-3-e/.git/HEAD": "", "hw-3-e/lab.json": "", "hw-3-e/solution.go": work("instructor"), "hw-3-e/starter/kernel.go": work("e"),
			"hw-3-f/.git/HEAD": "", "hw-3-f/map/kernel.go": other,
			"classroom_roster.csv": "",
		}, `
hw-3-a|a||a|passed over as the untouched starter: starter/kernel.go
hw-3-b-b|b-b||b|passed over as for another lab: reduce/kernel.go
hw-3-c|c|||passed over as not in the lab's folder: starter/kernel.go; week3/kernel.go is the untouched starter
hw-3-d|d||d|passed over as for another lab: x/kernel.go
hw-3-e|e||e|
hw-3-f|f||the submission has only work for other labs: map/kernel.go|`},
		"plain": {tree{
			"a.go": work("file"), "a/work/kernel.go": work("directory"), "a/other.go": work("other"), "a/.gpurepl/kernel.go": "",
			"b/renamed.go": work("b"), "b/._renamed.go": "", "b.pdf": "", "c/1.go": work("1"), "c/2.go": work("2"), "d.txt": "", ".DS_Store": "",
			"e.go": strings.Repeat(" ", MaxFileBytes+1),
		}, `
a.go|||file|
a|||directory|passed over as not named kernel.go: other.go
b|||b|
c|||cannot tell which file is meant: the submission has 2 Go files that could be: 1.go, 2.go|
d.txt|||the submission has no Go file, only d.txt; hand in kernel.go|
e|||e.go is larger than the limit of 1 MiB|`},
	} {
		wrapped := tree{}
		for path, text := range c.files {
			wrapped["submissions/"+path] = text
		}
		archives := written(t, tree{"flat.zip": zipped(t, c.files), "wrapped.zip": zipped(t, wrapped), "only/it.zip": zipped(t, c.files)})
		for _, at := range []string{written(t, c.files), archives + "/flat.zip", archives + "/wrapped.zip", archives + "/only"} {
			if got := rows(t, at); got != c.want {
				t.Errorf("%s, as %s: got%s\nwant%s", name, filepath.Base(at), got, c.want)
			}
		}
	}
}

func TestOneSubmission(t *testing.T) {
	dir := written(t, tree{
		"a/Kernel.go.txt": work("a"), "b.zip": zipped(t, tree{"kernel.go": work("b")}),
		"c/.git/HEAD": "", "c/week3/kernel.go": work("c"), "c/map/kernel.go": work("map"),
	})
	for at, want := range map[string]string{"a": "\na|||a|", "b.zip": "\nb|||b|", "c": "\nc|||c|passed over as for another lab: map/kernel.go"} {
		if got := rows(t, filepath.Join(dir, at)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestLimits(t *testing.T) {
	nested := zipped(t, tree{workFile: work("deep")})
	for range maxNesting {
		nested = zipped(t, tree{"in.zip": nested})
	}
	many := tree{}
	for i := range maxSources + 1 {
		many[fmt.Sprint(i, ".go")] = ""
	}
	var linked bytes.Buffer
	archive, header := zip.NewWriter(&linked), &zip.FileHeader{Name: workFile}
	header.SetMode(fs.ModeSymlink)
	_, err := archive.CreateHeader(header)
	must(t, err)
	must(t, archive.Close())
	dir := written(t, tree{
		"deep.zip": nested, "many.zip": zipped(t, many), "link.zip": linked.String(),
		"large.zip":   zipped(t, tree{"in.zip": strings.Repeat("\x00", maxArchiveBytes+1)}),
		"outside.zip": zipped(t, tree{"../../kernel.go": work("outside")}),
	})
	got := rows(t, dir)
	for _, want := range []string{"nested only 4 deep", "more than 256 Go files", "link|||the submission has no Go file", "64 MiB in all", "outside|||outside|"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in%s", want, got)
		}
	}
	if os.Symlink(filepath.Join(dir, "outside.zip"), filepath.Join(dir, "f.go")) == nil && !strings.Contains(rows(t, dir), "symbolic link") {
		t.Error("a link was followed")
	}
}

// FuzzNames holds that any two entries give rows whose names are safe, and that a solution is never lost in silence.
func FuzzNames(f *testing.F) {
	f.Add("../../a_1_2_kernel.go", `..\x_7_assignsubmission_file_kernel.go`)
	f.Add(".._1_2_kernel.go", "/A/kernel.go")
	f.Add("a/kernel.go", "A/kernel.go")
	f.Add("\xff_LATE_1_2_k-1.go", "b.go")
	f.Fuzz(func(t *testing.T, a, b string) {
		if len(a)+len(b) > 1<<12 || strings.HasSuffix(a, "/") || strings.HasSuffix(b, "/") {
			t.Skip("not the names of files in an archive")
		}
		got := rows(t, filepath.Join(written(t, tree{"class.zip": zipped(t, tree{a: work("a"), b: work("b")})}), "class.zip"))
		if strings.HasSuffix(got, "||||") {
			t.Errorf("a row has neither work nor a reason:%s", got)
		}
	})
}
