package algo

import (
	"github.com/gpurepl/gpurepl/stdlib/gpu"
	"github.com/gpurepl/gpurepl/stdlib/gpu/tiles"
)

// tiledProduct computes one tile of c, of the shape Sum, from tiles of the shapes A and B.
func tiledProduct[Sum, A, B, C, T any](c gpu.Tensor[C], a, b gpu.Tensor[T], rows, cols int) {
	batch, row, col := ownTile(c, rows, cols)
	var sum tiles.Matrix[Sum]
	left, right := tiles.Across[A](a, batch, row, 0), tiles.Down[B](b, batch, 0, col)
	for x, y := range tiles.Pairs(a.Dim(colAxis), left, right) {
		tiles.MulAdd(&sum, x, y)
	}
	tiles.Store(c, &sum, batch, row, col)
}

// tiledProductT is given the transpose of b, which is how layers of neural networks keep their weights.
func tiledProductT[Sum, A, B, C, T any](c gpu.Tensor[C], a, b gpu.Tensor[T], rows, cols int) {
	batch, row, col := ownTile(c, rows, cols)
	var sum tiles.Matrix[Sum]
	left, right := tiles.Across[A](a, batch, row, 0), tiles.Across[B](b, batch, col, 0)
	for x, y := range tiles.Pairs(a.Dim(colAxis), left, right) {
		tiles.MulAddT(&sum, x, y)
	}
	tiles.Store(c, &sum, batch, row, col)
}

// A tiling is the kernels for one size of tile.
type tiling[C, T any] struct {
	rows, cols, threads int
	speed               int // of a multiprocessor that always has a block, in any unit
	kernel, kernelT     func(c gpu.Tensor[C], a, b gpu.Tensor[T], rows, cols int)
}

// tilingOf takes the shapes of the tiles of c, a, b and b's transpose.
func tilingOf[Sum, A, B, BT, C, T any](rows, cols, threads, speed int) tiling[C, T] {
	return tiling[C, T]{rows, cols, threads, speed, tiledProduct[Sum, A, B, C, T], tiledProductT[Sum, A, BT, C, T]}
}

func tilingsFor[C, T any](sm int) []tiling[C, T] {
	if sizeOf[T]() == 4 {
		return []tiling[C, T]{
			{256, 64, 128, 42, tiledProduct[[256][64]float32, [256][32]T, [32][64]T, C, T], nil},
			{128, 64, 128, 35, tiledProduct[[128][64]float32, [128][32]T, [32][64]T, C, T], nil},
		}
	}
	if sm == 90 {
		return []tiling[C, T]{
			tilingOf[[128][256]float32, [128][64]T, [64][256]T, [256][64]T, C, T](128, 256, 256, 75),
			tilingOf[[128][128]float32, [128][64]T, [64][128]T, [128][64]T, C, T](128, 128, 256, 59),
			tilingOf[[128][64]float32, [128][128]T, [128][64]T, [64][128]T, C, T](128, 64, 256, 42),
		}
	}
	// mma.sync wants each warp to have 32 rows, so that it reads the tile of b half as often.
	return []tiling[C, T]{tilingOf[[128][128]float32, [128][64]T, [64][128]T, [128][64]T, C, T](128, 128, 128, 45)}
}

// multiplyTiles takes the tiling that ends first, given that the blocks run in waves.
func multiplyTiles[C, T any](p product[C, T]) {
	hardware := p.task.Hardware()
	tilings, processors := tilingsFor[C, T](hardware.SM), hardware.Multiprocessors
	duration := func(t tiling[C, T]) int {
		return parts(p.blocksFor(t.rows, t.cols), processors) * t.rows * t.cols / t.speed
	}
	best := tilings[0]
	for _, t := range tilings[1:] {
		if duration(t) < duration(best) {
			best = t
		}
	}
	kernel, b := best.kernel, p.b
	if best.kernelT != nil && isColumnMajor(b) {
		kernel, b = best.kernelT, transposed(b)
	}
	// The copy of a is worth less, since a tile of it is the smaller part of what a block fetches.
	const manyRows, manyCols = 1536, 8192
	a := inAlignedRows(p.task, p.a, p.c.Dim(colAxis) >= manyCols)
	b = inAlignedRows(p.task, b, p.c.Dim(rowAxis) >= manyRows)
	p.task.LaunchBlocks(kernel, p.blocksFor(best.rows, best.cols), best.threads, p.c, a, b, best.rows, best.cols)
}
