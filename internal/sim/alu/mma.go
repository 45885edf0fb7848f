package alu

import (
	"github.com/gpurepl/gpurepl/internal/devlib/fpu"
	"github.com/gpurepl/gpurepl/ptx"
)

// fragment is one lane's share of a matrix.
type fragment struct {
	regs   []int
	halves bool // two elements a register
}

func (d *decoder) fragment(i int) fragment {
	list, slot, bind := d.elements(d.Args[i]), d.slots[i], d.bind
	if len(list) != slot.Len {
		d.failf("%s is not a vector of %d", d.Args[i], slot.Len)
	}
	if i == 0 {
		bind = d.bindResult
	}
	f := fragment{halves: slot.Type == ptx.F16x2}
	for _, o := range list {
		f.regs = append(f.regs, bind(o, slot.Type))
	}
	return f
}

func (f fragment) len() int { return len(f.regs) << bit(f.halves) }

func (f fragment) get(r *Regs, lane, i int) uint64 {
	if f.halves {
		return r.V[f.regs[i/2]][lane] >> (i % 2 * 16) & 0xffff
	}
	return r.V[f.regs[i]][lane]
}

// set must be called for the elements in rising order.
func (f fragment) set(r *Regs, lane, i int, x uint64) {
	switch {
	case !f.halves:
		r.V[f.regs[i]][lane] = x
	case i%2 == 0:
		r.V[f.regs[i/2]][lane] = x
	default:
		r.V[f.regs[i/2]][lane] |= x << 16
	}
}

// mma needs the whole warp, and ignores the mask.
func (d *decoder) mma() Op {
	if d.slots[0].Role == ptx.RoleRest {
		d.failf("sparse matrices of 8-bit floats are not supported")
		return nil
	}
	out, a, b, c := d.fragment(0), d.fragment(1), d.fragment(2), d.fragment(3)
	if d.Has("m8n8k4") && d.types[1] == ptx.F16 {
		return d.quadPairMMA(out, a, b, c)
	}
	if t := d.types[1]; len(d.Args) == 4 && (t == ptx.F16 || t == ptx.BF16 || t == ptx.TF32) {
		return denseMMA(d.tensorCore(), out, a, b, c)
	}
	product, depth := d.dot(), 4*len(b.regs)
	var sparse *sparsity
	if len(d.Args) > 4 {
		depth, sparse = depth/2, d.sparsity(depth/2)
	}
	return func(r *Regs, _ uint32) {
		// Each four lanes hold a row of A, and the one 8 below it, a column of B, and the same rows of C.
		var rows [16][16]uint64
		var columns [8][16]uint64
		var places Vec
		if sparse != nil {
			places = r.V[sparse.reg] // the result may overwrite it
		}
		for lane := range warpSize {
			for i, reg := range a.regs {
				rows[lane/4+i%2*8][i/2*4+lane%4] = r.V[reg][lane]
			}
			for i, reg := range b.regs {
				columns[lane/4][i*4+lane%4] = r.V[reg][lane]
			}
		}
		for lane := range warpSize {
			var sums [4]uint64
			for i := range c.len() {
				row, column := lane/4+i/2*8, columns[lane%4*2+i%2][:]
				if sparse != nil {
					column = sparse.gather(r, &places, row, column)
				}
				sums[i] = product(rows[row][:depth], column[:depth], c.get(r, lane, i))
			}
			for i := range out.len() {
				out.set(r, lane, i, sums[i])
			}
		}
	}
}

// denseMMA is the common case, in which each row and column is taken apart only once.
func denseMMA(core *TensorCore, out, a, b, c fragment) Op {
	return func(r *Regs, _ uint32) {
		var lines [16 + 8]Line
		rows, columns := lines[:16], lines[16:]
		for lane := range warpSize {
			for i, reg := range a.regs {
				rows[lane/4+i%2*8].Words[i/2*4+lane%4] = r.V[reg][lane]
			}
			for i, reg := range b.regs {
				columns[lane/4].Words[i*4+lane%4] = r.V[reg][lane]
			}
		}
		for i := range lines {
			core.Prepare(&lines[i], i/len(rows), 4*len(b.regs), false)
		}
		for lane := range warpSize {
			var sums [4]uint64
			for i := range sums {
				sums[i] = core.Dot(&rows[lane/4+i/2*8], &columns[lane%4*2+i%2], c.get(r, lane, i))
			}
			for i, sum := range sums {
				out.set(r, lane, i, sum)
			}
		}
	}
}

// quadPairMMA is the m8n8k4 of float16: four separate products, each in lanes
// 4n to 4n+3 and the four lanes 16 above those.
func (d *decoder) quadPairMMA(out, a, b, c fragment) Op {
	var layouts []string
	for _, mod := range d.Mods {
		if mod == "row" || mod == "col" {
			layouts = append(layouts, mod)
		}
	}
	// place gives the row or column, and then the position along k, of a lane's i-th factor.
	place := func(alongK bool, lane, i int) (int, int) {
		if alongK {
			return lane%4 + lane/16*4, i
		}
		return i + lane/16*4, lane % 4
	}
	cell := func(f fragment, lane, i int) (row, column int) {
		if f.halves {
			return place(true, lane, i)
		}
		return lane&1 + i&2 + lane/16*4, i&4 + lane&2 + i&1
	}
	from, to := formatOf(d.types[3]), formatOf(d.types[0])
	// sm_90 has no such instruction, and runs float32 arithmetic in this order.
	product := func(a, b [4]float32, c float32) (sum float32) {
		if to == half {
			return c + fpu.FMA32(a[1], b[1], a[0]*b[0]) + fpu.FMA32(a[3], b[3], a[2]*b[2])
		}
		for k := range a {
			sum = fpu.FMA32(a[k], b[k], sum)
		}
		return sum + c
	}
	return func(r *Regs, _ uint32) {
		var rows, columns [4][8][4]float32
		var addends [4][8][8]float32
		for lane := range warpSize {
			for i := range 4 {
				row, k := place(layouts[0] == "row", lane, i)
				rows[lane/4%4][row][k] = float32(half.value(a.get(r, lane, i)))
				column, k := place(layouts[1] == "col", lane, i)
				columns[lane/4%4][column][k] = float32(half.value(b.get(r, lane, i)))
			}
			for i := range 8 {
				row, column := cell(c, lane, i)
				addends[lane/4%4][row][column] = float32(from.value(c.get(r, lane, i)))
			}
		}
		for lane := range warpSize {
			for i := range 8 {
				n := lane / 4 % 4
				row, column := cell(out, lane, i)
				out.set(r, lane, i, to.round(float64(product(rows[n][row], columns[n][column], addends[n][row][column])), nearestEven))
			}
		}
	}
}
