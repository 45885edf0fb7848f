package statements

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// A Func relates one function's instructions to its source.
type Func struct {
	// Variables has the parameters, the captured variables and the locals, as they were declared.
	Variables []*Variable
	// Before has what happens in the source just ahead of each instruction.
	Before map[ssa.Instruction][]Event
}

// A Variable lives at an Address, or has one Value for all its life, or else changes with each Event that names it.
type Variable struct {
	Name           string
	Type           types.Type
	Address, Value ssa.Value
	Changes        bool // it then starts with its Value, if it has one

	pos    token.Pos
	object *types.Var // nil if it is in scope throughout
	// Where a local is declared.
	statement token.Pos
	block     *ssa.BasicBlock
}

// An Event is the start of a statement, or else an assignment.
type Event struct {
	Statement token.Pos
	Resumes   bool // the statement has started in another block
	Variable  *Variable
	Value     ssa.Value
}

// VisibleAt reports whether v is in scope at a statement in a block. In the head of its own loop
// it is, once it has had its first value.
func (v *Variable) VisibleAt(statement token.Pos, b *ssa.BasicBlock) bool {
	if v.object == nil {
		return true
	}
	if statement == v.statement {
		return (v.Changes || v.Address != nil) && v.block != b && v.block.Dominates(b) &&
			v.object.Parent().Pos() == statement
	}
	_, found := v.object.Parent().LookupParent(v.Name, statement)
	return found == v.object && v.object.Parent().Contains(statement)
}

type analysis struct {
	*Func
	fn       *ssa.Function
	spans    []span
	assigned map[*ast.Ident]bool
	byPos    map[token.Pos]*Variable
}

// Of returns what is known of a function that has source.
func (t *Table) Of(fn *ssa.Function) *Func {
	t.mu.Lock()
	taken := t.refs[fn]
	t.mu.Unlock()
	// A function that go/ssa has built since still has its references.
	refs := func(instr ssa.Instruction) []*ssa.DebugRef {
		if ref, ok := instr.(*ssa.DebugRef); ok {
			return []*ssa.DebugRef{ref}
		}
		return taken[instr]
	}
	a := &analysis{
		Func: &Func{Before: map[ssa.Instruction][]Event{}}, fn: fn,
		spans: spansOf(fn.Syntax(), false), assigned: assignedIn(fn.Syntax()), byPos: map[token.Pos]*Variable{},
	}
	a.findVariables(refs)
	last := map[*ssa.BasicBlock]token.Pos{}
	for range 2 { // the first round finds out with which statement each block ends
		for _, b := range fn.DomPreorder() {
			last[b] = a.findEvents(b, continued(b, last), refs)
		}
	}
	return a.Func
}

// continued returns the statement that is in progress on every way into a block, if there is one.
func continued(b *ssa.BasicBlock, last map[*ssa.BasicBlock]token.Pos) token.Pos {
	if len(b.Preds) == 0 || slices.ContainsFunc(b.Preds,
		func(p *ssa.BasicBlock) bool { return last[p] != last[b.Preds[0]] }) {
		return token.NoPos
	}
	return last[b.Preds[0]]
}

func assignedIn(root ast.Node) map[*ast.Ident]bool {
	assigned := map[*ast.Ident]bool{}
	add := func(targets ...ast.Expr) {
		for _, target := range targets {
			if id, ok := ast.Unparen(target).(*ast.Ident); ok {
				assigned[id] = true
			}
		}
	}
	for n := range ast.Preorder(root) {
		switch n := n.(type) {
		case *ast.AssignStmt:
			add(n.Lhs...)
		case *ast.IncDecStmt:
			add(n.X)
		case *ast.RangeStmt:
			add(n.Key, n.Value)
		case *ast.ValueSpec:
			for _, name := range n.Names {
				add(name)
			}
		}
	}
	return assigned
}

func (a *analysis) declare(v *Variable) {
	if v.Name != "_" && token.IsIdentifier(v.Name) {
		a.byPos[v.pos], a.Variables = v, append(a.Variables, v)
	}
}

