package algo

import (
	"math"

	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

// Package tiles has float32 sums only, so float64 has a kernel of its own. A block computes 64 x 128
// of c and each warp 32 x 64 of that, in pieces of 16 x 8 that are laid out as mma has them: each
// four lanes have two rows that are 8 apart, and each of them two neighbouring columns.
const (
	doubleRows, doubleCols, doubleDepth = 64, 128, 16
	doubleThreads                       = 128
	piecesDown, piecesAcross            = 2, 8
)

// A doubleSlice is a step's part of both factors. The padding spreads a warp's reads over the banks.
type doubleSlice struct {
	a [doubleRows][doubleDepth + 4]float64
	b [doubleDepth][doubleCols + 4]float64
}

// A piece is a lane's four sums.
type piece struct{ upperLeft, upperRight, lowerLeft, lowerRight float64 }

// A pieceProduct adds 8 steps of a slice, from start on, to a piece that lies at top and left in the block's tile.
type pieceProduct func(sum piece, s *doubleSlice, top, left, start int) piece

func multiplyDoubles(p product[float64, float64]) {
	mulAdd := mulAddByThreads
	if sm := p.task.Hardware().SM; sm >= 90 {
		mulAdd = mulAddWhole
	} else if sm >= 80 {
		mulAdd = mulAddInQuarters
	}
	blocks := p.blocksFor(doubleRows, doubleCols)
	p.task.LaunchBlocks(doubleProduct, blocks, doubleThreads, p.c, p.a, p.b, pieceProduct(mulAdd))
}

// A doubleShare is what one thread fetches of a slice: every eighth row of a column of a, and a column of b.
type doubleShare struct {
	a [doubleRows / 8]float64
	b [doubleDepth]float64
}

// fetch repeats the last row of a and the last column of b where the tile has more, as those sums are dropped.
func (s *doubleShare) fetch(a, b gpu.Tensor[float64], row, col, k int) {
	thread, depth := gpu.ThreadIdx().X, min(a.Dim(1), b.Dim(0))
	if *s = (doubleShare{}); k+thread%doubleDepth < depth {
		for n := range s.a {
			gpu.Unroll(0)
			s.a[n] = a.At(min(row+thread/doubleDepth+8*n, a.Dim(0)-1), k+thread%doubleDepth)
		}
	}
	col = min(col+thread, b.Dim(1)-1)
	for n := range doubleDepth {
		gpu.Unroll(0)
		if k+n < depth {
			s.b[n] = b.At(k+n, col)
		}
	}
}

func (s *doubleShare) put(slice *doubleSlice) {
	thread := gpu.ThreadIdx().X
	for n := range s.a {
		gpu.Unroll(0)
		slice.a[thread/doubleDepth+8*n][thread%doubleDepth] = s.a[n]
	}
	for n := range s.b {
		gpu.Unroll(0)
		slice.b[n][thread] = s.b[n]
	}
}

// doubleProduct loads the next slice into registers while it multiplies the one in shared memory.
// Two blocks share a multiprocessor, so that one computes while the other waits.
func doubleProduct(c, a, b gpu.Tensor[float64], mulAdd pieceProduct) {
	slice := gpu.Shared[doubleSlice]()
	batch, row, col := ownTile(c, doubleRows, doubleCols)
	c, a, b = c.Index(batch), a.Index(batch), b.Index(batch)
	warp := gpu.ThreadIdx().X / lanes
	top, left := warp%2*16*piecesDown, warp/2*8*piecesAcross

	var sums [piecesDown * piecesAcross]piece
	var next doubleShare
	next.fetch(a, b, row, col, 0)
	for k := 0; k < a.Dim(1); k += doubleDepth {
		gpu.Unroll(1)
		gpu.SyncThreads()
		next.put(slice)
		gpu.SyncThreads()
		next.fetch(a, b, row, col, k+doubleDepth)
		for start := 0; start < doubleDepth; start += 8 {
			gpu.Unroll(0)
			for n := range sums {
				gpu.Unroll(0)
				sums[n] = mulAdd(sums[n], slice, top+n%piecesDown*16, left+n/piecesDown*8, start)
			}
		}
	}
	for n := range sums {
		gpu.Unroll(0)
		quad, inQuad := quadOfLane()
		i, j := row+top+n%piecesDown*16+quad, col+left+n/piecesDown*8+2*inQuad
		putIfInside(c, sums[n].upperLeft, i, j)
		putIfInside(c, sums[n].upperRight, i, j+1)
		putIfInside(c, sums[n].lowerLeft, i+8, j)
		putIfInside(c, sums[n].lowerRight, i+8, j+1)
	}
}

func putIfInside(t gpu.Tensor[float64], v float64, i, j int) {
	if uint(i) < uint(t.Dim(0)) && uint(j) < uint(t.Dim(1)) {
		t.Put(v, i, j)
	}
}

func quadOfLane() (quad, inQuad int) { return gpu.ThreadIdx().X % lanes / 4, gpu.ThreadIdx().X % 4 }

// mulAddWhole is for sm_90, whose smaller instruction has half the rate.
func mulAddWhole(sum piece, s *doubleSlice, top, left, start int) piece {
	quad, inQuad := quadOfLane()
	k := start + inQuad
	upper, lower, j := &s.a[top+quad], &s.a[top+quad+8], left+quad
	return gpu.Asm[piece]("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 "+
		"{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%10, %11, %12, %13};",
		upper[k], lower[k], upper[k+4], lower[k+4], s.b[k][j], s.b[k+4][j],
		sum.upperLeft, sum.upperRight, sum.lowerLeft, sum.lowerRight)
}

func mulAddInQuarters(sum piece, s *doubleSlice, top, left, start int) piece {
	type pair struct{ left, right float64 }
	quad, inQuad := quadOfLane()
	k := start + inQuad
	quarter := func(sum pair, i, k int) pair {
		return gpu.Asm[pair]("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%4, %5};",
			s.a[top+quad+i][k], s.b[k][left+quad], sum.left, sum.right)
	}
	upper := quarter(quarter(pair{sum.upperLeft, sum.upperRight}, 0, k), 0, k+4)
	lower := quarter(quarter(pair{sum.lowerLeft, sum.lowerRight}, 8, k), 8, k+4)
	return piece{upper.left, upper.right, lower.left, lower.right}
}

func mulAddByThreads(sum piece, s *doubleSlice, top, left, start int) piece {
	quad, inQuad := quadOfLane()
	for k := start; k < start+8; k++ {
		upper, lower := s.a[top+quad][k], s.a[top+quad+8][k]
		first, second := s.b[k][left+2*inQuad], s.b[k][left+2*inQuad+1]
		sum = piece{
			math.FMA(upper, first, sum.upperLeft), math.FMA(upper, second, sum.upperRight),
			math.FMA(lower, first, sum.lowerLeft), math.FMA(lower, second, sum.lowerRight),
		}
	}
	return sum
}
