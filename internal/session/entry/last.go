package entry

import (
	"go/token"
	"go/types"
)

// lastName is the variable that holds the last value shown, until the user defines that name.
const lastName = "it"

// newLast returns a variable for the first of the values that an entry shows, or nil.
func (s *Scope) newLast(u *unit, pos token.Pos, values []types.Type) *types.Var {
	if b := s.bindings[lastName]; len(values) == 0 || b != nil && !b.automatic || s.imports[lastName] != "" {
		return nil
	}
	t := types.Default(values[0])
	if basic, ok := t.(*types.Basic); ok && basic.Kind() == types.UntypedNil {
		return nil
	}
	return types.NewVar(pos, u.pkg, lastName, t)
}
