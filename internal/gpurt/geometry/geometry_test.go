package geometry

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestPickedBlocksAreWholeWarps(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		var size [3]int
		for axis := range size {
			size[axis] = 1 + random.IntN(1<<random.IntN(12))
		}
		limit := WarpSize + random.IntN(UsualBlock)
		b := pickBlock(size, limit)
		if threads := b[0] * b[1] * b[2]; threads == 0 || threads%WarpSize != 0 || threads > limit || b[2] > 64 {
			t.Fatalf("to cover %v with %d threads at most, the block is %v", size, limit, b)
		}
	}
}

var hopper = Limits{Device: "the GPU", Threads: 1024, Block: [3]int{1024, 1024, 64}, Grid: [3]int{1<<31 - 1, 65535, 65535}}

// TestCoverFindsABlockIfThereIsOne compares with a search through all blocks whose sides are powers of two.
func TestCoverFindsABlockIfThereIsOne(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	sizes := [][]int{{32, 600000}, {1, 1, 200000}, {1 << 37, 8}, {64, 65535 * 1024}, {1, 65535*1024 + 1}}
	for range 300 {
		sizes = append(sizes, []int{1 + random.IntN(64), 1 + random.IntN(1<<random.IntN(28)), 1 + random.IntN(1<<random.IntN(20))})
	}
	for _, size := range sizes {
		r, possible := Request{Grid: NewDims(size), Cover: true}, false
		for sides := range 11 * 11 * 7 {
			given := r
			given.Block = NewDims([]int{1 << (sides % 11), 1 << (sides / 11 % 11), 1 << (sides / 121)})
			if b := given.Block.size; !possible && b[0]*b[1]*b[2] <= hopper.Threads {
				_, err := given.Shape(&hopper, UsualBlock)
				possible = err == nil
			}
		}
		s, err := r.Shape(&hopper, UsualBlock)
		if possible != (err == nil) && !strings.Contains(fmt.Sprint(err), "2^48") {
			t.Fatalf("Cover(%v) gives %v and %v, and possible is %v", size, s, err, possible)
		}
	}
}
