package algo

import (
	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

// inAlignedRows returns a factor, or a copy of it that tiles are fetched from more quickly. Rows must start
// on 16 bytes to be fetched ahead at all. Those that do not start on a line of the cache slow a
// product of halves by up to a third, so a factor that is read often is worth copying for that too.
func inAlignedRows[T any](t *gpurt.Task, x gpu.Tensor[T], readOften bool) gpu.Tensor[T] {
	const chunk, line = 16, 128
	wanted := chunk
	if sizeOf[T]() == 2 && readOften {
		wanted = line
	}
	if x.Len() == 0 || untyped(x).RowsAligned(wanted) {
		return x
	}
	padded := typedTensor[T](t.ScratchRows(untyped(x), line))
	if batches, rows, cols := x.Dim(batchAxis), x.Dim(rowAxis), x.Dim(colAxis); isColumnMajor(x) {
		t.Launch(copyFromColumns[T], batches*parts(rows, turnSide)*parts(cols, turnSide), padded, x)
	} else {
		t.Launch(copyFromRows[T], batches*parts(rows, copyRows)*parts(cols, copyCols), padded, x)
	}
	return batched(padded.Slice(colAxis, 0, x.Dim(colAxis)))
}

// Each thread of copyFromRows has a run of neighbours in each of some rows.
const (
	run                = 4
	copyRows, copyCols = 4 * warps, run * lanes
)

// acrossTile returns where the calling block's tile of x starts, if the blocks go row by row.
func acrossTile[T any](x gpu.Tensor[T], rows, cols int) (batch, row, col int) {
	down, across := uint32((x.Dim(rowAxis)+rows-1)/rows), uint32((x.Dim(colAxis)+cols-1)/cols)
	block := uint32(gpu.BlockIdx().X)
	return int(block / across / down), rows * int(block/across%down), cols * int(block%across)
}

func copyFromRows[T any](dst, src gpu.Tensor[T]) {
	batch, row, col := acrossTile(src, copyRows, copyCols)
	row, col = row+gpu.ThreadIdx().X/lanes, col+run*(gpu.ThreadIdx().X%lanes)
	dst, src = dst.Index(batch), src.Index(batch)
	if row+copyRows-warps >= src.Dim(0) || col+run > src.Dim(1) {
		for i := row; i < min(row+copyRows, src.Dim(0)); i += warps {
			for j := col; j < min(col+run, src.Dim(1)); j++ {
				dst.Put(src.At(i, j), i, j)
			}
		}
		return
	}
	var own [copyRows / warps * run]T
	for n := range own {
		gpu.Unroll(0)
		own[n] = src.At(row+n/run*warps, col+n%run)
	}
	for n := range own {
		gpu.Unroll(0)
		dst.Put(own[n], row+n/run*warps, col+n%run)
	}
}

const turnSide = 64

// copyFromColumns turns a square in shared memory, so that both its loads and its stores coalesce.
func copyFromColumns[T any](dst, src gpu.Tensor[T]) {
	square := gpu.Shared[[turnSide][turnSide + 1]T]()
	batch, top, left := acrossTile(src, turnSide, turnSide)
	dst, src = dst.Index(batch), src.Index(batch)
	fast, slow := gpu.ThreadIdx().X%turnSide, gpu.ThreadIdx().X/turnSide
	const step = threads / turnSide
	for n := range turnSide / step {
		gpu.Unroll(0)
		j := slow + n*step
		square[j][fast] = src.At(min(top+fast, src.Dim(0)-1), min(left+j, src.Dim(1)-1))
	}
	gpu.SyncThreads()
	for n := range turnSide / step {
		if i := slow + n*step; top+i < src.Dim(0) && left+fast < src.Dim(1) {
			dst.Put(square[fast][i], top+i, left+fast)
		}
	}
}
