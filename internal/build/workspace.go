package build

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/gpurepl/gpurepl/internal/script/load"
	"github.com/gpurepl/gpurepl/internal/system/lazy"
	"github.com/gpurepl/gpurepl/stdlib"
)

// A workspace joins the user's modules and ours, so that no go.mod needs a line more.
type workspace struct {
	file    *modfile.WorkFile
	runtime string // the directory of our module
	modules []*modfile.File
}

// goEnv is the part of go env that a job needs.
type goEnv struct{ GOMOD, GOWORK, GOFLAGS string }

// openWorkspace makes the workspace for the packages that are named, and has later commands use it.
func (j *job) openWorkspace() (*workspace, error) {
	home := j.home()
	cmd := exec.CommandContext(j.ctx, j.goPath, "env", "-json", "GOMOD", "GOWORK", "GOFLAGS")
	cmd.Dir, cmd.Stderr = home, j.Stderr
	cmd.Env = append(cmd.Environ(), "GO111MODULE=on")
	out, err := cmd.Output()
	if err != nil {
		return nil, failure(err)
	}
	var env goEnv
	if err := json.Unmarshal(out, &env); err != nil {
		return nil, fmt.Errorf("reading the output of go env: %w", err)
	}
	j.addDefaults(env.GOFLAGS)
	if err := j.adoptOverlay(env); err != nil {
		return nil, err
	}
	w := &workspace{file: &modfile.WorkFile{Syntax: &modfile.FileSyntax{}}}
	root := ""
	switch {
	case env.GOWORK != "" && env.GOWORK != "off":
		root, err = filepath.Dir(env.GOWORK), w.copyWorkspace(j, env.GOWORK)
	case env.GOMOD != os.DevNull:
		root, err = filepath.Dir(env.GOMOD), w.useOnly(j, filepath.Dir(env.GOMOD))
	case !j.namesFiles():
		err = w.pretendModule(j, home)
	}
	if err == nil && root != "" && cmp.Or(j.values["mod"], "vendor") == "vendor" {
		err = w.useVendor(j, filepath.Join(root, "vendor"))
	}
	if err == nil {
		err = w.addRuntime()
	}
	if err != nil {
		return nil, err
	}
	return w, w.activate(j)
}

// adoptOverlay starts from the user's own -overlay and -modfile.
func (j *job) adoptOverlay(env goEnv) error {
	if name := j.values["overlay"]; name != "" {
		var theirs overlayFile
		if err := readJSON(j.abs(name), &theirs); err != nil {
			return err
		}
		for name, actual := range theirs.Replace {
			if j.overlay[j.abs(name)] = actual; actual != "" {
				j.overlay[j.abs(name)] = j.abs(actual)
			}
		}
	}
	if name := j.values["modfile"]; name != "" {
		j.overlay[env.GOMOD] = j.abs(name)
		if sums := j.abs(strings.TrimSuffix(name, ".mod") + ".sum"); exists(sums) {
			j.overlay[filepath.Join(filepath.Dir(env.GOMOD), "go.sum")] = sums
		}
	}
	// A workspace refuses -mod and -modfile. An empty variable would bring back those of "go env -w".
	flags := slices.DeleteFunc(strings.Fields(env.GOFLAGS), func(flag string) bool {
		name, _, _ := strings.Cut(strings.TrimLeft(flag, "-"), "=")
		return slices.Contains(ownFlags, name)
	})
	j.env = append(j.env, "GOFLAGS= "+strings.Join(flags, " "))
	return nil
}

func (w *workspace) use(j *job, dir string) (*modfile.File, error) {
	name := filepath.Join(dir, "go.mod")
	text, err := j.read(name)
	if err != nil {
		return nil, err
	}
	if clean, marked := bytes.CutPrefix(text, []byte("\uFEFF")); marked {
		if text, err = clean, j.put(name, clean); err != nil {
			return nil, err
		}
	}
	mod, err := modfile.Parse(name, text, nil)
	if err != nil {
		return nil, err
	}
	if mod.Module != nil && mod.Module.Mod.Path == stdlib.Module {
		w.runtime = dir
	}
	w.modules = append(w.modules, mod)
	return mod, w.file.AddUse(dir, "")
}

// useOnly makes a module the main one. A workspace's settings take the place of its own, so they are copied.
func (w *workspace) useOnly(j *job, dir string) error {
	mod, err := w.use(j, dir)
	if err != nil {
		return err
	}
	return w.copySettings(mod.Go, mod.Toolchain, mod.Godebug)
}

func (w *workspace) copySettings(language *modfile.Go, toolchain *modfile.Toolchain, debug []*modfile.Godebug) error {
	var errs []error
	if language != nil {
		errs = append(errs, w.file.AddGoStmt(language.Version))
		if lang := version.Lang("go" + language.Version); version.Compare(lang, "go1.21") >= 0 {
			errs = append(errs, w.file.AddGodebug("default", lang))
		}
	}
	if toolchain != nil {
		errs = append(errs, w.file.AddToolchainStmt(toolchain.Name))
	}
	for _, setting := range debug {
		errs = append(errs, w.file.AddGodebug(setting.Key, setting.Value))
	}
	return errors.Join(errs...)
}

