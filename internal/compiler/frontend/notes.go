package frontend

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/kernel"
	"github.com/gpurepl/gpurepl/internal/script/statements"
)

// For a debugger, each statement starts with an ir.Note whose arguments are the variables in scope.
// A note must not change what the kernel computes, what the checkers see or what a launch sends. So it
// holds no address that would keep a variable in memory, reads no memory itself, and does without
// whatever only it would use. notes_settle.go sees to that.

// notes is the part of a program that only a debugger needs.
type notes struct {
	list    []*kernel.Note
	sources map[*ssa.Function]*statements.Func
	// loadPos marks the loads that only a note wants.
	loadPos ir.Pos
}

// A note is the Aux of an ir.Note.
type note struct {
	*kernel.Note
	parts   []notePart // one for each argument
	globals map[*ssa.Global]bool
}

func (*note) String() string { return "note" }

type notePart struct {
	*kernel.Part
	pointee types.Type // if it is a pointer
	isBox   bool       // of an interface
	depth   int        // how many pointers lead to it
}

// frameNotes is the part of a frame that only a debugger needs.
type frameNotes struct {
	source    *statements.Func
	changing  map[*statements.Variable]value // the address of each scalar's copy
	statement map[*ssa.BasicBlock]token.Pos  // the one in progress
	called    bool                           // the last instruction may have run other statements
}

// startNotes gives the variables that change their copies, which Promote turns into values.
func (f *frame) startNotes() {
	if f.request.Statements == nil || f.hidden || !isUsers(packageOf(f.fn)) {
		return
	}
	if f.notes.sources[f.fn] == nil {
		if f.notes.sources == nil {
			f.notes.sources = map[*ssa.Function]*statements.Func{}
		}
		f.notes.sources[f.fn] = f.request.Statements.Of(f.fn)
	}
	f.noted = &frameNotes{
		source: f.notes.sources[f.fn], changing: map[*statements.Variable]value{}, statement: map[*ssa.BasicBlock]token.Pos{},
	}
	for _, v := range f.noted.source.Variables {
		if !v.Changes {
			continue
		}
		initial := f.zeros(f.layouts.of(v.Type).scalars)
		if v.Value != nil {
			initial = f.value(v.Value)
		}
		f.noted.changing[v] = each(initial, func(*ir.Value) *ir.Value { return f.local("a copy of "+v.Name, 8, 8) })
		f.noteAssignment(v, initial)
	}
}

func (f *frame) noteAssignment(v *statements.Variable, to value) {
	for i, s := range f.layouts.of(v.Type).scalars {
		if i < len(to) && (f.shows(v.Type, s) || s.slot != 0) {
			f.Emit(ir.Store, ir.Void, f.noted.changing[v][i], to[i])
		}
	}
}

// noteBefore emits what happens in the source ahead of an instruction.
func (f *frame) noteBefore(instr ssa.Instruction) {
	n, b := f.noted, instr.Block()
	if n == nil {
		return
	}
	for outer := b; !n.statement[b].IsValid() && outer != nil; outer = outer.Idom() {
		n.statement[b] = n.statement[outer]
	}
	if n.called && n.statement[b].IsValid() {
		f.note(b, true)
	}
	for _, event := range n.source.Before[instr] {
		if event.Variable == nil {
			n.statement[b] = event.Statement
			f.note(b, event.Resumes)
		} else if f.translated(event.Value, b) {
			f.noteAssignment(event.Variable, f.value(event.Value))
		}
	}
	call, isCall := instr.(*ssa.Call)
	n.called = isCall && mayRunStatements(call.Common())
}

func mayRunStatements(call *ssa.CallCommon) bool {
	if _, builtin := call.Value.(*ssa.Builtin); builtin {
		return false
	}
	callee := call.StaticCallee()
	return callee == nil || isUsers(packageOf(callee)) ||
		slices.ContainsFunc(call.Args, func(v ssa.Value) bool { return isFunction(v.Type()) })
}

// translated reports whether a value can be used in a block, at the point that the translation has reached.
func (f *frame) translated(v ssa.Value, b *ssa.BasicBlock) bool {
	instr, isInstr := v.(ssa.Instruction)
	if isFunction(v.Type()) {
		return false // no note shows one
	}
	return !isInstr || f.values[v] != nil && instr.Block().Dominates(b)
}

func (f *frame) note(b *ssa.BasicBlock, resumes bool) {
	statement := f.noted.statement[b]
	n := &note{globals: map[*ssa.Global]bool{}, Note: &kernel.Note{
		Calls: f.calls(statement), Resumes: resumes, Statement: statement, Package: packageObject(f.fn),
	}}
	var args value
	for _, v := range f.noted.source.Variables {
		if !v.VisibleAt(statement, b) {
			continue
		}
		shown := &kernel.Noted{Name: v.Name, Parts: kernel.Parts{Type: v.Type}}
		args = append(args, f.show(n, &shown.Parts, f.sourceOf(v, b), 0)...)
		n.Variables = append(n.Variables, shown)
	}
	f.EmitAux(ir.Note, ir.Void, int64(len(f.notes.list)), n, args...)
	f.notes.list = append(f.notes.list, n.Note)
}

func packageObject(fn *ssa.Function) *types.Package {
	for fn.Parent() != nil {
		fn = fn.Parent()
	}
	if fn.Pkg != nil {
		return fn.Pkg.Pkg
	}
	return fn.Object().Pkg()
}

