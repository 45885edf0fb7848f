// Package entry gives Go's meaning to what is typed at a prompt:
//
//	text -> pieces -> steps, each a small go/ssa package -> internal/session runs them
//
// A step is checked against only the earlier names that it mentions, so its cost does not grow with
// the session. Definitions never change. A redefinition makes a new object, and the declarations
// that use the name are checked again, from their text, in the same step.
package entry

import (
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/script/load"
)

// A Scope holds what the entries so far have defined. It is not safe for concurrent use.
type Scope struct {
	program  *load.Program
	importer load.Importer

	bindings map[string]*binding        // by key: a name, or "T.M" for a method
	imports  map[string]string          // the paths of explicit imports, by name
	users    map[string]map[string]bool // for a name, the keys whose declarations have ever used it
	lost     map[string]types.Object    // variables that did not survive a restart
	byName   map[string][]string        // the paths that are imported automatically, best first

	functions map[types.Object]*version       // for a variable of a function type, what last declared it
	heldBy    map[types.Object][]types.Object // for a definition, the variables whose functions have ever used it

	mentions   map[types.Object][]mention
	successors map[types.Object]types.Object // for a function that has been redefined, what its calls reach
	replaced   []*types.Var                  // variables that have lost their names, and are not dropped yet
	adopted    map[types.Object]bool         // a script's, whose mentions are not known

	steps []*Step // all that have run, for Script
}

// A binding is the current meaning of a key.
type binding struct {
	object types.Object
	source *piece          // nil for a variable, which is never initialized again
	uses   map[string]bool // the names that the source, or the variable's type, mentions
	// automatic marks the variable it, which gives way to any definition and is not listed.
	automatic bool
}

// NewScope returns an empty scope whose entries become packages of program.
func NewScope(program *load.Program, importer load.Importer) *Scope {
	return &Scope{
		program:  program,
		importer: importer,
		bindings: map[string]*binding{},
		imports:  map[string]string{},
		users:    map[string]map[string]bool{},
		lost:     map[string]types.Object{},

		functions: map[types.Object]*version{},
		heldBy:    map[types.Object][]types.Object{},

		mentions:   map[types.Object][]mention{},
		successors: map[types.Object]types.Object{},
		adopted:    map[types.Object]bool{},
	}
}

// A Step is a part of an entry that succeeds or fails as a whole. To run it, announce Extended
// to the interpreter, apply Redefined, and call each of Calls. If that fails, take Redefined back.
type Step struct {
	Extended  []*types.Named // types of earlier steps that have gained methods
	Calls     []*ssa.Function
	Redefined []Replacement // same signatures; function values made earlier should reach the new one
	// Values holds the types of an expression's values. The last call returns the values, as one []any.
	Values []types.Type
	Last   *ssa.Global // if not nil, it is to get the first of the values
	Runs   int         // for CheckRepeated's caller to set
	// Notes tells the user of declarations that could not follow a redefinition.
	Notes []string

	versions     []*version
	functions    []string
	initializers []initializer
	gains        []gain
	followed     []types.Object // of Redefined, the old functions that code can still reach
	outdated     []types.Object // definitions that are replaced, yet that running code still reaches
	undo         []func()
	failed       bool
}

// Declares reports whether the entry's own text declares a function of that name in this step.
func (step *Step) Declares(name string) bool { return slices.Contains(step.functions, name) }

// A Replacement pairs a function with its successor.
type Replacement struct{ Old, New *ssa.Function }

// Check compiles an entry. If it fails the scope is unchanged. Otherwise the scope holds all that the
// entry defines, and the caller must run the steps and then call Settle.
func (s *Scope) Check(filename, text string) ([]*Step, error) {
	return s.checkEntry(filename, text, true)
}

func (s *Scope) checkEntry(filename, text string, keepLast bool) ([]*Step, error) {
	pieces, err := split(filename, text)
	if err != nil {
		return nil, err
	}
	var steps []*Step
	for len(pieces) > 0 && err == nil {
		step, n := &Step{}, 1
		steps = append(steps, step)
		switch pieces[0].kind {
		case importPiece:
			err = s.checkImports(step, pieces[0])
		case statementPiece:
			var retyped []string
			retyped, err = s.checkStatements(step, pieces[0], len(pieces) == 1, keepLast)
			if len(retyped) > 0 {
				step = &Step{}
				steps = append(steps, step)
				err = s.checkDeclarations(step, nil, retyped)
			}
		default:
			for n < len(pieces) && pieces[n].isDeclaration() {
				n++
			}
			err = s.checkDeclarations(step, pieces[:n], nil)
		}
		pieces = pieces[n:]
	}
	if err != nil {
		rollBack(steps)
		return nil, err
	}
	s.noteFunctionValues(steps)
	return steps, nil
}

