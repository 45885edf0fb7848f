package load

import (
	"bytes"
	"errors"
	"fmt"
	"go/build"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// GeneratedFile is what gpurepl generate writes for the go command. Scripts have no use for it. Go initializes
// a package's files in the order of their names, so it comes before any variable can launch a kernel.
const GeneratedFile = "0_gpurepl_gen.go"

// A directory holds a package of the user's or of another module.
type directory struct {
	path    string
	entries []fs.DirEntry
	texts   map[string][]byte // by name, cleaned
}

func openDirectory(path string) (*directory, error) {
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	return &directory{path, entries, map[string][]byte{}}, nil
}

func (d *directory) open(name string) (_ io.ReadCloser, err error) {
	if d.texts[name] == nil {
		var text []byte
		if text, err = ReadFile(filepath.Join(d.path, name)); err == nil {
			d.texts[name], err = Clean(name, text)
		}
	}
	return io.NopCloser(bytes.NewReader(d.texts[name])), err
}

// matching returns the paths of the files with an extension that the go command would build on a system.
func (d *directory) matching(system build.Context, extension string) (paths []string) {
	system.OpenFile = d.open
	for _, entry := range d.entries {
		name := entry.Name()
		forGoAlone := strings.HasSuffix(name, "_test.go") || name == GeneratedFile
		if entry.IsDir() || filepath.Ext(name) != extension || forGoAlone {
			continue
		}
		// The parser reports a broken file better than MatchFile does.
		if ok, err := system.MatchFile("", name); ok || err != nil {
			paths = append(paths, filepath.Join(d.path, name))
		}
	}
	return paths
}

func thisSystem() build.Context {
	system := build.Default
	system.CgoEnabled = false
	return system
}

// needsCgo reports whether the package has files for cgo, and none that take their place without it.
func (d *directory) needsCgo() bool {
	system := thisSystem()
	system.CgoEnabled = true
	with, without := d.matching(system, ".go"), d.matching(thisSystem(), ".go")
	missingFrom := func(list []string) func(string) bool {
		return func(path string) bool { return !slices.Contains(list, path) }
	}
	return slices.ContainsFunc(with, missingFrom(without)) && !slices.ContainsFunc(without, missingFrom(with))
}
