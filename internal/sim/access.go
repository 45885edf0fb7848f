package sim

import (
	"fmt"
	"slices"

	"github.com/gpurepl/gpurepl/internal/sim/alu"
	"github.com/gpurepl/gpurepl/internal/sim/race"
	"github.com/gpurepl/gpurepl/ptx"
)

// An access is the memory operand of an instruction.
type access struct {
	address address
	space   ptx.Space // "" for a generic address
	window  uint64    // makes the address generic
	site    *site
	kind    race.Kind
	signal  race.Signal
	size    uint64 // of an element
	bytes   uint64 // of all its elements, which is also its alignment
	regs    []int
	// overwrites marks an exchange whose old value is not used.
	overwrites bool
	// copies says that what it reads is only stored elsewhere, and so may be padding.
	copies bool
	remote bool // it may reach the shared memory of its whole cluster
	gather func(to *alu.Vec, data []byte, offsets *alu.Vec, mask uint32)
}

// access decodes a memory operand of count elements.
func (d *decoder) access(o ptx.Operand, kind race.Kind, size, count int) *access {
	return d.accessIn(d.space(), o, kind, size, count)
}

func (d *decoder) accessIn(space ptx.Space, o ptx.Operand, kind race.Kind, size, count int) *access {
	a := &access{site: d.site, kind: kind, space: space, size: uint64(size), bytes: uint64(size * count), gather: gatherer(size, false)}
	switch o := o.(type) {
	case ptx.Address:
		a.address = d.baseAddress(o.Base, o.Offset)
	case ptx.Element:
		a.address = d.elementAddress(o)
	default:
		d.fail("%s needs an address in brackets, not %s", d.site.opcode, o)
	}
	if named := a.address.space; named != "" {
		if space != "" && space != named && (space != ptx.Param || named != ptx.Local) {
			d.fail("%s is in .%s memory, which %s does not reach", o, named, d.site.opcode)
		}
		a.space = named
	}
	a.window, a.remote = d.window(a.space), d.Has("shared::cluster")
	if kind.Atomic() {
		a.signal = race.Signal{
			Acquire: d.oneOf("acquire", "acq_rel") != "", Release: d.oneOf("release", "acq_rel") != "",
			Wide: d.wide(),
		}
		if a.signal.Acquire || a.signal.Release {
			d.fn.traits |= irregular
		}
		if d.site.narrow = !a.signal.Wide; d.site.narrow && a.space != ptx.Shared {
			d.fn.traits |= narrowAtomics
		}
		if !d.site.hidden {
			d.fn.traits |= communicates
		}
		if !d.site.hidden && d.Op != "atom" && d.Op != "red" {
			d.fn.traits |= warpOrderShows
		}
	}
	return a
}

// locate finds the region that the first lane of mask accesses at the runner's
// addresses. It returns the lanes that access it, and sets their offsets.
func (w *warp) locate(f *frame, a *access, mask uint32) (*region, uint32) {
	r := w.runner
	addresses, offsets := &r.addresses, &r.offsets
	lead := firstLane(mask)
	target, base, size := w.regionAt(f, a, lead)
	if size < a.bytes || addresses[lead]-base > size-a.bytes {
		w.outOfBounds(f, lead, a)
	}
	last := size - a.bytes
	var bits uint64
	inside := false
	if mask == allLanes {
		bits, inside = subtractAll(offsets, addresses, base, last)
	}
	if !inside {
		bits = 0
		for lane := range lanes(mask) {
			if offsets[lane] = addresses[lane] - base; offsets[lane] > last {
				mask &^= 1 << lane
			} else {
				bits |= addresses[lane]
			}
		}
	}
	if bits&(a.bytes-1) != 0 {
		for lane := range lanes(mask) {
			if addresses[lane]%a.bytes != 0 {
				w.misaligned(lane, a, addresses[lane], a.bytes)
			}
		}
	}
	if target.space == ptx.Local {
		for lane := range lanes(mask) {
			offsets[lane] += uint64(lane)*w.stride + localBase
		}
	}
	return target, mask
}

