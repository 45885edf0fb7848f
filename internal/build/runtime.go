package build

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gpurepl/gpurepl"
)

// ownFiles returns the files of this module that programs are compiled from.
func ownFiles() (names []string) {
	_ = fs.WalkDir(gpurepl.Source, ".", func(name string, entry fs.DirEntry, _ error) error { // it is embedded
		switch {
		case entry.IsDir() && entry.Name() == "testdata":
			return fs.SkipDir
		case !entry.IsDir() && !strings.HasSuffix(name, "_test.go"):
			names = append(names, name)
		}
		return nil
	})
	return names
}

func ownFile(name string) []byte {
	text, _ := gpurepl.Source.ReadFile(name) // it is embedded
	return text
}

// writeOwnModule writes this module into a directory.
func writeOwnModule(dir string) error {
	for _, name := range ownFiles() {
		if err := writeFile(filepath.Join(dir, name), ownFile(name)); err != nil {
			return err
		}
	}
	return nil
}

// unpackOwnModule returns a directory that holds this module.
func unpackOwnModule() (string, error) {
	hash := sha256.New()
	for _, name := range ownFiles() {
		text := ownFile(name)
		hash.Write(fmt.Appendf(nil, "%s %d\n", name, len(text)))
		hash.Write(text)
	}
	return cached(fmt.Sprintf("runtime/%x", hash.Sum(nil)[:10]), writeOwnModule)
}

// cached returns a directory of the user's cache, which fill makes if it is not there. It appears
// whole or not at all, so builds may run side by side.
func cached(name string, fill func(dir string) error) (string, error) {
	root, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("there is no directory for a cache: %w", err)
	}
	dir := filepath.Join(root, "gpurepl", name)
	if exists(dir) {
		return dir, nil
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o777); err != nil {
		return "", fmt.Errorf("cannot write to the user's cache directory: %w", err)
	}
	unfinished, err := os.MkdirTemp(filepath.Dir(dir), "unfinished")
	if err != nil {
		return "", err
	}
	if err = fill(unfinished); err == nil {
		if err = os.Rename(unfinished, dir); exists(dir) {
			err = nil
		}
	}
	return dir, errors.Join(err, os.RemoveAll(unfinished))
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

func isDir(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

func writeFile(name string, text []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	return os.WriteFile(name, text, 0o666)
}
