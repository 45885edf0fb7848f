package load

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// A Module is a directory of packages.
type Module struct {
	Path      string
	Dir       string
	GoVersion string // as in go.mod
}

// Language returns the version of Go that a module's go line asks for. Without one it is 1.16.
func Language(goLine string) string { return version.Lang("go" + cmp.Or(goLine, "1.16")) }

// Vendored returns the modules in a vendor directory, or none if there is no such directory.
func Vendored(dir string) (modules []Module, err error) {
	text, err := os.ReadFile(filepath.Join(dir, "modules.txt"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for line := range strings.Lines(string(text)) {
		switch fields := strings.Fields(line); {
		case len(fields) > 2 && fields[0] == "#" && fields[2] != "=>":
			modules = append(modules, Module{fields[1], filepath.Join(dir, fields[1]), "1.16"})
		case len(fields) > 2 && fields[0] == "##" && fields[len(fields)-2] == "go" && len(modules) > 0:
			modules[len(modules)-1].GoVersion = fields[len(fields)-1]
		}
	}
	return modules, err
}

// findModule reads the go.mod in or above dir. Without one the module has no path.
func findModule(dir string) (Module, error) {
	for ; ; dir = filepath.Join(dir, "..") {
		name := filepath.Join(dir, "go.mod")
		if data, err := os.ReadFile(name); err == nil {
			mod, err := modfile.ParseLax(name, bytes.TrimPrefix(data, []byte("\uFEFF")), nil)
			switch {
			case err != nil:
				return Module{}, err
			case mod.Module == nil:
				return Module{}, fmt.Errorf("%s: no module line", name)
			case mod.Go == nil:
				return Module{Path: mod.Module.Mod.Path, Dir: dir}, nil
			}
			return Module{mod.Module.Mod.Path, dir, mod.Go.Version}, nil
		}
		if abs, err := filepath.Abs(dir); err != nil || abs == filepath.Dir(abs) {
			return Module{}, err
		}
	}
}

// ModuleDir returns the directory of the go.mod in or above dir, or nothing.
func ModuleDir(dir string) (string, error) {
	m, err := findModule(dir)
	return m.Dir, err
}

// dirOf returns where a package would lie in the module, and whether its path belongs there.
func (m Module) dirOf(importPath string) (string, bool) {
	rest, under := strings.CutPrefix(importPath+"/", m.Path+"/")
	return filepath.Join(m.Dir, filepath.FromSlash(rest)), under && m.Path != ""
}

// provides reports whether the module has a package, and not another module within its directory.
func (m Module) provides(importPath string) bool {
	dir, under := m.dirOf(importPath)
	if !under {
		return false
	}
	for inner := dir; inner != filepath.Clean(m.Dir); inner = filepath.Join(inner, "..") {
		if _, err := os.Stat(filepath.Join(inner, "go.mod")); err == nil {
			return false
		}
	}
	entries, _ := os.ReadDir(dir) // what cannot be read provides nothing
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return filepath.Ext(e.Name()) == ".go" })
}

// A locator finds packages as the go command does. It asks that command once for each module, so that
// replacements, workspaces, downloads and checksums are its business.
type locator struct {
	main  Module
	found []Module
}

func (l *locator) locate(importPath string) (Module, error) {
	if m, ok := l.known(importPath); ok {
		return m, nil
	}
	var err error
	if _, noGo := exec.LookPath("go"); noGo == nil {
		err = l.askGo(importPath)
	} else if l.found, err = Vendored(filepath.Join(l.main.Dir, "vendor")); err == nil {
		err = errors.New("finding another module takes the go command, which is not on the PATH, " +
			"or a vendor directory that has it")
	}
	if m, ok := l.known(importPath); ok {
		return m, nil
	}
	return Module{}, err
}

// known returns the innermost of the modules found so far that has a package.
func (l *locator) known(importPath string) (best Module, ok bool) {
	for _, m := range append([]Module{l.main}, l.found...) {
		if len(m.Path) > len(best.Path) && m.provides(importPath) {
			best, ok = m, true
		}
	}
	return best, ok
}

// askGo adds the module of a package to those found. The error is for when that has not helped.
func (l *locator) askGo(importPath string) error {
	out, err := RunGo(context.Background(), l.main.Dir,
		"list", "-e", "-find", "-json=Dir,Module,Error", "--", importPath)
	if err != nil {
		return err
	}
	var listed struct {
		Dir    string
		Module *Module
		Error  *struct{ Err string }
	}
	if err := json.Unmarshal(out, &listed); err != nil {
		return fmt.Errorf("reading the output of go list: %w", err)
	}
	if m := listed.Module; m != nil && listed.Dir != "" {
		// A vendored module has no directory in that output.
		m.Dir = strings.TrimSuffix(listed.Dir, filepath.FromSlash(strings.TrimPrefix(importPath, m.Path)))
		m.GoVersion = cmp.Or(m.GoVersion, "1.16")
		l.found = append(l.found, *m)
	}
	if listed.Error != nil {
		return explain(listed.Error.Err)
	}
	return errors.New("the go command finds no such package")
}

// RunGo runs the go command in a directory, and returns its output, or what it has said as one line.
func RunGo(ctx context.Context, dir string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = dir
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		return nil, explain(string(exit.Stderr))
	}
	return out, err
}

// explain puts what the go command has said on one line, with what to do where it does not say that.
func explain(text string) error {
	var words []string
	text, _, _ = strings.Cut(text, "\n\nSECURITY ERROR")
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(line, "go: downloading ") {
			words = append(words, strings.Fields(strings.TrimPrefix(line, "go: "))...)
		}
	}
	text = strings.Join(words, " ")
	switch {
	case strings.Contains(text, "checksum mismatch"):
		text += "; the module is not the one that go.sum was made for, so none of it was run"
	case IsOffline(text):
		text = "its module is not in the module cache and cannot be downloaded; with a network, run go mod download, " +
			"or go mod vendor to take it along: " + text
	}
	return errors.New(text)
}

// IsOffline reports whether a message of the go command says that it cannot reach a module's source.
func IsOffline(message string) bool {
	return slices.ContainsFunc([]string{"dial tcp", "GOPROXY=off", "proxyconnect"}, func(phrase string) bool {
		return strings.Contains(message, phrase)
	})
}
