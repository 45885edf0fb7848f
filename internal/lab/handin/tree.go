package handin

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// The limits of one submission. Archives are only ever read: nothing is unpacked to disk.
const (
	MaxFileBytes    = 1 << 20  // of a Go file
	maxArchiveBytes = 64 << 20 // of all the archives within archives
	maxNesting      = 4        // of archives
	maxEntries      = 20_000   // files and folders, those that start with a dot aside
	maxSources      = 256      // Go files
)

// A node is a file or a folder, on disk or in an archive.
type node struct {
	name    string
	mode    fs.FileMode
	nesting int // how many archives it lies in

	disk    string    // its path, if it is on disk
	packed  *zip.File // or else its entry, if it is a file
	entries []*node   // or else its contents
}

func onDisk(at string) (*node, error) {
	info, err := os.Lstat(at)
	if err != nil {
		return nil, err
	}
	return &node{name: filepath.Base(at), mode: info.Mode(), disk: at}, nil
}

func hasSuffixFold(name, suffix string) bool { return strings.HasSuffix(strings.ToLower(name), suffix) }

func (n *node) isArchive() bool { return n.mode.IsRegular() && hasSuffixFold(n.name, ".zip") }
func (n *node) isFolder() bool  { return n.mode.IsDir() || n.isArchive() }

// isSource allows for the .txt that Windows and some upload forms add.
func (n *node) isSource() bool {
	return n.mode.IsRegular() && (hasSuffixFold(n.name, ".go") || hasSuffixFold(n.name, ".go.txt"))
}

// stem returns a name without the ending of a Go file or an archive.
func stem(name string) string {
	for _, suffix := range []string{".go.txt", ".go", ".zip"} {
		if hasSuffixFold(name, suffix) {
			return name[:len(name)-len(suffix)]
		}
	}
	return name
}

// ignored reports whether a name is one of those that archivers, editors and Gradescope add.
func ignored(n *node) bool {
	return strings.HasPrefix(n.name, ".") ||
		slices.Contains([]string{"__macosx", "submission_metadata.yml", "thumbs.db", "desktop.ini"}, strings.ToLower(n.name))
}

func (n *node) read(limit int) ([]byte, error) {
	var f io.ReadCloser
	var err error
	if n.packed != nil {
		f, err = n.packed.Open()
	} else {
		f, err = os.Open(n.disk)
	}
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // only read
	data, err := io.ReadAll(io.LimitReader(f, int64(limit)+1))
	if len(data) > limit {
		return nil, errTooLarge
	}
	return data, err
}

var errTooLarge = errors.New("too large")

// An opener lists folders and archives, within the limits.
type opener struct {
	unpacked int
	files    []*os.File
}

func (o *opener) close() {
	for _, f := range o.files {
		_ = f.Close() // only read
	}
}

func (o *opener) list(n *node) ([]*node, error) {
	switch {
	case n.isArchive():
		archive, err := o.openArchive(n)
		if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
			return nil, fmt.Errorf("the archive %s cannot be read: %w", n.name, err)
		}
		return arrange(archive.File, n.nesting+1), nil
	case n.disk == "":
		return slices.Clone(n.entries), nil
	}
	entries, err := os.ReadDir(n.disk)
	list := make([]*node, len(entries))
	for i, e := range entries {
		list[i] = &node{name: e.Name(), mode: e.Type(), disk: filepath.Join(n.disk, e.Name())}
	}
	return list, err
}

func (o *opener) openArchive(n *node) (*zip.Reader, error) {
	if n.nesting >= maxNesting {
		return nil, fmt.Errorf("archives may be nested only %d deep", maxNesting)
	}
	if n.packed != nil {
		data, err := n.read(maxArchiveBytes - o.unpacked)
		if errors.Is(err, errTooLarge) {
			o.unpacked, err = maxArchiveBytes, fmt.Errorf("archives within archives may take %d MiB in all",
				maxArchiveBytes>>20)
		}
		if err != nil {
			return nil, err
		}
		o.unpacked += len(data)
		return zip.NewReader(bytes.NewReader(data), int64(len(data)))
	}
	f, err := os.Open(n.disk)
	if err != nil {
		return nil, err
	}
	o.files = append(o.files, f)
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	return zip.NewReader(f, info.Size())
}

// arrange makes a tree of an archive's entries. One whose name leads outside is put inside.
func arrange(files []*zip.File, nesting int) []*node {
	const maxDepth = 64 // deeper folders are joined into one name
	type key struct {
		parent *node
		name   string
	}
	root, folders := new(node), map[key]*node{}
	files = slices.Clone(files)
	slices.SortStableFunc(files, func(a, b *zip.File) int { return strings.Compare(a.Name, b.Name) })
	for _, f := range files {
		name := strings.ReplaceAll(strings.ToValidUTF8(f.Name, "\uFFFD"), `\`, "/")
		isFolder := strings.HasSuffix(name, "/") || f.Mode().IsDir()
		parts := strings.SplitN(path.Clean("/" + name)[1:], "/", maxDepth)
		parent := root
		for i, part := range parts {
			switch k := (key{parent, part}); {
			case part == "":
			case i == len(parts)-1 && !isFolder:
				parent.entries = append(parent.entries, &node{name: part, mode: f.Mode(), nesting: nesting, packed: f})
			case folders[k] == nil:
				folders[k] = &node{name: part, mode: fs.ModeDir, nesting: nesting}
				parent.entries = append(parent.entries, folders[k])
				fallthrough
			default:
				parent = folders[k]
			}
		}
	}
	return root.entries
}
