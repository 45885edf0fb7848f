package algo

import (
	"math"

	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

// Sorting and selecting go by the digits of a key's rank: an unsigned number of the key's size, which
// orders as cmp.Compare does. Keys themselves are only moved, and so keep their bits.

// A digit is a byte, and each thread of a block looks after one of its values.
const digits = threads

func isFloat[K gpu.Real]() bool { return K(1)/2 != 0 }

func isSigned[K gpu.Real]() bool {
	var zero K
	return zero-1 < 0
}

// rank gives all NaNs 0, both zeros one rank, and the greatest key the greatest rank.
func rank[K gpu.Real](key K) uint64 {
	switch size := sizeOf[K](); {
	case isFloat[K]() && size == 4:
		return uint64(floatRank(math.Float32bits(float32(key)), 1<<31, 0x7f80_0000))
	case isFloat[K]():
		return floatRank(math.Float64bits(float64(key)), 1<<63, 0x7ff0<<48)
	case size == 8:
		return uint64(key) ^ signOf[K]()
	default:
		return uint64((uint32(key) ^ uint32(signOf[K]())) & (1<<(8*size) - 1))
	}
}

func signOf[K gpu.Real]() uint64 {
	if isSigned[K]() {
		return 1 << (8*sizeOf[K]() - 1)
	}
	return 0
}

func floatRank[U uint32 | uint64](bits, sign, infinity U) U {
	size := bits &^ sign // the rank of zero is chosen so that infinity's is all ones
	rank := ^infinity + size
	if bits >= sign {
		rank = ^infinity - size
	}
	if size > infinity {
		rank = 0
	}
	return rank
}

// digitOf returns byte number place of a key's rank.
func digitOf[K gpu.Real](key K, place int) uint32 {
	if sizeOf[K]() <= 4 {
		return uint32(rank(key)) >> (place & 3 * 8) % digits
	}
	return uint32(rank(key)>>(place&7*8)) % digits
}

// lastKey returns a key that no other comes after.
func lastKey[K gpu.Real](descending bool) K {
	switch {
	case isFloat[K]() && descending:
		return K(math.Float64frombits(0x7ff8 << 48))
	case isFloat[K]():
		return K(math.Float64frombits(0x7ff0 << 48))
	case descending:
		return K(signOf[K]())
	}
	return K(signOf[K]() - 1)
}
