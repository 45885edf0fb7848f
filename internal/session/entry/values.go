package entry

import (
	"fmt"
	"go/types"
	"slices"
)

// noteFunctionValues tells of the variables whose functions cannot follow what an entry redefines.
// Unlike a declaration, the statement that made such a function is never run again.
func (s *Scope) noteFunctionValues(steps []*Step) {
	declared := map[types.Object]bool{}
	for _, step := range steps {
		for _, v := range step.versions {
			for _, variable := range v.functionVariables() {
				declared[variable] = true
				set(step, s.functions, variable, v)
				for _, r := range v.refs {
					s.heldBy[r.object] = append(s.heldBy[r.object], variable)
				}
			}
		}
	}
	for _, step := range steps {
		s.noteOverridden(step)
		for _, old := range step.outdated {
			noted := map[types.Object]bool{}
			for _, variable := range s.heldBy[old] {
				if noted[variable] || declared[variable] || s.objectOf(variable.Name()) != variable ||
					!s.functions[variable].mentions(old) {
					continue
				}
				noted[variable] = true
				step.Notes = append(step.Notes,
					fmt.Sprintf("the function in variable %s keeps the earlier %s", variable.Name(), old.Name()))
			}
		}
	}
}

// functionVariables returns the variables of function types to which v gives a first or a new value.
func (v *version) functionVariables() (variables []types.Object) {
	for _, r := range v.refs {
		if len(v.edits) == 0 || r.offset >= v.edits[0].start {
			break
		}
		_, variable := r.object.(*types.Var)
		if _, function := r.object.Type().Underlying().(*types.Signature); variable && function {
			variables = append(variables, r.object)
		}
	}
	return variables
}

func (v *version) mentions(obj types.Object) bool {
	return v != nil && slices.ContainsFunc(v.refs, func(r ref) bool { return r.object == obj })
}

// noteOverridden tells of the variables whose functions select what a new method now hides.
func (s *Scope) noteOverridden(step *Step) {
	var notes []string
	for _, g := range step.gains {
		hidden := func(p promotion) bool { return p.object.Name() == g.method.Name() && p.outdated() }
		for variable, v := range s.functions {
			if s.objectOf(variable.Name()) == variable && slices.ContainsFunc(v.promotions, hidden) {
				const note = "the function in variable %s keeps the promoted %s"
				notes = append(notes, fmt.Sprintf(note, variable.Name(), g.method.Name()))
			}
		}
	}
	slices.Sort(notes)
	step.Notes = append(step.Notes, notes...)
}
