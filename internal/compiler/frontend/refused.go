package frontend

import (
	"cmp"
	"go/types"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
)

// A host value that cannot travel, such as a string, is an ir.Refused. That is an error only if the
// kernel uses it: copying or passing the struct around it is no use.

// A refusedFlow follows refused values through phis, memory and arguments.
type refusedFlow struct {
	pointers *pointsTo
	reasons  map[*ir.Value]ir.Text  // of each value that may be refused, and each store of one
	stores   map[target][]*ir.Value // one of those stores for each type
	changed  bool
}

func (r *refusedFlow) pass(from, to *ir.Value) {
	if r.reasons[from] != "" && r.reasons[to] == "" {
		r.reasons[to], r.changed = r.reasons[from], true
	}
}

// storeFor returns a store of a refused value that an access to target may meet, or nil.
func (r *refusedFlow) storeFor(access *ir.Value, in target) *ir.Value {
	for _, store := range r.stores[in] {
		if sameWords(store.Aux, access.Aux) {
			return store
		}
	}
	return nil
}

func (r *refusedFlow) visit(v *ir.Value) {
	switch {
	case r.reasons[v] != "":
	case v.Op == ir.Refused:
		r.reasons[v], r.changed = v.Aux.(ir.Text), true
	case v.Op == ir.Phi:
		for _, a := range v.Args {
			r.pass(a, v)
		}
	case v.Op == ir.Call && v.Aux.(*ir.Func).Blocks != nil:
		for i, a := range v.Args {
			r.pass(a, v.Aux.(*ir.Func).Param(i))
		}
	case v.Op == ir.Store && v.Aux != nil && r.reasons[v.Args[1]] != "":
		r.pass(v.Args[1], v)
		for _, target := range r.pointers.targets(v.Args[0]) {
			if r.storeFor(v, target) == nil {
				r.stores[target] = append(r.stores[target], v)
			}
		}
	case v.Op == ir.Load && v.Aux != nil:
		for _, target := range r.pointers.targets(v.Args[0]) {
			r.pass(r.storeFor(v, target), v)
			if is(v.Aux.(types.Type), types.IsString) && r.pointers.holdsLinks(target) {
				r.reasons[v] = ir.Text(describe(target) + " has a string from the host, " + constantStringsOnly)
				r.changed = true
			}
		}
	}
}

// cut ends the flow: nothing refused is stored or passed, and each use has a Refused of its own.
func (r *refusedFlow) cut(b *ir.Builder, v *ir.Value) *ir.Value {
	if v.Op == ir.Store && r.reasons[v] != "" {
		return nil
	}
	for i, a := range v.Args {
		switch {
		case r.reasons[a] == "":
		case v.Op == ir.Call && v.Aux.(*ir.Func).Blocks != nil:
			v.Args[i] = b.Const(a.Type, 0)
		default:
			// The number keeps it from being merged with one at another place.
			v.Args[i] = b.EmitAux(ir.Refused, a.Type, int64(v.ID), r.reasons[a])
		}
	}
	return v
}

// confineRefused leaves refused values only where they are used.
func (p *program) confineRefused(pointers *pointsTo) {
	r := refusedFlow{pointers: pointers, reasons: map[*ir.Value]ir.Text{}, stores: map[target][]*ir.Value{}}
	for r.changed = true; r.changed; {
		r.changed = false
		for _, f := range p.funcs {
			for v := range f.All() {
				r.visit(v)
			}
		}
	}
	for _, f := range p.funcs {
		f.Rewrite(r.cut)
	}
}

// refuseUsed reports the first refused value that is still alive.
func (p *program) refuseUsed(f *ir.Func) {
	for v := range f.All() {
		if v.Op == ir.Refused {
			refuse(cmp.Or(v.Pos, p.start), "%s", string(v.Aux.(ir.Text)))
		}
	}
}
