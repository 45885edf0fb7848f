package tiles

import (
	"iter"

	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

// A Matrix has float32 sums, spread over the registers of the block. It starts at zero. Its shape S is a type
// such as [128][256]float32: up to 256 rows in multiples of half the block's threads, and up to 256
// columns in multiples of 32. A thread has 255 registers, so more than about 190 sums each are slow.
type Matrix[S any] struct {
	// The compiler copies and clears up to 64 numbers without a loop, and drops those that are not used.
	a, b, c, d [64]float32 //nolint:unused // sum reaches the others from a
}

// The layout is that of the tensor cores. The warps take strips of 16 rows in turn. In a strip, each
// four lanes have two rows that are 8 apart, and each lane has two neighbours out of every 8 columns.
const (
	stripRows = 16
	maxSums   = 256
	maxSlots  = 8 // rows that a thread has a part in
)

func stripsOf[S any]() int { return rowsOf[S]() / (stripRows * warps()) }

func checkMatrix[S any]() {
	if elementsOf[S]() != f32 {
		refuse[S]("a tiles.Matrix holds float32, unlike SHAPE")
	}
	if rowsOf[S]() > maxSide || colsOf[S]() > maxSide || colsOf[S]()%32 != 0 {
		refuse[S]("a tiles.Matrix has up to %d rows and columns, the columns in multiples of 32, unlike SHAPE", maxSide)
	}
	if rowsOf[S]()%(threads()/2) != 0 {
		refuse[S]("in a block of %d threads, a tiles.Matrix has a multiple of %d rows, unlike SHAPE",
			threads(), threads()/2)
	}
	if rowsOf[S]()*colsOf[S]() > maxSums*threads() {
		refuse[S]("a block of %d threads has too few registers for SHAPE", threads())
	}
}

// sum returns the thread's sum number i in one of its rows.
func (m *Matrix[S]) sum(slot, i int) *float32 {
	return advance(&m.a[0], slot>>1*(colsOf[S]()/2)+i>>1*4+slot&1*2+i&1)
}

// rowOf and colOf say where that sum lies.
func rowOf(slot int) int { return warp()*stripRows + lane()>>2 + belowFirst(slot) }
func colOf(i int) int    { return lane()&3*2 + (i>>1*8 + i&1) }

// belowFirst returns how far one of the thread's rows lies below its first: a constant multiple of 8.
func belowFirst(slot int) int { return slot>>1*warps()*stripRows + slot&1*8 }

// A Row is a row of every Matrix that has the same number of rows.
type Row struct {
	Index int // from 0
	slot  int
}

// Rows gives the rows that the calling thread has a part in. Over the block that is every row, each
// in four threads, which compute the same from it.
func (m *Matrix[S]) Rows() iter.Seq[Row] {
	checkMatrix[S]()
	return func(yield func(Row) bool) {
		more := true
		repeat(2*stripsOf[S](), func(slot int) { more = more && yield(Row{rowOf(slot), slot}) })
	}
}

func (m *Matrix[S]) slotOf(r Row) int {
	checkMatrix[S]()
	if r.slot >= 2*stripsOf[S]() {
		panic("tiles: the row is from a Matrix with more rows")
	}
	return r.slot
}

// Map replaces each sum of a row by f of its column and its value.
func (m *Matrix[S]) Map(r Row, f func(col int, v float32) float32) {
	slot := m.slotOf(r)
	repeat(colsOf[S]()/4, func(i int) {
		sum := m.sum(slot, i)
		*sum = f(colOf(i), *sum)
	})
}

// Combine replaces each sum of a row by f of it and the same sum of another matrix.
func (m *Matrix[S]) Combine(r Row, other *Matrix[S], f func(own, other float32) float32) {
	slot := m.slotOf(r)
	repeat(colsOf[S]()/4, func(i int) {
		sum := m.sum(slot, i)
		*sum = f(*sum, *other.sum(slot, i))
	})
}

// Reduce returns the sums of a row combined by op, which must be associative and commutative.
func (m *Matrix[S]) Reduce(r Row, op func(a, b float32) float32) float32 {
	slot := m.slotOf(r)
	uniform(0)
	even, odd := *m.sum(slot, 0), *m.sum(slot, 1)
	repeat(colsOf[S]()/8-1, func(i int) { even, odd = op(even, *m.sum(slot, 2*i+2)), op(odd, *m.sum(slot, 2*i+3)) })
	total := op(even, odd)
	total = op(total, gpu.ShuffleXor(total, 1))
	return op(total, gpu.ShuffleXor(total, 2))
}

// A PerRow has a variable for each row, such as a running maximum. Each starts at zero.
type PerRow[V any] struct{ slots [maxSlots]V }

// Of returns the variable of a row.
func (p *PerRow[V]) Of(r Row) *V { return &p.slots[r.slot] }
