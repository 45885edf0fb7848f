package tiles

import (
	"github.com/gpurepl/gpurepl/internal/devlib/fpu"
	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

// multiplyByThreads needs no tensor cores, and takes any factors.
func multiplyByThreads[C any, A factor, B any, O orientation](sum *Matrix[C], a A, b Tile[B]) {
	var left [maxSlots]float32
	for k := range depthOf[B, O]() {
		gpu.Unroll(1)
		repeat(2*stripsOf[C](), func(slot int) { left[slot] = rounded(a.element(slot, k), elementsOf[B]()) })
		repeat(colsOf[C]()/4, func(i int) {
			right := b.read(choose(flipped[O](), colOf(i), k), choose(flipped[O](), k, colOf(i)))
			if elementsOf[B]() == tf32 {
				right = rounded(right, tf32)
			}
			repeat(2*stripsOf[C](), func(slot int) {
				own := sum.sum(slot, i)
				*own = fpu.FMA32(left[slot], right, *own)
			})
		})
	}
}

// multiplySingles does the same for two tiles of float32 with fewer and wider loads. Each round of its
// loop takes 8 rows of b, after which their permutation repeats.
func multiplySingles[C any, A factor, B any](sum *Matrix[C], a A, b Tile[B]) {
	type two struct{ left, right float32 }
	var left [maxSlots][4]float32
	for round := range rowsOf[B]() / 8 {
		gpu.Unroll(1)
		repeat(2, func(half int) {
			repeat(2*stripsOf[C](), func(slot int) { left[slot] = a.chunk(slot, 2*round+half) })
			repeat(4, func(k int) {
				repeat(colsOf[C]()/8, func(j int) {
					at := b.at + uint32(round*8*panelBytes+lane()&1*8) + place[B](4*half+k, 0, 2*j, lane()>>1&1)
					right := gpu.Asm[two]("ld.shared.v2.f32 {%0, %1}, [%2];", at)
					addColumn(sum, 2*j, &left, k, right.left)
					addColumn(sum, 2*j+1, &left, k, right.right)
				})
			})
		})
	}
}

// addColumn adds to the thread's sum number i in each row. Columns go down and up in turn, so that each FMA shares
// a factor with the one before it: the registers cannot supply three new numbers in every cycle.
func addColumn[C any](sum *Matrix[C], i int, left *[maxSlots][4]float32, k int, right float32) {
	repeat(2*stripsOf[C](), func(n int) {
		slot := choose(i&1 == 0, n, 2*stripsOf[C]()-1-n)
		own := sum.sum(slot, i)
		*own = fpu.FMA32(left[slot][k], right, *own)
	})
}
