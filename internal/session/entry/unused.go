package entry

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/gpurepl/gpurepl/internal/script/load"
)

// useUnused adds "_ = x" for each local variable that src never uses, which the prompt allows and a script does not.
// It also returns the first other error that src has.
func (s *Scope) useUnused(src string) (_, fault string) {
	file, err := load.Parse(s.program.Fset, "script", []byte(src))
	if err != nil {
		return src, err.Error()
	}
	type insertion struct {
		offset int
		text   string
	}
	var insertions []insertion
	_, errs := s.program.Check(types.NewPackage("main", "main"), []*ast.File{file}, "", s.importer)
	for _, e := range errs {
		path, _ := astutil.PathEnclosingInterval(file, e.Pos, e.Pos+1)
		id, ok := path[0].(*ast.Ident)
		if !ok || !strings.Contains(e.Msg, "declared and not used") {
			fault = cmp.Or(fault, e.Msg)
			continue
		}
		if pos := firstPlaceToUse(path); pos.IsValid() {
			insertions = append(insertions, insertion{int(pos - file.FileStart), "; _ = " + id.Name + ";"})
		} else {
			fault = cmp.Or(fault, e.Msg)
		}
	}
	slices.SortStableFunc(insertions, func(a, b insertion) int { return a.offset - b.offset })
	var out strings.Builder
	done := 0
	for _, in := range insertions {
		out.WriteString(src[done:in.offset] + in.text)
		done = in.offset
	}
	return out.String() + src[done:], fault
}

// firstPlaceToUse returns where a statement sees the variable whose declaration path leads out from.
func firstPlaceToUse(path []ast.Node) token.Pos {
	firstClause := func(body *ast.BlockStmt) token.Pos {
		if clause, ok := firstOf(body.List).(*ast.CaseClause); ok {
			return clause.Colon + 1
		}
		return token.NoPos
	}
	for i, node := range path {
		switch node := node.(type) {
		case *ast.CommClause:
			if node.Comm == path[i-1] {
				return node.Colon + 1
			}
			return path[i-1].End()
		case *ast.BlockStmt, *ast.CaseClause:
			return path[i-1].End()
		case *ast.IfStmt:
			return node.Body.Lbrace + 1
		case *ast.ForStmt:
			return node.Body.Lbrace + 1
		case *ast.RangeStmt:
			return node.Body.Lbrace + 1
		case *ast.SwitchStmt:
			return firstClause(node.Body)
		case *ast.TypeSwitchStmt:
			return firstClause(node.Body)
		}
	}
	return token.NoPos
}
