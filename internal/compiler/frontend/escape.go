package frontend

import (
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

// sendEscaped puts the escaping objects into device memory.
func (p *program) sendEscaped(f *ir.Func) bool {
	return p.replaceEscapes(f, emitter.deviceAddress)
}

// sendNested is sendEscaped for the objects that may lead to functions and interfaces.
func (p *program) sendNested(f *ir.Func) bool {
	return p.replaceEscapes(f, func(e emitter, o *object) *ir.Value {
		if o.layout.plain {
			return nil
		}
		return e.deviceAddress(o)
	})
}

func (e emitter) deviceAddress(o *object) *ir.Value {
	if o.closure == nil && o.array == nil {
		return e.variableInput(o).leaf(e, 0)
	}
	in := e.input(kernel.Input{Kind: kernel.Linked, Place: o.place})
	if in.object, in.Memory = o, anyClosure; o.array != nil {
		in.Memory = e.elementsOf(elemOf(o.place.Type))
	}
	return in.leaf(e, 0)
}
