// Package lab is the teaching labs: their format, the built-in course, a student's directory and
// progress, and an instructor's packing and grading.
//
//	lab directory -> Lab -+-> Workspace -> Check -+-> internal/lab/judge -> Verdict -> report, picture
//	                      +-> Pack, Grade --------+                                 -> results.json, CSV
//
// The built-in course is in _course, whose name keeps the go command away from its Go files.
package lab

import (
	"archive/zip"
	"bytes"
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/gpurepl/gpurepl/internal/lab/handin"
	"github.com/gpurepl/gpurepl/internal/lab/judge"
	"github.com/gpurepl/gpurepl/internal/system/lazy"
)

// The files of a lab.
const (
	manifestFile = "lab.json"
	lessonFile   = "lesson.md"
	hintsFile    = "hints.md"
	starterFile  = "starter/" + workFile
	checkFile    = "check.go"
	hiddenFile   = "hidden.go"
	solutionFile = "solution.go"

	workFile = "kernel.go" // what a student edits and hands in
)

var (
	requiredFiles = []string{manifestFile, lessonFile, starterFile, checkFile}
	studentFiles  = append(slices.Clip(requiredFiles), hintsFile)
	graderFiles   = append(slices.Clip(studentFiles), hiddenFile)
	allFiles      = append(slices.Clip(graderFiles), solutionFile)
)

// The formats of a lab. The first is judged as it always was, so that its grades stay the same.
const (
	firstFormat  = 1
	strictFormat = 2
)

// readsStrictFormat is part of a message, and so of every binary that can judge that format.
const readsStrictFormat = "this gpurepl reads format 1 and format 2"

// maxFiles bounds the Go files of a starter, and of a student's directory.
const maxFiles = 32

// maxFileBytes bounds each file of a lab, and a submission.
const maxFileBytes = handin.MaxFileBytes

// A Lab is a lesson, a starter and the cases that judge a submission.
type Lab struct {
	Format  int          `json:"format"`
	Name    string       `json:"name"`
	Title   string       `json:"title"`
	Imports []string     `json:"imports"`
	Limits  judge.Limits `json:"limits"`

	builtIn bool
	files   map[string][]byte
	// starters names the files of the starter, kernel.go first.
	starters []string
}

//go:embed all:_course
var course embed.FS

// Course returns the built-in labs, in the order in which to take them.
func Course() []*Lab {
	dirs, _ := fs.Glob(course, "_course/*") // the pattern is sound
	labs := make([]*Lab, len(dirs))
	for i, dir := range dirs {
		sub, _ := fs.Sub(course, dir)
		l, err := read(sub)
		if err != nil {
			panic(fmt.Errorf("%s: %w", dir, err))
		}
		l.builtIn, labs[i] = true, l
	}
	return labs
}

func builtIn(name string) *Lab {
	labs := Course()
	if i := slices.IndexFunc(labs, func(l *Lab) bool { return l.Name == name }); i >= 0 {
		return labs[i]
	}
	return nil
}

// Open returns the built-in lab of that name, or else the one in that directory or zip archive.
func Open(nameOrPath string) (*Lab, error) {
	if l := builtIn(nameOrPath); l != nil {
		return l, nil
	}
	l, err := openPath(nameOrPath)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%q is neither a built-in lab nor a path; gpurepl lab list shows the names", nameOrPath)
	case err != nil:
		return nil, fmt.Errorf("%s: %w", nameOrPath, err)
	}
	return l, nil
}

func openPath(at string) (*Lab, error) {
	info, err := os.Stat(at)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return read(os.DirFS(at))
	}
	archive, err := zip.OpenReader(at)
	if err != nil {
		return nil, fmt.Errorf("a lab is a directory or a zip archive: %w", err)
	}
	defer archive.Close() //nolint:errcheck // only read
	return read(archive)
}

var validName = lazy.Regexp(`^[a-z0-9][a-z0-9_-]{0,63}$`)

func checkName(name string) error {
	if !validName().MatchString(name) {
		return fmt.Errorf("the name %q must be 1 to 64 lowercase letters, digits, - and _, starting with a letter or digit",
			name)
	}
	return nil
}

func read(dir fs.FS) (*Lab, error) {
	l := &Lab{
		Imports: []string{"fmt", "gpu", "math", "math/bits"},
		Limits:  judge.Limits{Instructions: 1_000_000, Seconds: 20, MemoryMiB: 512, OutputKiB: 1024},
		files:   map[string][]byte{},
	}
	for _, name := range allFiles {
		text, err := readFile(dir, name)
		switch {
		case err == nil:
			l.files[name] = bytes.TrimPrefix(text, []byte("\uFEFF"))
		case !errors.Is(err, fs.ErrNotExist):
			return nil, err
		case slices.Contains(requiredFiles, name):
			return nil, fmt.Errorf("not a lab: it has no %s", name)
		}
		if name == manifestFile { // first, since another format may have other files
			if err := l.parseManifest(); err != nil {
				return nil, fmt.Errorf("%s: %w", manifestFile, err)
			}
		}
	}
	return l, l.readStarters(dir)
}

