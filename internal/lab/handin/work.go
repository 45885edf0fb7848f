package handin

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/scanner"
	"go/token"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Lab is what is known of the lab whose work is sought.
type Lab struct {
	Name    string
	Others  []string          // names of other labs, whose folders a repository may have
	Entries []string          // the functions and PTX texts that the checks call, by which its work is known
	Starter map[string][]byte // by the names that students get
	Record  string            // the path, in a started lab, of the JSON file whose "lab" names it
}

// A File is a Go file of a submission.
type File struct {
	Path string // within the submission
	Name string // as it would be without the marks of an upload
	Text []byte

	folder   *folder
	archived bool
	err      error
}

type folder struct {
	lab   string // that it is for, if anything says
	files []*File
}

// ErrAmbiguous is the error of a submission in which several files could be the work.
var ErrAmbiguous = errors.New("cannot tell which file is meant")

// A search goes through one submission.
type search struct {
	opener
	lab         Lab
	entries     int
	files       []*File
	attachments []string
	notes       []string
}

// Work returns the student's kernel.go, followed by the Go files beside it. The notes tell of every
// choice that was made. It follows no link, since one could lead to the solution.
func (s *Submission) Work(lab Lab) (files []*File, notes []string, err error) {
	in := &search{lab: lab, notes: slices.Clone(s.notes)}
	defer in.close()
	nodes := s.nodes
	if len(nodes) == 1 && nodes[0].mode&fs.ModeSymlink != 0 {
		return nil, nil, errors.New("the submission is a symbolic link")
	}
	if len(nodes) == 1 && nodes[0].isFolder() && !s.exported {
		if nodes, err = in.list(nodes[0]); err != nil {
			return nil, nil, err
		}
	}
	if err := in.walk(nodes, "", ""); err != nil {
		return nil, in.notes, err
	}
	if len(in.files) == 0 {
		text := "the submission has no Go file"
		if len(in.attachments) > 0 {
			text += ", only " + listed(in.attachments)
		}
		return nil, in.notes, fmt.Errorf("%s; hand in %s", text, workFile)
	}
	if !slices.ContainsFunc(in.files, in.couldBeWork) {
		return nil, in.notes, fmt.Errorf("the submission has only work for other labs: %s", listed(paths(in.files)))
	}
	work, err := in.choose(s.exported)
	if err != nil {
		return nil, in.notes, err
	}
	files = []*File{work}
	for _, f := range work.folder.files {
		if f.Name != work.Name && f.err == nil {
			files = append(files, f)
		}
	}
	return files, in.notes, work.err
}

func (in *search) couldBeWork(f *File) bool {
	return f.folder.lab == "" || f.folder.lab == in.lab.Name || declares(f.Text, in.lab.Entries)
}

func (in *search) walk(nodes []*node, dir, lab string) error {
	here := &folder{lab: in.labOf(nodes, lab)}
	for _, n := range nodes {
		at := path.Join(dir, n.name)
		if ignored(n) || has(nodes, "lab.json") && has([]*node{n}, "solution.go", "check.go", "hidden.go") {
			continue
		}
		switch in.entries++; {
		case in.entries > maxEntries:
			return fmt.Errorf("the submission has more than %d files and folders", maxEntries)
		case n.isFolder():
			if err := in.enter(n, dir, here.lab); err != nil {
				return err
			}
		case !n.isSource() || hasSuffixFold(stem(n.name), "_test"):
			in.attachments = append(in.attachments, at)
		case len(in.files) == maxSources:
			return fmt.Errorf("the submission has more than %d Go files", maxSources)
		default:
			f := &File{Path: at, Name: strings.ToLower(stem(n.name)) + ".go", folder: here, archived: n.nesting > 0}
			if f.Text, f.err = n.read(MaxFileBytes); errors.Is(f.err, errTooLarge) {
				f.err = fmt.Errorf("%s is larger than the limit of %d MiB", at, MaxFileBytes>>20)
			} else if f.err != nil {
				f.err = fmt.Errorf("%s cannot be read: %w", at, f.err)
			}
			in.files, here.files = append(in.files, f), append(here.files, f)
		}
	}
	return nil
}

func (in *search) enter(n *node, dir, lab string) error {
	inner, err := in.list(n)
	if err != nil {
		in.notes, in.attachments = append(in.notes, err.Error()), append(in.attachments, path.Join(dir, n.name))
		return nil
	}
	if name := strings.ToLower(stem(n.name)); name == in.lab.Name || slices.Contains(in.lab.Others, name) {
		lab = name
	}
	if parse(n.name) == nil { // Moodle's folder adds nothing to a path
		dir = path.Join(dir, n.name)
	}
	return in.walk(inner, dir, lab)
}

