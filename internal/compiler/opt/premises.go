package opt

import "github.com/gpurepl/gpurepl/internal/compiler/ir"

// markPremises finds the checks from which range analysis may conclude something about a value that is not
// made from their index. Such a conclusion removes other checks, and with them all trace of the dependence,
// so it is noted here for startLoadsEarly, while every condition is still in the function.
//
//	check t < n           check t < n
//	check n < len    =>   check n < len !premise
//	check t < len         check t < len             which the two above prove
func markPremises(f *ir.Func) {
	related := make([]bool, f.NumValues()) // a condition may carry what is known of it over to another value
	var work []*ir.Value
	for v := range f.All() {
		switch {
		case v.Op == ir.Check && v.Args[0].Op == ir.LtU:
			work = append(work, v.Args[0].Args[1]) // it teaches nothing about its limit: see assumeChecked
		case v.Op == ir.Check, v.Op == ir.Branch:
			work = append(work, v.Args[0])
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		if !related[v.ID] && !v.Type.IsFloat() && (v.Op.IsPure() || v.Op == ir.Phi) {
			work = append(work, v.Args...)
		}
		related[v.ID] = true
	}
	for v := range f.All() {
		if v.Op == ir.Check && (v.Args[0].Op != ir.LtU || related[plainSource(v.Args[0].Args[0]).ID]) {
			v.Flags |= ir.Premise
		}
	}
}

// plainSource strips the extensions and constant addends through which restrict passes a range on.
func plainSource(v *ir.Value) *ir.Value {
	for {
		if base, c := v.Addend(); c != 0 {
			v = base
		} else if v.Op == ir.SExt || v.Op == ir.ZExt {
			v = v.Args[0]
		} else {
			return v
		}
	}
}
