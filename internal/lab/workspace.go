package lab

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/gpurepl/gpurepl/internal/lab/editor"
)

// Under a student's directory: which lab it is for, and a copy of the lab unless that is built in.
const (
	recordFile = editor.Dir + "/started.json"
	copyDir    = editor.Dir + "/lab"
)

const recordFormat = 1

type record struct {
	Format  int    `json:"format"`
	Lab     string `json:"lab"`
	BuiltIn bool   `json:"builtIn"`
}

// A Workspace is a directory in which a student works on a lab.
type Workspace struct {
	Dir string
	Lab *Lab
}

func (w *Workspace) path(name string) string { return filepath.Join(w.Dir, filepath.FromSlash(name)) }

// Start writes the lesson, the starter and what editors need into dir. It returns a message for
// the student. A lesson or a starter that is there already is kept.
func Start(l *Lab, dir string) (string, error) {
	w := &Workspace{dir, l}
	now := record{recordFormat, l.Name, l.builtIn}
	if old, err := w.record(); err == nil && old.Lab != l.Name {
		return "", fmt.Errorf("%s holds your work on lab %s; start %s in another directory", dir, old.Lab, l.Name)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if _, err := os.Stat(w.path(manifestFile)); err == nil {
		return "", fmt.Errorf("%s holds the lab itself; name another directory to work in", dir)
	}
	if err := editor.Init(dir); err != nil {
		return "", err
	}
	if !l.builtIn {
		if err := os.RemoveAll(w.path(copyDir + "/" + path.Dir(starterFile))); err != nil { // it may have had more files
			return "", err
		}
		for _, name := range l.with(studentFiles) {
			if err := replaceFile(w.path(copyDir+"/"+name), l.files[name]); err != nil {
				return "", err
			}
		}
	}
	if err := replaceJSON(w.path(recordFile), now); err != nil {
		return "", err
	}
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %s\n", l.Name, l.Title)
	verb := "read"
	for _, from := range l.with([]string{lessonFile, starterFile}) {
		name, note := w.path(path.Base(from)), ""
		if err := createFile(name, l.files[from]); errors.Is(err, fs.ErrExist) {
			note = " (already there, and kept as it is)"
		} else if err != nil {
			return "", err
		}
		fmt.Fprintf(&b, "  %s   %s%s\n", verb, name, note)
		verb = "edit"
	}
	fmt.Fprintf(&b, "  then   %s\n", w.command("check"))
	return b.String() + l.updateProgress(func(*progress) {}), nil
}

// command spells a subcommand of lab for this workspace, as a shell needs it.
func (w *Workspace) command(verb string) string {
	if dir := filepath.ToSlash(filepath.Clean(w.Dir)); dir != "." {
		verb += " " + shellquote.Join(dir)
	}
	return "gpurepl lab " + verb
}

func (w *Workspace) record() (r record, err error) {
	text, err := os.ReadFile(w.path(recordFile))
	if err != nil {
		return r, err
	}
	if json.Unmarshal(text, &r) != nil || r.Format != recordFormat {
		return r, fmt.Errorf("%s is damaged or from a newer gpurepl; remove it and run gpurepl lab start again, "+
			"which keeps your work", w.path(recordFile))
	}
	return r, nil
}

// OpenWorkspace returns the workspace that Start made in dir. It takes the path of the work file too.
func OpenWorkspace(dir string) (*Workspace, error) {
	if filepath.Base(dir) == workFile {
		dir = filepath.Dir(dir)
	}
	w := &Workspace{Dir: dir}
	r, err := w.record()
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("no lab has been started in %q; give a lab's directory, or begin with gpurepl lab start %s",
			dir, Course()[0].Name)
	case err != nil:
		return nil, err
	case r.BuiltIn:
		if w.Lab = builtIn(r.Lab); w.Lab == nil {
			return nil, fmt.Errorf("%s is for lab %q, which this gpurepl does not have", dir, r.Lab)
		}
	default:
		if w.Lab, err = openPath(w.path(copyDir)); err != nil {
			return nil, fmt.Errorf("%s: %w; run gpurepl lab start again, which keeps your work", w.path(copyDir), err)
		}
	}
	return w, nil
}

// Hint returns the hints that the student has had, and the next one.
func (w *Workspace) Hint() string {
	hints := w.Lab.hints()
	if len(hints) == 0 {
		return "This lab has no hints.\n"
	}
	shown := len(hints) // all of them, if the count cannot be kept
	warning := w.Lab.updateProgress(func(p *progress) {
		p.Hints = min(max(p.Hints, 0)+1, len(hints))
		shown = p.Hints
	})
	var b strings.Builder
	for i, hint := range hints[:shown] {
		fmt.Fprintf(&b, "Hint %d of %d: %s\n\n", i+1, len(hints), hint)
	}
	if shown < len(hints) {
		b.WriteString("Ask again for the next one.\n")
	} else {
		b.WriteString("That was the last hint.\n")
	}
	return b.String() + warning
}

// Solution returns the reference solution, once the lab is passed or if the student insists.
func (w *Workspace) Solution(insist bool) (string, error) {
	if !w.Lab.has(solutionFile) {
		return "", errors.New("this lab comes without its solution")
	}
	saved, _ := loadProgress() // unreadable progress shows no pass
	if !insist && !saved.Labs[w.Lab.progressKey()].Passed {
		return "", fmt.Errorf("you have not passed this lab yet: try %s, or add --spoil to see the solution anyway",
			w.command("hint"))
	}
	return string(w.Lab.files[solutionFile]), nil
}
