package fpu

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func exactFMA(a, b, c float32) *big.Float {
	z := new(big.Float).SetPrec(700).SetFloat64(float64(a) * float64(b))
	return z.Add(z, big.NewFloat(float64(c)))
}

// Short mantissas make ties common, and the exponents reach both subnormals and overflow.
func TestFMARoundsOnce(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	draw := func(exp int) float32 {
		return float32(math.Ldexp(float64(rng.Int32()-1<<30)/(1<<30), exp))
	}
	short := func(exp int) float32 { return float32(math.Ldexp(float64(rng.IntN(1<<14)-1<<13), exp-13)) }
	for range 200_000 {
		ea, eb := rng.IntN(150)-80, rng.IntN(150)-80
		a, b, c := short(ea), short(eb), draw(min(ea+eb+rng.IntN(100)-80, 120))
		exact := exactFMA(a, b, c)
		want, _ := exact.Float32()
		if got := FMA32(a, b, c); got != want {
			t.Fatalf("FMA32(%x, %x, %x) = %x, want %x", a, b, c, got, want)
		}
		if big.NewFloat(float64(want)).Cmp(exact) > 0 {
			want = math.Nextafter32(want, float32(math.Inf(-1)))
		}
		if got := FMADown32(a, b, c); got != want {
			t.Fatalf("FMADown32(%x, %x, %x) = %x, want %x", a, b, c, got, want)
		}
	}
}

func TestEdges(t *testing.T) {
	nan, inf, negZero := float32(math.NaN()), float32(math.Inf(1)), WithSign32(-1, 0)
	for i, c := range []struct{ got, want float32 }{
		{Min32(0, negZero), negZero},
		{Max32(negZero, 0), 0},
		{Min32(nan, 2), 2},
		{Max32(2, nan), 2},
		{FMA32(inf, 1, 1), inf},
		{FMADown32(1, 1, -1), negZero},
		{FMADown32(0, 1, 0), 0},
		{Exp2Approx32(-127), 0},
		{Log2Approx32(0x1p-130), -inf},
		{RcpApprox32(-0x1p127), negZero},
		{RsqrtApprox32(-0x1p-130), -inf},
		{float32(RcpApprox64(3)), 0x1.55555p-2},
	} {
		if math.Float32bits(c.got) != math.Float32bits(c.want) {
			t.Errorf("row %d: got %x, want %x", i, c.got, c.want)
		}
	}
}
