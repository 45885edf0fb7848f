package native

import (
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host/native/lir"
	"github.com/gpurepl/gpurepl/internal/host/order"
)

// A callSite says where a call is made.
type callSite struct {
	from *instance // nil in an adapter
	hot  bool
}

// Sizes, in instructions of go/ssa.
const (
	inliningBudget = 4000 // for one unit
	tiny           = 12   // is inlined anywhere
	small          = 90   // is inlined where that is hot
	// Inlining a function that is given a closure inlines that too, and inlining a closure frees
	// its variables from the heap. So more of these is worth it.
	higherOrder = 400
	deepest     = 12
)

func (u *unit) mayInline(site callSite, fn *ssa.Function, args []value) bool {
	depth := 0
	for in := site.from; in != nil; in = in.caller {
		if depth++; in.fn == fn || depth > deepest {
			return false
		}
	}
	limit := tiny
	isClosure := func(x value) bool { return len(x) == 1 && u.closures[x[0]].function != nil }
	if slices.ContainsFunc(args, isClosure) || site.hot && fn.Parent() != nil {
		limit = higherOrder
	} else if site.hot {
		limit = small
	}
	return fn.Blocks != nil && order.Size(fn) <= min(limit, u.budget) && fn.Recover == nil
}

func (u *unit) inline(site callSite, fn *ssa.Function, bindings, args []value) []*lir.Value {
	u.budget -= order.Size(fn)
	source := u.Source
	var returns []lir.Path
	in := u.newInstance(fn, site.from)
	in.hot = site.hot
	in.leave = func(results []value) { returns = append(returns, lir.Path{Block: u.Block, Results: flatten(results)}) }
	in.bind(args, bindings)
	in.translate(fn.Blocks[0])
	u.Source = source
	if len(returns) > 0 {
		return u.Join(returns)
	}
	// It never returns, so what follows goes into a block that nothing leads to.
	u.Block = u.NewBlock()
	var results []*lir.Value
	for result := range fn.Signature.Results().Variables() {
		results = append(results, u.zero(u.shapeOf(result.Type()))...)
	}
	return results
}
