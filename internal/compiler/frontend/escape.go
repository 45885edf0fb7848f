package frontend

import (
	"go/types"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

// An outer object escapes where its address is needed at run time: for an index that is not
// constant, an atomic, a slice of it, or a call that stays one.

// replaceEscapes gives those uses of outer objects the address that locate returns, unless that is nil.
func (p *program) replaceEscapes(f *ir.Func, locate func(e emitter, o *object) *ir.Value) (changed bool) {
	replace := func(b *ir.Builder, v *ir.Value, i int) {
		if o, offset := outerAt(v.Args[i]); o != nil {
			if address := locate(p.emitter(b), o); address != nil {
				v.Args[i], changed = b.Offset(address, offset), true
			}
		}
	}
	for _, block := range f.Blocks {
		for _, phi := range block.Phis {
			for i, a := range phi.Args {
				if a.Type == ir.Ptr {
					f.Before(block.Preds[i], func(b *ir.Builder) { replace(b, phi, i) })
				}
			}
		}
	}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op != ir.Load && v.Op != ir.Offset && v.Op != ir.Project {
			for i := range v.Args {
				replace(b, v, i)
			}
		}
		return v
	})
	return changed
}

// sendEscaped puts the escaping objects that travel whole into device memory.
func (p *program) sendEscaped(f *ir.Func) bool {
	return p.replaceEscapes(f, func(e emitter, o *object) *ir.Value { return e.variableInput(o).leaf(e, 0) })
}

// mirrorEscaped has each thread build its own copy of the escaping objects that cannot travel whole.
func (p *program) mirrorEscaped(f *ir.Func) bool {
	var fresh []*object
	changed := p.replaceEscapes(f, func(e emitter, o *object) *ir.Value {
		if o.layout.plain {
			return nil
		}
		if p.mirrors[o] == nil {
			mirror := e.local(o.String(), o.layout.size, o.layout.align).Var()
			mirror.Pinned = true
			p.mirrors[o], p.mirrored[mirror], fresh = mirror, o, append(fresh, o)
		}
		if o.array != nil {
			return e.Address(p.mirrors[o])
		}
		return e.Choose(e.present(o), e.Address(p.mirrors[o]), e.Const(ir.Ptr, 0))
	})
	if len(fresh) > 0 {
		entry := p.funcs[0]
		body, e := entry.Blocks[0], p.emitter(entry.At(entry.NewBlock()))
		last := len(entry.Blocks) - 1
		entry.Blocks[0], entry.Blocks[last] = entry.Blocks[last], body
		for _, o := range fresh {
			e.fillMirror(e.Address(p.mirrors[o]), o)
		}
		e.Jump(body)
	}
	return changed
}

// fillMirror emits its stores without a position, which tells them from the user's.
func (e emitter) fillMirror(to *ir.Value, o *object) {
	if len(e.inputs) > maxInputs {
		refuse(e.start, "%s has too many slices and pointers for a launch to pass", o)
	}
	part := func(offset int64) {
		if sub, _ := e.part(o, offset); sub != nil {
			e.fillMirror(e.Offset(to, offset), sub)
		}
	}
	array, isArray := o.place.Type.Underlying().(*types.Array)
	switch t := o.place.Type; {
	case o.array != nil:
		e.Emit(ir.Store, ir.Void, to, e.sliceInput(o, kernel.Array, o.array, 0))
		e.Emit(ir.Store, ir.Void, e.Offset(to, 8), e.sliceInput(o, kernel.Array, o.array, 8))
	case o.layout.plain || !isArray && o.layout.fields == nil:
		e.store(to, t, e.view(e.outer(o), t))
	case isArray:
		for i := range array.Len() {
			part(i * e.layouts.of(array.Elem()).size)
		}
	default:
		if o.closure != nil {
			e.Emit(ir.Store, ir.Void, to, e.Int64(e.number(o.closure)))
		}
		for _, f := range o.layout.fields {
			if f.size > 0 {
				part(f.offset)
			}
		}
	}
}
