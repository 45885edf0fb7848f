package sim

import (
	"encoding/binary"

	"github.com/gpurepl/gpurepl/internal/sim/alu"
	"github.com/gpurepl/gpurepl/internal/sim/race"
	"github.com/gpurepl/gpurepl/internal/sim/tensormap"
	"github.com/gpurepl/gpurepl/ptx"
)

const (
	productRows    = 64
	warpRows       = productRows / groupWarps
	maxProductCols = 256
)

// A product is a decoded wgmma.mma_async.
type product struct {
	core    *alu.TensorCore
	sums    []int
	halves  bool // two sums in a register
	columns int
	factors [2]factor
	adds    predicate
	shared  *access
}

// A factor is A or B.
type factor struct {
	regs       []int // of an A that is not in shared memory
	descriptor int
	negated    bool
	transposed bool // its rows, or B's columns, lie side by side
}

func (d *decoder) wgmma(in *instr) {
	switch {
	case d.Has("mma_async"):
		p := d.product()
		d.byWarpgroup(in, func(w *warp, g *warpgroup) bool { p.run(w, g); return true })
	case d.Has("fence"):
		d.byWarpgroup(in, func(_ *warp, g *warpgroup) bool { g.fenced, g.safe = true, true; return true })
	case d.Has("commit_group"):
		d.byWarpgroup(in, func(_ *warp, g *warpgroup) bool { g.committed++; return true })
	default:
		leave := d.integer(d.Args[0])
		d.byWarpgroup(in, func(_ *warp, g *warpgroup) bool { g.waitForProducts(leave); return true })
	}
}

func (g *warpgroup) waitForProducts(leave uint64) {
	g.waited, g.fenced = max(g.waited, g.committed-min(leave, g.committed)), false
	for _, w := range g.warps {
		if w.order != nil {
			w.order.Learn(allLanes, g.channel, g.waited)
		}
	}
}

func (d *decoder) product() *product {
	sums := d.form()[0]
	p := &product{
		core: alu.NewTensorCore(d.Instr), sums: d.results(d.Args[0], sums.Len, ptx.B32), halves: sums.Type == ptx.F16x2,
		columns: sums.Len * 2 * 32 / d.Types()[0].Bits(), adds: d.predicate(d.Args[3]),
		shared: d.accessIn(ptx.Shared, ptx.Address{}, race.Read, tensormap.Unit, 1),
	}
	signs, transposes := d.Args[4:min(6, len(d.Args))], d.Args[min(6, len(d.Args)):]
	for i := range p.factors {
		x := &p.factors[i]
		x.negated = len(signs) > 0 && signs[i] == ptx.Int(-1)
		if _, inRegisters := d.Args[1+i].(ptx.Vector); inRegisters {
			x.regs = d.sources(d.Args[1+i], 4, ptx.B32)
			continue
		}
		if x.descriptor = d.source(d.Args[1+i], ptx.B64); len(transposes) > 0 {
			x.transposed, transposes = transposes[0] == ptx.Int(1), transposes[1:]
		}
	}
	return p
}

// run does the whole product at once. For the checkers it lasts until its group is waited for.
func (p *product) run(w *warp, g *warpgroup) {
	r := w.runner
	if r.lines == nil {
		r.lines = new([warpRows + maxProductCols]alu.Line)
	}
	rows, columns := r.lines[:warpRows], r.lines[warpRows:][:p.columns]
	op := p.begin(g)
	p.fetch(1, columns, 0, g.warps, g.waiting[0].frame, op)
	for i, each := range g.warps {
		f := g.waiting[i].frame
		p.fetch(0, rows, i*warpRows, g.warps[i:i+1], f, op)
		p.accumulate(f, rows, columns)
		if op != nil {
			each.startSums(f, p.sums, op)
		}
	}
}

// begin returns the product as the checkers see it, or nil without them.
func (p *product) begin(g *warpgroup) *asyncOp {
	w := g.warps[0]
	if w.site = p.shared.site; w.order == nil {
		return nil
	}
	op := w.newAsyncOp(0, p.shared, g.channel, g.committed+1, "wgmma.commit_group and wgmma.wait_group")
	if !g.fenced && !g.safe {
		w.runner.checker.unfencedSums(w, op)
	}
	return op
}

