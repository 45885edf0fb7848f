// Package editor lets the go command, and with it gopls and go vet, resolve a script's imports offline:
//
//	stdlib (type data, docs) -> declarations without bodies in DIR/.gpurepl, named by DIR/go.mod
//
// Where the modules that ours needs can be had, Implement gives those declarations their code.
package editor

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/gpurepl/gpurepl/stdlib"
)

// Dir is the directory, beside go.mod, that holds what gpurepl writes for itself.
const Dir = ".gpurepl"

const (
	modulesDir = Dir + "/modules"
	goVersion  = "1.26"
)

// Init writes the declarations into dir, and a go.mod that points to them. An existing go.mod only
// gains the lines that it lacks.
func Init(dir string) error {
	modPath := filepath.Join(dir, "go.mod")
	old, err := os.ReadFile(modPath)
	if errors.Is(err, fs.ErrNotExist) {
		old = []byte("module scripts\n\ngo " + goVersion + "\n")
	} else if err != nil {
		return err
	}
	mod, err := modfile.Parse(modPath, bytes.TrimPrefix(old, []byte("\uFEFF")), nil)
	if err != nil {
		return err
	}
	packages, err := declarations()
	if err != nil {
		return err
	}
	files := map[string][]byte{}
	for _, path := range slices.Sorted(maps.Keys(packages)) {
		module := moduleOf(path)
		files[path+"/api.go"] = packages[path]
		files[module+"/go.mod"] = []byte("module " + module + "\n\ngo " + goVersion + "\n")
		// What is the user's own, or what they have chosen a source for, stays so.
		if mod.Module != nil && mod.Module.Mod.Path == module ||
			slices.ContainsFunc(mod.Require, func(r *modfile.Require) bool { return r.Mod.Path == module }) {
			continue
		}
		mod.AddNewRequire(module, "v0.0.0", false)
		if err := mod.AddReplace(module, "", "./"+modulesDir+"/"+module, ""); err != nil {
			return err
		}
	}
	if err := os.RemoveAll(filepath.Join(dir, modulesDir, stdlib.Module)); err != nil { // Implement may have filled it
		return err
	}
	for name, text := range files {
		name = filepath.Join(dir, modulesDir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(name, text, 0o666); err != nil {
			return err
		}
	}
	text, err := mod.Format()
	if err != nil || bytes.Equal(text, old) {
		return err
	}
	return os.WriteFile(modPath, text, 0o666)
}

func moduleOf(path string) string {
	if strings.HasPrefix(path, stdlib.Module) {
		return stdlib.Module
	}
	first, _, _ := strings.Cut(path, "/")
	return first
}
