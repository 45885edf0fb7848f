package sim

import (
	"slices"
	"strings"

	"github.com/gpurepl/gpurepl/internal/sim/alu"
	"github.com/gpurepl/gpurepl/ptx"
)

// An address is a sum that each lane works out.
type address struct {
	slot    int    // a register or the constant 0
	keep    uint64 // the bits that count of the register plus offset
	offset  uint64
	inFrame bool      // the frame's base is added
	space   ptx.Space // of the variable that it names, if any
}

// eval stores each lane's address, moved by window, in out.
func (a *address) eval(f *frame, window uint64, out *alu.Vec) {
	offset, keep := a.offset, a.keep
	if a.inFrame {
		offset += f.base
	}
	base := &f.regs.V[a.slot]
	for i := 0; i <= warpSize-4; i += 4 { // unrolled, like the other loops that every access runs
		out[i], out[i+1] = (base[i]+offset)&keep+window, (base[i+1]+offset)&keep+window
		out[i+2], out[i+3] = (base[i+2]+offset)&keep+window, (base[i+3]+offset)&keep+window
	}
}

// symbolAddress returns the address of a variable or a function, plus offset.
func (d *decoder) symbolAddress(name ptx.Name, offset int64) address {
	sym := d.lookup(name)
	if sym == nil || sym.variable == nil && sym.function == nil && !sym.undefined {
		d.fail("%s is not a declared register, variable or function", name)
	}
	a := address{slot: d.constant(0), keep: ^uint64(0), offset: d.address(name, sym) + uint64(offset)}
	if v := sym.variable; v != nil {
		a.space, a.inFrame = v.space, v.space == ptx.Local
		if n := len(d.fn.shared); v.space == ptx.Shared && !slices.Contains(d.fn.shared[max(0, n-8):], v) {
			d.fn.shared = append(d.fn.shared, v)
		}
		if v.space == ptx.Shared && d.packed {
			a.slot, a.offset = d.packedAddress(v), uint64(offset)
		}
	}
	return a
}

// baseAddress returns a register, a symbol or nothing, plus offset.
func (d *decoder) baseAddress(base ptx.Name, offset int64) address {
	a := address{keep: ^uint64(0), offset: uint64(offset)}
	switch width := d.Width(base); {
	case base == "":
		a.slot = d.constant(0)
	case width == 0:
		return d.symbolAddress(base, offset)
	default:
		a.slot, a.keep = d.source(base, ptx.B64), 1<<width-1
	}
	return a
}

func (d *decoder) elementAddress(e ptx.Element) address {
	a := d.symbolAddress(e.Array, 0)
	size := uint64(1)
	if v := d.lookup(e.Array).variable; v != nil {
		size = v.elementSize()
	}
	index, start, scaled := d.baseAddress(e.Index, e.Offset), a.slot, d.newSlot()
	d.before = append(d.before, func(_ *warp, f *frame) {
		out := &f.regs.V[scaled]
		index.eval(f, 0, out)
		for i := range out {
			out[i] = out[i]*size + f.regs.V[start][i]
		}
	})
	a.slot = scaled
	return a
}

// An entryKey names a slot that is filled when a frame starts.
type entryKey struct {
	special     ptx.Name
	frameOffset uint64
	shared      *variable
}

func (d *decoder) entrySlot(key entryKey, fill func(w *warp, f *frame, out *alu.Vec)) int {
	slot, ok := d.entrySlots[key]
	if !ok {
		slot = d.newSlot()
		d.entrySlots[key] = slot
		d.fn.onEntry = append(d.fn.onEntry, func(w *warp, f *frame) { fill(w, f, &f.regs.V[slot]) })
	}
	return slot
}

// slotOfAddress returns a slot that holds a as a value.
func (d *decoder) slotOfAddress(a address) int {
	switch {
	case a.slot != d.constant(0):
		slot := d.newSlot()
		d.before = append(d.before, func(_ *warp, f *frame) { a.eval(f, 0, &f.regs.V[slot]) })
		return slot
	case a.inFrame:
		return d.entrySlot(entryKey{frameOffset: a.offset}, func(_ *warp, f *frame, out *alu.Vec) { a.eval(f, 0, out) })
	}
	return d.constant(a.offset)
}

// space returns the state space that the instruction names, or "" for generic addresses.
func (d *decoder) space() ptx.Space {
	for _, mod := range d.Mods {
		name, _, _ := strings.Cut(mod, "::")
		switch space := ptx.Space(name); space {
		case ptx.Global, ptx.Shared, ptx.Local, ptx.Const, ptx.Param:
			return space
		}
	}
	return ""
}

func (d *decoder) convertAddress(in *instr) {
	t := d.form()[0].Type
	dst, src, keep := d.result(d.Args[0]), d.source(d.Args[1], t), uint64(1)<<t.Bits()-1
	window := d.window(d.space())
	if d.Has("to") {
		window = -window
	}
	in.op = func(r *alu.Regs, mask uint32) {
		to, from := &r.V[dst], &r.V[src]
		if mask == allLanes && window == 0 && t == ptx.U64 {
			*to = *from
			return
		}
		for lane := range lanes(mask) {
			to[lane] = from[lane]&keep + window
		}
	}
}

func (d *decoder) testSpace(in *instr) {
	d.form()
	d.operands(2, 2)
	dst, src, want, m := d.predicate(d.Args[0]), d.source(d.Args[1], ptx.U64), d.space(), d.Module
	ownOnly := want == ptx.Shared && d.packed && !d.Has("shared::cluster")
	in.effect = func(w *warp, f *frame, mask uint32) {
		var inside uint32
		for lane := range lanes(mask) {
			if ownOnly && rankOf(f.regs.V[src][lane]) != w.block.rank {
				continue
			}
			// A kernel's parameters lie within global memory.
			if space := m.spaceOf(f.regs.V[src][lane]); space == want || space == ptx.Param && want == ptx.Global {
				inside |= 1 << lane
			}
		}
		dst.set(f, mask, inside)
	}
}

// spaceOf returns the state space of a generic address.
func (m *Module) spaceOf(addr uint64) ptx.Space {
	switch addr &^ (windowSize - 1) {
	case sharedWindow:
		return ptx.Shared
	case localWindow:
		return ptx.Local
	case paramWindow:
		return ptx.Param
	case m.constants.base:
		return ptx.Const
	}
	return ptx.Global
}
