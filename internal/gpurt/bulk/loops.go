package bulk

// This file is also compiled for the device, so that both sides give the same numbers.
// Each loop visits the elements first, first+stride and so on.

import "math/bits"

type number interface {
	int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64 | uintptr | float32 | float64
}

func isFloat[T number]() bool { return T(1)/2 != 0 }

func sequence[T number](s []T, first, stride int, start, step T) {
	for i := first; i < len(s); i += stride {
		s[i] = start + T(T(i)*step)
	}
}

// scramble is the finalizer of the SplitMix64 generator.
func scramble(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func random[T number](s []T, first, stride int, seed uint64, lo, hi T) {
	seed = scramble(seed)
	for i := first; i < len(s); i += stride {
		s[i] = randomAt(i, seed, lo, hi)
	}
}

func randomAt[T number](i int, scrambledSeed uint64, lo, hi T) T {
	r := scramble(scrambledSeed + uint64(i+1)*0x9e3779b97f4a7c15)
	if !isFloat[T]() {
		offset, _ := bits.Mul64(r, uint64(hi)-uint64(lo))
		return lo + T(offset)
	}
	u := float64(r>>11) / (1 << 53)
	v := T(float64(float64(lo)*(1-u)) + float64(float64(hi)*u))
	if v < lo || v >= hi { // by rounding
		return lo
	}
	return v
}
