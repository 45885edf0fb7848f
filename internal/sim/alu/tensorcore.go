package alu

import (
	"math"

	"github.com/gpurepl/gpurepl/ptx"
)

// LineWords is how many registers hold a row of A, or a column of B, in one step of a tensor core.
const LineWords = 8

// A Line is a row of A or a column of B.
type Line struct {
	// Words has 32 bits in each entry, with as many elements packed in them as fit.
	Words [LineWords]uint64

	// Floats are taken apart once, for all the products that they are in.
	count     int
	values    [4 * LineWords]float64
	exponents [4 * LineWords]int32
	special   bool // some element is not finite
}

// noExponent is that of zero: a product with it is below all others.
const noExponent = -1 << 12

// exponent returns that of a finite x, where subnormal numbers have that of the least normal one.
func (f format) exponent(x uint64) int32 {
	if f.magnitude(x) == 0 {
		return noExponent
	}
	return int32(max(f.magnitude(x)>>f.fracBits, 1)) - int32(f.bias())
}

func (l *Line) add(f format, x uint64) {
	l.values[l.count], l.exponents[l.count] = f.value(x), f.exponent(x)
	l.count, l.special = l.count+1, l.special || f.magnitude(x) >= f.infinity()
}

// unpack takes apart floats that have width bits each. The signs are flipped by an xor with flip.
func (l *Line) unpack(f format, width uint, words []uint64, flip uint64) {
	l.count, l.special = 0, false
	for _, word := range words {
		for shift := width - f.width(); shift < 32; shift += width {
			l.add(f, word>>shift^flip)
		}
	}
}

// A fusedSum adds products as an H100's tensor cores do. It leaves the products exact and
// unnormalised, cuts each off some bits below the greatest exponent, adds them exactly, and rounds once.
type fusedSum struct {
	out  format
	bits int32
}

const (
	fusedSumBits     = 25
	byteFloatSumBits = 13 // of wgmma on 8-bit floats
)

func (s fusedSum) dot(a, b *Line, c uint64) uint64 {
	x, y, addend := a.values[:a.count], b.values[:a.count], s.out.value(c)
	if a.special || b.special || s.out.magnitude(c) >= s.out.infinity() {
		for k := range x {
			addend += x[k] * y[k]
		}
		return s.out.round(addend, nearestEven)
	}
	top, ea, eb := s.out.exponent(c), a.exponents[:len(x)], b.exponents[:len(x)]
	for k := 0; k+3 < len(x); k += 4 {
		top = max(top, max(ea[k]+eb[k], ea[k+1]+eb[k+1]), max(ea[k+2]+eb[k+2], ea[k+3]+eb[k+3]))
	}
	if top < noExponent/2 {
		return 0
	}
	scale := powerOfTwo(s.bits - top)
	sum := int64(addend * scale)
	for k := 0; k+3 < len(x); k += 4 {
		sum += int64(x[k]*y[k]*scale) + int64(x[k+1]*y[k+1]*scale) + int64(x[k+2]*y[k+2]*scale) + int64(x[k+3]*y[k+3]*scale)
	}
	return s.round(float64(sum) * powerOfTwo(top-s.bits))
}

func powerOfTwo(n int32) float64 { return math.Float64frombits(uint64(n+1023) << 52) }

func (s fusedSum) round(v float64) uint64 {
	if size := math.Abs(v); s.out == half || size >= 0x1p128 {
		return s.out.withPlusZero(s.out.round(v, nearestEven))
	} else if size < 0x1p-126 {
		return s.out.withPlusZero(s.out.round(v, towardZero))
	}
	dropped := double.fracBits - min(single.fracBits, uint(s.bits))
	return uint64(math.Float32bits(float32(math.Float64frombits(math.Float64bits(v) &^ ones(dropped)))))
}

// withPlusZero drops the sign of a sum that has underflowed.
func (f format) withPlusZero(x uint64) uint64 { return x * bit(f.magnitude(x) != 0) }

// A TensorCore does the arithmetic of one form of wgmma, or of a dense mma on floats of 16 or 32 bits.
type TensorCore struct {
	factors [2]format
	width   uint
	sum     fusedSum
	integer dot // instead of the others
}

// NewTensorCore takes an instruction that is in the table.
func NewTensorCore(in *ptx.Instr) *TensorCore {
	return (&decoder{Instr: *in, types: in.Types()}).tensorCore()
}

func (d *decoder) tensorCore() *TensorCore {
	if !d.types[1].Float() {
		return &TensorCore{integer: d.dot()}
	}
	t := &TensorCore{
		factors: [2]format{formatOf(d.types[1]), formatOf(d.types[2])}, width: uint(d.types[1].Bits()),
		sum: fusedSum{formatOf(d.types[0]), fusedSumBits},
	}
	if t.width == 8 {
		t.sum.bits = byteFloatSumBits
	}
	return t
}

// Prepare makes the first words of a line of A (factor 0) or B (1) ready for Dot.
func (t *TensorCore) Prepare(l *Line, factor, words int, negate bool) {
	if f := t.factors[factor]; t.integer == nil {
		l.unpack(f, t.width, l.Words[:words], bit(negate)*f.signBit())
	}
}

// Dot returns c plus the inner product of two lines.
func (t *TensorCore) Dot(a, b *Line, c uint64) uint64 {
	if t.integer != nil {
		return t.integer(a.Words[:], b.Words[:], c)
	}
	return t.sum.dot(a, b, c)
}

// RoundToTF32 returns the float32 that a bulk copy of a tf32 tensor makes of x.
func RoundToTF32(x uint64) uint64 { return tfloat.round(single.value(x), nearestEven) << tfloatPadding }
