package build

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"go/build"
	"go/types"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/gpurepl/gpurepl/internal/build/rewrite"
	"github.com/gpurepl/gpurepl/internal/script/load"
	"github.com/gpurepl/gpurepl/stdlib"
)

// A sourceFile is a file that is to be rewritten.
type sourceFile struct {
	name    string
	text    []byte
	parsed  *rewrite.File
	options rewrite.Options
}

// instrument puts into the overlay the rewritten files of all packages that may have kernels.
func (j *job) instrument(all []*listed, space *workspace) error {
	packages, launches := usersPackages(all)
	if !launches {
		return nil
	}
	if err := j.leaveModuleCache(packages, space); err != nil {
		return err
	}
	var files []*sourceFile
	for _, p := range packages {
		own := j.filesOf(p)
		if err := j.chooseVariant(p, own); err != nil {
			return err
		}
		files = append(files, own...)
	}
	builtIn, err := builtInPackages(space.runtime)
	if err != nil {
		return err
	}
	for _, p := range builtIn {
		files = append(files, j.filesOf(p)...)
	}
	files = append(files, iteratorsFile(space.runtime))
	if err := j.keepOriginals(builtIn, space.runtime); err != nil {
		return err
	}
	if files, err = j.parse(files); err != nil {
		return err
	}
	chooseProbes(files)
	standard := standardVariables{load.NewProgram(load.Config{})}
	for _, f := range files {
		if !f.options.BuiltIn {
			f.options.Variables = standard.usedBy(f.parsed)
		}
		if err := j.put(f.name, f.parsed.Rewrite(f.text, f.options)); err != nil {
			return err
		}
	}
	if j.covers() {
		return j.rewriteAfterCover(files)
	}
	return nil
}

// isOurs reports whether a package is one that programs get from this module, under either path.
func isOurs(importPath string) bool {
	canonical, _ := stdlib.Resolve(importPath)
	rest, ours := strings.CutPrefix(canonical, stdlib.Module+"/")
	top, _, _ := strings.Cut(rest, "/")
	return ours && slices.Contains([]string{"internal", "interp", "ptx", "stdlib"}, top)
}

// isOurs is false for a program, whose module may have a name such as "gpu".
func (p *listed) isOurs() bool { return p.Name != "main" && isOurs(plainPath(p.ImportPath)) }

// usersPackages returns the packages that are named, and those that they need, short of the standard
// library and ours. It also reports whether any imports one of ours.
func usersPackages(all []*listed) (packages []*listed, importOurs bool) {
	byPath := map[string]*listed{}
	for _, p := range all {
		if path := plainPath(p.ImportPath); byPath[path] == nil || p.ForTest == "" {
			byPath[path] = p
		}
	}
	seen := map[string]bool{}
	var visit func(path string)
	visit = func(path string) {
		path = plainPath(path)
		importOurs = importOurs || isOurs(path)
		p := byPath[path]
		if p == nil || seen[path] || p.Standard || p.Dir == "" || p.isOurs() {
			return
		}
		seen[path] = true
		packages = append(packages, p)
		if byPath[p.ImportPath+".test"] == nil {
			p.TestGoFiles, p.XTestGoFiles, p.TestImports, p.XTestImports = nil, nil, nil, nil
		}
		for _, imported := range p.allImports() {
			visit(imported)
		}
	}
	for _, p := range all {
		isTestMain := byPath[strings.TrimSuffix(p.ImportPath, ".test")] != p && p.Name == "main"
		if !p.DepOnly && p.ForTest == "" && !isTestMain {
			visit(p.ImportPath)
		}
	}
	return packages, importOurs
}

// builtInPackages returns those of ours whose source kernels are compiled from.
func builtInPackages(runtimeDir string) (packages []*listed, err error) {
	for _, short := range stdlib.Own() {
		path, _ := stdlib.Resolve(short)
		if !strings.HasPrefix(path, stdlib.GPU) || stdlib.Source(path) == nil || path == stdlib.Libdevice {
			continue
		}
		dir := filepath.Join(runtimeDir, strings.TrimPrefix(path, stdlib.Module))
		found, err := build.ImportDir(dir, 0)
		if err != nil {
			return nil, fmt.Errorf("%w; remove %s to have it unpacked again", err, runtimeDir)
		}
		packages = append(packages, &listed{ImportPath: path, Dir: dir, GoFiles: found.GoFiles})
	}
	return packages, nil
}

// iteratorsFile brings its source as a user's file does, since scripts cannot import it.
func iteratorsFile(runtimeDir string) *sourceFile {
	return &sourceFile{
		name:    filepath.Join(runtimeDir, strings.TrimPrefix(rewrite.IteratorsPath, stdlib.Module), "iterators.go"),
		options: rewrite.Options{Registers: []int{0}},
	}
}

// keepOriginals has package stdlib embed our sources as they are before they are rewritten.
func (j *job) keepOriginals(builtIn []*listed, runtimeDir string) error {
	dir := filepath.Join(runtimeDir, "stdlib")
	for _, p := range builtIn {
		for _, name := range p.GoFiles {
			original := filepath.Join(dir, "originals", stdlib.FileName(p.ImportPath), name)
			j.overlay[original] = filepath.Join(p.Dir, name)
		}
	}
	const text = "package stdlib\n\nimport \"embed\"\n\n//go:embed originals\nvar originals embed.FS\n"
	return j.put(filepath.Join(dir, "originals.go"), []byte(text))
}

