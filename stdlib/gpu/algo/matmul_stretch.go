package algo

import "github.com/gpurepl/gpurepl/stdlib/gpu"

// A small c has too few tiles to keep a GPU busy. A long inner axis is then cut into stretches,
// whose products make a batch, and a second kernel adds those.

// total has the types that sums are kept in.
type total interface{ float32 | float64 }

func widen[S total, T any](x T) S {
	switch x := any(x).(type) {
	case gpu.Float16:
		return S(x.Float32())
	case gpu.BFloat16:
		return S(x.Float32())
	}
	return any(x).(S)
}

func rounded[C any, S total](x S) (c C) {
	switch any(c).(type) {
	case gpu.Float16:
		return any(gpu.ToFloat16(float32(x))).(C)
	case gpu.BFloat16:
		return any(gpu.ToBFloat16(float32(x))).(C)
	}
	return any(x).(C)
}

// stretch returns how long the stretches should be, or 0 for none.
func (p product[C, T]) stretch() int {
	const tileRows, tileCols, unit, fewest = 128, 64, 256, 4
	depth := p.a.Dim(colAxis)
	if p.c.Dim(batchAxis) != 1 || depth < 2*fewest*unit {
		return 0
	}
	wanted := p.task.Hardware().Multiprocessors / p.blocksFor(tileRows, tileCols)
	if wanted < fewest {
		return 0
	}
	return parts(parts(depth, wanted), unit) * unit
}

func multiplyInStretches[S total, C, T any](p product[C, T], stretch int) {
	rows, cols, depth := p.c.Dim(rowAxis), p.c.Dim(colAxis), p.a.Dim(colAxis)
	whole, all := depth/stretch, parts(depth, stretch)
	partials := scratch[S](p.task, all*rows*cols).Reshape(all, rows, cols)
	multiplyPart := func(from, to, length int) {
		a, b := cutUp(p.a, colAxis, from*stretch, to-from, length), cutUp(p.b, rowAxis, from*stretch, to-from, length)
		multiplyMatrices(product[S, T]{p.task, batched(partials.Slice(batchAxis, from, to)), a, b})
	}
	if multiplyPart(0, whole, stretch); whole < all {
		multiplyPart(whole, all, depth%stretch)
	}
	p.task.Launch(addStretches[C, S], parts(p.c.Len(), threads), p.c, partials.Reshape(1, all, rows*cols))
}

// cutUp returns a batch of stretches that follow each other along an axis of one matrix.
func cutUp[T any](t gpu.Tensor[T], axis, start, count, length int) gpu.Tensor[T] {
	view := untyped(t.Slice(axis, start, start+count*length))
	l := &view.Layout
	l.Size[batchAxis], l.Stride[batchAxis], l.Size[axis] = count, length*l.Stride[axis], length
	return typedTensor[T](view.Batched())
}

// addStretches takes partial sums by batch, stretch and element of the matrix.
func addStretches[C any, S total](c gpu.Tensor[C], partials gpu.Tensor[S]) {
	if at := gpu.GlobalIdx().X; at < c.Len() {
		batch, element := at/partials.Dim(2), at%partials.Dim(2)
		var sum S
		for n := range partials.Dim(1) {
			sum += partials.At(batch, n, element)
		}
		c.Put(rounded[C](sum), batch, element/c.Dim(colAxis), element%c.Dim(colAxis))
	}
}
