// Package order puts a function's instructions in the order in which compiled Go runs them.
//
// The spec leaves open whether a statement reads a variable before or after it makes a call, as in
//
//	return v, json.Unmarshal(data, &v)
//	t.nodes[i].left = t.add()
//
// go/ssa reads from left to right. The Go compiler makes the calls first, and programs have come to
// depend on that. This package moves the reads to where the compiler has them.
package order

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"sort"

	"golang.org/x/tools/go/ssa"
)

// A Schedule holds the instructions of each block, by its index, in the order in which they run.
type Schedule [][]ssa.Instruction

// Of returns the schedule of fn.
func Of(fn *ssa.Function) Schedule {
	s, all := make(Schedule, len(fn.Blocks)), statementsOf(fn.Syntax())
	for i, b := range fn.Blocks {
		s[i] = all.reorder(b.Instrs)
	}
	return s
}

// statements lists, by position, the pieces of a function that are each evaluated as a whole.
type statements []ast.Node

func statementsOf(syntax ast.Node) statements {
	if syntax == nil {
		return nil
	}
	var all statements
	ast.Inspect(syntax, func(n ast.Node) bool {
		switch n.(type) {
		case *ast.AssignStmt, *ast.ReturnStmt, *ast.SendStmt, *ast.IncDecStmt, *ast.ValueSpec, ast.Expr:
			if n != syntax {
				all = append(all, n)
				return false
			}
		}
		return true
	})
	return all
}

// at returns the statement that holds pos, or nil.
func (all statements) at(pos token.Pos) ast.Node {
	i := sort.Search(len(all), func(i int) bool { return all[i].End() > pos })
	if i == len(all) || pos < all[i].Pos() {
		return nil
	}
	return all[i]
}

func (all statements) reorder(instrs []ssa.Instruction) []ssa.Instruction {
	lastCall := map[ast.Node]int{}
	for i, instr := range instrs {
		if s := all.at(instr.Pos()); s != nil && isCallLike(instr) {
			lastCall[s] = i
		}
	}
	if len(lastCall) == 0 {
		return instrs
	}
	q := queue{held: map[ssa.Instruction]bool{}, elements: map[ssa.Value][]ssa.Instruction{}}
	until := -1
	for i, instr := range instrs {
		if last := lastCall[all.at(instr.Pos())]; last > i && isRead(instr) && !copiedEarly(instr) {
			until = last
			q.hold(instr)
			continue
		}
		q.add(instr)
		if i == until {
			q.releaseAll()
		}
	}
	return q.out
}

// A queue puts out instructions, holding some back together with what depends on them.
type queue struct {
	out, waiting []ssa.Instruction
	held         map[ssa.Instruction]bool
	elements     map[ssa.Value][]ssa.Instruction // the held stores into each literal
}

func (q *queue) hold(instr ssa.Instruction) {
	q.held[instr], q.waiting = true, append(q.waiting, instr)
}

func (q *queue) add(instr ssa.Instruction) {
	if len(q.waiting) == 0 {
		q.out = append(q.out, instr)
		return
	}
	depends := slices.ContainsFunc(instr.Operands(nil), func(v *ssa.Value) bool {
		def, _ := (*v).(ssa.Instruction)
		return q.held[def] || q.elements[*v] != nil
	})
	switch instr := instr.(type) {
	case *ssa.Store:
		literal := literalOf(instr.Addr)
		if literal == nil {
			q.releaseAll()
		} else if completesBoxed(literal, instr) {
			q.releaseElements(literal)
		} else if depends {
			q.hold(instr)
			q.elements[literal] = append(q.elements[literal], instr)
			return
		}
	case *ssa.Slice:
		if depends && q.elements[instr.X] != nil && literalOf(instr.X) != nil {
			q.hold(instr)
			return
		}
	case *ssa.UnOp, *ssa.BinOp, *ssa.FieldAddr, *ssa.IndexAddr, *ssa.Field, *ssa.Index, *ssa.Lookup,
		*ssa.Convert, *ssa.ChangeType, *ssa.ChangeInterface, *ssa.MakeInterface:
		if depends && isUsed(instr) && !isCallLike(instr) && !copiedEarly(instr) {
			q.hold(instr)
			return
		}
	}
	q.release(instr)
}

// release puts out instr after all that it needs.
func (q *queue) release(instr ssa.Instruction) {
	delete(q.held, instr)
	for _, v := range instr.Operands(nil) {
		if def, _ := (*v).(ssa.Instruction); q.held[def] {
			q.release(def)
		}
		if !isElementAddress(instr) {
			q.releaseElements(*v)
		}
	}
	q.out = append(q.out, instr)
}

