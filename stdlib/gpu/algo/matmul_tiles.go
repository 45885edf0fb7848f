package algo

import (
	"github.com/gpurepl/gpurepl/stdlib/gpu"
	"github.com/gpurepl/gpurepl/stdlib/gpu/tiles"
)

// shapes is an argument of no size, with the shapes of the tiles of c, a and b. A program that the plain
// go command has built can launch a generic kernel only if its signature shows all type arguments.
type shapes[Sum, A, B any] struct {
	_ [0]Sum
	_ [0]A
	_ [0]B
}

// tiledProduct computes one tile of c.
func tiledProduct[Sum, A, B, C, T any](c gpu.Tensor[C], a, b gpu.Tensor[T], rows, cols int, _ shapes[Sum, A, B]) {
	batch, row, col := ownTile(c, rows, cols)
	var sum tiles.Matrix[Sum]
	left, right := tiles.Across[A](a, batch, row, 0), tiles.Down[B](b, batch, 0, col)
	for x, y := range tiles.Pairs(a.Dim(colAxis), left, right) {
		tiles.MulAdd(&sum, x, y)
	}
	tiles.Store(c, &sum, batch, row, col)
}

// tiledProductT is given the transpose of b, which is how layers of neural networks keep their weights.
func tiledProductT[Sum, A, B, C, T any](c gpu.Tensor[C], a, b gpu.Tensor[T], rows, cols int, _ shapes[Sum, A, B]) {
	batch, row, col := ownTile(c, rows, cols)
	var sum tiles.Matrix[Sum]
	left, right := tiles.Across[A](a, batch, row, 0), tiles.Across[B](b, batch, col, 0)
	for x, y := range tiles.Pairs(a.Dim(colAxis), left, right) {
		tiles.MulAddT(&sum, x, y)
	}
	tiles.Store(c, &sum, batch, row, col)
}

// A tiling is one size of tile.
type tiling[C, T any] struct {
	rows, cols, threads int
	speed               int // of a multiprocessor that always has a block, in any unit
	launch              func(p product[C, T], t tiling[C, T], bTransposed bool)
}

// launchTiles takes the shapes of the tiles of c, a, b and b's transpose.
func launchTiles[Sum, A, B, BT, C, T any](p product[C, T], t tiling[C, T], bTransposed bool) {
	launch := func(kernel, shapes any) {
		p.task.LaunchBlocks(kernel, p.blocksFor(t.rows, t.cols), t.threads, p.c, p.a, p.b, t.rows, t.cols, shapes)
	}
	if bTransposed {
		launch(tiledProductT[Sum, A, BT, C, T], shapes[Sum, A, BT]{})
	} else {
		launch(tiledProduct[Sum, A, B, C, T], shapes[Sum, A, B]{})
	}
}

func tilingsFor[C, T any](sm int) []tiling[C, T] {
	if sizeOf[T]() == 4 {
		return []tiling[C, T]{
			{256, 64, 128, 44, launchTiles[[256][64]float32, [256][32]T, [32][64]T, [64][32]T, C, T]},
			{128, 64, 128, 40, launchTiles[[128][64]float32, [128][32]T, [32][64]T, [64][32]T, C, T]},
		}
	}
	if sm == 90 {
		return []tiling[C, T]{
			{128, 256, 256, 75, launchTiles[[128][256]float32, [128][64]T, [64][256]T, [256][64]T, C, T]},
			{128, 128, 256, 59, launchTiles[[128][128]float32, [128][64]T, [64][128]T, [128][64]T, C, T]},
			{128, 64, 256, 42, launchTiles[[128][64]float32, [128][128]T, [128][64]T, [64][128]T, C, T]},
		}
	}
	// mma.sync wants each warp to have 32 rows, so that it reads the tile of b half as often.
	return []tiling[C, T]{{128, 128, 128, 45, launchTiles[[128][128]float32, [128][64]T, [64][128]T, [128][64]T, C, T]}}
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
	// Without tensor cores, a copy of b is quicker than a product with its transpose.
	bTransposed := sizeOf[T]() == 2 && isColumnMajor(p.b)
	if bTransposed {
		p.b = transposed(p.b)
	}
	// The copy of a is worth less, since a tile of it is the smaller part of what a block fetches.
	const manyRows, manyCols = 1536, 8192
	p.a = inAlignedRows(p.task, p.a, p.c.Dim(colAxis) >= manyCols)
	p.b = inAlignedRows(p.task, p.b, p.c.Dim(rowAxis) >= manyRows)
	best.launch(p, best, bTransposed)
}
