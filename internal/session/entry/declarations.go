package entry

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// A batch works out which earlier declarations must be checked together with some new ones.
type batch struct {
	*Scope
	fresh   []*piece
	retyped []string // the keys whose users must follow, besides those of the fresh pieces

	// reopened holds the types that must be declared again to get a method: see addMethods.
	reopened map[string]bool
	// kept holds the types whose new declaration changes nothing, so that their values stay usable.
	kept map[string]*binding
	// stale holds the keys that cannot follow, with a note for the user.
	stale map[string]string
}

// checkDeclarations makes a step of new declarations and of those that depend on them or on the retyped names.
func (s *Scope) checkDeclarations(step *Step, fresh []*piece, retyped []string) error {
	b := &batch{
		Scope: s, fresh: fresh, retyped: retyped,
		reopened: map[string]bool{}, kept: map[string]*binding{}, stale: map[string]string{},
	}
	for {
		pieces, err := b.gather()
		if err != nil {
			return err
		}
		u := s.check(pieces...)
		again := b.reopen(u) || b.disturb(u) || b.keep(u) || b.abandon(u)
		if !again && len(u.errs) == 0 {
			b.commit(step, u)
			return nil
		}
		u.discard()
		if !again {
			return s.report(u)
		}
	}
}

// gather parses the fresh pieces, followed by all that depends on them.
func (b *batch) gather() ([]parsed, error) {
	var pieces []parsed
	defined := map[string]bool{}
	queue := slices.Sorted(maps.Keys(b.reopened))
	for _, source := range b.fresh {
		p, err := source.parse(b.program.Fset)
		if err != nil {
			return nil, err
		}
		if p.kind == typePiece && b.kept[firstOf(p.keys()).name] != nil {
			continue
		}
		p.fresh = true
		pieces = append(pieces, p)
		for _, k := range p.keys() {
			defined[k.name] = true
			for _, other := range b.synonyms(k) {
				defined[other] = true
			}
			queue = append(queue, b.usersOf(k.name)...)
		}
	}
	for _, name := range b.retyped {
		queue = append(queue, b.usersOf(name)...)
	}

	seen := map[string]bool{}
	for i := 0; i < len(queue); i++ {
		name := queue[i]
		source := b.bindings[name].source
		if source == nil || seen[name] || defined[name] || b.kept[name] != nil || b.stale[name] != "" {
			continue
		}
		if source.it != nil && source.it != b.objectOf(lastName) {
			b.stale[name] = name + " keeps the earlier definitions: it uses an earlier value of " + lastName
			continue
		}
		p, err := source.parse(b.program.Fset)
		if err != nil {
			return nil, err
		}
		pieces = append(pieces, p)
		for _, k := range p.keys() {
			if old := b.bindings[k.name]; defined[k.name] || old == nil || old.source != source {
				k.ident.Name = "_" // one constant of a group has been redefined since
				continue
			}
			seen[k.name] = true
			queue = append(queue, b.usersOf(k.name)...)
		}
	}
	return pieces, nil
}

// reopen finds the earlier types that cannot take their new methods as they are, and reports whether there are any.
func (b *batch) reopen(u *unit) (again bool) {
	taken := map[*ast.File]bool{}
	for _, p := range u.pieces {
		for _, k := range p.keys() {
			named := b.earlierType(u, k)
			switch {
			case named == nil:
			case interchangeable(methodOf(named, k.ident.Name), u.info.Defs[k.ident]) && !b.breaksConversion(u, k):
				taken[p.file] = true
			case b.bindings[k.receiver].source != nil && !b.reopened[k.receiver]:
				b.reopened[k.receiver], again = true, true
			}
		}
	}
	if again {
		clear(b.kept)
	}
	u.forgive(func(e types.Error) bool {
		p, ok := u.pieceAt(e)
		return ok && taken[p.file] && strings.HasPrefix(e.Msg, "cannot define new methods on non-local type")
	})
	return again
}

// disturb finds the keys whose meaning the new methods change, and reports whether any has users that are not gathered.
func (b *batch) disturb(u *unit) (again bool) {
	for _, g := range u.gains {
		for _, key := range g.disturbed() {
			if len(b.usersOf(key)) > 0 && !slices.Contains(b.retyped, key) {
				b.retyped, again = append(b.retyped, key), true
			}
		}
	}
	return again
}

// keep finds the types that would be declared just as they were, and reports whether there are any.
func (b *batch) keep(u *unit) (again bool) {
	faults := u.faults()
	for _, p := range u.pieces {
		if _, broken := faults[p.piece]; p.kind != typePiece || broken || len(p.keys()) == 0 {
			continue
		}
		k := p.keys()[0]
		old, next := b.objectOf(k.name), u.info.Defs[k.ident]
		if !sameType(old, next) || b.bindings[k.name].source == nil {
			continue
		}
		// The old type must be made of what the names mean now.
		if !slices.ContainsFunc(mentionedTypes(old.Type(), true), func(part *types.TypeName) bool {
			return isOurs(part) && (b.reopened[part.Name()] || b.objectOf(part.Name()) != part)
		}) {
			_, uses := b.record(u, p, nil)
			b.kept[k.name], again = &binding{object: old, source: p.piece, uses: uses}, true
		}
	}
	return again
}

