package entry

import (
	"fmt"
	"go/ast"
	"slices"
	"strconv"

	"github.com/gpurepl/gpurepl/internal/script/load"
)

func (s *Scope) checkImports(step *Step, source *piece) error {
	p, err := source.parse(s.program.Fset)
	if err != nil {
		return err
	}
	for _, spec := range p.file.Imports {
		refuse := func(msg string) error { return load.Errors{{Pos: s.program.Fset.Position(spec.Pos()), Msg: msg}} }
		imported, _ := strconv.Unquote(spec.Path.Value) // the parser has accepted it
		pkg, err := s.importer(imported)
		if err != nil {
			return refuse(fmt.Sprintf("could not import %s (%v)", imported, err))
		}
		if s.program.Interpreted(pkg) {
			step.Calls = append(step.Calls, pkg.Func("init"))
		}
		name := pkg.Pkg.Name()
		if spec.Name != nil {
			name = spec.Name.Name
		}
		switch name {
		case ".":
			return refuse("dot imports work in scripts only; at the prompt write " + pkg.Pkg.Name() + ".Name")
		case "_":
		default:
			set(step, s.imports, name, imported)
			set(step, s.bindings, name, nil)
		}
	}
	return nil
}

// inferImports returns the packages that the qualified names in file may mean, by name.
func (s *Scope) inferImports(file *ast.File, declared map[string]bool) map[string]string {
	members := map[string][]string{}
	for node := range ast.Preorder(file) {
		if sel, ok := node.(*ast.SelectorExpr); ok {
			if id, ok := sel.X.(*ast.Ident); ok && s.bindings[id.Name] == nil && !declared[id.Name] {
				members[id.Name] = append(members[id.Name], sel.Sel.Name)
			}
		}
	}
	imports := map[string]string{}
	for name, wanted := range members {
		if found := s.packageNamed(name, wanted...); found != "" {
			imports[name] = found
		}
	}
	return imports
}

// packageNamed returns the path that a package name stands for: its explicit import, or else the
// first package of that name that has all the members, or else the first.
func (s *Scope) packageNamed(name string, members ...string) string {
	if explicit := s.imports[name]; explicit != "" {
		return explicit
	}
	candidates := s.automatic()[name]
	for _, candidate := range candidates {
		pkg, err := s.importer(candidate)
		lacks := func(member string) bool { return pkg.Pkg.Scope().Lookup(member) == nil }
		if err == nil && !slices.ContainsFunc(members, lacks) {
			return candidate
		}
	}
	if len(candidates) == 0 {
		return ""
	}
	return candidates[0]
}

// preferred lists the packages that win over others of the same name.
var preferred = []string{"math/rand/v2", "math/rand", "text/template", "text/scanner"}

func (s *Scope) automatic() map[string][]string {
	if s.byName == nil {
		s.byName = map[string][]string{}
		paths := s.program.Importable()
		slices.SortStableFunc(paths, func(a, b string) int { return rank(a) - rank(b) })
		for _, p := range paths {
			name := load.PackageName(p)
			s.byName[name] = append(s.byName[name], p)
		}
	}
	return s.byName
}

func rank(path string) int {
	if i := slices.Index(preferred, path); i >= 0 {
		return i
	}
	return len(preferred)
}
