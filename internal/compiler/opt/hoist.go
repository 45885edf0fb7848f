package opt

import (
	"slices"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
)

// hoistInvariants moves what every iteration would compute alike to before its loop.
//
//	for i := range n {    =>   k := a * b
//	    x[i] = a * b           for i := range n { x[i] = k }
//	}
func hoistInvariants(f *ir.Func) {
	for _, l := range loopsOf(f) {
		var hoisted []*ir.Value
		for _, b := range l.Blocks {
			// A load may go only if the loop is sure to make it: a bound such as starts[row+1] in its condition.
			certain := b == l.Header
			b.Remove(func(v *ir.Value) bool {
				certain = certain && v.Op != ir.Check && !v.Op.IsConvergent()
				// What only some iterations need would hold a register for nothing,
				// unless it is a conversion, which is free and may hide an invariant bound.
				movable := v.Op.IsPure() && (l.always(b) || v.Op == ir.Trunc) || certain && v.Flags&ir.ReadOnly != 0
				if !movable || slices.ContainsFunc(v.Args, func(a *ir.Value) bool { return !l.invariant(a) }) {
					return false
				}
				v.Block = l.preheader
				hoisted = append(hoisted, v)
				return true
			})
		}
		l.preheader.Values = slices.Insert(l.preheader.Values, len(l.preheader.Values)-1, hoisted...)
	}
}