func (q *queue) releaseElements(literal ssa.Value) {
	stores := q.elements[literal]
	delete(q.elements, literal)
	for _, store := range stores {
		if q.held[store] {
			q.release(store)
		}
	}
}

func (q *queue) releaseAll() {
	for _, instr := range q.waiting {
		if q.held[instr] {
			q.out = append(q.out, instr)
		}
	}
	q.waiting, q.held, q.elements = nil, map[ssa.Instruction]bool{}, map[ssa.Value][]ssa.Instruction{}
}

// literalOf returns the composite literal or the variadic arguments that address points into, or nil.
func literalOf(address ssa.Value) *ssa.Alloc {
	switch v := address.(type) {
	case *ssa.FieldAddr:
		return literalOf(v.X)
	case *ssa.IndexAddr:
		return literalOf(v.X)
	case *ssa.Alloc:
		if v.Comment == "complit" || v.Comment == "slicelit" || v.Comment == "varargs" {
			return v
		}
	}
	return nil
}

func isElementAddress(instr ssa.Instruction) bool {
	return is[*ssa.FieldAddr](instr) || is[*ssa.IndexAddr](instr)
}

// completesBoxed reports whether store is the last into a literal &T{...} that goes into an interface.
// The compiler evaluates that among the calls.
func completesBoxed(literal *ssa.Alloc, store *ssa.Store) bool {
	users := *literal.Referrers()
	n := len(users)
	if n < 2 || !is[*ssa.MakeInterface](users[n-1]) {
		return false
	}
	lastElement, _ := users[n-2].(ssa.Value)
	return lastElement == store.Addr
}

func isCallLike(instr ssa.Instruction) bool {
	receive, ok := instr.(*ssa.UnOp)
	return is[*ssa.Call](instr) || ok && receive.Op == token.ARROW
}

func isRead(instr ssa.Instruction) bool {
	switch instr := instr.(type) {
	case *ssa.UnOp:
		return instr.Op == token.MUL && isUsed(instr)
	case *ssa.Lookup:
		return !instr.CommaOk
	case *ssa.Convert:
		return readsSlice(instr)
	}
	return false
}

// readsSlice reports whether v is string(x) for a slice x. The compiler looks up such a key among the calls.
func readsSlice(v ssa.Value) bool {
	conversion, ok := v.(*ssa.Convert)
	if ok {
		_, ok = conversion.X.Type().Underlying().(*types.Slice)
	}
	return ok
}

// copiedEarly reports whether the compiler evaluates instr among the calls, into a temporary.
func copiedEarly(instr ssa.Instruction) bool {
	v := instr.(ssa.Value)
	if load, ok := v.(*ssa.UnOp); ok && load.Op == token.MUL && literalOf(load.X) == nil {
		return false
	}
	if lookup, ok := v.(*ssa.Lookup); ok && readsSlice(lookup.Index) {
		return true
	}
	boxed := slices.ContainsFunc(*v.Referrers(), is[*ssa.MakeInterface])
	switch t := v.Type().Underlying().(type) {
	case *types.Slice:
		return is[*ssa.Convert](instr)
	case *types.Struct, *types.Array:
		return boxed
	case *types.Basic:
		isByte := t.Kind() == types.Int8 || t.Kind() == types.Uint8
		return boxed && (isByte || t.Info()&(types.IsBoolean|types.IsComplex) != 0)
	}
	return false
}

// isUsed is false for an instruction that is there only to panic, such as the load in &*p.
func isUsed(instr ssa.Instruction) bool { return len(*instr.(ssa.Value).Referrers()) > 0 }

func is[T ssa.Instruction](instr ssa.Instruction) bool {
	_, ok := instr.(T)
	return ok
}

// OnlyForLength reports whether a load is the *p of "for i := range *p", which Go does not
// evaluate unless p comes from a call or a channel.
func OnlyForLength(load *ssa.UnOp) bool {
	b := load.Block()
	if _, ok := load.Type().Underlying().(*types.Array); !ok {
		return false
	}
	entersLoop := len(b.Succs) == 1 && b.Succs[0].Comment == "rangeindex.loop"
	if !entersLoop || len(*load.Referrers()) > 0 || b.Instrs[len(b.Instrs)-2] != load {
		return false
	}
	switch p := load.X.(type) {
	case *ssa.Call:
		return p.Pos() < load.Pos()
	case *ssa.UnOp:
		return p.Op != token.ARROW || p.Pos() < load.Pos()
	}
	return true
}