// leaveModuleCache moves packages to copies of their modules, since the go command allows no overlay
// in its cache. It has checked them against go.sum while listing them.
func (j *job) leaveModuleCache(packages []*listed, space *workspace) error {
	for _, p := range packages {
		m := p.Module
		if m != nil && m.Replace != nil {
			m = m.Replace
		}
		if m == nil || m.Version == "" || m.Dir == "" {
			continue
		}
		key := sha256.Sum256([]byte(m.Path + " " + m.Version + " " + m.Sum))
		name := fmt.Sprintf("module/%s@%s-%x", filepath.Base(m.Path), m.Version, key[:10])
		dir, err := cached(name, func(dir string) error {
			// A module may have no go.mod of its own.
			text, err := os.ReadFile(m.GoMod)
			return errors.Join(err, os.CopyFS(dir, os.DirFS(m.Dir)), writeFile(filepath.Join(dir, "go.mod"), text))
		})
		if err != nil {
			return err
		}
		p.Dir = filepath.Join(dir, strings.TrimPrefix(p.Dir, m.Dir))
		if err := space.replace(p.Module.Path, dir); err != nil {
			return err
		}
	}
	return space.activate(j)
}

// filesOf returns a package's files. Its tests' are registered apart, since they are not always compiled.
func (j *job) filesOf(p *listed) (files []*sourceFile) {
	options := rewrite.Options{
		BuiltIn:  p.isOurs(),
		Own:      !p.isOurs() && (p.Module == nil || p.Module.Main || !p.DepOnly),
		Assembly: len(p.SFiles)+len(p.CgoFiles) > 0,
	}
	if p.Module != nil {
		options.GoVersion = load.Language(p.Module.GoVersion)
	}
	for _, group := range [][]string{slices.Concat(p.GoFiles, p.CgoFiles), p.TestGoFiles, p.XTestGoFiles} {
		first := len(files)
		for _, name := range group {
			f := &sourceFile{name: filepath.Join(p.Dir, name), options: options}
			if name == load.GeneratedFile { // it may be stale, and is not needed
				j.overlay[f.name] = ""
				continue
			}
			f.options.Part = len(files)
			files = append(files, f)
			files[first].options.Registers = append(files[first].options.Registers, f.options.Part)
		}
	}
	return files
}

// chooseVariant has the program hold a package's variant in Go, if the host gets its assembly.
func (j *job) chooseVariant(p *listed, files []*sourceFile) error {
	if len(p.SFiles) == 0 || len(p.CgoFiles) > 0 || len(files) == 0 {
		return nil
	}
	paths := load.VariantInGo(p.Dir, strings.Split(j.values["tags"], ","))
	if len(paths) == 0 {
		return nil
	}
	for _, f := range files {
		f.options.HostOnly = !slices.Contains(paths, f.name) && !strings.HasSuffix(f.name, "_test.go")
	}
	variant := map[string]string{}
	for _, path := range paths {
		if name := filepath.Base(path); !slices.Contains(p.GoFiles, name) {
			text, err := j.read(path)
			if err != nil {
				return err
			}
			variant[name] = string(text)
		}
	}
	files[0].options.Variant = variant
	return nil
}

// parse reads the files, and leaves out the packages that the go command will refuse to load.
func (j *job) parse(files []*sourceFile) ([]*sourceFile, error) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, f := range files {
		group.Go(func() (err error) {
			if f.text, err = j.read(f.name); err != nil {
				return err
			}
			f.text = []byte(strings.TrimPrefix(string(f.text), "\uFEFF"))
			if parsed, err := rewrite.Parse(f.name, f.text); err == nil {
				f.parsed = parsed
			}
			return nil
		})
	}
	err := group.Wait()
	return slices.DeleteFunc(files, func(f *sourceFile) bool { return f.parsed == nil }), err
}

// chooseProbes picks the generic functions whose names are used as values. A probe in any other would
// only keep it from being inlined. Ours all get one, so that they are compiled once for all programs.
func chooseProbes(files []*sourceFile) {
	values := map[string]bool{}
	for _, f := range files {
		for name := range f.parsed.Values {
			values[name.Name] = values[name.Name] || !f.options.BuiltIn
		}
	}
	for _, f := range files {
		for _, name := range f.parsed.Generics() {
			if values[name] || f.options.BuiltIn {
				f.options.Probed = append(f.options.Probed, name)
			}
		}
	}
}

type standardVariables struct{ program *load.Program }

// usedBy returns the variables of the standard library that a file uses and a kernel might: the errors,
// and the tables and byte orders.
func (s standardVariables) usedBy(f *rewrite.File) map[string]string {
	used := f.Selections()
	for selector, path := range used {
		_, name, _ := strings.Cut(selector, ".")
		if _, builtIn := stdlib.Resolve(path); !builtIn || isOurs(path) || !s.isVariable(path, name) {
			delete(used, selector)
		}
	}
	return used
}

func (s standardVariables) isVariable(path, name string) bool {
	pkg, err := s.program.Builtin(path)
	if err != nil {
		return false
	}
	_, ok := pkg.Pkg.Scope().Lookup(name).(*types.Var)
	return ok
}
