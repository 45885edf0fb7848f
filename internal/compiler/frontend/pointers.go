package frontend

import (
	"go/types"
	"slices"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

// dropWriteBacks removes the stores that put a pointer, a slice, a string or an interface of the host's back
// where it was, as in ps[i] = ps[i].moved(). They change nothing, since no kernel can have changed it between.
func (p *program) dropWriteBacks(pointers *pointsTo) {
	for _, f := range p.funcs {
		f.Rewrite(func(_ *ir.Builder, v *ir.Value) *ir.Value {
			if v.Op != ir.Store || v.Aux == nil || !pointers.onlyOnHost(v.Args[0]) {
				return v
			}
			// The host's interfaces have no slots. If the value has changed, its tag is refused.
			stored := v.Args[1]
			if v.Aux == slotWords || stored.Op == ir.Load && pointers.sameAddress(v.Args[0], stored.Args[0]) {
				return nil
			}
			return v
		})
	}
}

func (a *pointsTo) onlyOnHost(pointer *ir.Value) bool {
	targets := a.targets(pointer)
	return len(targets) > 0 && !slices.ContainsFunc(targets, func(t target) bool { return !t.onHost() })
}

// sameAddress also knows that a pointer of the host's is the same each time that it is loaded.
func (a *pointsTo) sameAddress(p, q *ir.Value) bool {
	p, pOffset := p.Base()
	q, qOffset := q.Base()
	if pOffset != qOffset || p.Op != q.Op || p.Int != q.Int {
		return false
	}
	alike := p.Op == ir.Index && p.Args[1] == q.Args[1] || p.Op == ir.Load && a.onlyOnHost(p.Args[0])
	return p == q || alike && a.sameAddress(p.Args[0], q.Args[0])
}

// markWrites finds the inputs that the kernel may write, and refuses what it must not assign.
func (p *program) markWrites(pointers *pointsTo) {
	for _, f := range p.funcs {
		for v := range f.All() {
			written := v.Args
			switch callee, _ := v.Aux.(*ir.Func); {
			case v.Op == ir.Store, v.Op == ir.Atomic && v.AtomicKind() != ir.AtomicLoad:
				written = v.Args[:1]
			case v.Op != ir.Asm && (callee == nil || callee.Blocks != nil):
				continue
			}
			for _, pointer := range written {
				if pointer.Type == ir.Ptr {
					for _, target := range pointers.targets(pointer) {
						p.markWrite(v, target)
					}
				}
			}
		}
	}
}

func (p *program) markWrite(v *ir.Value, t target) {
	const instead = "write to an element of a slice, or use an atomic such as gpu.AtomicAdd"
	in := t.input
	switch {
	case !t.onHost():
		return
	case v.Op == ir.Store && v.Aux != nil && p.holdsLinks(t):
		refuse(v.Pos, "a kernel cannot change a %s in %s, which belongs to the host: "+
			"only booleans and numbers come back, so link by index, or keep a length beside the slice",
			kindName(v.Aux.(types.Type)), describe(t))
	case v.Op == ir.Store && in != nil && in.object != nil && in.object.variable && in.Kind == kernel.Variable:
		refuse(v.Pos, "a kernel cannot assign to the outer variable %s, which all its threads share: %s",
			in.object, instead)
	case in != nil && in.Kind != kernel.Linked:
		in.Written = true
		p.copyIfViewed(in)
	}
	if t.memory() != anyBox && t.memory() != anyClosure {
		t.memory().Written = true
	}
}

func describe(t target) string {
	switch {
	case t.input != nil:
		return t.input.Place.Name
	case t.nested.Type != nil:
		return "a " + typeName(t.nested.Type)
	}
	return "nested data"
}

func kindName(t types.Type) string {
	switch t.(type) {
	case *types.Pointer:
		return "pointer"
	case *types.Signature:
		return "function value"
	case *types.Interface:
		return "value of an interface type"
	}
	return typeName(t)
}

// copyIfViewed starts over if a written input is part of a value that was taken not to change.
func (p *program) copyIfViewed(in *input) {
	for place := in.Place; in.Kind == kernel.Variable; place = place.Parent {
		if p.viewed[place] {
			p.changing[place.Name] = true
			panic(startOver{})
		}
		if place.Kind != kernel.Field {
			return
		}
	}
}

// usePointerFacts marks the loads that need no coherent cache, and drops what only the front end needs.
func (p *program) usePointerFacts(f *ir.Func, pointers *pointsTo) {
	mayBeLocal := func(t target) bool { return t == target{} || t.in(ir.Local) }
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		switch v.Op {
		case ir.Renew:
			return nil
		case ir.Project:
			v.Op, v.Aux = ir.Offset, nil
		case ir.Print:
			p.refuseOwnPointers(v, pointers)
		case ir.IsLocal:
			if !slices.ContainsFunc(pointers.targets(v.Args[0]), mayBeLocal) {
				return b.Bool(false)
			}
		case ir.Load:
			// In the host's memory only booleans and numbers change, which have no Aux.
			mayChange := func(t target) bool {
				return !t.in(ir.Global) && (!t.onHost() || v.Aux == nil && v.Type != ir.Ptr && t.memory().Written)
			}
			targets := pointers.targets(v.Args[0].Root())
			if len(targets) > 0 && !slices.ContainsFunc(targets, mayChange) {
				v.Flags |= ir.Unwritten
				if v.Type == ir.Ptr && v.Aux == anyType { // a box of the host's
					v.Aux = ir.AlignedResult
				}
			}
		}
		return v
	})
}
