package load

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"io/fs"
	"sort"
	"strconv"
	"strings"
)

// embedFiles gives each variable under a go:embed directive its file's text as an initializer.
// The files are in dir, which is nil for source that has no directory.
func embedFiles(fset *token.FileSet, file *ast.File, dir fs.FS) error {
	for _, group := range file.Comments {
		for _, c := range group.List {
			if !strings.HasPrefix(c.Text, "//go:embed") {
				continue
			}
			if d, ok := ast.ParseDirective(c.Slash, c.Text); ok && d.Name == "embed" {
				if err := embedFile(d, variableAfter(file, c.End()), dir); err != nil {
					return Errors{{fset.Position(c.Pos()), "go:embed " + err.Error()}}
				}
			}
		}
	}
	return nil
}

func embedFile(d ast.Directive, spec *ast.ValueSpec, dir fs.FS) error {
	if dir == nil {
		return errors.New("is not available here, only in a script that is run from its file; use os.ReadFile")
	}
	if spec == nil || len(spec.Names) != 1 || len(spec.Values) > 0 {
		return errors.New("must stand alone above one package-level variable without a value")
	}
	if named, ok := spec.Type.(*ast.SelectorExpr); ok && named.Sel.Name == "FS" {
		return errors.New("cannot fill an embed.FS in a script, only a string or a []byte; use os.DirFS")
	}
	patterns, err := d.ParseArgs()
	if err != nil || len(patterns) != 1 {
		return errors.New("needs one file's name, in quotes if it has spaces")
	}
	names, err := fs.Glob(dir, patterns[0].Arg)
	if err != nil || len(names) != 1 {
		return fmt.Errorf("%s: matches %d files in or below the script's directory, not one", patterns[0].Arg, len(names))
	}
	data, err := fs.ReadFile(dir, names[0])
	if err != nil {
		return err
	}
	end := spec.Type.End()
	text := &ast.BasicLit{ValuePos: end, ValueEnd: end, Kind: token.STRING, Value: strconv.Quote(string(data))}
	spec.Type, spec.Values = nil, []ast.Expr{&ast.CallExpr{Fun: spec.Type, Lparen: end, Args: []ast.Expr{text}, Rparen: end - 1}}
	return nil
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
