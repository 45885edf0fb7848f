package tiles

import "github.com/gpurepl/gpurepl/stdlib/gpu"

// TF32 as the element of a shape asks for a tensor of float32 to be multiplied on the tensor cores,
// which round each factor to 11 significant bits. Tiles of float32 keep all bits, and are much slower.
type TF32 float32

// A Tile is a piece of a tensor in shared memory. Its shape S is a type such as [128][64]gpu.Float16:
// up to 256 rows in multiples of 32, which each have a multiple of 128 bytes. The elements are the
// tensor's, or TF32 for float32.
//
// A tile lasts until the call that gave it gives the next one. Using it later is a fault.
type Tile[S any] struct {
	Row, Col int // of its first element in the tensor

	at     uint32
	serial uint32
	latest *uint32 // the serial of the tile that its memory holds now
}

// In memory a tile is panels of 128 bytes across, one after the other. In each row of a panel, the
// chunks of 16 bytes are permuted by the row's number, so that a column of chunks lies in all banks.
// That is the layout which bulk copies write and wgmma reads.
const (
	chunkBytes  = 16
	panelBytes  = 128
	panelChunks = panelBytes / chunkBytes
	maxSide     = 256
)

func (f format) size() int { return choose(f < tf32, 2, 4) }

func panelsOf[S any]() int { return colsOf[S]() * elementsOf[S]().size() / panelBytes }

func bytesOf[S any]() int { return rowsOf[S]() * panelsOf[S]() * panelBytes }

func checkTensor[T any]() {
	if formatOf[T]() == unfit || formatOf[T]() == tf32 {
		refuse[T]("package tiles takes tensors of gpu.Float16, gpu.BFloat16 and float32, but not of SHAPE")
	}
}

func checkTile[S, T any]() {
	checkTensor[T]()
	f := elementsOf[S]()
	if f != formatOf[T]() && (f != tf32 || formatOf[T]() != f32) {
		refuse[S]("a tile's elements must be those of its tensor, or tiles.TF32 for float32, " +
			"and those of SHAPE are not")
	}
	if rowsOf[S]()%32 != 0 || rowsOf[S]() > maxSide {
		refuse[S]("a tile has up to %d rows, in multiples of 32, unlike SHAPE", maxSide)
	}
	if across := panelBytes / f.size(); colsOf[S]()%across != 0 || colsOf[S]() > maxSide {
		refuse[S]("a tile of such elements has up to %d columns, in multiples of %d, unlike SHAPE", maxSide, across)
	}
}

// place returns the offset of a chunk in a tile of shape S. The row and the chunk each come as a constant
// and the thread's own part, so that the constants end up in the instruction. The two parts of each have
// none of their three low bits in common, and the own part of the chunk is less than 8.
func place[S any](row, ownRow, chunk, ownChunk int) uint32 {
	own := uint32(ownRow*panelBytes + ((ownChunk^ownRow&7)^((chunk^row)&7))*chunkBytes)
	return own + uint32((chunk/panelChunks*rowsOf[S]()+row)*panelBytes)
}

func (t Tile[S]) check() {
	if t.latest == nil || *t.latest != t.serial {
		panic("tiles: this tile is no longer in shared memory: use it before its loop goes on, or its Load runs again")
	}
}

// read returns one element, exactly.
func (t Tile[S]) read(row, col int) float32 {
	offset := col * elementsOf[S]().size()
	at := t.at + place[S](0, row, offset/chunkBytes, 0) + uint32(offset%chunkBytes)
	switch elementsOf[S]() {
	case f16:
		return gpu.Asm[gpu.Float16]("ld.shared.b16 %0, [%1];", at).Float32()
	case bf16:
		return gpu.Asm[gpu.BFloat16]("ld.shared.b16 %0, [%1];", at).Float32()
	}
	return gpu.Asm[float32]("ld.shared.f32 %0, [%1];", at)
}

// The threads of the block, in terms that need no sign.
func thread() int { return gpu.ThreadIdx().X }
func lane() int   { return thread() & 31 }
func warp() int   { return thread() >> 5 }
func warps() int  { return threads() / gpu.WarpSize }

// A plane is the last two axes of a tensor, and a position in them.
type plane[T any] struct {
	first                *T
	rows, cols           int
	rowStride, colStride int
	row, col             int
}

func planeOf[T any](t gpu.Tensor[T], index []int) plane[T] {
	rank := len(index)
	if rank != t.Rank() || rank < 2 {
		panic("tiles: give one index for each axis of the tensor, which needs two axes or more")
	}
	// Written out, so that each test is a constant.
	if rank > 2 {
		t = t.Index(index[0])
	}
	if rank > 3 {
		t = t.Index(index[1])
	}
	if rank > 4 {
		t = t.Index(index[2])
	}
	p := plane[T]{rows: t.Dim(0), cols: t.Dim(1), row: index[rank-2], col: index[rank-1]}
	if p.row < 0 || p.col < 0 {
		panic("tiles: a tile cannot start at a negative row or column")
	}
	p.first, p.rowStride, p.colStride = unpack(t)
	uniform(address(p.at(p.row, p.col)))
	return p
}

func address[T any](p *T) int { return gpu.Asm[int]("mov.b64 %0, %1;", p) }

// at returns the address of an element, without a check.
func (p plane[T]) at(row, col int) *T { return advance(p.first, row*p.rowStride+col*p.colStride) }

// inChunks reports whether, from the position on, the rows are runs of aligned chunks.
func (p plane[T]) inChunks() bool {
	return p.colStride == 1 && (address(p.first)|(p.rowStride|p.col)*formatOf[T]().size())&(chunkBytes-1) == 0
}
