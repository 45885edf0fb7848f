package sim

import (
	"math/bits"

	"github.com/gpurepl/gpurepl/internal/sim/alu"
	"github.com/gpurepl/gpurepl/internal/sim/race"
	"github.com/gpurepl/gpurepl/internal/sim/report"
	"github.com/gpurepl/gpurepl/ptx"
)

// matrix decodes the instructions by which a whole warp holds a matrix.
func (d *decoder) matrix(in *instr) {
	c := d.collective(in, ptx.Int(allLanes))
	c.aligned = true
	var run effect
	switch {
	case d.Op == "mma" || d.Has("mma"):
		op := d.compileALU()
		run = func(_ *warp, f *frame, mask uint32) { op(&f.regs, mask) }
	case d.Op == "wmma":
		run = d.moveFragment()
	case d.Op == "movmatrix":
		run = d.transposeMatrix()
	default:
		run = d.moveMatrices()
	}
	c.take = func(w *warp, f *frame, mask, _ uint32, _ *alu.Vec) {
		if mask != allLanes {
			w.fail(firstLane(mask), report.Report{
				Kind: report.WarpMask, Summary: "a matrix instruction lacks some lanes of its warp",
				Hint: "every lane holds a part of the matrices, so none may have returned or gone another way. " +
					"Guard the loads and stores, and give zeros for what lies beyond an edge.",
			}, "runs %s, which needs %d lanes, with %d", w.site.opcode, warpSize, bits.OnesCount32(mask))
		}
		run(w, f, mask)
	}
}

// A register holds an 8 x 8 matrix of 16-bit numbers thus: lane 4r+c has the
// columns 2c and 2c+1 of row r.

func transposed(m *alu.Vec) (t alu.Vec) {
	for row := range 8 {
		for col := range 8 {
			t[4*col+row/2] |= m[4*row+col/2] >> (col % 2 * 16) & 0xffff << (row % 2 * 16)
		}
	}
	return t
}

func (d *decoder) transposeMatrix() effect {
	d.form()
	dst, src := d.result(d.Args[0]), d.source(d.Args[1], ptx.B32)
	return func(_ *warp, f *frame, _ uint32) { f.regs.V[dst] = transposed(&f.regs.V[src]) }
}

// moveMatrices decodes ldmatrix and stmatrix. Lane 8m+r gives the address of row r
// of matrix m, and each lane moves its own four bytes of that row.
func (d *decoder) moveMatrices() effect {
	slots, transposes := d.form(), d.Has("trans")
	var a *access
	if d.Op == "ldmatrix" {
		a = d.access(d.Args[1], race.Read, 4, 1)
		a.regs = d.results(d.Args[0], slots[0].Len, ptx.B32)
	} else {
		a = d.access(d.Args[0], race.Write, 4, 1)
		a.regs = d.sources(d.Args[1], slots[1].Len, ptx.B32)
	}
	return func(w *warp, f *frame, mask uint32) {
		var rows, values alu.Vec
		a.address.eval(f, a.window, &rows)
		for m, slot := range a.regs {
			for lane := range warpSize {
				row := rows[8*m+lane/4]
				if row%16 != 0 {
					w.misaligned(8*m+lane/4, a, row, 16)
				}
				w.runner.addresses[lane] = row + uint64(lane%4*4)
			}
			if values = f.regs.V[slot]; a.kind == race.Write {
				if transposes {
					values = transposed(&values)
				}
				w.storeAt(f, a, mask, &values)
				continue
			}
			if w.loadAt(f, a, mask, &values); transposes {
				values = transposed(&values)
			}
			f.regs.V[slot] = values
		}
	}
}

// moveFragment decodes wmma.load and wmma.store, for the layout that package alu gives fragments.
func (d *decoder) moveFragment() effect {
	d.operands(2, 3)
	m, n, k := alu.WMMAShape(d.Instr)
	lines, length, contiguous := m, n, d.Has("row") // words run along a line
	switch d.oneOf("a", "b") {
	case "a":
		length = k
	case "b":
		lines, length, contiguous = n, k, d.Has("col")
	}
	kind, memory, registers, bind := race.Read, d.Args[1], d.Args[0], d.result
	if d.Has("store") {
		kind, memory, registers, bind = race.Write, d.Args[0], d.Args[1], func(o ptx.Operand) int { return d.source(o, ptx.B64) }
	}
	types := d.Types()
	list, _ := registers.(ptx.Vector)
	if len(types) != 1 || list == nil || length*types[0].Bits() < 32 || types[0].Bits() > 64 ||
		types[0].Bits() < 8 && !contiguous {
		d.fail("%s: the shape, the type or the fragment is wrong", d.site.opcode)
	}
	// A word moves whole if its elements are neighbours in memory, and else element by element.
	width := types[0].Bits()
	perWord := max(32/width, 1)
	pieces, size, defaultStride := perWord, width/8, lines
	if contiguous {
		pieces, size, defaultStride = 1, width*perWord/8, length
	}
	a, stride := d.access(memory, kind, size, 1), d.constant(uint64(defaultStride))
	for _, o := range list {
		a.regs = append(a.regs, bind(o))
	}
	if len(d.Args) == 3 {
		stride = d.source(d.Args[2], ptx.U32)
	}
	return func(w *warp, f *frame, mask uint32) {
		var bases, values alu.Vec
		a.address.eval(f, a.window, &bases)
		strides := f.regs.V[stride]
		for i, slot := range a.regs {
			for piece := range pieces {
				reg, shift := &f.regs.V[slot], piece*width
				for lane := range warpSize {
					element := (i*warpSize+lane)*perWord%(lines*length) + piece
					major, minor := uint64(element/length), uint64(element%length)
					if !contiguous {
						major, minor = minor, major
					}
					w.runner.addresses[lane] = bases[lane] + (major*uint64(uint32(strides[lane]))+minor)*uint64(width)/8
					values[lane] = reg[lane] >> shift
				}
				if kind == race.Write {
					w.storeAt(f, a, mask, &values)
					continue
				}
				w.loadAt(f, a, mask, &values)
				for lane, value := range values {
					reg[lane] = reg[lane]&(1<<shift-1) | value<<shift
				}
			}
		}
	}
}
