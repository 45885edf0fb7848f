package value

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"
)

// Namesake returns a clause that tells got from want, if they use one name for two types,
// as they do after a type has been declared again at the prompt. Otherwise it returns "".
func Namesake(fset *token.FileSet, got, want types.Type) string {
	for _, mine := range namesIn(got) {
		for _, other := range namesIn(want) {
			if mine == other || Name(mine.Type()) != Name(other.Type()) || !mine.Pos().IsValid() {
				continue
			}
			which := "later"
			if mine.Pos() < other.Pos() {
				which = "earlier"
			}
			return fmt.Sprintf(", which holds the %s %s of %s, not the one of %s",
				which, mine.Name(), fset.Position(mine.Pos()), fset.Position(other.Pos()))
		}
	}
	return ""
}

// namesIn returns the declared types that the spelling of t names.
func namesIn(t types.Type) (names []*types.TypeName) {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		for arg := range t.TypeArgs().Types() {
			names = append(names, namesIn(arg)...)
		}
		return append(names, t.Obj())
	case interface{ Elem() types.Type }:
		return namesIn(t.Elem())
	case *types.Struct:
		for field := range t.Fields() {
			names = append(names, namesIn(field.Type())...)
		}
	case *types.Signature:
		for _, v := range slices.AppendSeq(slices.Collect(t.Params().Variables()), t.Results().Variables()) {
			names = append(names, namesIn(v.Type())...)
		}
	}
	return names
}
