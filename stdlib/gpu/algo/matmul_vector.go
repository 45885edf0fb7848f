package algo

import "github.com/gpurepl/gpurepl/stdlib/gpu"

// A lane loads some runs at once, which takes a round of its loop that far along the inner axis.
const (
	ahead                       = 8
	roundByRows, roundByColumns = ahead * run * lanes, ahead * warps
)

// multiplyVector is for a c of one column. It reads a once, in the order in which that lies. Where
// that gives too few blocks, the inner axis is cut into stretches, whose sums a second kernel adds.
func multiplyVector[S total, C, T any](p product[C, T]) {
	const blocksEach = 3
	batches, m, k := p.a.Dim(batchAxis), p.a.Dim(rowAxis), p.a.Dim(colAxis)
	byColumns, blocks, round := isColumnMajor(p.a), batches*parts(m, warps), roundByRows
	if byColumns {
		blocks, round = batches*parts(m, run*lanes), roundByColumns
	}
	rounds := max(parts(parts(k, parts(blocksEach*p.task.Hardware().Multiprocessors, blocks)), round), 1)
	x, stretches := transposed(p.b), parts(k, rounds*round)
	if stretches <= 1 {
		p.task.Launch(vectorKernel[C, T, S](byColumns), blocks, p.c, p.a, x, rounds, S(0))
		return
	}
	partials := scratch[S](p.task, batches*stretches*m).Reshape(batches, stretches, m)
	p.task.Launch(vectorKernel[S, T, S](byColumns), blocks*stretches, transposed(partials), p.a, x, rounds, S(0))
	p.task.Launch(addStretches[C, S], parts(p.c.Len(), threads), p.c, partials)
}

// vectorKernel returns one that sets out[batch, i, n] to stretch number n of row i of a times x, which is one row.
// Its last argument is there for the same reason as shapes.
func vectorKernel[C, T any, S total](byColumns bool) func(out gpu.Tensor[C], a, x gpu.Tensor[T], rounds int, _ S) {
	if byColumns {
		return dotsByColumns[C, T, S]
	}
	return dotsByRows[C, T, S]
}

// dotsByRows gives each warp a row.
func dotsByRows[C, T any, S total](out gpu.Tensor[C], a, x gpu.Tensor[T], rounds int, _ S) {
	stretch := rounds * roundByRows
	batch, i, n := acrossTile(out, warps, 1)
	if i += gpu.ThreadIdx().X / lanes; i >= a.Dim(rowAxis) {
		return
	}
	lane, start := gpu.ThreadIdx().X%lanes, n*stretch
	a, x = a.Index(batch).Index(i), x.Index(batch).Index(0)
	end := min(start+stretch, a.Dim(0), x.Dim(0))
	var sums [run]S
	for ; start+roundByRows <= end; start += roundByRows {
		for j := range ahead * run {
			gpu.Unroll(0)
			k := start + j/run*run*lanes + run*lane + j%run
			sums[j%run] += widen[S](a.At(k)) * widen[S](x.At(k))
		}
	}
	sum := sums[0] + sums[1] + sums[2] + sums[3]
	for k := start + lane; k < end; k += lanes {
		sum += widen[S](a.At(k)) * widen[S](x.At(k))
	}
	if sum = WarpReduce(sum, add[S]); lane == 0 {
		out.Put(rounded[C](sum), batch, i, n)
	}
}

// dotsByColumns gives each lane a run of rows, and the warps take the columns in turn.
func dotsByColumns[C, T any, S total](out gpu.Tensor[C], a, x gpu.Tensor[T], rounds int, _ S) {
	stretch := rounds * roundByColumns
	batch, top, n := acrossTile(out, run*lanes, 1)
	thread := gpu.ThreadIdx().X
	a, x = a.Index(batch), x.Index(batch).Index(0)
	first, k, end := top+run*(thread%lanes), n*stretch+thread/lanes, min((n+1)*stretch, a.Dim(1), x.Dim(0))
	var sums [run]S
	for ; first+run <= a.Dim(0) && k+(ahead-1)*warps < end; k += roundByColumns {
		for j := range ahead * run {
			gpu.Unroll(0)
			sums[j%run] += widen[S](a.At(first+j%run, k+j/run*warps)) * widen[S](x.At(k+j/run*warps))
		}
	}
	for ; k < end; k += warps {
		for j := range run {
			gpu.Unroll(0)
			sums[j] += widen[S](a.At(min(first+j, a.Dim(0)-1), k)) * widen[S](x.At(k))
		}
	}
	ofWarps := gpu.Shared[[warps][lanes][run]S]()
	ofWarps[thread/lanes][thread%lanes] = sums
	gpu.SyncThreads()
	if thread < run*lanes && top+thread < a.Dim(0) {
		var sum S
		for warp := range warps {
			sum += ofWarps[warp][thread/run][thread%run]
		}
		out.Put(rounded[C](sum), batch, top+thread, n)
	}
}
