package editor

import (
	"go/ast"
	"go/doc"
	"go/parser"
	"go/printer"
	"go/token"
	"io/fs"
	"strings"

	"github.com/gpurepl/gpurepl/internal/lab/judge"
)

// labDeclarations returns the source of package lab, which a lab's checks import.
func labDeclarations() (string, error) {
	fset := token.NewFileSet()
	var files []*ast.File
	names, _ := fs.Glob(judge.API(), "*.go") // the pattern is sound
	for _, name := range names {
		text, err := fs.ReadFile(judge.API(), name)
		if err != nil {
			return "", err
		}
		file, err := parser.ParseFile(fset, name, text, parser.ParseComments)
		if err != nil {
			return "", err
		}
		files = append(files, file)
	}
	pkg, err := doc.NewFromFiles(fset, files, "lab") // drops bodies and all that is not exported
	if err != nil {
		return "", err
	}
	var b strings.Builder
	b.WriteString(header + "// Package lab is what a lab's check.go and hidden.go are written with.\npackage " +
		"lab\n\nimport \"gpu\"\n")
	declare := func(comment string, decl ast.Decl, rest string) {
		b.WriteString("\n" + commented(comment))
		_ = printer.Fprint(&b, fset, decl) // a Builder takes every write
		b.WriteString(rest + "\n")
	}
	for _, t := range pkg.Types {
		declare(t.Doc, t.Decl, "")
		for _, group := range t.Consts {
			declare(group.Doc, group.Decl, "")
		}
		for _, method := range t.Methods {
			declare(method.Doc, method.Decl, body)
		}
	}
	return b.String() + footer, nil
}
