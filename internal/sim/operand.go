package sim

import (
	"slices"
	"strings"

	"github.com/gpurepl/gpurepl/internal/sim/alu"
	"github.com/gpurepl/gpurepl/ptx"
)

// eachName calls visit for the names in an operand.
func eachName(o ptx.Operand, visit func(ptx.Name)) {
	var list []ptx.Operand
	switch o := o.(type) {
	case ptx.Name:
		visit(o)
	case ptx.Not:
		visit(ptx.Name(o))
	case ptx.Neg:
		visit(ptx.Name(o))
	case ptx.Address:
		visit(o.Base)
	case ptx.Ref:
		visit(o.Name)
	case ptx.Element:
		visit(o.Index)
	case ptx.Pair:
		list = []ptx.Operand{o.First, o.Second}
	case ptx.Vector:
		list = o
	case ptx.List:
		list = o
	case ptx.Coords:
		list = o
	}
	for _, element := range list {
		eachName(element, visit)
	}
}

// studyRegisters finds out how each register is used. Compilers write a new register
// for every value; sharing slots among those that live within one basic block keeps
// a warp's registers in the processor's cache.
func (d *decoder) studyRegisters() {
	block := 0
	for pc, s := range d.body {
		if d.labeled[pc] {
			block++
		}
		var born []*register
		for i, arg := range s.Args {
			_, isAddress := arg.(ptx.Address)
			_, isTensor := arg.(ptx.Coords)
			read := isAddress || isTensor || s.Op == "wgmma" // although it stands first
			eachName(arg, func(name ptx.Name) {
				whole, _, selected := strings.Cut(string(name), ".")
				sym := s.scope.lookup(whole, pc)
				if sym == nil || sym.register == nil {
					return
				}
				r := sym.register
				if r.mentions++; r.mentions == 1 && i == 0 && !read && s.Guard == nil && r.decl.Type != ptx.Pred {
					r.block, r.first, r.transient, born = block, pc, r.parts() == 1 && !r.noted, append(born, r)
				} else if r.block != block || slices.Contains(born, r) {
					r.transient = false
				}
				r.transient = r.transient && !selected
				if r.last = pc; s.Op == "st" && i == 1 {
					r.stored++
				}
			})
			if len(born) > 64 {
				d.fn.unit.fail(s.Pos, "%s has too many results", s.site.opcode)
			}
		}
		if s.Op == "bra" || s.Op == "brx" {
			block++
		}
	}
}

func (d *decoder) newSlot() int {
	d.fn.vectors++
	return d.fn.vectors - 1
}

func (d *decoder) newPredicate() int {
	d.fn.predicates++
	return d.fn.predicates - 1
}

// slotsOf returns where a register lives: in V, or in P for a predicate.
func (d *decoder) slotsOf(r *register) []int {
	r.transient = r.transient && r.mentions > 1 // a debugger would find nothing left of it
	switch n := len(d.free); {
	case r.slots != nil:
	case r.decl.Type == ptx.Pred:
		r.slots = []int{d.newPredicate()}
	case r.transient && n > 0:
		r.slots, d.free = []int{d.free[n-1]}, d.free[:n-1]
	default:
		for range r.parts() {
			r.slots = append(r.slots, d.newSlot())
		}
	}
	if r.transient && r.last == d.pc && !slices.Contains(d.dying, r) {
		d.dying = append(d.dying, r)
	}
	return r.slots
}

func (d *decoder) lookup(name ptx.Name) *symbol { return d.scope.lookup(string(name), d.pc) }

// register returns the register that o names, or nil, and the part that it selects, or -1.
func (d *decoder) register(o ptx.Operand) (r *register, part int) {
	name, _ := o.(ptx.Name)
	whole, selector, selected := strings.Cut(string(name), ".")
	sym := d.lookup(ptx.Name(whole))
	if sym == nil || sym.register == nil || strings.Contains(selector, ".") {
		return nil, -1
	}
	if !selected {
		return sym.register, -1
	}
	part = strings.Index("xyzwrgba", selector) % 4
	if len(selector) != 1 || part < 0 || part >= sym.register.parts() {
		d.fail("%s has no part .%s", whole, selector)
	}
	return sym.register, part
}

// Width is part of alu.Binder.
func (d *decoder) Width(o ptx.Operand) int {
	r, part := d.register(o)
	switch {
	case r == nil:
		return 0
	case part >= 0:
		return min(r.decl.Type.Bits(), 64)
	}
	return r.decl.Type.Bits() * max(r.decl.Vector, 1)
}

// Vec is part of alu.Binder. Like all of the decoder, it fails by a panic.
func (d *decoder) Vec(o ptx.Operand, t ptx.Type) (int, error) { return d.source(o, t), nil }

