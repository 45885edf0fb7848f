package build

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/gpurepl/gpurepl/internal/lab/editor"
	"github.com/gpurepl/gpurepl/internal/script/load"
	"github.com/gpurepl/gpurepl/stdlib"
)

// Init sets up a directory for editors and the go command. If that command cannot get the modules that
// ours needs, editors get declarations alone, and the first result says why.
func Init(ctx context.Context, dir string) (declaredOnly, err error) {
	if err := editor.Init(dir); err != nil {
		return nil, err
	}
	if _, err := exec.LookPath("go"); err != nil {
		return errors.New("the go command is not on the PATH"), nil
	}
	sumsName := filepath.Join(dir, "go.sum")
	sums, noSums := os.ReadFile(sumsName)
	if err := editor.Implement(dir, writeOwnModule); err != nil {
		return nil, err
	}
	if err := os.WriteFile(sumsName, withOwnSums(sums), 0o666); err != nil {
		return nil, err
	}
	// Listing our packages downloads the modules that they need, and upgrades none that it need not.
	modules, declaredOnly := load.RunGo(ctx, dir, slices.Concat(listFlags(ctx, dir), stdlib.Own())...)
	if declaredOnly == nil {
		return nil, require(filepath.Join(dir, "go.mod"), string(modules))
	}
	if noSums == nil {
		err = os.WriteFile(sumsName, sums, 0o666)
	} else {
		err = os.Remove(sumsName)
	}
	return declaredOnly, errors.Join(err, editor.Init(dir))
}

func listFlags(ctx context.Context, dir string) []string {
	flags := []string{"list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\n{{end}}{{end}}"}
	work, _ := load.RunGo(ctx, dir, "env", "GOWORK")
	if slices.Contains([]string{"", "off"}, strings.TrimSpace(string(work))) {
		flags = append(flags, "-mod=mod") // a workspace refuses that, and does without
	}
	return flags
}

// require adds to a go.mod those that it lacks of some lines with a module's path and version.
// The go command would ask for them at the first import.
func require(name, modules string) error {
	text, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	mod, err := modfile.Parse(name, text, nil)
	if err != nil {
		return err
	}
	wanted := slices.Clone(mod.Require)
	for line := range strings.Lines(modules) {
		path, version, ok := strings.Cut(strings.TrimSpace(line), " ")
		if ok && !slices.ContainsFunc(wanted, func(r *modfile.Require) bool { return r.Mod.Path == path }) {
			wanted = append(wanted, &modfile.Require{Mod: module.Version{Path: path, Version: version}, Indirect: true})
		}
	}
	if len(wanted) == len(mod.Require) {
		return nil
	}
	mod.SetRequireSeparateIndirect(wanted)
	mod.Cleanup()
	return os.WriteFile(name, modfile.Format(mod.Syntax), 0o666)
}

// withOwnSums adds the checksums of the modules that ours needs, so that none has to be looked up.
func withOwnSums(sums []byte) []byte {
	have := strings.ReplaceAll(string(sums), "\r\n", "\n")
	lines := strings.FieldsFunc(have, func(r rune) bool { return r == '\n' })
	for line := range strings.Lines(string(ownFile("go.sum"))) {
		if key, _, _ := strings.Cut(line, " h1:"); !strings.Contains("\n"+have, "\n"+key+" h1:") {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	slices.Sort(lines)
	return []byte(strings.Join(lines, "\n") + "\n")
}
