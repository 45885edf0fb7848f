package native

import (
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host"
	"github.com/gpurepl/gpurepl/internal/host/abi"
	"github.com/gpurepl/gpurepl/internal/host/frame"
	"github.com/gpurepl/gpurepl/internal/host/native/lir"
	"github.com/gpurepl/gpurepl/internal/host/order"
)

// A resumption is a unit that takes over an activation of the interpreter at the start of a block.
// What was computed before that comes from the activation's slots, and the results go there.
//
// Starting in an inner loop, it only finishes the current turn of the loop around that. Then it
// calls the unit that starts at the outer loop. So each value is either computed in a unit or lies
// in its slot, never both, and every loop is entered at its top.
type resumption struct {
	*unit
	body  *host.Body
	start *ssa.BasicBlock
	slots *lir.Value
	entry *lir.Block // which reads the slots, and is ended last
	outer func(header *ssa.BasicBlock) *frame.Code
}

var takesSlots = abi.ConventionOf([]*abi.Type{abi.For[unsafe.Pointer]()}, nil)

func (compiler) Resume(k host.Linker, body *host.Body, start *ssa.BasicBlock, whole *frame.Code) *frame.Code {
	units := map[*ssa.BasicBlock]*frame.Code{}
	var startingAt func(*ssa.BasicBlock) *frame.Code
	startingAt = func(b *ssa.BasicBlock) *frame.Code {
		if units[b] == nil {
			units[b] = compile(k, func(u *unit) {
				r := &resumption{unit: u, body: body, start: b, slots: u.Param(), entry: u.Block, outer: startingAt}
				r.write(whole)
			})
		}
		return units[b]
	}
	return startingAt(start)
}

func (r *resumption) write(whole *frame.Code) {
	fn, first := r.start.Parent(), r.NewBlock()
	in := r.newInstance(fn, nil)
	in.resumption, in.hot, in.leave = r, r.start.Index == 0, r.finish
	r.Block = first
	if whole != nil && !recovers(fn) {
		r.callWhole(in, whole)
	} else {
		in.translate(r.start)
	}
	r.Block = r.entry
	r.Jump(first)
}

func (r *resumption) callWhole(in *instance, whole *frame.Code) {
	fn, closure := in.fn, r.Int(0)
	if len(fn.FreeVars) > 0 {
		closure = r.Load(r.Load(r.Context(), pointerAt(host.ActivationOffset)), pointerAt(host.ClosureOffset))
	}
	var args []*lir.Value
	for _, p := range fn.Params {
		args = append(args, in.value(p)...)
	}
	results := r.callUnit(whole, r.Target(fn).Callee.Convention, closure, args)
	r.finish(r.split(fn.Signature.Results(), results))
}

func (r *resumption) address(s host.Slot) *lir.Value { return r.Load(r.slots, pointerAt(8*uintptr(s))) }

// fetch returns the value that the interpreter has computed for v.
func (r *resumption) fetch(v ssa.Value) value {
	current, source := r.Block, r.Source
	r.Block, r.Source = r.entry, nil
	x := r.load(r.shapeOf(v.Type()), r.address(r.body.Locate(v)))
	r.Block, r.Source = current, source
	return x
}

// publish gives the interpreter the value of v.
func (r *resumption) publish(v ssa.Value, x value) {
	r.store(r.shapeOf(v.Type()), r.address(r.body.Locate(v)), x)
}

func (r *resumption) finish(results []value) {
	for i, result := range r.body.Results {
		if !r.body.Static(result.Slot) {
			r.store(r.shapeFor(result.Shape), r.address(result.Slot), results[i])
		}
	}
	r.Return()
}

// leaves reports whether b belongs to the unit of an outer loop.
func (r *resumption) leaves(b *ssa.BasicBlock) bool { return b != r.start && b.Dominates(r.start) }

func (r *resumption) continueAt(header *ssa.BasicBlock, phis []value) {
	for phi := range order.Phis(header) {
		r.publish(phi, phis[0])
		phis = phis[1:]
	}
	r.callUnit(r.outer(header), takesSlots, r.Int(0), []*lir.Value{r.slots})
	r.Return()
}
