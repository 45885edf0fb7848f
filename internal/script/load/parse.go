package load

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io"
	"io/fs"
	"os"
)

// The limits of one file or entry.
const (
	MaxBytes = 16 << 20
	MaxDepth = 2000 // of the syntax tree
	// The time that go/ssa takes for a function grows with the square of its branches.
	maxBranches = 10000
)

// ReadFile returns the text of a source file, or enough of it to show that it is too long.
func ReadFile(name string) ([]byte, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // only read
	return io.ReadAll(io.LimitReader(f, MaxBytes+1))
}

// Clean returns src without a byte order mark, and with a first line that starts with #! as a comment.
// It refuses text that is too long or is UTF-16.
func Clean(filename string, src []byte) ([]byte, error) {
	refuse := func(msg string) ([]byte, error) {
		return nil, Errors{{token.Position{Filename: filename, Line: 1, Column: 1}, msg}}
	}
	switch {
	case len(src) > MaxBytes:
		return refuse(fmt.Sprintf("the source is larger than the limit of %d MiB", MaxBytes>>20))
	case bytes.HasPrefix(src, []byte("\xff\xfe")), bytes.HasPrefix(src, []byte("\xfe\xff")):
		return refuse("the source is UTF-16; save it as UTF-8")
	}
	src = bytes.TrimPrefix(src, []byte("\uFEFF"))
	if rest, ok := bytes.CutPrefix(src, []byte("#!")); ok {
		src = append([]byte("//"), rest...)
	}
	return src, nil
}

func (p *Program) parse(filename string, src []byte, dir fs.FS) (*ast.File, error) {
	src, err := Clean(filename, src)
	if err != nil {
		return nil, err
	}
	return parseIn(p.Fset, filename, src, dir)
}

// Parse parses a clean file of the user's, and refuses what cannot work in a script.
func Parse(fset *token.FileSet, filename string, src []byte) (*ast.File, error) {
	return parseIn(fset, filename, src, nil)
}

// parseIn is Parse for a file that may embed those in dir.
func parseIn(fset *token.FileSet, filename string, src []byte, dir fs.FS) (*ast.File, error) {
	file, err := parser.ParseFile(fset, filename, src, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, SyntaxErrors(err)
	}
	if node := tooDeep(file); node != nil {
		message := fmt.Sprintf("the source nests deeper than the limit of %d levels", MaxDepth)
		return nil, Errors{{fset.Position(node.Pos()), message}}
	}
	if node := tooBranched(file); node != nil {
		message := fmt.Sprintf("this declaration has more than the limit of %d branches, loops and cases; "+
			"split it into functions", maxBranches)
		return nil, Errors{{fset.Position(node.Pos()), message}}
	}
	if err := embedFiles(fset, file, dir); err != nil {
		return nil, err
	}
	return file, nil
}

// tooDeep returns a node that lies below MaxDepth others, or nil.
func tooDeep(file *ast.File) (found ast.Node) {
	ast.PreorderStack(file, nil, func(n ast.Node, stack []ast.Node) bool {
		if found == nil && len(stack) > MaxDepth {
			found = n
		}
		return found == nil
	})
	return found
}

// tooBranched returns a declaration with more than maxBranches, or nil.
func tooBranched(file *ast.File) ast.Node {
	for _, decl := range file.Decls {
		branches := 0
		for n := range ast.Preorder(decl) {
			switch n := n.(type) {
			case *ast.IfStmt, *ast.ForStmt, *ast.RangeStmt, *ast.CommClause, *ast.LabeledStmt:
				branches++
			case *ast.CaseClause:
				branches += len(n.List)
			case *ast.BinaryExpr:
				if n.Op == token.LAND || n.Op == token.LOR {
					branches++
				}
			}
		}
		if branches > maxBranches {
			return decl
		}
	}
	return nil
}