func (a *analysis) findVariables(refs func(ssa.Instruction) []*ssa.DebugRef) {
	for _, free := range a.fn.FreeVars {
		if pointer, ok := free.Type().(*types.Pointer); ok {
			a.declare(&Variable{Name: free.Name(), Type: pointer.Elem(), Address: free, pos: free.Pos()})
		}
	}
	for _, p := range a.fn.Params {
		if p.Object().Name() != "" { // go/ssa makes up a name for the others
			a.declare(&Variable{Name: p.Name(), Type: p.Type(), Value: p, pos: p.Pos()})
		}
	}
	for result := range a.fn.Signature.Results().Variables() {
		a.declare(&Variable{Name: result.Name(), Type: result.Type(), Changes: true, pos: result.Pos()})
	}
	var allocs []*ssa.Alloc
	for _, b := range a.fn.Blocks {
		for _, instr := range b.Instrs {
			for _, ref := range refs(instr) {
				a.mention(ref, b)
			}
			if alloc, ok := instr.(*ssa.Alloc); ok {
				allocs = append(allocs, alloc)
			}
		}
	}
	for _, alloc := range allocs {
		if v := a.byPos[alloc.Pos()]; v != nil && v.Address == nil && alloc.Comment == v.Name {
			v.Address, v.Value, v.Changes, v.Type = alloc, nil, false, alloc.Type().Underlying().(*types.Pointer).Elem()
		}
	}
	slices.SortStableFunc(a.Variables, func(v, w *Variable) int { return cmp.Compare(v.pos, w.pos) })
}

// local returns the variable of a function that a reference names, or nil.
func local(ref *ssa.DebugRef) *types.Var {
	object, ok := ref.Object().(*types.Var)
	if !ok || object.IsField() || object.Parent() == nil || object.Parent() == object.Pkg().Scope() {
		return nil
	}
	return object
}

func (a *analysis) mention(ref *ssa.DebugRef, b *ssa.BasicBlock) {
	object := local(ref)
	if object == nil {
		return
	}
	v := a.byPos[object.Pos()]
	// The clauses of a type switch each declare a variable, all at one place.
	if v == nil || v.object != nil && v.object != object {
		a.declare(&Variable{
			Name: object.Name(), Type: ref.X.Type(), Value: ref.X, pos: object.Pos(),
			object: object, statement: a.statementAt(object.Pos()), block: b,
		})
		v = a.byPos[object.Pos()]
	}
	if id, _ := ref.Expr.(*ast.Ident); a.assigned[id] && id.Pos() != v.pos && v.Address == nil {
		if v.Changes = true; v.object != nil {
			v.Value = nil
		}
	}
}

// findEvents fills in a block that begins within a statement, or none, and returns the one in which it ends.
func (a *analysis) findEvents(
	b *ssa.BasicBlock, current token.Pos, refs func(ssa.Instruction) []*ssa.DebugRef,
) token.Pos {
	var events []Event
	if current.IsValid() && len(b.Preds) > 1 {
		events = []Event{{Statement: current, Resumes: true}}
	}
	for _, instr := range b.Instrs {
		if _, isPhi := instr.(*ssa.Phi); isPhi {
			continue
		}
		reach := func(pos token.Pos) {
			if s := a.statementAt(pos); s.IsValid() && s != current {
				current, events = s, append(events, Event{Statement: s})
			}
		}
		for _, ref := range refs(instr) {
			reach(ref.Pos())
			id, _ := ref.Expr.(*ast.Ident)
			if object := local(ref); object != nil && a.assigned[id] && !ref.IsAddr {
				if v := a.byPos[object.Pos()]; v != nil && v.Changes {
					events = append(events, Event{Variable: v, Value: ref.X})
				}
			}
		}
		reach(instr.Pos())
		a.Before[instr], events = events, nil
	}
	return current
}

func (a *analysis) statementAt(pos token.Pos) token.Pos {
	i, found := slices.BinarySearchFunc(a.spans, pos,
		func(s span, pos token.Pos) int { return cmp.Compare(s.start, pos) })
	if !found {
		i--
	}
	if i < 0 || pos >= a.spans[i].end {
		return token.NoPos
	}
	return a.spans[i].start
}
