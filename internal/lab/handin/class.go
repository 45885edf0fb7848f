// Package handin finds each student's work in what an instructor was given:
//
//	file, folder or zip -> Find -> a Submission for each student -> Work -> Go files, and notes on the choice
//
// It knows how Canvas, Moodle and GitHub Classroom name things.
package handin

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpurepl/gpurepl/internal/system/lazy"
)

// workFile is the one that every lab has.
const workFile = "kernel.go"

// A Class is what lies at a path.
type Class struct {
	Submissions []*Submission
	Single      bool // the path is one submission, not a collection of them
	opener
}

// Close closes the archives from which the submissions are read.
func (c *Class) Close() { c.close() }

// A Submission is all that one student handed in.
type Submission struct {
	Name string // differs from the others', and is safe as the name of a directory
	ID   string // if the export has one
	Late string // "yes" or "no", if the export says

	exported bool // Canvas or Moodle named its files
	nodes    []*node
	notes    []string
}

// Find returns the submissions at a path, for the lab of that name. A Go file is one submission, and so
// is a folder or an archive that has a kernel.go or is a repository with that lab, or any if single is set.
func Find(at, lab string, single bool) (*Class, error) {
	resolved, err := filepath.EvalSymlinks(at)
	if err == nil {
		resolved, err = filepath.Abs(resolved)
	}
	if err != nil {
		return nil, err
	}
	root, err := onDisk(resolved)
	if err != nil {
		return nil, err
	}
	c := &Class{Single: single || !root.isFolder()}
	var entries []*node
	if !c.Single {
		if entries, err = c.list(root); err != nil {
			c.Close()
			return nil, err
		}
		c.Single = slices.ContainsFunc(entries, isWorkFile) || has(entries, ".git") && has(entries, lab)
	}
	if c.Single {
		c.Submissions = []*Submission{{Name: stem(root.name), nodes: []*node{root}}}
		return c, nil
	}
	if c.Submissions = c.group(c.unwrap(entries, lab), lab); len(c.Submissions) == 0 {
		c.Close()
		return nil, fmt.Errorf("%s holds no submissions", at)
	}
	nameApart(c.Submissions)
	return c, nil
}

func isWorkFile(n *node) bool { return n.isSource() && strings.EqualFold(stem(n.name), stem(workFile)) }

func has(entries []*node, names ...string) bool {
	return slices.ContainsFunc(entries, func(n *node) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(n.name, name) })
	})
}

// unwrap goes into a folder or an archive that is all there is, unless that is one student's.
func (c *Class) unwrap(entries []*node, lab string) []*node {
	entries = slices.DeleteFunc(entries, ignored)
	if len(entries) != 1 || !entries[0].isFolder() || parse(entries[0].name) != nil {
		return entries
	}
	inner, err := c.list(entries[0])
	if err != nil || slices.ContainsFunc(inner, isWorkFile) || has(inner, ".git", ".github", "go.mod", "starter", lab) {
		return entries
	}
	inner = c.unwrap(inner, lab)
	if slices.ContainsFunc(inner, func(n *node) bool { return parse(n.name) != nil }) ||
		len(slices.DeleteFunc(slices.Clone(inner), isAttachment)) > 1 {
		return inner
	}
	return entries
}

func isAttachment(n *node) bool { return n.mode.IsRegular() && !n.isSource() && !n.isArchive() }

// A label is what the name of an entry in an export says.
type label struct {
	student, id string
	late        string
	serial      string // of the upload, on Canvas
	original    string // the name that the student gave it
}

const uuid = `[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}` // on Canvas, from the eighth upload on

var (
	canvasName = lazy.Regexp(`(?i)^(.+?)_(late_)?(\d+)_(?:(\d+)_(.+)|((?:text|link)\.html))$`)
	moodleName = lazy.Regexp(`(?i)^(.+?)_(\d+)_assignsubmission_[a-z]+_?(.*)$`)
	// uploadMark is what Canvas, and a browser, add to the name of a file that they have had before.
	uploadMark = lazy.Regexp(`(?i)(?:-\d+|-` + uuid + `| ?\(\d+\))(\.[a-z]+(?:\.txt)?)$`)
)

func parse(name string) *label {
	if m := moodleName().FindStringSubmatch(name); m != nil {
		return &label{student: m[1], id: m[2], original: m[3]}
	}
	m := canvasName().FindStringSubmatch(name)
	if m == nil {
		return nil
	}
	l := &label{student: m[1], id: m[3], late: "no", serial: m[4], original: m[5] + m[6]}
	if m[2] != "" {
		l.late = "yes"
	}
	return l
}

type upload struct {
	*label
	*node
}

