package alu

import (
	"math/bits"

	"github.com/gpurepl/gpurepl/ptx"
)

// dot returns c plus the inner product of a row of A and a column of B. Both
// come as registers, with as many elements packed in each as fit.
type dot func(a, b []uint64, c uint64) uint64

func (d *decoder) dot() dot {
	switch ta, tb := d.types[1], d.types[2]; {
	case ta == ptx.F64:
		fma := doubleFunction("fma", roundingOf(&d.Instr))
		return func(a, b []uint64, c uint64) uint64 {
			for k := range a {
				c = fma(a[k], b[k], c, 0)
			}
			return c
		}
	case ta.Float() && ta.Bits() == 8:
		return byteFloatDot(formatOf(d.types[0]), formatOf(ta), formatOf(tb))
	case ta.Float():
		return d.tensorCoreDot()
	case ta == "b1":
		xor := -bit(d.Has("xor"))
		return func(a, b []uint64, c uint64) uint64 {
			for k := range a {
				c += uint64(bits.OnesCount32(uint32((a[k]^b[k])&xor | a[k]&b[k]&^xor)))
			}
			return c
		}
	default:
		return integerDot(intTypeOf(ta), intTypeOf(tb), d.Has("satfinite"))
	}
}

func integerDot(ta, tb intType, saturate bool) dot {
	return func(a, b []uint64, c uint64) uint64 {
		sum := s32.element(c, 0)
		for k := range a {
			for i := range 32 / ta.bits {
				sum += ta.element(a[k], i) * tb.element(b[k], i)
			}
		}
		if saturate {
			sum = s32.saturate(sum)
		}
		return uint64(sum)
	}
}

func (d *decoder) tensorCoreDot() dot {
	core := d.tensorCore()
	return func(a, b []uint64, c uint64) uint64 {
		var lines [2]Line
		for factor, words := range [...][]uint64{a, b} {
			core.Prepare(&lines[factor], factor, copy(lines[factor].Words[:], words), false)
		}
		return core.Dot(&lines[0], &lines[1], c)
	}
}

// byteFloatDot widens to float16, since sm_90 has no mma.sync for 8-bit floats.
// It takes the lower two of each register, then the upper two, and adds c last.
func byteFloatDot(out, fa, fb format) dot {
	widen := func(f format, x uint64) uint64 { return half.round(f.value(x), nearestEven) }
	add, sum := floatMode{format: out}.narrowFunction("add"), fusedSum{out, fusedSumBits}
	return func(a, b []uint64, c uint64) uint64 {
		var partial uint64
		for _, first := range [...]int{0, 16} {
			var x, y Line
			for k := range a {
				for shift := first; shift < first+16; shift += 8 {
					x.add(half, widen(fa, a[k]>>shift))
					y.add(half, widen(fb, b[k]>>shift))
				}
			}
			partial = sum.dot(&x, &y, partial)
		}
		return add(partial, c, 0, 0)
	}
}
