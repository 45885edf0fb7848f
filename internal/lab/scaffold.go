package lab

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gpurepl/gpurepl/internal/lab/editor"
)

//go:embed all:_template
var template embed.FS

// Scaffold writes a whole small lab into dir, and names it after that. If from is not nil, the lab
// is a copy of that one.
func Scaffold(dir string, from *Lab) error {
	full, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	name := filepath.Base(full)
	if err := checkName(name); err != nil {
		return err
	}
	if from == nil {
		sub, _ := fs.Sub(template, "_template") // the name is sound
		if from, err = read(sub); err != nil {
			return err
		}
	}
	for _, file := range from.with(allFiles) {
		if _, err := os.Lstat(filepath.Join(dir, file)); err == nil {
			return fmt.Errorf("%s has a %s already, and nothing was written", dir, file)
		}
	}
	for _, e := range from.entries("", allFiles[1:]) {
		if err := createFile(filepath.Join(dir, e.name), e.data); err != nil {
			return err
		}
	}
	manifest := *from
	manifest.Name = name
	if err := replaceJSON(filepath.Join(dir, manifestFile), manifest); err != nil {
		return err
	}
	return editor.Init(dir)
}