// Pred is part of alu.Binder.
func (d *decoder) Pred(o ptx.Operand) (int, error) {
	if o == ptx.Sink {
		return d.sink[1], nil
	}
	if o == ptx.Name("%is_explicit_cluster") {
		return d.explicitCluster(), nil
	}
	r, _ := d.register(o)
	if r == nil || r.decl.Type != ptx.Pred {
		d.fail("%s is not a declared predicate register", o)
	}
	return d.slotsOf(r)[0], nil
}

// A predicate is a predicate operand.
type predicate struct {
	index  int
	negate uint32
}

func (d *decoder) predicate(o ptx.Operand) (p predicate) {
	switch v := o.(type) {
	case ptx.Not:
		o, p.negate = ptx.Name(v), allLanes
	case ptx.Int:
		// Nothing writes a new predicate, and so it stays false.
		return predicate{d.newPredicate(), lanesIf(v != 0)}
	}
	p.index, _ = d.Pred(o)
	return p
}

func (p predicate) get(f *frame) uint32 { return f.regs.P[p.index] ^ p.negate }

func (p predicate) set(f *frame, mask, value uint32) {
	f.regs.P[p.index] = f.regs.P[p.index]&^mask | value&mask
}

// source returns the slot that holds the value of an operand of type t.
func (d *decoder) source(o ptx.Operand, t ptx.Type) int {
	if r, part := d.register(o); r != nil {
		if r.decl.Type == ptx.Pred || part < 0 && r.parts() > 1 {
			d.fail("%s is a predicate or a vector, and %s needs one number here", o, d.site.opcode)
		}
		return d.slotsOf(r)[max(part, 0)]
	}
	switch o := o.(type) {
	case ptx.Name:
		if o == ptx.Sink {
			return d.sink[0]
		}
		if d.lookup(o) == nil {
			return d.special(o)
		}
		return d.slotOfAddress(d.symbolAddress(o, 0))
	case ptx.Ref:
		a := d.baseAddress(o.Name, o.Offset)
		if o.Generic {
			a.offset += d.window(a.space)
		}
		return d.slotOfAddress(a)
	case ptx.Element:
		return d.slotOfAddress(d.elementAddress(o))
	}
	n, err := alu.Const(o, t)
	if err != nil {
		d.fail("%s: %v", d.site.opcode, err)
	}
	return d.constant(n)
}

func (d *decoder) constant(bits uint64) int {
	slot, ok := d.constSlots[bits]
	if !ok {
		slot = d.newSlot()
		d.constSlots[bits], d.fn.constants = slot, append(d.fn.constants, constant{slot, bits})
	}
	return slot
}

// result returns the slot of an operand that is written.
func (d *decoder) result(o ptx.Operand) int {
	if r, _ := d.register(o); r == nil && o != ptx.Sink {
		d.fail("%s: the result %s is not a declared register", d.site.opcode, o)
	}
	return d.source(o, ptx.B64)
}

// resultPair returns the two results of d|p; the second is the sink if there is only one.
func (d *decoder) resultPair(o ptx.Operand) (int, predicate) {
	if pair, ok := o.(ptx.Pair); ok {
		return d.result(pair.First), d.predicate(pair.Second)
	}
	return d.result(o), predicate{index: d.sink[1]}
}

// elements splits an operand of n values of type t into parts of at most 64 bits.
func (d *decoder) elements(o ptx.Operand, n int, t ptx.Type) []ptx.Operand {
	list, isList := o.(ptx.Vector)
	if !isList {
		list = ptx.Vector{o}
	}
	var parts []ptx.Operand
	for _, element := range list {
		if r, part := d.register(element); r != nil && part < 0 && r.parts() > 1 && r.parts() <= 4 {
			for _, selector := range "xyzw"[:r.parts()] {
				parts = append(parts, element.(ptx.Name)+"."+ptx.Name(selector))
			}
		} else {
			parts = append(parts, element)
		}
	}
	if len(parts) != max(n, 1)*max(t.Bits()/64, 1) {
		d.fail("%s needs %d of .%s, and has %s", d.site.opcode, max(n, 1), t, o)
	}
	return parts
}

func (d *decoder) sources(o ptx.Operand, n int, t ptx.Type) (slots []int) {
	for _, part := range d.elements(o, n, t) {
		slots = append(slots, d.source(part, t))
	}
	return slots
}

func (d *decoder) results(o ptx.Operand, n int, t ptx.Type) (slots []int) {
	for _, part := range d.elements(o, n, t) {
		slots = append(slots, d.result(part))
	}
	return slots
}

// integer returns an operand that must be a constant.
func (d *decoder) integer(o ptx.Operand) uint64 {
	n, ok := o.(ptx.Int)
	if !ok {
		d.fail("%s needs an integer constant, not %s", d.site.opcode, o)
	}
	return uint64(n)
}

// used reports whether any other instruction mentions the registers of a result.
func (d *decoder) used(o ptx.Operand) (used bool) {
	eachName(o, func(name ptx.Name) {
		r, _ := d.register(name)
		used = used || r != nil && r.mentions > 1
	})
	return used
}
