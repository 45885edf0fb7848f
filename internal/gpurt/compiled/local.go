package compiled

import (
	"fmt"
	"go/types"
	"runtime"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// Package reflect does not say in which function a type is declared. So among the types of one name and
// one layout the right one is guessed, and a kernel is refused where a wrong guess would show.

// innermost makes the guess. A type that is declared in a function is first met during a call from its scope.
func (h *Host) innermost(alike []*types.TypeName) *types.TypeName {
	if len(alike) == 0 {
		return nil
	}
	pcs := make([]uintptr, 128)
	frames := runtime.CallersFrames(pcs[:runtime.Callers(1, pcs)])
	for more := len(alike) > 1; more; {
		var f runtime.Frame
		f, more = frames.Next()
		for _, obj := range slices.Backward(alike) {
			from, to := h.program.Fset.Position(obj.Pos()), h.program.Fset.Position(obj.Parent().End())
			if from.Filename == f.File && from.Line <= f.Line && f.Line <= to.Line {
				return obj
			}
		}
	}
	return alike[0]
}

// assertsGuessed says why fn cannot be run if it asserts a type that may have been guessed, or returns nothing.
func (h *Host) assertsGuessed(fn *ssa.Function) (why string) {
	for instr := range instructions(fn) {
		assertion, ok := instr.(*ssa.TypeAssert)
		if !ok {
			continue
		}
		for _, named := range namedIn(assertion.AssertedType) {
			if other := h.lookalike(named); other != nil {
				return fmt.Sprintf("%v: a compiled program cannot tell type %s from the one at %v: rename one of them",
					h.program.Fset.Position(named.Obj().Pos()), other.Name(), h.program.Fset.Position(other.Pos()))
			}
		}
	}
	return ""
}

// lookalike returns another type of the same package that has t's name and is spelled as t is, or nil.
func (h *Host) lookalike(t *types.Named) *types.TypeName {
	if t.Obj().Pkg() == nil {
		return nil
	}
	s := h.sources[t.Obj().Pkg().Path()]
	if s == nil || s.pkg == nil {
		return nil
	}
	for _, other := range s.typesNamed(t.Obj().Name()) {
		if other.Pos() != t.Obj().Pos() && other.Type().Underlying().String() == t.Underlying().String() {
			return other
		}
	}
	return nil
}

// localInstance returns what a type that is declared in a generic function is in one of its instances, or nil.
// go/ssa makes that type anew for each, and shows it only in the instructions.
func (h *Host) localInstance(obj *types.TypeName, args []types.Type) types.Type {
	s := h.source(obj.Pkg().Path())
	declarations := s.functions()
	i := slices.IndexFunc(declarations, func(fn *ssa.Function) bool {
		return fn.TypeParams().Len() == len(args) && fn.Syntax() != nil && within(obj.Pos(), fn.Syntax())
	})
	if i < 0 {
		return nil
	}
	var used []types.Type
	for fn := range nested(h.instantiate(candidate{s, declarations[i], asFunction}, args)) {
		used = append(used, fn.Signature)
		for instr := range instructions(fn) {
			used = append(used, typesUsedBy(instr)...)
		}
	}
	for _, named := range namedIn(used...) {
		if named.Obj().Pos() == obj.Pos() {
			return named
		}
	}
	return nil
}

func typesUsedBy(instr ssa.Instruction) (used []types.Type) {
	if result, ok := instr.(ssa.Value); ok {
		used = append(used, result.Type())
	}
	for _, operand := range instr.Operands(nil) {
		if callee, ok := (*operand).(*ssa.Function); ok {
			used = append(used, callee.TypeArgs()...)
		}
		if *operand != nil {
			used = append(used, (*operand).Type())
		}
	}
	return used
}

// namedIn returns the named types that some types are spelled with, and that the local ones among those are.
func namedIn(work ...types.Type) (found []*types.Named) {
	for ; len(work) > 0; work = work[1:] {
		named, ok := types.Unalias(work[0]).(*types.Named)
		if ok && slices.Contains(found, named) {
			continue
		}
		if ok {
			found = append(found, named)
			if obj := named.Obj(); obj.Pkg() != nil && obj.Parent() != obj.Pkg().Scope() {
				work = append(work, named.Underlying())
			}
		}
		work = append(work, partsOf(work[0])...)
	}
	return found
}
