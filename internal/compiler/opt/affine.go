package opt

import "github.com/gpurepl/gpurepl/internal/compiler/ir"

// maxAffineDepth bounds the expressions that are taken apart.
const maxAffineDepth = 8

// affine reports whether the I64 v is a sum of invariants and of invariant multiples of the
// values that isTerm accepts.
func (l *loop) affine(v *ir.Value, isTerm func(*ir.Value) bool, depth int) bool {
	if l.invariant(v) || isTerm(v) {
		return true
	}
	if depth == maxAffineDepth {
		return false
	}
	switch v.Op {
	case ir.Mul:
		if !l.invariant(v.Args[0]) && !l.invariant(v.Args[1]) {
			return false
		}
	case ir.Add, ir.Sub:
	default:
		return false
	}
	return l.affine(v.Args[0], isTerm, depth+1) && l.affine(v.Args[1], isTerm, depth+1)
}

// valueAt emits the affine v with each term replaced. Where at gives nil, the value is no term.
func (l *loop) valueAt(b *ir.Builder, v *ir.Value, at func(*ir.Value) *ir.Value) *ir.Value {
	if l.invariant(v) {
		return v
	}
	if w := at(v); w != nil {
		return w
	}
	return b.Binary(v.Op, l.valueAt(b, v.Args[0], at), l.valueAt(b, v.Args[1], at))
}

// slope emits by how much the affine v grows when each term grows by what step gives.
func (l *loop) slope(b *ir.Builder, v *ir.Value, step func(*ir.Value) *ir.Value) *ir.Value {
	if l.invariant(v) {
		return b.Int64(0)
	}
	if s := step(v); s != nil {
		return s
	}
	x, y := v.Args[0], v.Args[1]
	if v.Op != ir.Mul {
		return b.Binary(v.Op, l.slope(b, x, step), l.slope(b, y, step))
	}
	if l.invariant(x) {
		x, y = y, x
	}
	return b.Binary(ir.Mul, l.slope(b, x, step), y)
}

// reduceStrength gives each address that moves evenly through a small loop a pointer of its own.
// After unrolling, those with a constant stride become offsets in the loads themselves. In a loop
// that stays rolled, the pointers would only take registers.
//
//	for i := range n {    =>   p := &x[k]
//	    s += x[i*m+k]          for range n { s += *p; p += m }
//	}
func reduceStrength(f *ir.Func) {
	const maxPointers = 8 // each takes two registers
	for _, l := range loopsOf(f) {
		if l.Height > 0 || l.hint() <= 1 && (l.usualFactor() == 1 || l.convergent()) {
			continue
		}
		isInduction := func(v *ir.Value) bool { return l.wideStep(f, v) != nil }
		var addresses []*ir.Value
		for _, b := range l.Blocks {
			for _, v := range b.Values {
				if v.Op != ir.Index || !l.always(b) || !l.invariant(v.Args[0]) || l.invariant(v) {
					continue
				}
				// One instruction makes an address from the counter; a run-time step would not save it.
				step := l.wideStep(f, v.Args[1])
				if (step == nil || step.Op == ir.Const) && l.affine(v.Args[1], isInduction, 0) {
					addresses = append(addresses, v)
				}
			}
		}
		if len(addresses) > maxPointers {
			continue
		}
		for _, v := range addresses {
			l.followWithPointer(f, v)
		}
	}
	f.ResolveCopies()
	removeDeadCode(f)
}

// wideStep is step for an I64, which may also be an extended 32-bit counter that cannot wrap.
func (l *loop) wideStep(f *ir.Func, v *ir.Value) *ir.Value {
	if v.Op != ir.SExt {
		return l.step(v)
	}
	count := l.counter()
	if count != nil && count.phi == v.Args[0] && count.step.IsConst(1) && !count.inclusive && !count.ahead {
		return f.Const(ir.I64, 1)
	}
	return nil
}

func (l *loop) followWithPointer(f *ir.Func, address *ir.Value) {
	var start, stride *ir.Value
	f.Before(l.preheader, func(b *ir.Builder) {
		first := l.valueAt(b, address.Args[1], func(v *ir.Value) *ir.Value {
			switch v.Op {
			case ir.Phi:
				return l.initial(v)
			case ir.SExt:
				return b.Emit(ir.SExt, ir.I64, l.initial(v.Args[0]))
			}
			return nil
		})
		start = b.Index(address.Args[0], first, address.Int)
		stride = l.slope(b, address.Args[1], func(v *ir.Value) *ir.Value { return l.wideStep(f, v) })
	})
	pointer := f.NewPhi(l.Header, ir.Ptr, start, start)
	f.Before(l.latch, func(b *ir.Builder) {
		pointer.Args[l.Header.PredIndex(l.latch)] = b.Index(pointer, stride, address.Int)
	})
	address.Replace(pointer)
}
