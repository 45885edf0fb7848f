package tiles

import (
	"math"

	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

// Store rounds m to the elements of t, and writes it from one of them onwards. The last two indices
// are the row and the column. What would lie outside the tensor is dropped.
func Store[S, T any](t gpu.Tensor[T], m *Matrix[S], index ...int) {
	store(planeOf(t, index), m, func(_, _ int, v float32) float32 { return v })
}

// StoreFunc is Store for f of each sum and of its row and column in the tensor. Those are always
// within the tensor: for a sum that is dropped, f gets the nearest position that is, so it should have no effects.
func StoreFunc[S, T any](t gpu.Tensor[T], m *Matrix[S], f func(row, col int, v float32) float32, index ...int) {
	store(planeOf(t, index), m, f)
}

// chunks has a lane's part of a row. The four lanes of a row have 64 bytes, then the next 64, and so on.
type chunks [16][4]uint32

const quadBytes = 4 * chunkBytes

func store[S, T any](p plane[T], m *Matrix[S], f func(row, col int, v float32) float32) {
	checkMatrix[S]()
	checkTensor[T]()
	if p.row >= p.rows || p.col >= p.cols {
		return
	}
	inChunks := p.inChunks()
	repeat(2*stripsOf[S](), func(slot int) {
		row := p.row + rowOf(slot)
		value := func(i int) float32 { return f(min(row, p.rows-1), min(p.col+colOf(i), p.cols-1), *m.sum(slot, i)) }
		own := scratch[chunks]()
		repeat(chunksOf[S, T](), func(i int) { own[i] = gather[T](i, value) })
		col := p.col + firstCol[T]()
		switch {
		case row >= p.rows:
		case inChunks && p.col <= p.cols-colsOf[S]():
			first, apart := p.at(row, col), quadBytes/formatOf[T]().size()
			repeat(chunksOf[S, T](), func(i int) { storeChunk(advance(first, i*apart), own[i]) })
		default:
			inMemory := scratch[chunks]()
			repeat(chunksOf[S, T](), func(i int) { inMemory[i] = own[i] })
			storeEdge(p, row, col, inChunks, inMemory, chunksOf[S, T]())
		}
	})
}

func chunksOf[S, T any]() int { return colsOf[S]() * formatOf[T]().size() / quadBytes }

// firstCol returns where the lane's first chunk starts.
func firstCol[T any]() int {
	return choose(formatOf[T]() == f32, lane()&1*8+lane()&2*2, lane()&3*8)
}

// gather returns the lane's chunk number i. The lanes trade their pairs of neighbours for it, because
// stores of 4 bytes would take a tenth of a large product's time.
func gather[T any](i int, value func(i int) float32) (w [4]uint32) {
	trade := func(bit int, a, b uint32) (uint32, uint32) {
		upper := lane()&bit != 0
		got := gpu.ShuffleXor(choose(upper, a, b), bit)
		return choose(upper, got, a), choose(upper, b, got)
	}
	if formatOf[T]() == f32 {
		repeat(4, func(j int) { w[j] = math.Float32bits(value(4*i + j)) })
		w[0], w[2] = trade(1, w[0], w[2])
		w[1], w[3] = trade(1, w[1], w[3])
		return w
	}
	repeat(4, func(j int) { w[j] = pack(value(8*i+2*j), value(8*i+2*j+1), formatOf[T]()) })
	w[0], w[1] = trade(1, w[0], w[1])
	w[2], w[3] = trade(1, w[2], w[3])
	w[0], w[2] = trade(2, w[0], w[2])
	w[1], w[3] = trade(2, w[1], w[3])
	return w
}

func storeChunk[T any](to *T, w [4]uint32) {
	gpu.AsmDo("st.global.v4.b32 [%0], {%1, %2, %3, %4};", to, w[0], w[1], w[2], w[3])
}

// storeEdge writes chunks that may be misaligned or cut off. It is a loop, to keep the kernel small.
func storeEdge[T any](p plane[T], row, col int, inChunks bool, own *chunks, n int) {
	size := formatOf[T]().size()
	for i := range n {
		gpu.Unroll(1)
		first := col + i*quadBytes/size
		if inChunks && first+chunkBytes/size <= p.cols {
			storeChunk(p.at(row, first), *advance(&own[0], i))
			continue
		}
		for j := range min(chunkBytes/size, p.cols-first) {
			gpu.Unroll(1)
			if word := *advance(&own[0][0], 4*i+j*size/4); size == 4 {
				gpu.AsmDo("st.global.b32 [%0], %1;", p.at(row, first+j), word)
			} else {
				gpu.AsmDo("st.global.b16 [%0], %1;", p.at(row, first+j), uint16(word>>(uint(j)&1*16)))
			}
		}
	}
}
