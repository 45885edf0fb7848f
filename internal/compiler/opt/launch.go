package opt

import "github.com/gpurepl/gpurepl/internal/compiler/ir"

// fixBlockSize makes the size of a block a constant. With 256 threads:
//
//	start = mul %block.x %blockdim.x   =>   start = mul %block.x 256
func fixBlockSize(f *ir.Func, block [3]int) {
	for axis, size := range block {
		if size != 0 {
			f.At(nil).Register(ir.BlockDimX.Along(axis)).Replace(f.Const(ir.I32, int64(size)))
		}
	}
	f.ResolveCopies()
}

// applyFacts drops the checks that hold or are believed, and leaves the other facts on their values.
// In a launch where i is below 100, n is 100, and no slices overlap:
//
//	j = add i 1                 j = add i 1 !signed
//	check j <= n           =>
//	y = load p !unwritten       y = load p !readonly
func applyFacts(f *ir.Func, facts []ir.Flags, disjoint bool) {
	for _, b := range f.Blocks {
		b.Remove(func(v *ir.Value) bool {
			if int(v.ID) < len(facts) {
				v.Flags |= facts[v.ID]
			}
			if disjoint && v.Flags&ir.Unwritten != 0 {
				v.Flags |= ir.ReadOnly
			}
			return v.Op == ir.Check && v.Flags&(ir.Holds|ir.Assumed) != 0
		})
	}
	removeDeadCode(f)
}
