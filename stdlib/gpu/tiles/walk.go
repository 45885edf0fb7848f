package tiles

import "github.com/gpurepl/gpurepl/stdlib/gpu"

// A Walk is a sequence of tiles of shape S, side by side or one below the other in a tensor of T.
type Walk[S, T any] struct {
	plane            plane[T]
	rowStep, colStep int
	inChunks         bool

	// For bulk copies.
	bulk      bool
	tensorMap *byte
	rank      int
	outer     [3]int32 // the indices before the last two, last first
}

// Across returns the tiles from an element of t onwards, along its row. The last two indices are the
// row and the column, which may lie past the tensor's end.
func Across[S, T any](t gpu.Tensor[T], index ...int) Walk[S, T] {
	return walk[S](t, index, 0, colsOf[S]())
}

// Down is like Across, for the tiles along a column.
func Down[S, T any](t gpu.Tensor[T], index ...int) Walk[S, T] {
	return walk[S](t, index, rowsOf[S](), 0)
}

func walk[S, T any](t gpu.Tensor[T], index []int, rowStep, colStep int) Walk[S, T] {
	checkTile[S, T]()
	w := Walk[S, T]{plane: planeOf(t, index), rowStep: rowStep, colStep: colStep, rank: len(index)}
	w.inChunks = w.plane.inChunks()
	if hardware() == groupForm {
		w.tensorMap, w.bulk = tensorMap(t, len(index), rowsOf[S]())
		w.bulk = w.bulk && w.inChunks
		last := len(index) - 3 // an index that does not exist is not used
		w.outer = [3]int32{int32(index[max(last, 0)]), int32(index[max(last-1, 0)]), int32(index[max(last-2, 0)])}
	}
	return w
}

// corner returns where a step's tile starts.
func (w Walk[S, T]) corner(step int) (row, col int) {
	return w.plane.row + step*w.rowStep, w.plane.col + step*w.colStep
}

// tile returns a step's tile, which has just arrived.
func (w Walk[S, T]) tile(step int, at uint32, latest *uint32) Tile[S] {
	row, col := w.corner(step)
	return Tile[S]{row, col, at, *latest, latest}
}

// copyInBulk has the copy engine fetch a step's tile, and count its bytes at a barrier. One thread calls it.
func (w Walk[S, T]) copyInBulk(step int, to, barrier uint32) {
	const (
		copy, into = "cp.async.bulk.tensor.", "d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], "
		outside    = 1 << 30 // of any tensor that has a map, and small enough for 32 bits
	)
	row, col := w.corner(step)
	y, x := int32(min(row, outside)), int32(min(col, outside))
	repeat(panelsOf[S](), func(panel int) {
		to, x := to+uint32(panel*rowsOf[S]()*panelBytes), x+int32(panel*panelBytes/elementsOf[S]().size())
		switch m, z := w.tensorMap, w.outer; w.rank {
		case 2:
			gpu.AsmDo(copy+"2"+into+"[%2, {%3, %4}], [%1];", to, barrier, m, x, y)
		case 3:
			gpu.AsmDo(copy+"3"+into+"[%2, {%3, %4, %5}], [%1];", to, barrier, m, x, y, z[0])
		case 4:
			gpu.AsmDo(copy+"4"+into+"[%2, {%3, %4, %5, %6}], [%1];", to, barrier, m, x, y, z[0], z[1])
		default:
			gpu.AsmDo(copy+"5"+into+"[%2, {%3, %4, %5, %6, %7}], [%1];", to, barrier, m, x, y, z[0], z[1], z[2])
		}
	})
}

// copy has all threads start to fetch a step's tile.
func (w Walk[S, T]) copy(step int, to uint32) {
	row, col := w.corner(step)
	p := w.plane
	if hardware() != warpForm || !w.inChunks || row > p.rows-rowsOf[S]() || col > p.cols-colsOf[S]() {
		w.copyEdge(row, col, to)
		return
	}
	ownRow, ownChunk := thread()/panelChunks, thread()%panelChunks
	from := p.at(row+ownRow, col+ownChunk*chunkBytes/elementsOf[S]().size())
	repeat(rowsOf[S]()*panelChunks/threads(), func(i int) {
		down := i * threads() / panelChunks
		repeat(panelsOf[S](), func(panel int) {
			gpu.AsmDo("cp.async.cg.shared.global [%0], [%1], 16;",
				to+place[S](down, ownRow, panel*panelChunks, ownChunk),
				advance(from, down*p.rowStride+panel*panelBytes/elementsOf[S]().size()))
		})
	})
}

// copyEdge is copy for any position and any strides.
func (w Walk[S, T]) copyEdge(top, left int, to uint32) {
	p, size, across := w.plane, elementsOf[S]().size(), panelsOf[S]()*panelChunks
	for i := thread(); i < rowsOf[S]()*across; i += threads() {
		gpu.Unroll(1)
		row, col := top+i/across, left+i%across*chunkBytes/size
		present := choose(row < p.rows, min(max(p.cols-col, 0), chunkBytes/size), 0)
		to := to + place[S](0, i/across, i%across, 0)
		if hardware() != scalarForm && w.inChunks && present > 0 {
			gpu.AsmDo("cp.async.cg.shared.global [%0], [%1], 16, %2;", to, p.at(row, col), int32(present*size))
			continue
		}
		for j := range chunkBytes / size {
			gpu.Unroll(1)
			var v T
			if j < present {
				v = *p.at(row, col+j)
			}
			if size == 2 {
				gpu.AsmDo("st.shared.b16 [%0], %1;", to+uint32(2*j), v)
			} else {
				gpu.AsmDo("st.shared.b32 [%0], %1;", to+uint32(4*j), v)
			}
		}
	}
}

// finishCopies waits for all that the block's threads have started, and shows it to the tensor cores.
func finishCopies() {
	if hardware() != scalarForm {
		gpu.AsmDo("cp.async.wait_all;")
	}
	if hardware() == groupForm {
		gpu.AsmDo("fence.proxy.async.shared::cta;")
	}
	gpu.SyncThreads()
}