// labOf returns the lab that was started in a folder, or else the one given.
func (in *search) labOf(nodes []*node, otherwise string) string {
	for part := range strings.SplitSeq(in.lab.Record, "/") {
		i := slices.IndexFunc(nodes, func(n *node) bool { return n.name == part })
		if i < 0 {
			break
		}
		if n := nodes[i]; n.mode.IsRegular() {
			var record struct{ Lab string }
			if text, err := n.read(1 << 10); err == nil && json.Unmarshal(text, &record) == nil && record.Lab != "" {
				return record.Lab
			}
		} else if n.mode.IsDir() {
			nodes, _ = in.list(n) // one that cannot be listed has no record
		}
	}
	return otherwise
}

// choose narrows the files down by each rule in turn, passing over a rule that would leave none.
func (in *search) choose(exported bool) (*File, error) {
	rules := []struct {
		keeps func(*File) bool
		why   string // for a note on those that it drops, if they could have been meant
	}{
		{func(f *File) bool {
			return f.err != nil || !utf8.Valid(f.Text) || declares(f.Text, in.lab.Entries) ||
				f.Name == workFile && in.splits(f)
		}, ""},
		{func(f *File) bool { return f.folder.lab == "" || f.folder.lab == in.lab.Name }, "for another lab"},
		{func(f *File) bool { return !in.untouched(f) }, "the untouched starter"},
		{func(f *File) bool { return f.folder.lab == in.lab.Name }, "not in the lab's folder"},
		{func(f *File) bool { return uploadMark().ReplaceAllString(f.Name, "$1") == workFile }, "not named " + workFile},
		{func(f *File) bool { return !exported && !f.archived && path.Base(f.Path) == workFile }, "another version"},
	}
	left := slices.Clone(in.files)
	for _, rule := range rules {
		dropped := slices.DeleteFunc(slices.Clone(left), rule.keeps)
		if len(dropped) == 0 || len(dropped) == len(left) {
			continue
		}
		if left = slices.DeleteFunc(left, func(f *File) bool { return !rule.keeps(f) }); rule.why != "" {
			in.notes = append(in.notes, fmt.Sprintf("passed over as %s: %s", rule.why, listed(paths(dropped))))
		}
	}
	if slices.ContainsFunc(left[1:], func(f *File) bool { return !in.same(f, left[0]) }) {
		return nil, fmt.Errorf("%w: the submission has %d Go files that could be: %s", ErrAmbiguous, len(left),
			listed(paths(left)))
	}
	if in.untouched(left[0]) {
		in.notes = append(in.notes, left[0].Path+" is the untouched starter")
	}
	return left[0], nil
}

// splits reports whether the lab's functions are in a file beside f, and so f may be only a part of the work.
func (in *search) splits(f *File) bool {
	return len(in.lab.Starter) > 1 && slices.ContainsFunc(f.folder.files, func(g *File) bool {
		return declares(g.Text, in.lab.Entries)
	})
}

// part returns the text of f, or of the file beside it, that stands for the starter's file of that name.
func (f *File) part(name string) []byte {
	if name == workFile {
		return f.Text
	}
	if i := slices.IndexFunc(f.folder.files, func(g *File) bool { return strings.EqualFold(g.Name, name) }); i >= 0 {
		return f.folder.files[i].Text
	}
	return nil
}

func (in *search) untouched(f *File) bool {
	for name, text := range in.lab.Starter {
		if !sameWords(f.part(name), text) {
			return false
		}
	}
	return true
}

func (in *search) same(f, g *File) bool {
	for name := range in.lab.Starter {
		if !sameWords(f.part(name), g.part(name)) {
			return false
		}
	}
	return true
}

func sameWords(a, b []byte) bool {
	words := func(text []byte) [][]byte { return bytes.Fields(bytes.TrimPrefix(text, []byte("\uFEFF"))) }
	return slices.EqualFunc(words(a), words(b), bytes.Equal)
}

// declares reports whether a file, even one with errors, has a function or a constant of one of these names.
func declares(text []byte, names []string) bool {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(text)), text, nil, 0)
	for before := token.ILLEGAL; before != token.EOF; {
		_, tok, name := s.Scan()
		if tok == token.IDENT && (before == token.FUNC || before == token.CONST) && slices.Contains(names, name) {
			return true
		}
		before = tok
	}
	return false
}

func paths(files []*File) (list []string) {
	for _, f := range files {
		list = append(list, f.Path)
	}
	return list
}

func listed(names []string) string {
	const shown = 5
	if len(names) > shown {
		names = append(names[:shown:shown], fmt.Sprint(len(names)-shown, " more"))
	}
	return strings.Join(names, ", ")
}
