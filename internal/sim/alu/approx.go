package alu

import (
	"math"

	"github.com/gpurepl/gpurepl/internal/devlib/fpu"
)

// approximation returns an .approx form, or div.full. The hardware's units flush
// subnormals, so the forms that keep them scale around the unit, as ptxas does.
func (m floatMode) approximation(op string, full bool) scalar {
	if m.format == double {
		return doubleApproximation(op, m.ftz)
	}
	if op == "div" {
		return func(a, b, _, _ uint64) uint64 {
			x, y := toFloat32(m.input(a)), toFloat32(m.input(b))
			if subnormal(y) {
				x, y = x*0x1p24, y*0x1p24
			} else if full && fpu.Abs32(y) > 0x1p126 {
				x, y = x/4, y/4
			}
			return m.input(fromFloat32(x * fpu.RcpApprox32(y)))
		}
	}
	f := unaryApproximation(op, m.ftz)
	if m.format == single {
		return func(a, _, _, _ uint64) uint64 { return fromFloat32(f(toFloat32(a))) }
	}
	return func(a, _, _, _ uint64) uint64 { return m.write(float64(f(float32(m.read(a))))) }
}

func doubleApproximation(op string, ftz bool) scalar {
	if !ftz {
		return func(a, _, _, _ uint64) uint64 { return fromFloat64(1/math.Sqrt(toFloat64(a)), a, a, a) }
	}
	f := fpu.RsqrtApprox64
	if op == "rcp" {
		f = fpu.RcpApprox64
	}
	// These read and write the upper word alone.
	return func(a, _, _, _ uint64) uint64 {
		v := f(toFloat64(a >> 32 << 32))
		if v != v {
			return math.MaxInt32 << 32
		}
		return math.Float64bits(v)
	}
}

func subnormal(x float32) bool { return fpu.Abs32(x) < 0x1p-126 }

func unaryApproximation(op string, ftz bool) func(float32) float32 {
	either := func(flushing, gradual func(float32) float32) func(float32) float32 {
		if ftz {
			return flushing
		}
		return gradual
	}
	switch op {
	case "sin":
		return fpu.SinApprox32
	case "cos":
		return fpu.CosApprox32
	case "tanh":
		return fpu.TanhApprox32
	case "sqrt":
		return either(fpu.SqrtApprox32, fpu.Sqrt32)
	case "rcp":
		return either(fpu.RcpApprox32, func(x float32) float32 { return 1 / x })
	case "rsqrt":
		return either(fpu.RsqrtApprox32, fpu.RsqrtSubnormalApprox32)
	case "lg2":
		return either(fpu.Log2Approx32, func(x float32) float32 {
			if subnormal(x) {
				return fpu.Log2Approx32(x*0x1p24) - 24
			}
			return fpu.Log2Approx32(x)
		})
	}
	return either(fpu.Exp2Approx32, func(x float32) float32 {
		if x < -126 {
			root := fpu.Exp2Approx32(x / 2)
			return root * root
		}
		return fpu.Exp2Approx32(x)
	})
}
