package sim

import (
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/sim/alu"
	"github.com/gpurepl/gpurepl/internal/sim/race"
	"github.com/gpurepl/gpurepl/ptx"
)

// Offsets reach these loops only after locate has checked them, and every host that
// the project builds for is little-endian, like the device.

type word interface {
	int8 | int16 | int32 | uint8 | uint16 | uint32 | uint64
}

func gather[T word](to *alu.Vec, data []byte, offsets *alu.Vec, mask uint32) {
	base := unsafe.Pointer(unsafe.SliceData(data))
	if mask == allLanes {
		at := func(lane int) uint64 { return uint64(*(*T)(unsafe.Add(base, offsets[lane]))) }
		for i := 0; i <= warpSize-4; i += 4 {
			to[i], to[i+1], to[i+2], to[i+3] = at(i), at(i+1), at(i+2), at(i+3)
		}
		return
	}
	for lane := range lanes(mask) {
		to[lane] = uint64(*(*T)(unsafe.Add(base, offsets[lane])))
	}
}

func gatherer(size int, signed bool) func(*alu.Vec, []byte, *alu.Vec, uint32) {
	switch {
	case size == 8:
		return gather[uint64]
	case size == 4 && signed:
		return gather[int32]
	case size == 4:
		return gather[uint32]
	case size == 2 && signed:
		return gather[int16]
	case size == 2:
		return gather[uint16]
	case signed:
		return gather[int8]
	}
	return gather[uint8]
}

// scatter stores the lanes in order, and returns those that changed memory.
func scatter[T word](data []byte, offsets, from *alu.Vec, mask uint32) (altered uint32) {
	base := unsafe.Pointer(unsafe.SliceData(data))
	for lane := range lanes(mask) {
		p, value := (*T)(unsafe.Add(base, offsets[lane])), T(from[lane])
		var differs uint32
		if *p != value {
			differs = 1
		}
		*p, altered = value, altered|differs<<lane
	}
	return altered
}

func (w *warp) scatter(a *access, target *region, from *alu.Vec, mask uint32) (altered uint32) {
	r := w.runner
	switch a.size {
	case 1:
		altered = scatter[uint8](target.data, &r.offsets, from, mask)
	case 2:
		altered = scatter[uint16](target.data, &r.offsets, from, mask)
	case 4:
		altered = scatter[uint32](target.data, &r.offsets, from, mask)
	default:
		altered = scatter[uint64](target.data, &r.offsets, from, mask)
	}
	if altered != 0 && target.space != ptx.Local {
		r.changes++
	}
	return altered
}

// shape returns the size and number of the elements in which values of the instruction's type move.
func (d *decoder) shape(vector int) (t ptx.Type, size, count int) {
	t = d.Types()[0]
	size = min(t.Size(), 8)
	return t, size, max(vector, 1) * t.Size() / size
}

// strength returns the kind of a load or a store.
func (d *decoder) strength(weak, strong race.Kind) race.Kind {
	if d.oneOf("volatile", "relaxed", "acquire", "release") != "" {
		return strong
	}
	return weak
}

func (d *decoder) load(in *instr) {
	vector := d.form()[0].Len
	t, size, count := d.shape(vector)
	a := d.access(d.Args[1], d.strength(race.Read, race.AtomicRead), size, count)
	a.regs, a.gather = d.results(d.Args[0], vector, t), gatherer(size, t.Signed())
	a.copies = !d.site.fromGo
	eachName(d.Args[0], func(name ptx.Name) {
		if r, _ := d.register(name); r != nil && r.mentions > 1+r.stored && count == 1 {
			a.copies = false
		}
	})
	if offset := a.address.offset - paramBase; a.address.space == ptx.Param && count == 1 && d.before == nil &&
		offset%a.size == 0 && offset < d.fn.paramBytes && offset+a.size <= d.fn.paramBytes {
		in.effect = loadKernelParam(a, offset)
		return
	}
	in.effect = func(w *warp, f *frame, mask uint32) {
		a.address.eval(f, a.window, &w.runner.addresses)
		w.eachElement(f, a, mask, func(element int, target *region, mask uint32) {
			w.read(a, target, mask, &f.regs.V[a.regs[element]])
		})
	}
}

func loadKernelParam(a *access, offset uint64) effect {
	return func(w *warp, f *frame, mask uint32) {
		r, to, lead := w.runner, &f.regs.V[a.regs[0]], firstLane(mask)
		r.offsets[lead] = offset
		a.gather(to, r.params.data, &r.offsets, 1<<lead)
		fill(to, mask, to[lead])
	}
}

// read loads one element for each lane of mask, at the runner's offsets.
func (w *warp) read(a *access, target *region, mask uint32, to *alu.Vec) {
	r := w.runner
	a.gather(to, target.data, &r.offsets, mask)
	w.record(a, target, mask, 0)
	if a.kind.Atomic() && target.space != ptx.Local {
		for lane := range lanes(mask) {
			w.polls(target, target.base+r.offsets[lane], to[lane])
			w.observe(a.signal, target, lane)
		}
	}
}

// loadAt loads one element for each lane, at the runner's addresses.
func (w *warp) loadAt(f *frame, a *access, mask uint32, to *alu.Vec) {
	w.eachElement(f, a, mask, func(_ int, target *region, mask uint32) { w.read(a, target, mask, to) })
}

func (d *decoder) store(in *instr) {
	if d.Has("async") {
		d.storeAsync(in)
		return
	}
	vector := d.form()[1].Len
	t, size, count := d.shape(vector)
	a := d.access(d.Args[0], d.strength(race.Write, race.AtomicWrite), size, count)
	a.regs, a.signal.Replace = d.sources(d.Args[1], vector, t), true
	in.effect = func(w *warp, f *frame, mask uint32) {
		a.address.eval(f, a.window, &w.runner.addresses)
		w.eachElement(f, a, mask, func(element int, target *region, mask uint32) {
			w.write(a, target, mask, &f.regs.V[a.regs[element]])
		})
	}
}

// write stores one element for each lane of mask, at the runner's offsets.
func (w *warp) write(a *access, target *region, mask uint32, from *alu.Vec) {
	w.record(a, target, mask, w.scatter(a, target, from, mask))
	if a.kind.Atomic() && target.space != ptx.Local {
		for lane := range lanes(mask) {
			w.publish(a.signal, target, lane)
		}
	}
}

// storeAt stores one element for each lane, at the runner's addresses.
func (w *warp) storeAt(f *frame, a *access, mask uint32, from *alu.Vec) {
	w.eachElement(f, a, mask, func(_ int, target *region, mask uint32) { w.write(a, target, mask, from) })
}
