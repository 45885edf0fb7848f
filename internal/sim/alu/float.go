package alu

import (
	"math"

	"github.com/gpurepl/gpurepl/internal/devlib/fpu"
	"github.com/gpurepl/gpurepl/ptx"
)

// floatMode is what an instruction's modifiers ask of floating-point operands and results.
type floatMode struct {
	format
	rounding                  rounding
	ftz, sat, relu, satfinite bool
}

func floatModeOf(in *ptx.Instr, t ptx.Type) floatMode {
	return floatMode{formatOf(t), roundingOf(in), in.Has("ftz"), in.Has("sat"), in.Has("relu"), in.Has("satfinite")}
}

// input returns the bits of an operand as the instruction sees them.
func (m *floatMode) input(x uint64) uint64 {
	if x &= ones(m.width()); m.ftz {
		return m.flush(x)
	}
	return x
}

func (m *floatMode) read(x uint64) float64 {
	if m.format == single && uint32(x)<<1 >= 1<<24 { // not subnormal
		return float64(toFloat32(x))
	}
	return m.value(m.input(x))
}

// write rounds a result. If v is not exact, it must be rounded to odd or be as
// far as the exact result from every boundary of rounding.
func (m *floatMode) write(v float64) uint64 {
	if m.format == single && m.rounding == nearestEven && !m.sat && math.Abs(v) >= 0x1p-126 {
		return uint64(math.Float32bits(float32(v)))
	}
	x := m.round(v, m.rounding)
	// What is flushed is decided as if exponents had no lower limit, so a value
	// that only reaches the least normal number for lack of bits goes too.
	if m.ftz && m.magnitude(x) <= m.minNormal() && m.magnitude(m.round(2*v, m.rounding)) < 2*m.minNormal() {
		x &= m.signBit()
	}
	if m.satfinite && v == v {
		x = x&m.signBit() | min(m.magnitude(x), m.infinity()-1)
	}
	return m.clamp(x)
}

func (m *floatMode) clamp(x uint64) uint64 {
	if m.sat {
		return m.saturate(x)
	}
	if m.relu {
		x = m.format.relu(x)
	}
	return x
}

func (d *decoder) float() Op {
	t := d.types[0]
	m := floatModeOf(&d.Instr, t)
	if m == (floatMode{format: single}) && d.oneOf("approx", "full", "NaN", "xorsign") == "" {
		if k := singleKernel(d.Op); k != nil {
			return d.vectorOp(k)
		}
	}
	if m == (floatMode{format: double}) {
		if k := doubleKernel(d.Op); k != nil {
			return d.vectorOp(k)
		}
	}
	return d.scalarOp(floatFunction(&d.Instr, d.Op, t, m))
}

// floatFunction returns the operation op, of an instruction or of an atomic.
func floatFunction(in *ptx.Instr, op string, t ptx.Type, m floatMode) scalar {
	var f scalar
	switch {
	case op == "abs" || op == "neg" || op == "copysign":
		f = m.signOperation(op)
	case op == "min" || op == "max":
		f = m.extremum(op == "max", in.Has("NaN"), in.Has("xorsign"))
	case in.Has("approx") || in.Has("full"):
		f = m.approximation(op, in.Has("full"))
	case t == ptx.F64:
		f = doubleFunction(op, m.rounding)
	default:
		f = m.narrowFunction(op)
	}
	if in.Has("oob") {
		f = m.zeroOutOfBounds(f)
	}
	if packed(t) {
		return bothHalves(f)
	}
	return f
}

// singleKernel returns the float32 operations that the host does in hardware.
func singleKernel(op string) kernel {
	switch op {
	case "add":
		return func(d, a, b, _ *Vec) {
			d.each(a, b, b, func(a, b, _ uint64) uint64 { return fromFloat32(toFloat32(a) + toFloat32(b)) })
		}
	case "sub":
		return func(d, a, b, _ *Vec) {
			d.each(a, b, b, func(a, b, _ uint64) uint64 { return fromFloat32(toFloat32(a) - toFloat32(b)) })
		}
	case "mul":
		return func(d, a, b, _ *Vec) {
			d.each(a, b, b, func(a, b, _ uint64) uint64 { return fromFloat32(toFloat32(a) * toFloat32(b)) })
		}
	case "div":
		return func(d, a, b, _ *Vec) {
			d.each(a, b, b, func(a, b, _ uint64) uint64 { return fromFloat32(toFloat32(a) / toFloat32(b)) })
		}
	case "rcp":
		return func(d, a, _, _ *Vec) {
			d.each(a, a, a, func(a, _, _ uint64) uint64 { return fromFloat32(1 / toFloat32(a)) })
		}
	case "sqrt":
		return func(d, a, _, _ *Vec) {
			d.each(a, a, a, func(a, _, _ uint64) uint64 { return fromFloat32(fpu.Sqrt32(toFloat32(a))) })
		}
	case "abs":
		return func(d, a, _, _ *Vec) {
			d.each(a, a, a, func(a, _, _ uint64) uint64 { return fromFloat32(fpu.Abs32(toFloat32(a))) })
		}
	case "neg":
		return func(d, a, _, _ *Vec) {
			d.each(a, a, a, func(a, _, _ uint64) uint64 { return fromFloat32(-toFloat32(a)) })
		}
	case "min":
		return func(d, a, b, _ *Vec) {
			d.each(a, b, b, func(a, b, _ uint64) uint64 { return fromFloat32(fpu.Min32(toFloat32(a), toFloat32(b))) })
		}
	case "max":
		return func(d, a, b, _ *Vec) {
			d.each(a, b, b, func(a, b, _ uint64) uint64 { return fromFloat32(fpu.Max32(toFloat32(a), toFloat32(b))) })
		}
	case "fma", "mad":
		return fmaSingle
	}
	return nil
}

