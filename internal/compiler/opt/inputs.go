package opt

import "github.com/gpurepl/gpurepl/internal/compiler/ir"

// DecisiveParams reports for each parameter of f whether its exact value can decide a check or the
// size of an address. Of the others a launch need only say how large they are, so that a seed or a
// step number that changes at every launch does not call for a new proof.
func DecisiveParams(f *ir.Func) []bool {
	marked := make([]bool, f.NumValues())
	var mark func(v *ir.Value)
	mark = func(v *ir.Value) {
		if marked[v.ID] || v.Type.IsFloat() {
			return
		}
		marked[v.ID] = true
		if v.Op.IsPure() || v.Op == ir.Phi {
			for _, a := range v.Args {
				mark(a)
			}
		}
	}
	var comparisons []*ir.Value
	for v := range f.All() {
		switch {
		case v.Op == ir.Check:
			mark(v.Args[0])
		case v.Op == ir.Index:
			mark(v.Args[1])
		case v.Op.IsComparison():
			comparisons = append(comparisons, v)
		}
	}
	bounded := func(v *ir.Value) bool {
		base, _ := v.Addend()
		return v.Op != ir.Const && (marked[v.ID] || marked[base.ID])
	}
	const rounds = 3 // a bound on a bound on a bound; beyond that only precision is lost
	for range rounds {
		for _, v := range comparisons {
			if bounded(v.Args[0]) || bounded(v.Args[1]) {
				mark(v)
			}
		}
	}
	decisive := make([]bool, len(f.Params))
	for _, v := range f.Leaves() {
		if v.Op == ir.Param {
			decisive[v.Int] = marked[v.ID]
		}
	}
	return decisive
}

// StrideParams returns a bit for each of the first 64 parameters that is a factor in an index
// with neighbours, which wide accesses could serve.
func StrideParams(f *ir.Func) (strides uint64) {
	var visit func(v *ir.Value, depth int)
	visit = func(v *ir.Value, depth int) {
		if depth == maxAffineDepth || v.Op != ir.Add && v.Op != ir.Sub && v.Op != ir.Mul && v.Op != ir.SExt {
			return
		}
		for _, a := range v.Args {
			if visit(a, depth+1); v.Op == ir.Mul && a.Op == ir.Param {
				strides |= 1 << a.Int
			}
		}
	}
	for v := range f.All() {
		if v.Op == ir.Offset && v.Args[0].Op == ir.Index {
			visit(v.Args[0].Args[1], 0)
		}
	}
	return strides
}