func (u *unit) indexAt(pos token.Pos) (int, bool) {
	return slices.BinarySearchFunc(u.pieces, pos, func(p parsed, pos token.Pos) int {
		return max(0, int(p.file.FileStart-pos)) + min(0, int(p.file.FileEnd-pos))
	})
}

func (u *unit) pieceAt(e types.Error) (parsed, bool) {
	i, found := u.indexAt(e.Pos)
	if !found {
		return parsed{}, false
	}
	return u.pieces[i], true
}

// faults returns the first error of each piece that has one.
func (u *unit) faults() map[*piece]types.Error {
	faults := map[*piece]types.Error{}
	for _, e := range slices.Backward(u.errs) {
		if p, ok := u.pieceAt(e); ok && !strings.HasPrefix(e.Msg, "\t") {
			faults[p.piece] = e
		}
	}
	return faults
}

// abandon gives up on the earlier declarations that no longer compile, and reports whether there are any.
func (b *batch) abandon(u *unit) (again bool) {
	faults := u.faults()
	for _, p := range u.pieces {
		fault, broken := faults[p.piece]
		if !broken || p.fresh {
			continue
		}
		for _, k := range p.keys() {
			b.stale[k.name], again = fmt.Sprintf("%s keeps the earlier definitions: %v", k.name, fault), true
			if u.pkg.Scope().Lookup(k.receiver) != nil {
				b.stale[k.name] = fmt.Sprintf("method %s is left out: %v", k.name, fault)
			}
		}
	}
	return again
}

func (b *batch) commit(step *Step, u *unit) {
	for named, undo := range u.extended {
		step.Extended = append(step.Extended, named)
		step.undo = append(step.undo, undo)
	}
	// Building adds nodes to the syntax, so the identifiers are read first.
	uses := make([]map[string]bool, len(u.pieces))
	for i, p := range u.pieces {
		var v *version
		v, uses[i] = b.record(u, p, nil)
		v.describe(u, p)
		step.versions = append(step.versions, v)
	}
	step.initializers, step.gains = u.initializers(step.versions), u.gains
	pkg := b.program.Build(u.pkg, u.files(), u.info)
	if slices.ContainsFunc(step.versions, (*version).runs) {
		step.Calls = []*ssa.Function{pkg.Func("init")}
	}
	for _, v := range step.versions {
		v.code = b.codeOf(v, pkg)
	}

	value := func(fn types.Object) *ssa.Function { return b.program.SSA.FuncValue(fn.(*types.Func)) }
	var replacedTypes []types.Object
	for i, p := range u.pieces {
		for _, k := range p.keys() {
			if p.fresh && p.kind == funcPiece {
				step.functions = append(step.functions, k.name)
			}
			old, next := b.objectOf(k.name), u.info.Defs[k.ident]
			if named := b.earlierType(u, k); named != nil {
				old = methodOf(named, k.ident.Name) // perhaps declared through an alias, or by a script
			}
			if old != next && interchangeable(old, next) {
				step.Redefined = append(step.Redefined, Replacement{value(old), value(next)})
			}
			if _, ok := old.(*types.TypeName); ok {
				replacedTypes = append(replacedTypes, old)
			}
			for _, other := range b.synonyms(k) {
				set(step, b.bindings, other, nil)
			}
			b.bind(step, k.name, &binding{object: next, source: p.piece, uses: uses[i]})
		}
	}
	for name, kept := range b.kept {
		b.bind(step, name, kept)
	}
	for _, old := range replacedTypes {
		for _, name := range b.usersOf(old.Name()) {
			v, ok := b.objectOf(name).(*types.Var)
			listed := ok && !b.bindings[name].automatic
			if listed && slices.Contains(mentionedTypes(v.Type(), false), old.(*types.TypeName)) {
				b.stale[name] = fmt.Sprintf("variable %s keeps the earlier type %s", name, old.Name())
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(b.stale)) {
		step.Notes = append(step.Notes, b.stale[name])
	}
}

// codeOf returns the functions that hold a declaration's code.
func (s *Scope) codeOf(v *version, pkg *ssa.Package) (code []*ssa.Function) {
	if fn, ok := firstOf(v.defines).(*types.Func); ok {
		return []*ssa.Function{s.program.SSA.FuncValue(fn)}
	}
	code = append(code, pkg.Func("init"))
	for i := 1; v.isInit && pkg.Func(fmt.Sprint("init#", i)) != nil; i++ {
		code = append(code, pkg.Func(fmt.Sprint("init#", i)))
	}
	return code
}

func sameType(old, next types.Object) bool {
	a, ok1 := old.(*types.TypeName)
	b, ok2 := next.(*types.TypeName)
	return ok1 && ok2 && a.IsAlias() == b.IsAlias() && shape(a.Type()) == shape(b.Type())
}

func firstOf[T any](list []T) (first T) {
	if len(list) > 0 {
		first = list[0]
	}
	return first
}
