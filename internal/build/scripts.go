package build

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gpurepl/gpurepl/internal/script/load"
)

// home returns the directory whose module is the main one. As for a script, it is that of the first
// file or directory that is named, wherever the command runs.
func (j *job) home() string {
	for i, pattern := range j.patterns {
		// The go command would take it for an import path.
		if !filepath.IsAbs(pattern) && !strings.HasPrefix(pattern, ".") && isDir(j.abs(pattern)) {
			j.patterns[i] = "." + string(filepath.Separator) + pattern
		}
	}
	if len(j.patterns) == 0 {
		return j.dir
	}
	first, _, _ := strings.Cut(j.patterns[0], "/...")
	dir := j.abs(first)
	if j.namesFiles() {
		dir = filepath.Dir(dir)
	}
	if !isDir(dir) {
		return j.dir
	}
	return dir
}

func (j *job) namesFiles() bool {
	return len(j.patterns) > 0 && strings.HasSuffix(j.patterns[0], ".go")
}

// nameScript shows the go command a script under another name, if it would not take the file's own:
// one without .go, as a script with #! may have, or one that it passes over.
func (j *job) nameScript() error {
	if j.verb != "build" || len(j.patterns) != 1 {
		return nil
	}
	name := j.abs(j.patterns[0])
	base := filepath.Base(name)
	taken := filepath.Ext(base) == ".go" && !strings.HasSuffix(base, "_test.go") && !strings.ContainsAny(base[:1], "._")
	if taken || isDir(name) || !exists(name) {
		return nil
	}
	text, err := load.ReadFile(name)
	if err == nil {
		text, err = load.Clean(j.patterns[0], text)
	}
	if err != nil {
		return err
	}
	// The program is named after this file, and must not take the script's place.
	stem := strings.TrimSuffix(strings.TrimLeft(base, "._"), filepath.Ext(base))
	j.patterns[0] = filepath.Join(filepath.Dir(name), stem+"-built.go")
	return j.put(j.patterns[0], append(fmt.Appendf(nil, "//line %s:1:1\n", name), text...))
}

// cleanScripts lets the go command read the files that are named, or lie in the directories that are,
// if they start with #!.
func (j *job) cleanScripts() error {
	names := j.patterns
	if !j.namesFiles() {
		names = nil
		for _, pattern := range append([]string{"."}, j.patterns...) {
			entries, _ := os.ReadDir(j.abs(pattern)) // it may be an import path
			for _, entry := range entries {
				if filepath.Ext(entry.Name()) == ".go" {
					names = append(names, filepath.Join(pattern, entry.Name()))
				}
			}
		}
	}
	for _, name := range names {
		text, err := j.read(j.abs(name))
		if err != nil && j.namesFiles() && filepath.Ext(name) == ".go" {
			return fmt.Errorf("%s: %w", name, errors.Unwrap(err))
		} else if err != nil {
			continue // the go command will say so
		}
		clean, err := load.Clean(name, text)
		if err != nil && j.namesFiles() {
			return err
		}
		if err == nil && !bytes.Equal(clean, text) {
			if err := j.put(j.abs(name), clean); err != nil {
				return err
			}
		}
	}
	return nil
}
