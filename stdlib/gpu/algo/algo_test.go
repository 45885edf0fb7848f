package algo

import (
	"cmp"
	"slices"
	"testing"

	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

// These tests are built by the plain go command. The tests of properties are scripts, in package tests.

func randomKeys(n int) []uint16 {
	keys := make([]uint16, n)
	gpu.Random(keys, uint64(n), 0, 3000)
	return keys
}

func indices(n int) []int32 {
	list := make([]int32, n)
	gpu.Sequence(list, 0, 1)
	return list
}

// Only hundreds of millions of keys take wide reports and several launches a pass, unless the ring is small.
func TestSortRoundASmallRing(t *testing.T) {
	n := 4*tileOf[uint16, int32]() + 1
	host, want := randomKeys(n), indices(n)
	keys, values := gpu.ToDevice(host), gpu.ToDevice(want)
	task := begin("test")
	radixSort[uint16, int32, uint64](task, keys, values, false, 4)
	task.End()
	slices.SortStableFunc(want, func(i, j int32) int { return cmp.Compare(host[i], host[j]) })
	if err := values.Compare(want, 0); err != nil {
		t.Error(err)
	}
}

func TestScratchOfSort(t *testing.T) {
	const n, fixed = 30_000, 64 << 10
	keys := gpu.ToDevice(randomKeys(n))
	before := gpu.Current().Memory().Used
	task := begin("test")
	sortByKey[uint16, struct{}](task, keys, nil, false)
	if scratch := gpu.Current().Memory().Used - before; scratch > 2*n+fixed {
		t.Errorf("sorting %d bytes took %d more", 2*n, scratch)
	}
	task.End()
	if kept := gpu.Current().Memory().Used - before; kept > 0 || !slices.IsSorted(keys.ToHost()) {
		t.Errorf("%d bytes were kept, and the keys are %v", kept, keys)
	}
}

// Over maxFewTotals strips, their totals get a scan of their own.
func TestLongScan(t *testing.T) {
	n := maxFewTotals*stripOf[complex128]() + 1
	a := gpu.Alloc[complex128](n)
	a.Fill(1 - 1i)
	ExclusiveScan(a, a, 0, add[complex128])
	for i, got := range a.ToHost() {
		if want := complex(float64(i), float64(-i)); got != want {
			t.Fatalf("element %d is %v, want %v", i, got, want)
		}
	}
}

func TestTotalsOfTheCommonestKeys(t *testing.T) {
	const n = 2000
	host, want := randomKeys(n), make([]int, 3000)
	for _, key := range host {
		want[key]++
	}
	keys, ones := gpu.ToDevice(host), gpu.Alloc[int](n)
	ones.Fill(1)
	Sort(keys)
	distinct, counts := ReduceByKey(keys, ones, add[int])
	most, places := TopK(counts, 1)
	if key := distinct.At(places.At(0)); most.At(0) != slices.Max(want) || int(key) != slices.Index(want, most.At(0)) {
		t.Errorf("the commonest key is not %d, which is there %d times", key, most.At(0))
	}
}

// Each kernel of MatMul must be found from its signature alone.
func TestMatMulNeedsNoGeneratedFile(t *testing.T) {
	for _, size := range [][3]int{{5, 7, 9}, {5, 1, 9}, {1, 5, 900}, {2, 2, 2048}} {
		m, n, k := size[0], size[1], size[2]
		a, b := gpu.NewTensor[gpu.Float16](m, k), gpu.NewTensor[gpu.Float16](k, n)
		a.Fill(gpu.ToFloat16(2))
		b.Fill(gpu.ToFloat16(3))
		for _, b := range []gpu.Tensor[gpu.Float16]{b, b.Reshape(n, k).Transpose(0, 1)} {
			c := gpu.NewTensor[float32](m, n)
			MatMul(c, a, b)
			if got := c.ToHost(); !slices.Equal(got, slices.Repeat([]float32{float32(6 * k)}, m*n)) {
				t.Errorf("%d x %d x %d: got %v, want all %d", m, n, k, got, 6*k)
			}
		}
	}
}