// subtractAll sets the offsets from base. It returns the union of the addresses' bits, and
// whether no offset is above last.
func subtractAll(offsets, addresses *alu.Vec, base, last uint64) (bits uint64, inside bool) {
	var far uint64
	for i := 0; i <= warpSize-4; i += 4 {
		a, b, c, d := addresses[i], addresses[i+1], addresses[i+2], addresses[i+3]
		bits |= a | b | c | d
		a, b, c, d = a-base, b-base, c-base, d-base
		offsets[i], offsets[i+1], offsets[i+2], offsets[i+3] = a, b, c, d
		far = max(far, max(a, b), max(c, d))
	}
	return bits, far <= last
}

// regionAt returns the region in or near which a lane's address lies, and its extent for that lane.
func (w *warp) regionAt(f *frame, a *access, lane int) (target *region, base, size uint64) {
	r := w.runner
	addr := r.addresses[lane]
	space := r.module.spaceOf(addr)
	switch {
	case a.space != "" && space != a.space && (a.space != ptx.Global || space != ptx.Param) && space != ptx.Global:
		w.illegal(lane, a, fmt.Sprintf("%#x is a generic address in .%s memory", addr, space))
	case a.space != "" && a.space != ptx.Global && space == ptx.Global:
	case space == ptx.Global:
		cached := &r.regions[uint8(a.site.id)]
		if *cached == nil || !(*cached).contains(addr) {
			*cached = w.findGlobal(lane, a, addr)
		}
		target = *cached
	case space == ptx.Shared:
		if target = w.sharedNear(addr); target != nil && target.block != w.block {
			w.checkRemote(lane, a, target.block)
		}
	case space == ptx.Local || space == ptx.Param && addr < r.params.base:
		// A function's parameters are in its frame.
		if a.kind == race.AtomicWrite && !a.signal.Replace {
			w.illegal(lane, a, "atomics work only on global and shared memory")
		}
		return w.stack, addr&^(windowSize-1) + localBase, f.top - localBase
	case a.kind.Writes():
		w.illegal(lane, a, fmt.Sprintf(".%s memory is read-only", space))
	case space == ptx.Param:
		target = r.params
	default:
		target = r.module.constants
	}
	if target == nil {
		return nil, 0, 0
	}
	return target, target.base, target.size
}

func (w *warp) findGlobal(lane int, a *access, addr uint64) *region {
	r := w.runner
	target := r.machine.memory.find(addr)
	if target != nil && target.owner != Host && r.Owners != nil && !slices.Contains(r.Owners, target.owner) {
		w.illegal(lane, a, "that memory belongs to another device or context, and peer access is not enabled")
	}
	return target
}

// record tells the checkers and the profile of an access by some lanes, at the runner's offsets.
// For a store, altered has the lanes that changed memory.
func (w *warp) record(a *access, target *region, mask, altered uint32) {
	r := w.runner
	if target.space != ptx.Global && target.space != ptx.Shared {
		return
	}
	if r.observer != nil && !a.site.hidden {
		r.observer.element(w, a, target, mask)
	}
	if r.checker != nil {
		r.checker.access(w, a, target, mask, altered)
	}
}

// eachElement applies move to each element of an access, region by region, with the offsets set.
func (w *warp) eachElement(f *frame, a *access, mask uint32, move func(element int, target *region, mask uint32)) {
	r := w.runner
	if r.observer != nil && !a.site.hidden {
		defer r.observer.request(w, a, mask)
	}
	for mask != 0 {
		target, group := w.locate(f, a, mask)
		mask &^= group
		for element, done := 0, a.size; ; element, done = element+1, done+a.size {
			if move(element, target, group); done == a.bytes {
				break
			}
			for lane := range r.offsets {
				r.offsets[lane] += a.size
			}
		}
	}
}