// fmaSingle adds in float64, where the product is exact. Rounding twice can go
// wrong only halfway between two float32 values, or among the subnormals.
func fmaSingle(d, a, b, c *Vec) {
	const halfway, minNormal, infinity = 1 << 28, 0x381 << 53, 0x7ff << 53
	_, _, _, _ = d[0], a[0], b[0], c[0]
	var hard uint32
	for i := range d {
		sum := float64(toFloat32(a[i]))*float64(toFloat32(b[i])) + float64(toFloat32(c[i]))
		x := math.Float64bits(sum)
		if x&(2*halfway-1) == halfway || x<<1-minNormal >= infinity-minNormal && x<<1 != 0 {
			hard |= 1 << (i & 31)
			continue
		}
		d[i] = uint64(math.Float32bits(float32(sum)))
	}
	for ; hard != 0; hard &= hard - 1 {
		i := firstLane(hard)
		d[i] = fromFloat32(fpu.FMA32(toFloat32(a[i]), toFloat32(b[i]), toFloat32(c[i])))
	}
}

// narrowFunction computes in float64 for the narrower formats. A product is
// exact there, and no inexact quotient or root comes near a narrower number.
func (m floatMode) narrowFunction(op string) scalar {
	switch op {
	case "add":
		return func(a, b, _, _ uint64) uint64 { return m.write(sumToOdd(m.read(a), m.read(b), m.rounding)) }
	case "sub":
		return func(a, b, _, _ uint64) uint64 { return m.write(sumToOdd(m.read(a), -m.read(b), m.rounding)) }
	case "mul":
		return func(a, b, _, _ uint64) uint64 { return m.write(m.read(a) * m.read(b)) }
	case "div":
		return func(a, b, _, _ uint64) uint64 { return m.write(m.read(a) / m.read(b)) }
	case "rcp":
		return func(a, _, _, _ uint64) uint64 { return m.write(1 / m.read(a)) }
	case "sqrt":
		return func(a, _, _, _ uint64) uint64 { return m.write(math.Sqrt(m.read(a))) }
	}
	return func(a, b, c, _ uint64) uint64 { return m.write(sumToOdd(m.read(a)*m.read(b), m.read(c), m.rounding)) }
}

// twoSum returns the rounded sum and what the rounding lost.
func twoSum(a, b float64) (sum, lost float64) {
	sum = a + b
	part := sum - a
	return sum, (a - (sum - part)) + (b - part)
}

// sumToOdd sets the last bit of an inexact sum, so that rounding it again is right.
func sumToOdd(a, b float64, mode rounding) float64 {
	sum, lost := twoSum(a, b)
	if sum == 0 && mode == downward {
		return -(-a - b) // x + -x is -0 in this mode
	}
	if math.Abs(lost) > 0 && math.Float64bits(sum)&1 == 0 {
		return math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return sum
}

// zeroOutOfBounds gives +0 when a factor is the NaN that tensor copies fill the outside of a tensor with.
func (m floatMode) zeroOutOfBounds(fma scalar) scalar {
	const fill = 0x7ff7
	return func(a, b, c, _ uint64) uint64 {
		if m.magnitude(a) == fill || m.magnitude(b) == fill {
			return 0
		}
		return fma(a, b, c, 0)
	}
}

func (m floatMode) signOperation(op string) scalar {
	if op == "copysign" {
		return func(a, b, _, _ uint64) uint64 { return a&m.signBit() | m.magnitude(b) }
	}
	clearSign, flip := bit(op == "abs")*m.signBit(), bit(op == "neg")*m.signBit()
	return func(a, _, _, _ uint64) uint64 {
		if m.isNaN(a) {
			return m.propagate(a, a)
		}
		return m.input(a)&^clearSign ^ flip
	}
}

// propagate returns the NaN that results from operands of which one or both are NaN.
func (f format) propagate(a, b uint64) uint64 {
	if f == double {
		return doubleNaN(a, b, b)
	}
	return f.nan()
}

func (m floatMode) extremum(greater, keepNaN, xorSign bool) scalar {
	return func(a, b, _, _ uint64) uint64 {
		var sign uint64
		if a, b = m.input(a), m.input(b); xorSign {
			sign, a, b = (a^b)&m.signBit(), m.magnitude(a), m.magnitude(b)
		}
		switch nanA, nanB := m.isNaN(a), m.isNaN(b); {
		case nanA && nanB, keepNaN && (nanA || nanB):
			return m.propagate(a, b)
		case nanA, !nanB && (m.rank(b) > m.rank(a)) == greater:
			return sign | b
		}
		return sign | a
	}
}

// rank orders numbers, with -0 below +0.
func (f format) rank(x uint64) int64 {
	return int64(f.magnitude(x)) ^ -int64(bit(x&f.signBit() != 0))
}