// Settle records that the first done steps ran to their ends, and takes back what the others defined.
// If the device then reported a fault, the statements that define nothing are left out of Script.
func (s *Scope) Settle(steps []*Step, done int, faulted bool) {
	if faulted && done > 0 && steps[done-1].Last != nil {
		done--
	}
	rollBack(steps[done:])
	for i, step := range steps {
		step.failed = i >= done || faulted && len(step.undo) == 0
		s.steps = append(s.steps, step)
		s.noteMentions(step)
		step.undo = nil
	}
	for _, step := range steps[:done] {
		s.supersede(step)
		for _, old := range step.outdated {
			if v, ok := old.(*types.Var); ok {
				s.replaced = append(s.replaced, v)
			}
		}
	}
}

func rollBack(steps []*Step) {
	for _, step := range slices.Backward(steps) {
		for _, undo := range slices.Backward(step.undo) {
			undo()
		}
	}
}

// set changes a map in a way that the step can take back. The zero value removes the key.
func set[K, V comparable](step *Step, m map[K]V, key K, value V) {
	store := func(v V) {
		var zero V
		if m[key] = v; v == zero {
			delete(m, key)
		}
	}
	old := m[key]
	step.undo = append(step.undo, func() { store(old) })
	store(value)
}

func (s *Scope) bind(step *Step, key string, b *binding) {
	if _, variable := b.object.(*types.Var); variable {
		b.source, b.uses = nil, map[string]bool{}
		for _, name := range mentionedTypes(b.object.Type(), false) {
			b.uses[name.Name()] = isOurs(name)
		}
	}
	if old := s.objectOf(key); old != nil && old != b.object && !interchangeable(old, b.object) {
		step.outdated = append(step.outdated, old)
	}
	set(step, s.bindings, key, b)
	set(step, s.imports, key, "")
	for name := range b.uses {
		if s.users[name] == nil {
			s.users[name] = map[string]bool{}
		}
		s.users[name][key] = true
	}
}

// usersOf returns the keys whose current declarations mention name, sorted.
func (s *Scope) usersOf(name string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.users[name])), func(key string) bool {
		return s.bindings[key] == nil || !s.bindings[key].uses[name]
	})
}

// Adopt makes the package-level names of a script usable in entries.
func (s *Scope) Adopt(pkg *types.Package) {
	for _, name := range pkg.Scope().Names() {
		s.adopted[pkg.Scope().Lookup(name)] = true
		s.bind(&Step{}, name, &binding{object: pkg.Scope().Lookup(name)})
	}
}

// Variables returns the variables, sorted by name.
func (s *Scope) Variables() []*ssa.Global {
	var list []*ssa.Global
	for _, name := range slices.Sorted(maps.Keys(s.bindings)) {
		if v, ok := s.bindings[name].object.(*types.Var); ok && !s.bindings[name].automatic {
			list = append(list, s.global(v))
		}
	}
	return list
}

func (s *Scope) global(v *types.Var) *ssa.Global { return s.program.SSA.Package(v.Pkg()).Var(v.Name()) }

// Forget declares that every variable has lost its value, and returns their names. Those that
// functions use stay, as zeros; a use of any other is an error that says what happened.
func (s *Scope) Forget() []string {
	var names []string
	for _, name := range slices.Sorted(maps.Keys(s.bindings)) {
		b := s.bindings[name]
		if _, variable := b.object.(*types.Var); !variable {
			continue
		}
		if !b.automatic {
			names = append(names, name)
		}
		if len(s.usersOf(name)) == 0 {
			delete(s.bindings, name)
			s.lost[name] = b.object
		}
	}
	return names
}

// isOurs reports whether an entry or the script declared obj.
func isOurs(obj types.Object) bool { return obj.Pkg() != nil && obj.Pkg().Path() == "main" }
