package entry

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// report returns the errors of u for the user.
func (s *Scope) report(u *unit) error {
	for i, e := range u.errs {
		u.errs[i].Msg += s.namesake(u, e)
	}
	return s.program.Report(u.errs)
}

// namesake returns a clause for an error that names one type twice, because it concerns a type
// that has been declared again. Otherwise it returns "".
func (s *Scope) namesake(u *unit, e types.Error) string {
	p, ok := u.pieceAt(e)
	if !ok {
		return ""
	}
	words := strings.FieldsFunc(e.Msg, endsName)
	twice := func(name string) bool {
		i := slices.Index(words, name)
		return i >= 0 && slices.Contains(words[i+1:], name)
	}
	line := func(pos token.Pos) int { return s.program.Fset.Position(pos).Line }
	for node := range ast.Preorder(p.file) {
		id, _ := node.(*ast.Ident)
		obj := u.info.Uses[id]
		if obj == nil || p.offset(id.Pos()) < 0 || line(id.Pos()) != line(e.Pos) {
			continue
		}
		for _, name := range mentionedTypes(obj.Type(), true) {
			replaced := s.objectOf(name.Name()) != name || u.pkg.Scope().Lookup(name.Name()) != nil
			if isOurs(name) && name.Pkg() != u.pkg && replaced && twice(name.Name()) {
				place := s.program.Fset.Position(name.Pos())
				return fmt.Sprintf(" (%s has the earlier %s of %s)", id.Name, name.Name(), place)
			}
		}
	}
	return ""
}
