package sim

import (
	"encoding/binary"

	"github.com/gpurepl/gpurepl/internal/sim/alu"
	"github.com/gpurepl/gpurepl/internal/sim/race"
	"github.com/gpurepl/gpurepl/internal/sim/report"
	"github.com/gpurepl/gpurepl/internal/sim/tensormap"
	"github.com/gpurepl/gpurepl/ptx"
)

const (
	mapAlign = 64
	boxAlign = 128 // in shared memory
	// nanFill is a NaN in every format.
	nanFill = 0x7ff7_7ff7_7ff7_7ff7
)

// A tensorCopy is the part of a bulk copy that comes from a tensor map.
type tensorCopy struct {
	tensor, box *access
	corner      []int
	stores      bool
	reduction   string
}

func (d *decoder) planTensor(c *bulkCopy) func(*warp, *frame, int) transfer {
	t := &tensorCopy{box: c.to, stores: c.to.space == ptx.Global, reduction: d.reductionName()}
	operand := d.Args[1]
	if t.stores {
		t.box, operand = c.from, d.Args[0]
	}
	coords := operand.(ptx.Coords) // ptx.Check has seen to these
	at, isRef := coords[0].(ptx.Ref)
	if !isRef {
		at.Name = coords[0].(ptx.Name)
	}
	t.tensor = d.mapAccess("", ptx.Address{Base: at.Name, Offset: at.Offset}, race.Read)
	for _, o := range coords[1].(ptx.Vector) {
		t.corner = append(t.corner, d.source(o, ptx.S32))
	}
	return t.plan
}

// mapAccess decodes the address of a tensor map, which is accessed in halves for the sake of its alignment.
func (d *decoder) mapAccess(space ptx.Space, o ptx.Operand, kind race.Kind) *access {
	return d.accessIn(space, o, kind, 8, mapAlign/8)
}

// moveMap loads or stores the bytes of a lane's tensor map.
func (w *warp) moveMap(f *frame, a *access, lane int, data *[tensormap.Size]byte) {
	var word alu.Vec
	for half := 0; half < len(data); half += mapAlign {
		w.runner.addresses[lane] = a.addressOf(f, lane) + uint64(half)
		w.eachElement(f, a, 1<<lane, func(i int, target *region, mask uint32) {
			if bytes := data[half+8*i:]; a.kind == race.Read {
				w.read(a, target, mask, &word)
				binary.LittleEndian.PutUint64(bytes, word[lane])
			} else {
				word[lane] = binary.LittleEndian.Uint64(bytes)
				w.write(a, target, mask, &word)
			}
		})
	}
}

func (c *tensorCopy) plan(w *warp, f *frame, lane int) transfer {
	var data [tensormap.Size]byte
	w.moveMap(f, c.tensor, lane, &data)
	m, box := tensormap.Decode(data[:]), c.box.addressOf(f, lane)
	var corner [tensormap.MaxRank]int64
	for axis, slot := range c.corner {
		corner[axis] = int64(int32(f.regs.V[slot][lane]))
	}
	if c.check(w, lane, &m, corner); box%boxAlign != 0 {
		w.misaligned(lane, c.box, box, boxAlign)
	}
	t := transfer{element: uint64(m.Element.Type().Size()), convert: c.conversion(w, lane, m.Element)}
	if m.FillNaN {
		t.fill = nanFill
	}
	t.pieces = func(yield func(piece) bool) {
		for p := range m.Pieces(corner, box) {
			to, from := p.Shared, p.Global
			if c.stores {
				to, from = from, to
			}
			if !yield(piece{to, from, p.Inside}) {
				return
			}
		}
	}
	return t
}

func (c *tensorCopy) check(w *warp, lane int, m *tensormap.Map, corner [tensormap.MaxRank]int64) {
	illegal := report.Report{Kind: report.IllegalInstruction}
	if err := m.Check(); err != nil {
		illegal.Hint = "make the map with cuTensorMapEncodeTiled, on the device that uses it."
		w.fail(lane, illegal, "starts a bulk copy with a bad tensor map: %v", err)
	}
	switch start := corner[0] * int64(m.Element.Type().Size()); {
	case int(m.Rank) != len(c.corner):
		w.fail(lane, illegal, "gives %d coordinates to a tensor map of %d axes", len(c.corner), m.Rank)
	case start%tensormap.Unit != 0:
		w.fail(lane, illegal, "copies a box that starts %d bytes into its row, which is not a multiple of 16", start)
	case c.stores && min(corner[0], corner[1], corner[2], corner[3], corner[4]) < 0:
		w.fail(lane, illegal, "stores a box at %v, and only a load may start before its tensor", corner[:m.Rank])
	}
}

