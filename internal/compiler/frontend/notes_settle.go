package frontend

import (
	"go/types"
	"slices"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

// maxNoteDepth is how many pointers a note follows, to values that have no address on the device.
const maxNoteDepth = 3

// expandNotes has notes show what a pointer to a local or outer variable points to, in place of the
// pointer. The variable can then still be promoted, or be passed by value.
func (p *program) expandNotes(f *ir.Func) (changed bool) {
	if p.request.Statements == nil {
		return false
	}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if n, ok := v.Aux.(*note); ok {
			e, before := p.emitter(b), len(v.Args)
			v.Args = append(v.Args, e.showGlobals(n)...)
			changed = changed || len(v.Args) > before
			for i := 0; i < len(v.Args); i++ {
				changed = e.expandPointer(v, n, i) || changed
			}
		}
		return v
	})
	return changed
}

func (e emitter) expandPointer(v *ir.Value, n *note, i int) bool {
	part, pointer := n.parts[i], v.Args[i]
	base, _ := pointer.Base()
	outer, _ := outerAt(pointer)
	local := base.Var() != nil && base.Var().Space == ir.Local
	if part.isBox && outer != nil {
		part.pointee = outer.place.Type
	} else if part.isBox && local {
		part.pointee = e.boxes[base.Var()]
	}
	switch {
	case outer != nil && !outer.layout.plain && (part.pointee == nil || part.depth >= maxNoteDepth):
		v.Args[i], part.Operand = e.Int64(0), absent // it would have to travel as nested data
		return true
	case part.pointee == nil || outer == nil && !local || part.depth >= maxNoteDepth:
		return false
	}
	part.Target, v.Args[i] = &kernel.Parts{Type: part.pointee}, e.Bool(true)
	if outer != nil && outer.array != nil {
		part.Target.Type = types.NewSlice(outer.array) // its header is the start of one
	} else if outer != nil {
		v.Args[i] = e.present(outer)
	}
	source := e.memoryAt(pointer, part.Target.Type)
	header := func(i int, s scalar) *ir.Value {
		if outer != nil && outer.array != nil {
			s.offset = min(s.offset, 8)
		}
		return source(i, s)
	}
	v.Args = append(v.Args, e.show(n, part.Target, header, part.depth+1)...)
	return true
}

const absent = -1

// settleNotes gives the notes their last arguments. Where one would load, it takes the address,
// and the debugger reads that when it is asked.
func (p *program) settleNotes(f *ir.Func) {
	if p.request.Statements == nil {
		return
	}
	unavailable := map[*ir.Value]bool{}
	for v := range f.All() {
		n, ok := v.Aux.(*note)
		if !ok {
			continue
		}
		var args value
		n.DynamicTypes = p.dynamicTypes
		for i, part := range n.parts {
			arg := v.Args[i].Resolved()
			if arg.Op == ir.Load && arg.Pos == &p.notes.loadPos {
				arg, part.Displacement = arg.Args[0].Base()
				part.InMemory = true
			}
			if part.Operand == absent || p.staysOnHost(arg, unavailable) {
				part.Operand = absent
			} else if part.Operand = slices.Index(args, arg); part.Operand < 0 {
				part.Operand, args = len(args), append(args, arg)
			}
		}
		v.Args, v.Aux = args, nil
	}
	f.Rewrite(func(_ *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op == ir.Load && v.Pos == &p.notes.loadPos {
			return nil
		}
		return v
	})
}

// staysOnHost reports whether a value comes from something that the launch does not send.
func (p *program) staysOnHost(v *ir.Value, known map[*ir.Value]bool) bool {
	answer, ok := known[v]
	if !ok {
		known[v] = false // for a cycle of phis
		answer = v.Op == ir.Refused || v.Op == ir.Outer || v.Op == ir.Input && p.behindUnusedField(p.inputOf(v.Int)) ||
			(v.Op == ir.Phi || v.Op.IsPure()) &&
				slices.ContainsFunc(v.Args, func(a *ir.Value) bool { return p.staysOnHost(a, known) })
		known[v] = answer
	}
	return answer
}
