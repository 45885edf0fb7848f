package frontend

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"io/fs"
	"strings"
	"sync"

	"github.com/gpurepl/gpurepl/stdlib"
)

// A sourceIndex has the text of a package's declarations by name, with their directives. It leaves out
// methods. A constant in a group is a declaration of its own, so it must spell out its value.
type sourceIndex map[string]string

// libraryImports are the packages that the library's source may use.
var libraryImports = map[string]string{
	"math": "math", "bits": "math/bits", "fpu": fpuPath, "libdevice": stdlib.Libdevice,
}

func indexOnce(dir func() fs.FS) func() sourceIndex {
	return sync.OnceValue(func() sourceIndex {
		index := sourceIndex{}
		for _, name := range must(fs.Glob(dir(), "*.go")) {
			index.add(string(must(fs.ReadFile(dir(), name))))
		}
		return index
	})
}

func (x sourceIndex) add(src string) {
	file := must(parser.ParseFile(token.NewFileSet(), "", src, parser.ParseComments|parser.SkipObjectResolution))
	text := func(from, to token.Pos) string { return src[from-file.FileStart:to-file.FileStart] + "\n" }
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			start := decl.Pos()
			if decl.Doc != nil {
				start = decl.Doc.Pos()
			}
			if decl.Recv == nil {
				x[decl.Name.Name] = text(start, decl.End())
			}
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				for _, name := range namesOf(spec) {
					x[name.Name] = decl.Tok.String() + " " + text(spec.Pos(), spec.End())
				}
			}
		}
	}
}

func namesOf(spec ast.Spec) []*ast.Ident {
	switch spec := spec.(type) {
	case *ast.ValueSpec:
		return spec.Names
	case *ast.TypeSpec:
		return []*ast.Ident{spec.Name}
	}
	return nil
}

// extract returns a file with a declaration and those that it mentions, directly or not.
func (x sourceIndex) extract(pkg, name string) string {
	var imports, body strings.Builder
	seen := map[string]bool{x[name]: true}
	for work := []string{x[name]}; len(work) > 0; work = work[1:] {
		body.WriteString(work[0])
		var s scanner.Scanner
		s.Init(token.NewFileSet().AddFile("", -1, len(work[0])), []byte(work[0]), nil, 0)
		for previous := token.ILLEGAL; previous != token.EOF; {
			_, tok, word := s.Scan()
			if tok == token.IDENT && previous != token.PERIOD {
				if path := libraryImports[word]; path != "" && !seen[path] {
					seen[path] = true
					fmt.Fprintf(&imports, "import %q\n", path)
				} else if text := x[word]; text != "" && !seen[text] {
					seen[text] = true
					work = append(work, text)
				}
			}
			previous = tok
		}
	}
	return "package " + pkg + "\n" + imports.String() + body.String()
}
