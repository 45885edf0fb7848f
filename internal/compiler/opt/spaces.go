package opt

import "github.com/gpurepl/gpurepl/internal/compiler/ir"

// Spaces infers the memory that each pointer is in, by ID. A pointer that may be in several,
// or that the kernel has passed through memory or a call, is Generic.
func Spaces(f *ir.Func) []ir.Space {
	spaces := make([]ir.Space, f.NumValues())
	known := make([]bool, f.NumValues())
	for _, v := range f.Leaves() {
		known[v.ID] = true
		switch v.Op {
		case ir.Addr:
			spaces[v.ID] = v.Var().Space
		case ir.Param:
			spaces[v.ID] = f.Params[v.Int].Space
		case ir.Const:
			spaces[v.ID] = ir.Global // where nil is 0, as it is in Generic
		}
	}
	for changed := true; changed; {
		changed = false
		for v := range f.All() {
			if v.Type != ir.Ptr {
				continue
			}
			if v.Op == ir.Load || v.Op == ir.Result {
				changed = changed || !known[v.ID]
				if known[v.ID] = true; fromHost(v) {
					spaces[v.ID] = ir.Global
				}
				continue
			}
			for _, a := range v.Args {
				switch {
				case a.Type != ir.Ptr || !known[a.ID]:
				case !known[v.ID]:
					known[v.ID], spaces[v.ID], changed = true, spaces[a.ID], true
				case spaces[v.ID] != spaces[a.ID] && spaces[v.ID] != ir.Generic:
					spaces[v.ID], changed = ir.Generic, true
				}
			}
		}
	}
	return spaces
}

// fromHost reports whether a pointer is loaded from memory that the kernel never writes.
// Only the host can have put it there, and the host knows global memory alone.
func fromHost(v *ir.Value) bool {
	if v.Op == ir.Result {
		v = v.Args[0]
	}
	return v.Flags&(ir.Unwritten|ir.ReadOnly) != 0
}
