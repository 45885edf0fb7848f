package frontend

import (
	"go/types"
	"slices"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
)

// A box has one place, which the next iteration or call uses again, and it keeps its value out of
// registers. So where a box is left after an attempt, the next one gives every interface some
// further scalars, its slots, and puts the values of that type there: a tagged union.
//
// In memory an interface must keep the host's 16 bytes. Only a thread's own variables can hold one with
// slots, since the host's memory never gets another. Each such variable has planes behind it,
// one stride apart, with two slots of an interface at the offset of that interface:
//
//	| variable ... | slots 0 and 1 ... | slots 2 and 3 ... |

// A slotPlan is the slots of a kernel's interfaces.
type slotPlan struct {
	types  []types.Type // whose values lie in slots
	slots  slotCount
	stride int64 // at least the size of each variable that holds an interface
}

// A slotCount counts slots by kind.
type slotCount [2]int

const (
	numberSlot = iota
	pointerSlot
)

// maxSlots bounds the slots that a value gets for the values in its interfaces. It always gets enough for itself.
var maxSlots = slotCount{numberSlot: 32, pointerSlot: 12}

// maxSlotDepth is how deeply values in slots can nest, where they hold interfaces themselves.
const maxSlotDepth = 4

func kindOf(s scalar) int {
	if s.typ == ir.Ptr {
		return pointerSlot
	}
	return numberSlot
}

// slotWords is the type by which pointsTo knows the slots in memory.
var slotWords = types.Typ[types.UnsafePointer]

// scalars returns the slots of an interface at offset 0.
func (plan *slotPlan) scalars() (list []scalar) {
	for kind, typ := range [2]ir.Type{numberSlot: ir.I64, pointerSlot: ir.Ptr} {
		for range plan.slots[kind] {
			n := int64(len(list))
			list = append(list,
				scalar{offset: (1+n/2)*plan.stride + n%2*8, typ: typ, of: slotWords, slot: len(list) + 1})
		}
	}
	return list
}

// planeBytes returns what a variable with this layout needs behind it.
func (p *program) planeBytes(l *layout) int64 {
	slots := p.slotPlan.slots[numberSlot] + p.slotPlan.slots[pointerSlot]
	if l.interfaces == 0 {
		return 0
	}
	if l.size > p.slotPlan.stride {
		if p.slotPlan.stride = (l.size + 7) &^ 7; slots > 0 {
			panic(startOver{})
		}
	}
	return int64(slots+1) / 2 * p.slotPlan.stride
}

func (p *program) inSlots(t types.Type) bool {
	return slices.ContainsFunc(p.slotPlan.types, func(u types.Type) bool { return types.Identical(t, u) })
}

// ownSlots counts the scalars of a value, without the slots of the interfaces in it.
func ownSlots(l *layout) (count slotCount) {
	for _, s := range l.scalars {
		if s.slot == 0 {
			count[kindOf(s)]++
		}
	}
	return count
}

// moveToSlots puts the values of type t in slots from the next attempt on, and reports whether they fit.
func (p *program) moveToSlots(t types.Type) bool {
	if p.layouts.of(t).large {
		return false
	}
	plan := &p.slotPlan
	plan.types, plan.slots = append(plan.types, t), slotCount{}
	for range maxSlotDepth {
		inner := plan.slots
		for _, t := range plan.types {
			l := p.layouts.of(t)
			for kind, own := range ownSlots(l) {
				plan.slots[kind] = max(plan.slots[kind], own, min(own+l.interfaces*inner[kind], maxSlots[kind]))
			}
		}
	}
	return true
}

// emptyBoxes starts over if boxes are left whose values are better off in slots. Those with
// interfaces in them are not, unless they must go there: a box can nest to any depth.
func (p *program) emptyBoxes() {
	before := len(p.slotPlan.types)
	for _, f := range p.funcs {
		for v := range f.All() {
			if v.Op != ir.Renew {
				continue
			}
			if t := p.boxes[v.Args[0].Var()]; t != nil && p.layouts.of(t).interfaces == 0 && !p.inSlots(t) {
				p.moveToSlots(t)
			}
		}
	}
	if len(p.slotPlan.types) > before {
		panic(startOver{})
	}
}

// slotsFor returns the part of an interface that holds each scalar of a value, or -1. The value's own
// scalars come first, and the interfaces in it share the rest for their slots.
func (p *program) slotsFor(l *layout) []int {
	total, own := p.slotPlan.slots, ownSlots(l)
	first := slotCount{firstSlot, firstSlot + total[numberSlot]}
	parts, next, inner := make([]int, len(l.scalars)), first, -1
	for i, s := range l.scalars {
		kind := kindOf(s)
		if s.slot == 0 {
			parts[i] = next[kind]
			next[kind]++
			continue
		}
		if s.slot == 1 {
			inner++
		}
		share, rank := (total[kind]-own[kind])/l.interfaces, firstSlot+s.slot-1-first[kind]
		if parts[i] = first[kind] + own[kind] + inner*share + rank; rank >= share {
			parts[i] = -1
		}
	}
	return parts
}

// pack puts v, which has the type t, in the slots of x.
func (e emitter) pack(x value, t types.Type, v value) {
	fits := e.Bool(true)
	for i, part := range e.slotsFor(e.layouts.of(t)) {
		if part < 0 {
			fits = e.Binary(ir.And, fits, e.Imm(ir.Eq, v[i], 0))
		} else {
			x[part] = e.toSlot(v[i])
		}
	}
	e.panicUnless(fits, "runtime error: interfaces nest too deeply in this "+typeName(t)+
		" for a kernel, which has no heap: build it on the host, or link by index")
}

func (e emitter) unpack(x value, t types.Type) value {
	l := e.layouts.of(t)
	v := e.zeros(l.scalars)
	for i, part := range e.slotsFor(l) {
		if part >= 0 {
			v[i] = e.fromSlot(v[i].Type, x[part])
		}
	}
	return v
}

func (e emitter) toSlot(v *ir.Value) *ir.Value {
	switch v = e.asBits(v); v.Type {
	case ir.Bool:
		return e.Choose(v, e.Int64(1), e.Int64(0))
	case ir.I32:
		return e.Emit(ir.ZExt, ir.I64, v)
	}
	return v
}

func (e emitter) fromSlot(t ir.Type, slot *ir.Value) *ir.Value {
	switch t {
	case ir.Bool:
		return e.Imm(ir.Ne, slot, 0)
	case ir.I32, ir.F32:
		slot = e.Emit(ir.Trunc, ir.I32, slot)
	}
	return e.fromBits(t, slot)
}

// loadSlots fills in the slots among the scalars of a value at p.
func (e emitter) loadSlots(v value, p *ir.Value, l *layout) {
	var slots []scalar
	var at []int
	for i, s := range l.scalars {
		if s.slot != 0 {
			slots, at = append(slots, s), append(at, i)
		}
	}
	if len(slots) == 0 {
		return
	}
	own := func() (loaded value) {
		for _, s := range slots {
			loaded = append(loaded, e.loadScalar(p, s))
		}
		return loaded
	}
	for i, loaded := range e.If(e.Emit(ir.IsLocal, ir.Bool, p), own, func() value { return e.zeros(slots) }) {
		v[at[i]] = loaded
	}
}
