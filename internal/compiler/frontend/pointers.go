package frontend

import (
	"slices"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/compiler/opt"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

// markWrites finds the inputs that the kernel may write, and refuses what it must not assign.
func (p *program) markWrites(pointers *opt.Pointers) {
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
					for _, target := range pointers.Targets(pointer) {
						p.markWrite(v, target)
					}
				}
			}
		}
	}
}

func (p *program) markWrite(v *ir.Value, target opt.Object) {
	const instead = "write to an element of a slice, or use an atomic such as gpu.AtomicAdd"
	if target.Op == ir.Input {
		in := p.inputOf(target.Int)
		if v.Op == ir.Store && in.object != nil && in.object.variable {
			refuse(v.Pos, "a kernel cannot assign to the outer variable %s, which all its threads share: %s", in.object, instead)
		}
		in.Written = true
		p.copyIfViewed(in)
	} else if local, _ := target.Aux.(*ir.Var); p.mirrored[local] != nil && v.Pos != nil {
		refuse(v.Pos, "a kernel cannot change %s, which stays on the host: %s", p.mirrored[local], instead)
	}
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

// refuseComparedMirrors keeps two copies of what may be one host object from comparing unequal.
func (p *program) refuseComparedMirrors(v *ir.Value, pointers *opt.Pointers) {
	if v.Args[0].Type != ir.Ptr {
		return
	}
	mirrored := func(o opt.Object) *object {
		local, _ := o.Aux.(*ir.Var)
		return p.mirrored[local]
	}
	for _, x := range pointers.Targets(v.Args[0]) {
		for _, y := range pointers.Targets(v.Args[1]) {
			if a, b := mirrored(x), mirrored(y); a != nil && b != nil && a != b {
				refuse(v.Pos, "a kernel cannot compare pointers that it chose among %s and %s, which stay on the host: compare indices instead", a, b)
			}
		}
	}
}

// usePointerFacts marks the loads that need no coherent cache, and drops what only the front end needs.
func (p *program) usePointerFacts(f *ir.Func, pointers *opt.Pointers) {
	isTable := func(o opt.Object) bool { return o.Op == ir.Addr && o.Aux.(*ir.Var).Space == ir.Global }
	mayChange := func(o opt.Object) bool { return !isTable(o) && (o.Op != ir.Input || p.inputOf(o.Int).Written) }
	mayBeLocal := func(o opt.Object) bool {
		return o == opt.Unknown || o.Op == ir.Addr && o.Aux.(*ir.Var).Space == ir.Local
	}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		switch v.Op {
		case ir.Renew:
			return nil
		case ir.Project:
			v.Op, v.Aux = ir.Offset, nil
		case ir.Eq, ir.Ne:
			p.refuseComparedMirrors(v, pointers)
		case ir.IsLocal:
			if !slices.ContainsFunc(pointers.Targets(v.Args[0]), mayBeLocal) {
				return b.Bool(false)
			}
		case ir.Load:
			if targets := pointers.Targets(v.Args[0].Root()); len(targets) > 0 && !slices.ContainsFunc(targets, mayChange) {
				v.Flags |= ir.Unwritten
			}
		}
		return v
	})
}

// checkLifetimes refuses a pointer that outlives its variable. Kernels have no heap, so each
// variable has one place, which the next iteration or the next call uses again.
func (p *program) checkLifetimes(pointers *opt.Pointers) {
	type birth struct {
		f    *ir.Func
		loop *ir.Loop
		at   *ir.Value
	}
	births := map[opt.Object]birth{}
	nests := map[*ir.Func]*ir.Nest{}
	for _, f := range p.funcs {
		nests[f] = f.Loops()
		for v := range f.All() {
			if v.Op == ir.Renew {
				// A loop variable is born before its loop too, and the later birth counts.
				births[pointers.Targets(v.Args[0])[0]] = birth{f, nests[f].Of(v.Block), v}
			}
		}
	}
	kept := func(pointer *ir.Value, outlives func(birth) bool) {
		if pointer.Type != ir.Ptr {
			return
		}
		for _, target := range pointers.Targets(pointer) {
			if b, ok := births[target]; ok && outlives(b) {
				refuse(b.at.Pos, "%s is still referred to after its iteration or its call has ended, and kernels have no heap: declare it further out",
					target.Aux)
			}
		}
	}
	for _, f := range p.funcs {
		for v := range f.All() {
			switch loop := nests[f].Of(v.Block); {
			case v.Op == ir.Phi && loop != nil && loop.Header == v.Block:
				kept(v, func(b birth) bool { return b.f == f && loop.Contains(b.at.Block) })
			case v.Op == ir.Return:
				for _, result := range v.Args {
					kept(result, func(b birth) bool { return b.f == f })
				}
			case v.Op == ir.Store && v.Stored() == ir.Ptr:
				for _, holder := range pointers.Targets(v.Args[0]) {
					h, ok := births[holder]
					kept(v.Args[1], func(b birth) bool {
						if h.f != b.f {
							return ok && h.f == p.funcs[0]
						}
						return b.loop != nil && !b.loop.Contains(h.at.Block)
					})
				}
			}
		}
	}
}