// accumulate adds to a warp's sums. Each four lanes hold a row and the one 8 below it,
// and each of these lanes two neighbours of every 8 columns.
func (p *product) accumulate(f *frame, rows, columns []alu.Line) {
	adds := p.adds.get(f)
	for i, slot := range p.sums {
		v := &f.regs.V[slot]
		for lane := range v {
			old := v[lane] & -uint64(adds>>lane&1)
			if !p.halves {
				v[lane] = p.core.Dot(&rows[lane/4+i&2*4], &columns[i/4*8+lane%4*2+i&1], old)
				continue
			}
			row, pair := &rows[lane/4+i&1*8], columns[i/2*8+lane%4*2:]
			v[lane] = p.core.Dot(row, &pair[0], old&0xffff) | p.core.Dot(row, &pair[1], old>>16&0xffff)<<16
		}
	}
}

// fetch reads lines of a factor, from its line first, for some warps.
func (p *product) fetch(which int, lines []alu.Line, first int, readers []*warp, f *frame, op *asyncOp) {
	x, w := &p.factors[which], readers[0]
	if x.regs != nil {
		for i, slot := range x.regs {
			for lane, word := range &f.regs.V[slot] {
				lines[lane/4+i%2*8].Words[i/2*4+lane%4] = word
			}
		}
	} else {
		w.site = p.shared.site
		x.load(lines, uint64(first), decodeDescriptor(f.regs.V[x.descriptor][0]), func(addr uint64) []byte {
			target, offset := w.reach(f, p.shared, 0, sharedWindow+inBlock(addr, w.block.rank))
			if op != nil {
				w.runner.checker.asyncAccess(readers, op, target, offset)
			}
			return target.data[offset:]
		})
	}
	for i := range lines {
		p.core.Prepare(&lines[i], which, alu.LineWords, x.negated)
	}
}

// load fills lines from shared memory, in which unit returns the 16 bytes at an address.
func (x *factor) load(lines []alu.Line, first uint64, d descriptor, unit func(addr uint64) []byte) {
	for i := range uint64(len(lines)) {
		if !x.transposed {
			for half := range uint64(2) {
				b := unit(d.along(first+i, half))
				for j := range uint64(4) {
					lines[i].Words[4*half+j] = uint64(binary.LittleEndian.Uint32(b[4*j:]))
				}
			}
			continue
		}
		// A unit has one element of each of 8 lines. Line i stands for the elements 2k and 2k+1 of its 8.
		eight, k := lines[i&^7:][:8], i%8
		low, high := unit(d.across((first+i)/8, 2*k)), unit(d.across((first+i)/8, 2*k+1))
		for j := range eight {
			first, second := binary.LittleEndian.Uint16(low[2*j:]), binary.LittleEndian.Uint16(high[2*j:])
			eight[j].Words[k] = uint64(first) | uint64(second)<<16
		}
	}
}

// A descriptor says how a factor lies in shared memory, in matrices of 8 by 16 bytes.
type descriptor struct {
	start, leading, stride uint64 // in bytes
	phase                  uint64 // how many bytes past a multiple of its period the swizzle starts
	swizzle                tensormap.Swizzle
}

const descriptorReach = 1 << 18

func decodeDescriptor(bits uint64) descriptor {
	field := func(shift uint) uint64 { return bits >> shift * tensormap.Unit % descriptorReach }
	return descriptor{field(0), field(16), field(32), bits >> 49 & 7 * 128, tensormap.Swizzle(-(bits >> 62) & 3)}
}

func (d descriptor) at(offset uint64) uint64 {
	return (d.swizzle.Apply(d.start+offset-d.phase) + d.phase) % descriptorReach
}

// along returns the address of the first or second half of a line.
func (d descriptor) along(line, half uint64) uint64 {
	step := uint64(tensormap.Unit)
	if d.swizzle == 0 {
		step = d.leading
	}
	return d.at(line/8*d.stride + line%8*d.swizzle.Span() + half*step)
}

// across returns the address of element k of the nth 8 lines of a transposed factor.
func (d descriptor) across(n, k uint64) uint64 {
	if d.swizzle == 0 {
		return d.at(n*d.stride + k%8*tensormap.Unit + k/8*d.leading)
	}
	span := d.swizzle.Span()
	return d.at(n*tensormap.Unit%span + n*tensormap.Unit/span*d.leading + k%8*span + k/8*d.stride)
}
