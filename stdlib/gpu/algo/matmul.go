package algo

import (
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/internal/kernel/tensor"
	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

// Float has the types that MatMul multiplies.
type Float interface {
	gpu.Float16 | gpu.BFloat16 | float32 | float64
}

// MatMul sets c to a x b. All three have 2 axes, or 3 for a batch of products, and any strides; c shares
// no element with a or b. C is T, or float32 for the half types, whose sums are kept in float32.
// A float32 product keeps all its bits: it does not drop to tf32.
func MatMul[C, T Float](c gpu.Tensor[C], a, b gpu.Tensor[T]) {
	t := gpurt.Default().BeginProduct("algo.MatMul", untyped(c), untyped(a), untyped(b))
	defer t.End()
	if sizeOf[C]() != 4 || sizeOf[T]() != 2 {
		if _, alike := any(c).(gpu.Tensor[T]); !alike {
			t.Failf("c has elements of %T and the factors of %T: "+
				"they must be the same, or c's float32 for a half type", *new(C), *new(T))
		}
	}
	p := product[C, T]{t, batched(c), batched(a), batched(b)}
	if p.c.Dim(colAxis) != 1 && (p.c.Dim(rowAxis) == 1 || isColumnMajor(p.c)) {
		p = product[C, T]{t, transposed(p.c), transposed(p.b), transposed(p.a)}
	}
	if doubles, ok := any(p).(product[float64, float64]); ok {
		multiply[float64](doubles)
	} else {
		multiply[float32](p)
	}
}

// multiply keeps its sums in S.
func multiply[S total, C, T any](p product[C, T]) {
	if p.c.Len() == 0 {
		return
	}
	if p.c.Dim(colAxis) == 1 {
		multiplyVector[S](p)
	} else if stretch := p.stretch(); stretch > 0 {
		multiplyInStretches[S](p, stretch)
	} else {
		multiplyMatrices(p)
	}
}

func multiplyMatrices[C, T any](p product[C, T]) {
	if doubles, ok := any(p).(product[float64, float64]); ok {
		multiplyDoubles(doubles)
	} else {
		multiplyTiles(p)
	}
}

// The axes of a product's tensors.
const batchAxis, rowAxis, colAxis = 0, 1, 2

// A product is a call of MatMul, whose tensors all have 3 axes.
type product[C, T any] struct {
	task *gpurt.Task
	c    gpu.Tensor[C]
	a, b gpu.Tensor[T]
}

// tensorFields is a gpu.Tensor.
type tensorFields[T any] struct {
	array  *gpu.Array[T]
	layout tensor.Layout
}

func untyped[T any](t gpu.Tensor[T]) gpurt.Tensor {
	fields := (*tensorFields[T])(unsafe.Pointer(&t))
	return gpurt.Tensor{Data: core(fields.array), Layout: fields.layout}
}

func typedTensor[T any](t gpurt.Tensor) gpu.Tensor[T] {
	return *(*gpu.Tensor[T])(unsafe.Pointer(&tensorFields[T]{typed[T](t.Data), t.Layout}))
}

func batched[T any](t gpu.Tensor[T]) gpu.Tensor[T] { return typedTensor[T](untyped(t).Batched()) }

func transposed[T any](t gpu.Tensor[T]) gpu.Tensor[T] { return batched(t.Transpose(rowAxis, colAxis)) }

func isColumnMajor[T any](t gpu.Tensor[T]) bool {
	stride := untyped(t).Layout.Stride
	return stride[rowAxis] != 0 && stride[rowAxis] < stride[colAxis]
}

// blocksFor returns how many tiles of a size cover c.
func (p product[C, T]) blocksFor(rows, cols int) int {
	return p.c.Dim(batchAxis) * parts(p.c.Dim(rowAxis), rows) * parts(p.c.Dim(colAxis), cols)
}

// ownTile returns where the calling block's tile of c starts. Blocks go down 16 tiles and then
// across, so that those which run together share rows of a and columns of b in the L2 cache.
func ownTile[C any](c gpu.Tensor[C], rows, cols int) (batch, row, col int) {
	const band = 16
	down, across := uint32((c.Dim(rowAxis)+rows-1)/rows), uint32((c.Dim(colAxis)+cols-1)/cols)
	block := uint32(gpu.BlockIdx().X)
	n := block % (down * across)
	top := n / across / band * band
	height, inBand := min(band, down-top), n-top*across
	return int(block / (down * across)), rows * int(top+inBand%height), cols * int(inBand/height)
}
