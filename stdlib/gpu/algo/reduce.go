package algo

import (
	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

// Number has the types that Sum adds.
type Number interface {
	gpu.Real | ~complex64 | ~complex128
}

// Reduce waits for the current device and returns value(0) to value(n-1) combined by op, which must be
// associative and commutative. value is called once for each index. Every run gives the same bits.
func Reduce[T any](n int, identity T, value func(i int) T, op func(a, b T) T) T {
	t := begin("algo.Reduce")
	defer t.End()
	dst := answer[T](t)
	reduce(t, dst, n, identity, value, op)
	return read(t, dst)
}

// Sum is Reduce with addition. Integers wrap.
func Sum[T Number](n int, value func(i int) T) T {
	t := begin("algo.Sum")
	defer t.End()
	dst := answer[T](t)
	reduce(t, dst, n, 0, value, add[T])
	return read(t, dst)
}

// ReduceInto is Reduce that leaves its result in dst, which has one element, and does not wait.
func ReduceInto[T any](dst *gpu.Array[T], n int, identity T, value func(i int) T, op func(a, b T) T) {
	t := begin("algo.ReduceInto", core(dst))
	defer t.End()
	reduce(t, dst, n, identity, value, op)
}

// SumInto is Sum that leaves its result in dst, which has one element, and does not wait.
func SumInto[T Number](dst *gpu.Array[T], n int, value func(i int) T) {
	t := begin("algo.SumInto", core(dst))
	defer t.End()
	reduce(t, dst, n, 0, value, add[T])
}

func add[T Number](a, b T) T { return a + b }

// maxPartials bounds the blocks of a reduction. It is the same on every device, and so is the order of op.
const maxPartials = 1024

func reduce[T any](t *gpurt.Task, dst *gpu.Array[T], n int, identity T, value func(i int) T, op func(a, b T) T) {
	t.NeedCount("n", n)
	t.NeedFunc("value", value == nil)
	t.NeedFunc("op", op == nil)
	if dst.Len() != 1 {
		t.Failf("the destination has %d elements, and must have 1", dst.Len())
	}
	blocks := sweepBlocks(n, maxPartials)
	if blocks == 1 {
		t.Launch(reduceValues[T], 1, dst, n, identity, value, op)
		return
	}
	partials := scratch[T](t, blocks)
	t.Launch(reduceValues[T], blocks, partials, n, identity, value, op)
	t.Launch(reducePartials[T], 1, dst, partials, identity, op)
}

// reduceValues gives each block's result.
func reduceValues[T any](results []T, n int, total T, value func(i int) T, op func(a, b T) T) {
	sweep(n, value, func(v T) { total = op(total, v) })
	if total = BlockReduce(total, op); gpu.ThreadIdx().X == 0 {
		results[gpu.BlockIdx().X] = total
	}
}

func reducePartials[T any](dst, partials []T, identity T, op func(a, b T) T) {
	reduceValues(dst, len(partials), identity, func(i int) T { return partials[i] }, op)
}
