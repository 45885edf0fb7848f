package main

import (
	"fmt"
	"hash/fnv"
	"math"
	"math/bits"
)

type integer interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// byConstants gives each kind of constant divisor its turn.
func byConstants[T integer](x T) []T {
	return []T{x / 1, x / 2, x / 3, x / 7, x / 64, x / 127, x % 1, x % 2, x % 5, x % 64, x % 100, x * 3, x * 9, x * 8, x << 7, x >> 7}
}

func wide(x int64, u uint64) []any {
	return []any{
		x / -1, x % -1, x / -8, x % -7, x / math.MinInt64, x % math.MaxInt64, x / (1 << 40), x / 1000000007,
		u / (1<<63 + 1), u % (1 << 63), u / 1000000007, u % math.MaxInt64, uint32(u) / 4000000000, u << (u & 127), x >> (u & 127),
	}
}

func counts(u uint64) []any {
	hi, lo := bits.Mul64(u, ^u)
	return []any{
		bits.OnesCount64(u), bits.OnesCount8(uint8(u)), bits.Len(uint(u)), bits.Len16(uint16(u)), hi, lo,
		bits.LeadingZeros64(u), bits.LeadingZeros32(uint32(u)), bits.TrailingZeros64(u), bits.TrailingZeros8(uint8(u)),
		bits.RotateLeft64(u, int(u)), bits.RotateLeft64(u, -9), bits.RotateLeft32(uint32(u), int(u>>3)), bits.RotateLeft8(uint8(u), 3),
		bits.ReverseBytes64(u), bits.ReverseBytes32(uint32(u)), bits.ReverseBytes16(uint16(u)), float32(u), float64(u), float32(int64(u)),
	}
}

func floats(x, y float64) []any {
	a, b := float32(x), float32(y)
	return []any{
		math.Floor(x), math.Ceil(x), math.Trunc(x), math.RoundToEven(x), math.Abs(x), math.Sqrt(x), math.Copysign(3, y) * 0 * x,
		math.IsNaN(x), x == x && math.Signbit(x), math.FMA(x, y, 1), min(x, y), max(x, y, -1), min(a, b), max(a, b), x / 4, a / 0.25,
		math.Float32frombits(math.Float32bits(a) ^ 1<<31), math.Float64frombits(math.Float64bits(x)), !(x < y), !(a >= b), math.Inf(-1),
	}
}

func main() {
	sum := fnv.New64a()
	for i := range 640 {
		u := uint64(1)<<(i%64) + uint64(i/64) - 4
		if i%2 == 0 {
			u *= 0x9e3779b97f4a7c15
		}
		fmt.Fprint(sum, byConstants(int8(u)), byConstants(int16(u)), byConstants(int32(u)), byConstants(int64(u)))
		fmt.Fprint(sum, byConstants(uint8(u)), byConstants(uint16(u)), byConstants(uint32(u)), byConstants(u))
		fmt.Fprint(sum, wide(int64(u), u), wide(math.MinInt64, 0), counts(u), counts(0))
	}
	fmt.Println(sum.Sum64())
	special := []float64{0, math.Copysign(0, -1), 0.5, -2.5, 3.5, 1e-310, 1e300, math.Inf(1), math.Inf(-1), math.NaN()}
	for range 3 {
		for _, x := range special {
			for _, y := range special {
				if y == y {
					fmt.Fprint(sum, floats(x, y))
				}
			}
		}
	}
	fmt.Println(sum.Sum64())
}
