package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

var licenceFiles = []string{"LICEN[CS]E*", "COPYING*", "NOTICE*", "PATENTS", "licenses/*"}

// copyLicences gathers those of Go and of every module that is linked in.
func (t target) copyLicences(to string) error {
	goroot, err := t.goCommand("env", "GOROOT")
	if err != nil {
		return err
	}
	list, err := t.goCommand("list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}", command)
	if err != nil {
		return err
	}
	modules := map[string]string{"go": goroot}
	for line := range strings.Lines(list) {
		if path, dir, ok := strings.Cut(strings.TrimSpace(line), " "); ok {
			modules[path] = dir
		}
	}
	for path, dir := range modules {
		var files []string
		for _, pattern := range licenceFiles {
			matches, _ := filepath.Glob(filepath.Join(dir, pattern))
			files = append(files, matches...)
		}
		if len(files) == 0 {
			return fmt.Errorf("%s has no licence file", path)
		}
		for _, file := range files {
			if err := copyFile(filepath.Join(to, path, filepath.Base(file)), file); err != nil {
				return err
			}
		}
	}
	return nil
}

func copyFile(to, from string) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	return os.WriteFile(to, data, 0o666)
}
