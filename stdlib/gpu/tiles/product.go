package tiles

import (
	"math"

	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

// MulAdd adds a x b to sum. The factor a is a Tile with the elements of b, or a *Matrix, which is rounded to them.
func MulAdd[C any, A factor, B any](sum *Matrix[C], a A, b Tile[B]) {
	multiply[C, A, B, asIs](sum, a, b)
}

// MulAddT is MulAdd with the transpose of b, whose rows are then as long as those of a.
func MulAddT[C any, A factor, B any](sum *Matrix[C], a A, b Tile[B]) {
	multiply[C, A, B, transposed](sum, a, b)
}

// An orientation is a type, so that what depends on it is constant.
type (
	orientation interface{ isTransposed() bool }
	asIs        struct{}
	transposed  struct{}
)

func (asIs) isTransposed() bool       { return false }
func (transposed) isTransposed() bool { return true }

func flipped[O orientation]() bool {
	var o O
	return o.isTransposed()
}

// depthOf returns the length of the inner axis, given the right factor.
func depthOf[B any, O orientation]() int { return choose(flipped[O](), colsOf[B](), rowsOf[B]()) }

// stepsOf returns how many instructions cover that axis: each takes 32 bytes.
func stepsOf[B any, O orientation]() int {
	return depthOf[B, O]() * elementsOf[B]().size() / (2 * chunkBytes)
}

func multiply[C any, A factor, B any, O orientation](sum *Matrix[C], a A, b Tile[B]) {
	checkMatrix[C]()
	f, depth, width := elementsOf[B](), depthOf[B, O](), choose(flipped[O](), rowsOf[B](), colsOf[B]())
	if rows, cols := a.shape(); rows != rowsOf[C]() || cols != depth || width != colsOf[C]() {
		refuse[C]("a product of %d x %d and %d x %d cannot be added to SHAPE", rows, cols, depth, width)
	}
	if !a.suits(f) {
		refuse[B]("both tiles of a product must have the elements of SHAPE")
	}
	a.check()
	b.check()
	together()
	if a.inRegisters() {
		apart := *sum // a may be the same Matrix
		multiplyInForm[C, A, B, O](&apart, a, b)
		*sum = apart
	} else {
		multiplyInForm[C, A, B, O](sum, a, b)
	}
}

func multiplyInForm[C any, A factor, B any, O orientation](sum *Matrix[C], a A, b Tile[B]) {
	if f := elementsOf[B](); f == f32 && !a.inRegisters() && !flipped[O]() {
		multiplySingles(sum, a, b)
	} else if hardware() == scalarForm || f == f32 {
		multiplyByThreads[C, A, B, O](sum, a, b)
	} else if hardware() == warpForm || f == tf32 { // wgmma takes tf32 in one orientation only
		multiplyByWarps[C, A, B, O](sum, a, b)
	} else {
		multiplyByGroups[C, A, B, O](sum, a, b)
	}
}

// descriptor returns the lower half of what wgmma is given for a tile: its address, and the distance
// from panel to panel. Both count chunks, so adding to it moves the address.
func descriptor[S any](at uint32) uint32 {
	return at&0x3ffff/chunkBytes + uint32(rowsOf[S]()*panelChunks)<<16
}

// upperHalf has the distance from each 8 rows to the next, and the code of the permutation.
const upperHalf = 8*panelChunks | 1<<30

func multiplyByGroups[C any, A factor, B any, O orientation](sum *Matrix[C], a A, b Tile[B]) {
	const mostSteps, mostStrips = maxSide / 16, maxSlots / 2
	fragments := scratch[[mostSteps * mostStrips][4]uint32]()
	left, right := scratch[[mostSteps * mostStrips]uint32](), scratch[[mostSteps]uint32]()
	repeat(stepsOf[B, O](), func(step int) {
		offset := place[B](step*16, 0, 0, 0)
		if flipped[O]() {
			offset = place[B](0, 0, 2*step, 0)
		}
		right[step] = descriptor[B](b.at) + offset/chunkBytes
		repeat(stripsOf[C](), func(strip int) {
			if i := step*stripsOf[C]() + strip; a.inRegisters() {
				fragments[i] = a.fragment(strip, step, elementsOf[B]())
			} else {
				left[i] = a.descriptor(strip, step)
			}
		})
	})
	groupProduct(sum.sum(0, 0), stripsOf[C](), colsOf[C](), stepsOf[B, O](), elementsOf[B]() == bf16, flipped[O](),
		a.inRegisters(), &fragments[0][0], &left[0], &right[0], upperHalf)
}

func multiplyByWarps[C any, A factor, B any, O orientation](sum *Matrix[C], a A, b Tile[B]) {
	var left [maxSlots / 2][4]uint32
	repeat(stepsOf[B, O](), func(step int) {
		repeat(stripsOf[C](), func(strip int) { left[strip] = a.fragment(strip, step, elementsOf[B]()) })
		repeat(colsOf[C]()/16, func(j int) {
			right := rightFragments[B, O](b, step, 16*j)
			repeat(stripsOf[C](), func(strip int) {
				mma[B](sum.sum(2*strip, 4*j), left[strip], right[0], right[1])
				mma[B](sum.sum(2*strip, 4*j+2), left[strip], right[2], right[3])
			})
		})
	})
}

// rightFragments returns the lane's part of a step of b, for two times 8 columns of the product.
func rightFragments[B any, O orientation](b Tile[B], step, col int) [4]uint32 {
	switch {
	case flipped[O]():
		return loadFragments[B](b.at + place[B](col, lane()&7+lane()>>4*8, 2*step, lane()>>3&1))
	case elementsOf[B]() == tf32:
		k, n := 8*step+lane()&3, col+lane()>>2
		return [4]uint32{toTF32(b.read(k, n)), toTF32(b.read(k+4, n)), toTF32(b.read(k, n+8)), toTF32(b.read(k+4, n+8))}
	}
	at := b.at + place[B](16*step, lane()&15, col/8, lane()>>4)
	w := gpu.Asm[words]("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];", at)
	return [4]uint32{w.a, w.b, w.c, w.d}
}

type words struct{ a, b, c, d uint32 }

// loadFragments reads four blocks of 8 chunks, whose addresses the lanes give.
func loadFragments[S any](at uint32) [4]uint32 {
	w := gpu.Asm[words]("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];", at)
	if elementsOf[S]() != tf32 {
		return [4]uint32{w.a, w.b, w.c, w.d}
	}
	round := func(word uint32) uint32 { return toTF32(math.Float32frombits(word)) }
	return [4]uint32{round(w.a), round(w.b), round(w.c), round(w.d)}
}

// mma adds one step's product to the four sums from first on.
func mma[B any](first *float32, a [4]uint32, b0, b1 uint32) {
	type sums struct{ a, b, c, d float32 }
	const name = "mma.sync.aligned.m16n8"
	const operands = ".f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%10, %11, %12, %13};"
	w, x, y, z := first, advance(first, 1), advance(first, 2), advance(first, 3)
	var s sums
	switch elementsOf[B]() {
	case f16:
		s = gpu.Asm[sums](name+"k16.row.col.f32.f16.f16"+operands, a[0], a[1], a[2], a[3], b0, b1, *w, *x, *y, *z)
	case bf16:
		s = gpu.Asm[sums](name+"k16.row.col.f32.bf16.bf16"+operands, a[0], a[1], a[2], a[3], b0, b1, *w, *x, *y, *z)
	default:
		s = gpu.Asm[sums](name+"k8.row.col.f32.tf32.tf32"+operands, a[0], a[1], a[2], a[3], b0, b1, *w, *x, *y, *z)
	}
	*w, *x, *y, *z = s.a, s.b, s.c, s.d
}
