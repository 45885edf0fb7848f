package tensor

import (
	"math/rand/v2"
	"testing"
)

func TestSharesAgreesWithListing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	draw := func(start int) (Layout, map[int]bool) {
		l, elements := Layout{Rank: 3, Size: [MaxRank]int{1, 1, 1, 1, 1}}, map[int]bool{}
		for axis := range 3 {
			l.Size[axis], l.Stride[axis] = random.IntN(5), 1+random.IntN(30)
		}
		for i := range l.Len() {
			x, y, z := i%l.Size[0], i/l.Size[0]%l.Size[1], i/l.Size[0]/l.Size[1]
			elements[start+x*l.Stride[0]+y*l.Stride[1]+z*l.Stride[2]] = true
		}
		return l, elements
	}
	for range 5000 {
		distance := random.IntN(100) - 50
		a, inA := draw(0)
		b, inB := draw(distance)
		want := false
		for at := range inA {
			want = want || inB[at]
		}
		if got := a.Shares(b, distance); got != want {
			t.Fatalf("%v and %v at %d: got %v", a, b, distance, got)
		}
	}
}
