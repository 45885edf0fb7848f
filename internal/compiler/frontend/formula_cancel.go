package frontend

import (
	"math/rand/v2"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
)

// The length of data[i*w : (i+1)*w] is w, although a launch cannot compute i. Such a difference is a
// polynomial, and does not depend on its unknowns if it has one value where they are 0 and where they are random.

// difference makes t the term of v, with 0 for each unknown, and reports whether they all cancel out.
func (m *formulaMaker) difference(t *term, v *ir.Value) bool {
	p := polynomial{m, rand.NewPCG(1, 2), map[*ir.Value]sampled{}, map[any]int64{}}
	whole := p.expand(v)
	*t = *whole.term
	return whole.atZero == whole.atRandom
}

type polynomial struct {
	*formulaMaker
	random  *rand.PCG
	parts   map[*ir.Value]sampled
	samples map[any]int64 // by what the number is
}

// A sampled is a part of a polynomial with its values at the two points.
type sampled struct {
	*term
	atZero, atRandom int64
}

func (p polynomial) part(v *ir.Value) sampled {
	if _, seen := p.parts[v]; !seen {
		p.parts[v] = p.expand(v)
	}
	return p.parts[v]
}

func (p polynomial) expand(v *ir.Value) sampled {
	t := &term{op: ir.Value{Op: v.Op, Type: v.Type, Int: v.Int}}
	switch {
	case v.Op == ir.Const:
		return sampled{t, v.Int, v.Int}
	case v.Op == ir.Add, v.Op == ir.Sub, v.Op == ir.Mul, v.Op == ir.Shl && v.Args[1].Op == ir.Const:
		x, y := p.part(v.Args[0]), p.part(v.Args[1])
		t.args, t.op.Args = []*term{x.term, y.term}, []*ir.Value{&x.op, &y.op}
		atZero, _ := v.Eval(x.atZero, y.atZero)
		atRandom, _ := v.Eval(x.atRandom, y.atRandom)
		return sampled{t, atZero, atRandom}
	}
	if p.computable(v) {
		if known, ok := p.term(v); ok && !known.differsByElement(map[*term]bool{}) {
			n := p.sample(identity(known))
			return sampled{known, n, n}
		}
	}
	t.op.Op, t.op.Int = ir.Const, 0
	return sampled{t, 0, p.sample(v)}
}

func (p polynomial) sample(of any) int64 {
	if _, seen := p.samples[of]; !seen {
		p.samples[of] = int64(p.random.Uint64())
	}
	return p.samples[of]
}

// identity is the same for two loads of one outer number.
func identity(t *term) any {
	switch {
	case t.input != nil:
		return [2]any{t.input, t.op.Int}
	case t.host != nil && len(t.host.memories) == 1:
		return [2]any{t.host.memories[0], t.host.offset}
	}
	return t
}
