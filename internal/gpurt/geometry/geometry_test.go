package geometry

import (
	"math/rand/v2"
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
