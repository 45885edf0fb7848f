package opt

import "github.com/gpurepl/gpurepl/internal/compiler/ir"

// A variable builds SSA form on demand for something that several blocks define.
type variable struct {
	f       *ir.Func
	typ     ir.Type
	defined map[*ir.Block]*ir.Value // at the end of a block
	entered map[*ir.Block]*ir.Value // at its start
}

func newVariable(f *ir.Func, t ir.Type) *variable {
	return &variable{f, t, map[*ir.Block]*ir.Value{}, map[*ir.Block]*ir.Value{}}
}

func (x *variable) atEnd(b *ir.Block) *ir.Value {
	if v := x.defined[b]; v != nil {
		return v
	}
	return x.atStart(b)
}

func (x *variable) atStart(b *ir.Block) *ir.Value {
	if v := x.entered[b]; v != nil {
		return v
	}
	switch len(b.Preds) {
	case 0:
		return x.f.Const(x.typ, 0)
	case 1:
		x.entered[b] = x.atEnd(b.Preds[0])
	default:
		phi := x.f.NewPhi(b, x.typ)
		x.entered[b] = phi
		for _, p := range b.Preds {
			phi.Args = append(phi.Args, x.atEnd(p))
		}
	}
	return x.entered[b]
}

// Promote replaces local variables by scalars, where they are only loaded and stored at constant
// offsets. It reports whether it found any. All blocks must be reachable.
//
//	store &a+4 x
//	y = load &a+4    =>   return x
//	return y
func Promote(f *ir.Func) bool {
	promoted := promotable(f)
	if len(promoted) == 0 {
		return false
	}
	type slot struct {
		base   *ir.Value
		offset int64
	}
	type pending struct {
		load *ir.Value
		of   *variable
	}
	slots := map[slot]*variable{}
	var exposed []pending
	for _, b := range f.Blocks {
		b.Remove(func(v *ir.Value) bool {
			if v.Op != ir.Load && v.Op != ir.Store && v.Op != ir.Renew {
				return false
			}
			base, offset := v.Args[0].Base()
			if !promoted[base] || v.Op == ir.Renew {
				return promoted[base]
			}
			x := slots[slot{base, offset}]
			if x == nil {
				x = newVariable(f, v.Stored())
				slots[slot{base, offset}] = x
			}
			switch {
			case v.Op == ir.Store:
				x.defined[b] = v.Args[1]
			case x.defined[b] != nil:
				v.Replace(x.defined[b])
			default:
				exposed = append(exposed, pending{v, x})
			}
			return true
		})
	}
	dom := f.Dominators()
	for _, p := range exposed {
		p.load.Replace(p.of.reaching(p.load.Block, dom))
	}
	f.ResolveCopies()
	return true
}

// reaching is atStart without a search in the common case of one definition.
func (x *variable) reaching(b *ir.Block, dom *ir.Dominators) *ir.Value {
	if len(x.defined) == 1 {
		for from, v := range x.defined {
			if from != b && dom.Dominates(from, b) {
				return v
			}
		}
	}
	return x.atStart(b)
}

func promotable(f *ir.Func) map[*ir.Value]bool {
	found := map[*ir.Value]bool{}
	var escaped []*ir.Value
	for v := range f.All() {
		for i, a := range v.Args {
			if a.Type != ir.Ptr {
				continue
			}
			base, offset := a.Base()
			local := base.Var()
			if local == nil || local.Space != ir.Local {
				continue
			}
			accessed := i == 0 && (v.Op == ir.Load || v.Op == ir.Store) && 0 <= offset && offset < local.Size
			if accessed || v.Op == ir.Renew {
				found[base] = true
			} else if v.Op != ir.Offset && v.Op != ir.Project {
				escaped = append(escaped, base)
			}
		}
	}
	for _, base := range escaped {
		delete(found, base)
	}
	return found
}