func (w *workspace) copyWorkspace(j *job, name string) error {
	text, err := j.read(name)
	if err != nil {
		return err
	}
	theirs, err := modfile.ParseWork(name, text, nil)
	if err != nil {
		return err
	}
	if sums, err := j.read(name + ".sum"); err == nil {
		if err := writeFile(filepath.Join(j.scratch, "go.work.sum"), sums); err != nil {
			return err
		}
	}
	abs := func(path string) string { return absIn(filepath.Dir(name), path) }
	for _, use := range theirs.Use {
		if _, err := w.use(j, abs(use.Path)); err != nil {
			return err
		}
	}
	for _, r := range theirs.Replace {
		if r.New.Version == "" {
			r.New.Path = abs(r.New.Path)
		}
		if err := w.file.AddReplace(r.Old.Path, r.Old.Version, r.New.Path, r.New.Version); err != nil {
			return err
		}
	}
	return w.copySettings(theirs.Go, theirs.Toolchain, theirs.Godebug)
}

var notInPath = lazy.Regexp(`[^\w-]+`)

// pretendModule gives a go.mod to a directory that has none above it. Programs are named after their directories.
func (w *workspace) pretendModule(j *job, dir string) error {
	if within, err := filepath.Rel(j.dir, dir); err == nil && filepath.IsLocal(within) {
		dir = j.dir
	}
	name := cmp.Or(strings.Trim(notInPath().ReplaceAllString(filepath.Base(dir), "-"), "-"), "main")
	text := fmt.Appendf(nil, "module scripts/%s\n\ngo %s\n", name, ownGoMod().Go.Version)
	if err := j.put(filepath.Join(dir, "go.mod"), text); err != nil {
		return err
	}
	return w.useOnly(j, dir)
}

func ownGoMod() *modfile.File {
	mod, _ := modfile.Parse("go.mod", ownFile("go.mod"), nil) // this program was built with it
	return mod
}

// useVendor takes modules from a vendor directory, if there is one, which a workspace would pass over.
// Those that we need ourselves are complete there only if our module was vendored too.
func (w *workspace) useVendor(j *job, dir string) error {
	vendored, err := load.Vendored(dir)
	if err != nil {
		return err
	}
	hasOurs := exists(filepath.Join(dir, stdlib.GPU))
	ours := ownGoMod().Require
	for _, m := range vendored {
		shared := slices.ContainsFunc(ours, func(r *modfile.Require) bool { return r.Mod.Path == m.Path })
		if m.Path == stdlib.Module || shared && !hasOurs || w.isMain(m.Path) {
			continue
		}
		text := fmt.Appendf(nil, "module %q\n\ngo %s\n", m.Path, m.GoVersion)
		err = errors.Join(err, j.put(filepath.Join(m.Dir, "go.mod"), text), w.replace(m.Path, m.Dir))
	}
	return err
}

func (w *workspace) isMain(path string) bool {
	return slices.ContainsFunc(w.modules, func(m *modfile.File) bool {
		return m.Module != nil && m.Module.Mod.Path == path
	})
}

// knowsOurModule reports whether the plain go command can find our packages.
func (w *workspace) knowsOurModule() bool {
	return w.isMain(stdlib.Module) || slices.ContainsFunc(w.modules, func(m *modfile.File) bool {
		return slices.ContainsFunc(m.Require, func(r *modfile.Require) bool { return r.Mod.Path == stdlib.Module })
	})
}

// replace takes every version of a module from a directory.
func (w *workspace) replace(path, dir string) error { return w.file.AddReplace(path, "", dir, "") }

// addRuntime adds this binary's own source, in place of any other release that a go.mod names:
// that is what a script runs with, and what the probes are written for.
func (w *workspace) addRuntime() (err error) {
	mod := ownGoMod()
	if w.file.Go == nil || version.Compare("go"+w.file.Go.Version, "go"+mod.Go.Version) < 0 {
		if err := w.file.AddGoStmt(mod.Go.Version); err != nil {
			return err
		}
	}
	if w.runtime != "" {
		return nil
	}
	if w.runtime, err = unpackOwnModule(); err != nil {
		return err
	}
	// As a main module it would be covered and listed with the user's, so a module without packages requires it.
	holder, err := cached("holder/"+filepath.Base(w.runtime), func(dir string) error {
		mod.AddNewRequire(stdlib.Module, "v0.0.0", false)
		if err := mod.AddModuleStmt("gpurepl.invalid/runtime"); err != nil {
			return err
		}
		return errors.Join(
			writeFile(filepath.Join(dir, "go.mod"), modfile.Format(mod.Syntax)),
			writeFile(filepath.Join(dir, "go.sum"), ownFile("go.sum")))
	})
	if err != nil {
		return err
	}
	return errors.Join(w.file.AddUse(holder, ""), w.replace(stdlib.Module, w.runtime))
}

// activate writes the workspace. It is new each time: the go command puts beside it the checksums that it
// has looked up, and those would stand in for a wrong one in the user's go.sum.
func (w *workspace) activate(j *job) error {
	w.file.Cleanup()
	name := filepath.Join(j.scratch, "go.work")
	j.env = append(j.env, "GO111MODULE=on", "GOWORK="+name)
	return writeFile(name, modfile.Format(w.file.Syntax))
}
