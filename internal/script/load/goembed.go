package load

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"slices"
	"sort"
	"strconv"
	"strings"
)

// An embedding is a variable under go:embed directives.
type embedding struct {
	pos   token.Pos // of the first directive
	spec  *ast.ValueSpec
	names []string // of the files
}

// embedFiles gives each variable under a go:embed directive its files as an initializer.
// They are in dir, which is nil for source that has no directory.
func embedFiles(fset *token.FileSet, file *ast.File, dir fs.FS) error {
	refuse := func(pos token.Pos, err error) error { return Errors{{fset.Position(pos), "go:embed " + err.Error()}} }
	var all []*embedding
	for _, group := range file.Comments {
		for _, c := range group.List {
			if !strings.HasPrefix(c.Text, "//go:embed") {
				continue
			}
			if d, ok := ast.ParseDirective(c.Slash, c.Text); ok && d.Name == "embed" {
				if spec := variableAfter(file, c.End()); len(all) == 0 || all[len(all)-1].spec != spec {
					all = append(all, &embedding{pos: c.Pos(), spec: spec})
				}
				if err := all[len(all)-1].add(d, dir); err != nil {
					return refuse(c.Pos(), err)
				}
			}
		}
	}
	for _, e := range all {
		if err := e.fill(fset, file, dir); err != nil {
			return refuse(e.pos, err)
		}
	}
	return nil
}

func (e *embedding) add(d ast.Directive, dir fs.FS) error {
	if dir == nil {
		return errors.New("is not available here, only in a script that is run from its file; use os.ReadFile")
	}
	if e.spec == nil || len(e.spec.Names) != 1 || len(e.spec.Values) > 0 {
		return errors.New("must stand alone above one package-level variable without a value")
	}
	patterns, err := d.ParseArgs()
	if err != nil || len(patterns) == 0 {
		return errors.New("needs the names of files, in quotes if they have spaces")
	}
	for _, pattern := range patterns {
		names, err := embeddable(dir, pattern.Arg)
		if err != nil {
			return fmt.Errorf("%s: %w", pattern.Arg, err)
		}
		e.names = append(e.names, names...)
	}
	slices.Sort(e.names)
	e.names = slices.Compact(e.names)
	return nil
}

// embeddable returns the files that a pattern stands for, by the rules of package embed.
func embeddable(dir fs.FS, pattern string) (names []string, err error) {
	pattern, all := strings.CutPrefix(pattern, "all:")
	if pattern == "." {
		return nil, errors.New("a pattern cannot be the directory itself; use *")
	}
	matches, err := fs.Glob(dir, pattern)
	for _, match := range matches {
		err = errors.Join(err, fs.WalkDir(dir, match, func(name string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			skip := name != match && !all && strings.ContainsAny(entry.Name()[:1], "._") ||
				slices.Contains([]string{".bzr", ".git", ".hg", ".svn"}, entry.Name())
			if entry.IsDir() {
				if _, err := fs.Stat(dir, name+"/go.mod"); skip || err == nil {
					return fs.SkipDir
				}
			} else if !skip && entry.Type().IsRegular() {
				names = append(names, name)
			}
			return nil
		}))
	}
	if err == nil && len(names) == 0 {
		err = errors.New("matches 0 files in or below the script's directory")
	}
	return names, err
}

func (e *embedding) fill(fset *token.FileSet, file *ast.File, dir fs.FS) error {
	contents := map[string]string{}
	for _, name := range e.names {
		data, err := fs.ReadFile(dir, name)
		if err != nil {
			return err
		}
		contents[name] = string(data)
	}
	typ, end := e.spec.Type, e.spec.Type.End()
	convert := func(to, value ast.Expr) ast.Expr {
		return &ast.CallExpr{Fun: to, Lparen: end, Args: []ast.Expr{value}, Rparen: end - 1}
	}
	var value ast.Expr
	switch {
	case isFS(typ):
		address, err := parser.ParseExprFrom(fset, "", fileSystem(contents), parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		importUnsafe(file)
		value = &ast.StarExpr{Star: typ.Pos(), X: convert(&ast.StarExpr{Star: typ.Pos(), X: typ}, address)}
	case len(e.names) > 1:
		return fmt.Errorf("names %d files, and only an embed.FS holds more than one", len(e.names))
	default:
		text := strconv.Quote(contents[e.names[0]])
		value = convert(typ, &ast.BasicLit{ValuePos: end, ValueEnd: end, Kind: token.STRING, Value: text})
	}
	e.spec.Type, e.spec.Values = nil, []ast.Expr{value}
	return nil
}

func isFS(t ast.Expr) bool {
	if qualified, ok := t.(*ast.SelectorExpr); ok {
		t = qualified.Sel
	}
	name, ok := t.(*ast.Ident)
	return ok && name.Name == "FS"
}

// embedUnsafe is the path of package unsafe for the initializer of an embed.FS, which Config.Allow has no say in.
const embedUnsafe = "embed/unsafe"

func importUnsafe(file *ast.File) {
	quoted := strconv.Quote(embedUnsafe)
	if slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == quoted }) {
		return
	}
	spec := &ast.ImportSpec{
		Name: &ast.Ident{NamePos: file.Package, Name: "ᐧunsafe"},
		Path: &ast.BasicLit{ValuePos: file.Package, Kind: token.STRING, Value: quoted},
	}
	file.Imports = append(file.Imports, spec)
	decl := &ast.GenDecl{TokPos: file.Package, Tok: token.IMPORT, Specs: []ast.Spec{spec}}
	file.Decls = slices.Insert(file.Decls, 0, ast.Decl(decl))
}

// fileSystem returns an expression for the address of an embed.FS, laid out as package embed asks of the
// compiler: a list of files, and of directories with a slash after their names, by directory and then by name.
func fileSystem(contents map[string]string) string {
	var names []string
	for name := range contents {
		names = append(names, name)
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			names = append(names, dir+"/")
		}
	}
	slices.SortFunc(names, func(a, b string) int {
		a, b = strings.TrimSuffix(a, "/"), strings.TrimSuffix(b, "/")
		return cmp.Or(cmp.Compare(path.Dir(a), path.Dir(b)), cmp.Compare(path.Base(a), path.Base(b)))
	})
	const list = "[]struct{ name, data string; hash [16]byte }"
	text := []byte("ᐧunsafe.Pointer(&struct{ files *" + list + " }{&" + list + "{")
	for _, name := range slices.Compact(names) {
		text = fmt.Appendf(text, "{name: %q, data: %q},", name, contents[name])
	}
	return string(text) + "}})"
}

// variableAfter returns the package-level variables that are declared right after pos, or nil.
func variableAfter(file *ast.File, pos token.Pos) *ast.ValueSpec {
	decl, ok := firstEndingAfter(file.Decls, pos).(*ast.GenDecl)
	if !ok || decl.Tok != token.VAR {
		return nil
	}
	if spec, ok := firstEndingAfter(decl.Specs, pos).(*ast.ValueSpec); ok && spec.Pos() > pos {
		return spec
	}
	return nil
}

func firstEndingAfter[N ast.Node](nodes []N, pos token.Pos) (first N) {
	if i := sort.Search(len(nodes), func(i int) bool { return nodes[i].End() > pos }); i < len(nodes) {
		first = nodes[i]
	}
	return first
}
