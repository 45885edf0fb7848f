package gpu_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

// A view is a tensor with a model of it: where in its array each element lies, in row-major order.
type view struct {
	tensor gpu.Tensor[int32]
	places []int
}

// randomView cuts a view of a shape out of an array, with its axes in any order and gaps on each.
func randomView(random *rand.Rand, a *gpu.Array[int32], shape []int) view {
	order, whole, size := random.Perm(len(shape)), make([]int, len(shape)), 1
	for i, axis := range order {
		whole[i] = shape[axis] + random.IntN(2)
		size *= whole[i]
	}
	start := random.IntN(3)
	t, strides := a.Slice(start, start+size).Reshape(whole...), make([]int, len(shape))
	for i, axis := range order {
		size /= whole[i]
		lo := random.IntN(whole[i] - shape[axis] + 1)
		t, start, strides[axis] = t.Slice(i, lo, lo+shape[axis]), start+lo*size, size
	}
	for axis := range order {
		from := slices.Index(order, axis)
		t, order[axis], order[from] = t.Transpose(axis, from), order[from], order[axis]
	}
	places := []int{start}
	for axis, n := range shape {
		var next []int
		for _, place := range places {
			for i := range n {
				next = append(next, place+i*strides[axis])
			}
		}
		places = next
	}
	return view{t, places}
}

// Both views are of one array, so they overlap.
func TestCopyTensorBetweenRandomViews(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, shape := range [][]int{{5}, {33, 70}, {9, 1, 40}, {3, 35, 8}, {2, 9, 2, 8}, {2, 3, 2, 1, 4}} {
		for range 5 {
			want := make([]int32, 2500)
			gpu.Sequence(want, 0, 1)
			a := gpu.ToDevice(want)
			dst, src := randomView(random, a, shape), randomView(random, a, shape)
			gpu.CopyTensor(dst.tensor, src.tensor)
			for i, place := range dst.places {
				want[place] = int32(src.places[i])
			}
			if err := a.Compare(want, 0); err != nil {
				t.Fatalf("copying the shape %v: %v", shape, err)
			}
			src.tensor.Fill(-1)
			for _, place := range src.places {
				want[place] = -1
			}
			if err := a.Compare(want, 0); err != nil {
				t.Fatalf("filling the shape %v: %v", shape, err)
			}
		}
	}
}