func (l *Lab) readStarters(dir fs.FS) error {
	l.starters = []string{starterFile}
	if l.Format == firstFormat {
		return nil
	}
	names, err := otherSources(dir, path.Dir(starterFile))
	for _, name := range names {
		if l.files[name], err = readFile(dir, name); err != nil {
			break
		}
		l.starters = append(l.starters, name)
	}
	return err
}

// otherSources lists the Go files that lie beside the work file in a directory.
func otherSources(root fs.FS, dir string) (names []string, err error) {
	entries, err := fs.ReadDir(root, dir)
	for _, e := range entries {
		name := e.Name()
		hidden := strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") || strings.HasSuffix(name, "_test.go")
		if e.Type().IsRegular() && path.Ext(name) == ".go" && !strings.EqualFold(name, workFile) && !hidden {
			names = append(names, path.Join(dir, name))
		}
	}
	if len(names) >= maxFiles {
		return nil, fmt.Errorf("there are %d Go files, and the limit is %d", len(names)+1, maxFiles)
	}
	return names, err
}

func (l *Lab) parseManifest() error {
	text := l.files[manifestFile]
	var version struct{ Format int }
	if err := json.Unmarshal(text, &version); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return fmt.Errorf("line %d: %w", 1+bytes.Count(text[:syntax.Offset], []byte("\n")), err)
		}
		return err
	}
	if version.Format != firstFormat && version.Format != strictFormat {
		return fmt.Errorf(`"format" is %d, but %s`, version.Format, readsStrictFormat)
	}
	if version.Format == strictFormat {
		l.Imports = []string{"cmp", "errors", "fmt", "gpu", "math", "math/bits", "slices", "sort"}
	}
	strict := json.NewDecoder(bytes.NewReader(text))
	strict.DisallowUnknownFields()
	if err := strict.Decode(l); err != nil {
		return err
	}
	l.Title = cmp.Or(l.Title, l.Name)
	const most = 1 << 20
	limits := l.Limits
	switch {
	case len(l.Imports) == 0:
		return errors.New(`"imports" must list "gpu" at least`)
	case limits.Instructions < 1, min(limits.Seconds, limits.OutputKiB) < 1, limits.MemoryMiB < 128,
		max(limits.Seconds, limits.OutputKiB, limits.MemoryMiB) > most:
		return fmt.Errorf("limits must be positive, memoryMiB at least 128, and all but instructions at most %d", most)
	}
	return checkName(l.Name)
}

// readFile refuses what is too long, or is no plain file and so might never end.
func readFile(dir fs.FS, name string) ([]byte, error) {
	info, err := fs.Stat(dir, name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a plain file", name)
	}
	f, err := dir.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // only read
	text, err := io.ReadAll(io.LimitReader(f, maxFileBytes+1))
	if len(text) > maxFileBytes {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", name, maxFileBytes>>20)
	}
	return text, err
}

// hints returns the sections of hints.md, each of which starts with a heading of the second level.
func (l *Lab) hints() []string {
	sections := strings.Split("\n"+strings.ReplaceAll(string(l.files[hintsFile]), "\r\n", "\n"), "\n## ")[1:]
	for i := range sections {
		sections[i] = strings.TrimSpace(sections[i])
	}
	return sections
}

// job returns the check of a submission against the cases in the given files.
func (l *Lab) job(submission []judge.File, seed uint64, checks ...string) judge.Job {
	job := judge.Job{
		Strict: l.Format >= strictFormat, Submission: submission, Starter: l.version(starterFile),
		Imports: l.Imports, Limits: l.Limits, Seed: seed,
	}
	for _, name := range checks {
		if l.has(name) {
			job.Checks = append(job.Checks, l.file(name))
		}
	}
	return job
}

// version returns the starter's files, with the given one in place of its kernel.go.
func (l *Lab) version(work string) []judge.File {
	files := []judge.File{l.file(work)}
	for _, name := range l.starters[1:] {
		files = append(files, l.file(name))
	}
	return files
}

// with returns a list of files, and the starter's further ones.
func (l *Lab) with(names []string) []string { return slices.Concat(names, l.starters[1:]) }

func (l *Lab) has(name string) bool { return l.files[name] != nil }

func (l *Lab) file(name string) judge.File { return judge.File{Name: name, Text: l.files[name]} }
