package interpreter

import (
	"context"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/gpurepl/gpurepl/internal/script/load"
	"github.com/gpurepl/gpurepl/internal/session/command"
	"github.com/gpurepl/gpurepl/stdlib"
)

// newGoMod is that of a session, or of a saved script, that lies under none.
const newGoMod = "module scripts\n\ngo 1.26.0\n"

// getModules runs go get in the current directory's module, or else in one of the session's own.
func getModules(ctx context.Context, in *interpreter, argument string) error {
	wanted := strings.Fields(argument)
	for i := range wanted {
		if wanted[i] = strings.Trim(wanted[i], `"`); strings.HasPrefix(wanted[i], "-") {
			return command.Named("get").Misused()
		}
	}
	if _, err := exec.LookPath("go"); err != nil {
		return errors.New(":get needs the go command, which is not on the PATH: install Go from https://go.dev/dl")
	}
	dir, err := in.moduleDir()
	if err != nil {
		return err
	}
	before := requirements(dir)
	if _, err := load.RunGo(ctx, dir, append([]string{"get"}, wanted...)...); err != nil {
		return err
	}
	where := "this session"
	if dir != ownModule() {
		where = filepath.Join(dir, "go.mod")
	}
	added := slices.DeleteFunc(requirements(dir), func(r string) bool { return slices.Contains(before, r) })
	if len(added) == 0 {
		in.print("%s has that already", where)
		return nil
	}
	in.print("added to %s: %s", where, strings.Join(added, ", "))
	for _, r := range added {
		if path, _, _ := strings.Cut(r, " "); in.hasImportedFrom(path) {
			in.Warn("warning: this session goes on with the packages that it has imported from " + path)
		}
	}
	return nil
}

func (in *interpreter) hasImportedFrom(module string) bool {
	for _, pkg := range in.Program.SSA.AllPackages() {
		if strings.HasPrefix(pkg.Pkg.Path()+"/", module+"/") {
			return true
		}
	}
	return false
}

// moduleDir returns the directory of the go.mod that the session's imports go by, which it makes if need be.
func (in *interpreter) moduleDir() (dir string, err error) {
	if dir, err = load.ModuleDir("."); err != nil || dir != "" {
		return dir, err
	}
	if in.useOwnModule() {
		return ownModule(), nil
	}
	if err = os.MkdirAll(ownModule(), 0o777); err == nil {
		err = os.WriteFile(filepath.Join(ownModule(), "go.mod"), []byte(newGoMod), 0o666)
	}
	in.useOwnModule()
	return ownModule(), err
}

// ownModule returns the directory for a module of the session's own. It is named after the supervisor,
// so that an interpreter which takes the place of a dead one finds it.
func ownModule() string {
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = os.TempDir()
	}
	return filepath.Join(cache, "gpurepl", "session", strconv.Itoa(supervisorID))
}

var supervisorID = os.Getppid()

// useOwnModule reports whether there is one.
func (in *interpreter) useOwnModule() bool {
	_, err := os.Stat(filepath.Join(ownModule(), "go.mod"))
	if err == nil {
		in.Program.UseModule(ownModule())
	}
	return err == nil
}

// requirements returns a module's, each as a path and a version.
func requirements(dir string) (list []string) {
	text, _ := os.ReadFile(filepath.Join(dir, "go.mod")) // the go command reports a bad one
	if mod, err := modfile.ParseLax("go.mod", text, nil); err == nil {
		for _, r := range mod.Require {
			list = append(list, r.Mod.Path+" "+r.Mod.Version)
		}
	}
	return list
}

// keepRequirements gives a saved script the modules that it imports, in the versions that the session has.
func (in *interpreter) keepRequirements(ctx context.Context, name, script string) error {
	imports := moduleImports(script)
	if len(imports) == 0 {
		return nil
	}
	from, err := in.moduleDir()
	if err != nil {
		return err
	}
	to, err := load.ModuleDir(filepath.Dir(name))
	if err != nil || sameFile(from, to) {
		return err
	}
	const query = `{{with .Module}}{{if and .Version (not .Replace)}}{{$.ImportPath}}@{{.Version}}{{end}}{{end}}`
	out, err := load.RunGo(ctx, from, slices.Concat([]string{"list", "-find", "-f", query}, imports)...)
	versions := strings.Fields(string(out))
	switch {
	case err != nil:
		return err
	case len(versions) < len(imports):
		return fmt.Errorf("it imports packages that only %s leads to; save it below that",
			filepath.Join(from, "go.mod"))
	case to == "" && from == ownModule():
		to = filepath.Dir(name)
		err = errors.Join(copyFile(to, from, "go.mod"), copyFile(to, from, "go.sum"))
	case to == "":
		to = filepath.Dir(name)
		if err := os.WriteFile(filepath.Join(to, "go.mod"), []byte(newGoMod), 0o666); err != nil {
			return err
		}
		fallthrough
	default:
		_, err = load.RunGo(ctx, to, append([]string{"get"}, versions...)...)
	}
	if err == nil {
		in.print("saved its requirements in %s", filepath.Join(to, "go.mod"))
	}
	return err
}

// moduleImports returns what a script imports that does not come with gpurepl.
func moduleImports(script string) (paths []string) {
	file, _ := parser.ParseFile(token.NewFileSet(), "", script, parser.ImportsOnly) // there is always a file
	for _, spec := range file.Imports {
		path, _ := strconv.Unquote(spec.Path.Value)
		if _, builtIn := stdlib.Resolve(path); !builtIn && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

func sameFile(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}

func copyFile(toDir, fromDir, name string) error {
	text, err := os.ReadFile(filepath.Join(fromDir, name))
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(toDir, name), text, 0o666)
}