// group returns a submission for each student.
func (c *Class) group(entries []*node, lab string) (list []*Submission) {
	uploads := map[[2]string][]upload{}
	var students [][2]string
	var plain []*node
	for _, n := range entries {
		l := parse(n.name)
		if l == nil {
			plain = append(plain, n)
			continue
		}
		key := [2]string{strings.ToLower(l.student), l.id}
		if uploads[key] == nil {
			students = append(students, key)
		}
		uploads[key] = append(uploads[key], upload{l, n})
	}
	for _, key := range students {
		list = append(list, merge(uploads[key]))
	}
	return append(list, c.groupPlain(plain, lab, len(list) > 0)...)
}

// merge makes one submission of a student's uploads. Of those with one name, the latest counts.
func merge(uploads []upload) *Submission {
	s := &Submission{Name: uploads[0].student, ID: uploads[0].id, exported: true}
	slices.SortStableFunc(uploads, func(a, b upload) int { // the latest first
		return cmp.Or(len(b.serial)-len(a.serial), strings.Compare(b.serial, a.serial))
	})
	latest := map[string]string{}
	var lateAny, lateWork string
	for _, u := range uploads {
		n := *u.node
		n.name = cmp.Or(u.original, n.name)
		if u.serial != "" {
			n.name = uploadMark().ReplaceAllString(n.name, "$1")
			key := fmt.Sprint(strings.ToLower(stem(n.name)), n.isArchive())
			if newer, found := latest[key]; found {
				s.notes = append(s.notes, fmt.Sprintf("%s replaces %s", newer, u.original))
				continue
			}
			latest[key] = u.original
		}
		if lateAny = max(lateAny, u.late); !isAttachment(&n) {
			lateWork = max(lateWork, u.late)
		}
		s.nodes = append(s.nodes, &n)
	}
	s.Late = cmp.Or(lateWork, lateAny)
	return s
}

// groupPlain makes a submission of each entry, except for papers that only come with the others.
func (c *Class) groupPlain(entries []*node, lab string, export bool) (list []*Submission) {
	var repositories []*Submission
	stems := map[string]int{}
	for _, n := range entries {
		if !isAttachment(n) {
			stems[stem(n.name)]++
		}
	}
	for _, n := range entries {
		if isAttachment(n) && (export || stems[strings.TrimSuffix(n.name, path.Ext(n.name))] > 0) {
			continue
		}
		s := &Submission{Name: n.name, nodes: []*node{n}}
		if stems[stem(n.name)] <= 1 {
			s.Name = stem(n.name)
		}
		if list = append(list, s); n.mode.IsDir() {
			inner, _ := c.list(n) // an error is for Work to report
			if has(inner, ".git", ".github") || strings.HasPrefix(n.name, lab+"-") {
				repositories = append(repositories, s)
			}
		}
	}
	if prefix := assignment(repositories, lab); prefix != "" {
		for _, s := range repositories {
			s.ID = strings.TrimPrefix(s.Name, prefix)
		}
	}
	if len(repositories) > 0 { // beside them lies the roster
		list = slices.DeleteFunc(list, func(s *Submission) bool { return isAttachment(s.nodes[0]) })
	}
	return list
}

// assignment returns what comes before the user's name in that of each repository of GitHub Classroom.
func assignment(repositories []*Submission, lab string) string {
	all := func(prefix string) bool {
		return !slices.ContainsFunc(repositories,
			func(s *Submission) bool { return !strings.HasPrefix(s.Name, prefix) })
	}
	if len(repositories) > 1 {
		for name := repositories[0].Name; strings.Contains(name, "-"); {
			if name = name[:strings.LastIndex(name, "-")]; all(name + "-") {
				return name + "-"
			}
		}
	}
	if all(lab + "-") {
		return lab + "-"
	}
	return ""
}

// nameApart makes the names differ, also on a file system that ignores case.
func nameApart(list []*Submission) {
	const longest = 200
	count := map[string]int{}
	for _, s := range list {
		name := strings.NewReplacer("/", "_", `\`, "_", "\x00", "_").Replace(s.Name)
		if s.Name = strings.ToValidUTF8(name[:min(len(name), longest)], ""); !filepath.IsLocal(s.Name) || s.Name == "." {
			s.Name = "_" + strings.ReplaceAll(s.Name, ":", "_")
		}
		count[strings.ToLower(s.Name)]++
	}
	taken := map[string]bool{}
	for _, s := range list {
		if count[strings.ToLower(s.Name)] > 1 && s.exported {
			s.Name = fmt.Sprintf("%s_%.20s", s.Name, s.ID)
		}
		for base, n := s.Name, 2; taken[strings.ToLower(s.Name)]; n++ {
			s.Name = fmt.Sprint(base, "_", n)
		}
		taken[strings.ToLower(s.Name)] = true
	}
}