func (f *frame) calls(statement token.Pos) []kernel.Frame {
	f = f.loopOwner()
	calls := []kernel.Frame{{Func: displayName(f.fn), Pos: f.fn.Prog.Fset.Position(statement)}}
	for f.caller != nil {
		site, shown := f.callSite, f.caller.noted != nil
		if f = f.caller.loopOwner(); shown && site != nil {
			calls = append(calls, kernel.Frame{Func: displayName(f.fn), Pos: site.Position})
		}
	}
	return calls
}

// loopOwner returns f, unless that is the body of a range over a function: to a user, part of the function around it.
func (f *frame) loopOwner() *frame {
	if _, isBody := f.fn.Syntax().(*ast.RangeStmt); isBody {
		for outer := f.caller; outer != nil; outer = outer.caller {
			if outer.fn == f.fn.Parent() {
				return outer.loopOwner()
			}
		}
	}
	return f
}

// A scalarSource gives scalar number i of a value, or for a large one its address. It may give nil.
type scalarSource func(i int, s scalar) *ir.Value

func (f *frame) sourceOf(v *statements.Variable, b *ssa.BasicBlock) scalarSource {
	switch {
	case v.Changes:
		return func(i int, s scalar) *ir.Value { return f.Emit(ir.Load, s.typ, f.noted.changing[v][i]) }
	case v.Address != nil && f.translated(v.Address, b):
		return f.memoryAt(f.scalar(v.Address), v.Type)
	case v.Value != nil && f.translated(v.Value, b):
		return func(i int, _ scalar) *ir.Value { return f.value(v.Value)[i] }
	}
	return func(int, scalar) *ir.Value { return nil }
}

func (e emitter) memoryAt(p *ir.Value, t types.Type) scalarSource {
	return func(_ int, s scalar) *ir.Value {
		if e.layouts.of(t).large {
			return p
		}
		before := e.Pos
		defer func() { e.Pos = before }()
		e.Pos = &e.notes.loadPos
		return e.loadScalar(p, s)
	}
}

// show describes a value, and returns the arguments that its note needs for that.
func (e emitter) show(n *note, shown *kernel.Parts, source scalarSource, depth int) (args value) {
	l := e.layouts.of(shown.Type)
	for i, s := range l.scalars {
		if !e.shows(shown.Type, s) {
			continue
		}
		arg := source(i, s)
		if arg == nil {
			continue
		}
		part := notePart{Part: &kernel.Part{Offset: s.offset, Size: ir.StoredSize(s.typ, s.width)}, depth: depth}
		if l.large {
			part.Size, part.InMemory = l.size, true
		} else if pointer, ok := e.leafAt(shown.Type, s.offset).(*types.Pointer); ok {
			part.pointee = pointer.Elem()
		} else {
			part.isBox = s.of == anyType && s.typ == ir.Ptr
		}
		shown.List, n.parts, args = append(shown.List, part.Part), append(n.parts, part), append(args, arg)
		if part.isBox {
			args = append(args, e.showSlots(n, part, l.scalars, i-boxPart, source)...)
		}
	}
	return args
}

// showSlots describes what the slots may hold of the interface that starts at scalar number first.
func (e emitter) showSlots(n *note, box notePart, scalars []scalar, first int, source scalarSource) (args value) {
	if box.depth >= maxNoteDepth {
		return nil
	}
	for _, t := range e.slotPlan.types {
		held, slots := &kernel.Parts{Type: t}, e.slotsFor(e.layouts.of(t))
		fromSlot := func(i int, _ scalar) *ir.Value {
			if slots[i] < 0 {
				return nil
			}
			return source(first+slots[i], scalars[first+slots[i]])
		}
		box.Held, args = append(box.Held, held), append(args, e.show(n, held, fromSlot, box.depth+1)...)
	}
	return args
}

// shows leaves out functions, which the translation must be free to resolve, and maps and channels.
func (e emitter) shows(t types.Type, s scalar) bool {
	if e.layouts.of(t).large {
		return true
	}
	switch e.leafAt(t, s.offset).(type) {
	case *types.Basic, *types.Pointer, *types.Slice, *types.Interface:
		return s.slot == 0
	}
	return false
}

// leafAt returns the underlying type of the field or element, itself no struct or array, that holds an offset.
func (e emitter) leafAt(t types.Type, offset int64) types.Type {
	if array, ok := t.Underlying().(*types.Array); ok {
		return e.leafAt(array.Elem(), offset%e.layouts.of(array.Elem()).size)
	}
	for _, f := range e.layouts.of(t).fields {
		if f.offset <= offset && offset < f.offset+f.size {
			return e.leafAt(f.typ, offset-f.offset)
		}
	}
	return t.Underlying()
}

// showGlobals adds the package-level variables that the kernel uses and the note lacks.
func (e emitter) showGlobals(n *note) (args value) {
	byName := func(a, b *ssa.Global) int { return strings.Compare(a.String(), b.String()) }
	for _, g := range slices.SortedFunc(maps.Keys(e.globals), byName) {
		if !n.globals[g] && isUsers(g.Pkg.Pkg.Path()) {
			n.globals[g] = true
			shown := &kernel.Noted{Name: g.Name(), Global: g, Parts: kernel.Parts{Type: elemOf(g.Type())}}
			args = append(args, e.show(n, &shown.Parts, e.memoryAt(e.global(g), shown.Type), 0)...)
			n.Variables = append(n.Variables, shown)
		}
	}
	return args
}
