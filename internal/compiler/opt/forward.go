package opt

import (
	"slices"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
)

// maxRemembered bounds the accesses that forwardLoads keeps in mind.
const maxRemembered = 64

// forwardLoads replaces a load by what the thread last loaded or stored at that address, as long
// as no barrier, atomic or store that may overlap has come between.
//
//	store p x             store p x
//	y = load p       =>   store q x
//	store q y
func forwardLoads(f *ir.Func, disjoint bool) {
	atEnd := make([][]*ir.Value, f.NumBlocks())
	for _, b := range f.ReversePostorder() {
		var recent []*ir.Value
		if len(b.Preds) == 1 {
			recent = slices.Clone(atEnd[b.Preds[0].ID])
		}
		for _, v := range b.Values {
			v.ResolveArgs()
			switch v.Op {
			case ir.Load:
				i := slices.IndexFunc(recent, func(w *ir.Value) bool {
					return w.Args[0] == v.Args[0] && w.Int == v.Int && w.Stored() == v.Type
				})
				if i >= 0 {
					v.Replace(contents(recent[i]))
					continue
				}
			case ir.Store:
				recent = slices.DeleteFunc(recent, func(w *ir.Value) bool { return mayOverlap(v, w, disjoint) })
			default:
				if ordersMemory(v) {
					recent = nil
				}
				continue
			}
			recent = append(recent[max(0, len(recent)-maxRemembered):], v)
		}
		atEnd[b.ID] = recent
	}
	f.ResolveCopies()
}

func contents(access *ir.Value) *ir.Value {
	if access.Op == ir.Store {
		return access.Args[1]
	}
	return access
}

// ordersMemory reports whether v, which is no plain load or store, may change memory or let the
// thread see another's changes.
func ordersMemory(v *ir.Value) bool {
	return v.Op.IsConvergent() || v.Op == ir.Atomic || v.Op == ir.Fence
}

func sizeOf(access *ir.Value) int64 { return ir.StoredSize(access.Stored(), access.Width()) }

func mayOverlap(store, access *ir.Value, disjoint bool) bool {
	p, i := store.Args[0].Base()
	q, j := access.Args[0].Base()
	if p == q {
		return i < j+sizeOf(access) && j < i+sizeOf(store)
	}
	named := func(v *ir.Value) bool { return v.Op == ir.Addr || disjoint && v.Op == ir.Param }
	p, q = p.Root(), q.Root()
	return access.Flags&ir.ReadOnly == 0 && (p == q || !named(p) || !named(q))
}
