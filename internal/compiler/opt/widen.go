package opt

import (
	"math/bits"
	"slices"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
)

// VectorBytes is the size of the widest access, and the alignment that Memory.Aligned promises.
const VectorBytes = 16

// RoundStride is the number of elements of which Memory.RoundStrides promises a multiple.
const RoundStride = 4

// widenAccesses merges neighbouring loads or stores of global and shared memory into vector accesses.
// Where p is a multiple of 8:
//
//	a = load.f32 p      =>   a, b = loadvector.f32 p
//	b = load.f32 p+4
func widenAccesses(f *ir.Func, memory Memory) {
	w := widener{zeros: trailingZeros(f, memory), groups: map[*ir.Value][]*ir.Value{}, merged: map[*ir.Value]bool{}}
	spaces := Spaces(f)
	for _, b := range f.Blocks {
		var readOnly, loads, stores []*ir.Value
		var crossed []*ir.Value // the stores since the first of the loads
		for _, v := range b.Values {
			// Loads move up and stores move down, neither across a check nor across an access that may overlap.
			accesses := v.Op == ir.Load || v.Op == ir.Store
			barrier := ordersMemory(v) || v.Op == ir.Check || v == b.Last()
			if barrier {
				readOnly = w.group(readOnly)
			}
			conflicts := func(s *ir.Value) bool { return mayOverlap(s, v, memory.Disjoint) }
			if barrier || v.Op == ir.Load && slices.ContainsFunc(crossed, conflicts) || len(crossed) > maxRemembered {
				loads, crossed = w.group(loads), nil
			}
			if v.Op == ir.Store && len(loads) > 0 {
				crossed = append(crossed, v)
			}
			if barrier || accesses && slices.ContainsFunc(stores, conflicts) || len(stores) > maxRemembered {
				stores = w.group(stores)
			}
			switch {
			case !accesses || v.Stored() == ir.Bool || v.Stored() == ir.Ptr:
			case spaces[v.Args[0].ID] != ir.Global && spaces[v.Args[0].ID] != ir.Shared:
			case v.Op == ir.Store:
				stores = append(stores, v)
			case v.Flags&ir.ReadOnly != 0:
				readOnly = append(readOnly, v)
			default:
				loads = append(loads, v)
			}
		}
	}
	f.Rewrite(w.rewrite)
}

type widener struct {
	zeros  []uint8
	groups map[*ir.Value][]*ir.Value // in address order, by the access in whose place they happen
	merged map[*ir.Value]bool
}

// group finds the vectors among accesses that may be reordered, and returns the list emptied.
func (w *widener) group(accesses []*ir.Value) []*ir.Value {
	type location struct {
		base   *ir.Value
		offset int64
	}
	at := map[location]int{}
	for i, v := range accesses {
		base, offset := v.Args[0].Base()
		at[location{base, offset}] = i
	}
	for _, count := range []int64{8, 4, 2} {
		for _, v := range accesses {
			base, offset := v.Args[0].Base()
			bytes := count * sizeOf(v)
			if bytes > VectorBytes || count == 8 && v.Width() != ir.U16 || offset%bytes != 0 ||
				1<<w.zeros[base.ID] < bytes {
				continue
			}
			var members []*ir.Value
			var order []int
			for n := range count {
				i, ok := at[location{base, offset + n*sizeOf(v)}]
				if m := accesses[i]; ok && !w.merged[m] && alike(m, v) {
					members, order = append(members, m), append(order, i)
				}
			}
			if int64(len(members)) < count {
				continue
			}
			for _, m := range members {
				w.merged[m] = true
			}
			if v.Op == ir.Load {
				w.groups[accesses[slices.Min(order)]] = members
			} else {
				w.groups[accesses[slices.Max(order)]] = members
			}
		}
	}
	return accesses[:0]
}

func alike(a, b *ir.Value) bool {
	return a.Width() == b.Width() && a.Stored() == b.Stored() && a.Flags == b.Flags
}

func (w *widener) rewrite(b *ir.Builder, v *ir.Value) *ir.Value {
	members := w.groups[v]
	if members == nil {
		if w.merged[v] {
			return nil
		}
		return v
	}
	base, offset := members[0].Args[0].Base()
	args := []*ir.Value{b.Offset(base, offset)}
	if v.Op == ir.Store {
		for _, m := range members {
			args = append(args, m.Args[1])
		}
		b.EmitInt(ir.StoreVector, ir.Void, v.Int, args...)
		return nil
	}
	vector := b.EmitAux(ir.LoadVector, v.Type, v.Int, ir.Count(len(members)), args...)
	vector.Flags = v.Flags
	for i, m := range members {
		m.Replace(b.EmitInt(ir.Result, vector.Type, int64(i), vector))
	}
	return nil
}

// trailingZeros returns how many low bits of each integer and pointer are known to be zero, by ID,
// up to those of VectorBytes.
func trailingZeros(f *ir.Func, memory Memory) []uint8 {
	of := func(n int64) uint8 { return uint8(bits.TrailingZeros64(uint64(n) | VectorBytes)) }
	zeros := slices.Repeat([]uint8{of(0)}, f.NumValues())
	for _, v := range f.Leaves() {
		switch {
		case v.Op == ir.Const:
			zeros[v.ID] = of(v.Int)
		case v.Op == ir.Addr:
			zeros[v.ID] = of(v.Var().Align)
		case v.Op == ir.Param && v.Type == ir.Ptr && memory.Aligned:
		case v.Op == ir.Param && memory.RoundStrides>>v.Int&1 != 0:
			zeros[v.ID] = of(RoundStride)
		default:
			zeros[v.ID] = 0
		}
	}
	for changed := true; changed; {
		changed = false
		for v := range f.All() {
			arg := func(i int) uint8 { return zeros[v.Args[i].ID] }
			var n uint8
			switch v.Op {
			case ir.Add, ir.Sub, ir.Phi, ir.Trunc, ir.SExt, ir.ZExt:
				n = of(0)
				for i := range v.Args {
					n = min(n, arg(i))
				}
			case ir.Mul:
				n = arg(0) + arg(1)
			case ir.And:
				n = max(arg(0), arg(1))
			case ir.Load:
				if v.Aux == ir.AlignedResult && memory.Aligned {
					n = of(0)
				}
			case ir.Offset:
				n = min(arg(0), of(v.Int))
			case ir.Index:
				n = min(arg(0), arg(1)+of(v.Int))
			}
			if n < zeros[v.ID] {
				zeros[v.ID], changed = n, true
			}
		}
	}
	return zeros
}
