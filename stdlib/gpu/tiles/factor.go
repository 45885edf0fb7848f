package tiles

import (
	"math"

	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

// A factor is what a product can have on its left: a Tile or a *Matrix.
type factor interface {
	shape() (rows, cols int)
	suits(f format) bool
	check()
	inRegisters() bool
	// descriptor is for wgmma, if the factor is not in registers.
	descriptor(strip, step int) uint32
	// fragment returns the lane's part of a step of one of the warp's strips.
	fragment(strip, step int, f format) [4]uint32
	// element returns any element of one of the thread's rows.
	element(slot, col int) float32
	// chunk returns four of them, if the factor is float32 in shared memory.
	chunk(slot, chunk int) [4]float32
}

func (Tile[S]) shape() (rows, cols int) { return rowsOf[S](), colsOf[S]() }
func (Tile[S]) suits(f format) bool     { return f == elementsOf[S]() }
func (Tile[S]) inRegisters() bool       { return false }

func (t Tile[S]) descriptor(strip, step int) uint32 {
	const groupWarps = 4
	group := t.at + uint32(wholeWarp())/groupWarps*groupWarps*stripRows*panelBytes
	return descriptor[S](group) + place[S](strip*warps()*stripRows, 0, 2*step, 0)/chunkBytes
}

func (t Tile[S]) fragment(strip, step int, _ format) [4]uint32 {
	return loadFragments[S](t.at + place[S](strip*warps()*stripRows, warp()*stripRows+lane()&15, 2*step, lane()>>4))
}

func (t Tile[S]) element(slot, col int) float32 { return t.read(rowOf(slot), col) }

func (t Tile[S]) chunk(slot, chunk int) [4]float32 {
	type four struct{ a, b, c, d float32 }
	at := t.at + place[S](0, rowOf(0), chunk, 0) + uint32(belowFirst(slot)*panelBytes)
	v := gpu.Asm[four]("ld.shared.v4.f32 {%0, %1, %2, %3}, [%4];", at)
	return [4]float32{v.a, v.b, v.c, v.d}
}

func (*Matrix[S]) chunk(_, _ int) [4]float32  { return [4]float32{} }
func (*Matrix[S]) shape() (rows, cols int)    { return rowsOf[S](), colsOf[S]() }
func (*Matrix[S]) suits(format) bool          { return true }
func (*Matrix[S]) inRegisters() bool          { return true }
func (*Matrix[S]) check()                     { checkMatrix[S]() }
func (*Matrix[S]) descriptor(_, _ int) uint32 { return 0 }

func (m *Matrix[S]) fragment(strip, step int, f format) [4]uint32 {
	upper, lower := 2*strip, 2*strip+1
	if f == tf32 {
		// A lane needs columns that are 4 apart, and holds neighbours.
		from := func(slot, col int) uint32 { return toTF32(m.fromLane(slot, 2*step, col)) }
		own := lane() & 3
		return [4]uint32{from(upper, own), from(lower, own), from(upper, own+4), from(lower, own+4)}
	}
	pair := func(slot, i int) uint32 { return pack(*m.sum(slot, i), *m.sum(slot, i+1), f) }
	return [4]uint32{pair(upper, 4*step), pair(lower, 4*step), pair(upper, 4*step+2), pair(lower, 4*step+2)}
}

// element indexes the sums by a variable, which moves them from registers to local memory.
func (m *Matrix[S]) element(slot, col int) float32 { return m.fromLane(slot, col/8*2, col%8) }

// fromLane returns one of the 8 columns of which each lane holds the sums i and i+1.
func (m *Matrix[S]) fromLane(slot, i, col int) float32 {
	holder := lane()&^3 + col>>1
	return choose(col&1 == 0, gpu.Shuffle(*m.sum(slot, i), holder), gpu.Shuffle(*m.sum(slot, i+1), holder))
}

// pack rounds two neighbours to a half type.
func pack(first, second float32, f format) uint32 {
	switch {
	case hardware() == scalarForm:
		return halfBits(first, f) | halfBits(second, f)<<16
	case f == f16:
		return gpu.Asm[uint32]("cvt.rn.f16x2.f32 %0, %1, %2;", second, first)
	}
	return gpu.Asm[uint32]("cvt.rn.bf16x2.f32 %0, %1, %2;", second, first)
}

func halfBits(x float32, f format) uint32 {
	return choose(f == f16, uint32(gpu.ToFloat16(x).Bits()), uint32(gpu.ToBFloat16(x).Bits()))
}

// toTF32 rounds to nearest, with ties away from zero.
func toTF32(x float32) uint32 {
	if hardware() != scalarForm {
		return gpu.Asm[uint32]("cvt.rna.tf32.f32 %0, %1;", x)
	}
	const dropped = 1<<13 - 1
	return choose(x != x, math.MaxInt32, (math.Float32bits(x)+dropped/2+1)&^dropped)
}

// rounded returns x as the tensor cores would take it.
func rounded(x float32, f format) float32 {
	switch f {
	case f16:
		return gpu.ToFloat16(x).Float32()
	case bf16:
		return gpu.ToBFloat16(x).Float32()
	case tf32:
		return math.Float32frombits(toTF32(x))
	}
	return x
}