// conversion returns what the copy does to each element, or nil.
func (c *tensorCopy) conversion(w *warp, lane int, e tensormap.Element) func(old, b, c uint64) uint64 {
	if c.reduction == "" {
		if !c.stores && (e == tensormap.TF32 || e == tensormap.TF32FTZ) {
			return func(_, b, _ uint64) uint64 { return alu.RoundToTF32(b) }
		}
		return nil
	}
	in := reduction(c.reduction, e.Type())
	if e == tensormap.F32FTZ {
		in = ptx.NewInstr("red.global." + c.reduction + ".f32") // which flushes subnormal numbers
	}
	update, err := alu.Atomic(in)
	if err != nil {
		w.fail(lane, report.Report{Kind: report.IllegalInstruction},
			"starts a bulk .%s, which a tensor of .%s does not have", c.reduction, e.Type())
	}
	return update
}

// editMap decodes tensormap.replace and tensormap.cp_fenceproxy.
func (d *decoder) editMap(in *instr) {
	d.form()
	var from, to *access
	edit := func(*tensormap.Map, uint64) {}
	value := d.source(d.Args[len(d.Args)-1], ptx.B64)
	if d.Has("replace") {
		from, to = d.mapAccess(d.space(), d.Args[0], race.Read), d.mapAccess(d.space(), d.Args[0], race.Write)
		edit = d.mapField()
	} else {
		from, to = d.mapAccess(ptx.Shared, d.Args[1], race.Read), d.mapAccess(ptx.Global, d.Args[0], race.Write)
	}
	run := func(w *warp, f *frame, mask uint32) {
		for lane := range lanes(mask) {
			var data [tensormap.Size]byte
			w.moveMap(f, from, lane, &data)
			m := tensormap.Decode(data[:])
			edit(&m, f.regs.V[value][lane])
			m.Encode(data[:])
			w.moveMap(f, to, lane, &data)
		}
	}
	if d.Has("replace") {
		in.effect = run
		return
	}
	// The warp makes one copy, after all that its lanes have written.
	c := d.collective(in, ptx.Int(allLanes))
	c.aligned, c.orders = true, true
	c.take = func(w *warp, f *frame, mask, _ uint32, _ *alu.Vec) { run(w, f, 1<<firstLane(mask)) }
}

func (d *decoder) mapField() func(m *tensormap.Map, value uint64) {
	var axis uint64
	if len(d.Args) == 3 {
		axis = d.integer(d.Args[1])
		if axis >= tensormap.MaxRank || axis == tensormap.MaxRank-1 && d.Has("global_stride") {
			d.fail("%s: a tensor map has no axis %d", d.site.opcode, int64(axis))
		}
	}
	for name, edit := range map[string]func(*tensormap.Map, uint64){
		"global_address":    func(m *tensormap.Map, x uint64) { m.Address = x },
		"rank":              func(m *tensormap.Map, x uint64) { m.Rank = uint8(x + 1) },
		"box_dim":           func(m *tensormap.Map, x uint64) { m.Box[axis] = uint32(x) },
		"global_dim":        func(m *tensormap.Map, x uint64) { m.Sizes[axis] = uint64(uint32(x)) },
		"global_stride":     func(m *tensormap.Map, x uint64) { m.Strides[axis] = x },
		"element_stride":    func(m *tensormap.Map, x uint64) { m.Steps[axis] = uint32(x) },
		"elemtype":          func(m *tensormap.Map, x uint64) { m.Element = tensormap.Element(x) },
		"interleave_layout": func(m *tensormap.Map, x uint64) { m.Interleave = uint8(x) },
		"swizzle_mode":      func(m *tensormap.Map, x uint64) { m.Swizzle = tensormap.Swizzle(x) },
		"fill_mode":         func(m *tensormap.Map, x uint64) { m.FillNaN = x != 0 },
	} {
		if d.Has(name) {
			return edit
		}
	}
	panic("a field that the instruction table lacks")
}
