package standard

// The compiler emits these two for a slice of any type.

func sliceLen(x any) int           { panic("only in kernels") }
func swapElements(x any, i, j int) { panic("only in kernels") }

func SortSearch(n int, found func(int) bool) int {
	low, high := 0, n
	for low < high {
		if middle := low + (high-low)/2; found(middle) {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return low
}

func SortFind(n int, compare func(int) int) (int, bool) {
	i := SortSearch(n, func(i int) bool { return compare(i) <= 0 })
	return i, i < n && compare(i) == 0
}

func SortSearchInts(a []int, x int) int {
	return SortSearch(len(a), func(i int) bool { return a[i] >= x })
}

func SortSearchFloat64s(a []float64, x float64) int {
	return SortSearch(len(a), func(i int) bool { return a[i] >= x })
}

func SortSlice(x any, less func(i, j int) bool) {
	mergeSort(sliceLen(x), less, func(i, j int) { swapElements(x, i, j) })
}

func SortSliceStable(x any, less func(i, j int) bool) { SortSlice(x, less) }

func SortInts(x []int) {
	mergeSort(len(x), func(i, j int) bool { return x[i] < x[j] }, func(i, j int) { SortIntSliceSwap(x, i, j) })
}

func SortFloat64s(x []float64) {
	less := func(i, j int) bool { return SortFloat64SliceLess(x, i, j) }
	mergeSort(len(x), less, func(i, j int) { SortFloat64SliceSwap(x, i, j) })
}

func SortIntSliceLen(x []int) int             { return len(x) }
func SortIntSliceLess(x []int, i, j int) bool { return x[i] < x[j] }
func SortIntSliceSwap(x []int, i, j int)      { x[i], x[j] = x[j], x[i] }

func SortFloat64SliceLen(x []float64) int { return len(x) }
func SortFloat64SliceLess(x []float64, i, j int) bool {
	return x[i] < x[j] || x[i] != x[i] && x[j] == x[j]
}
func SortFloat64SliceSwap(x []float64, i, j int) { x[i], x[j] = x[j], x[i] }

type sortable interface {
	Len() int
	Less(i, j int) bool
	Swap(i, j int)
}

func SortSort(data sortable)   { mergeSort(data.Len(), data.Less, data.Swap) }
func SortStable(data sortable) { SortSort(data) }

// shortRun is how many elements are sorted by insertion.
const shortRun = 16

// mergeSort is stable, works in place, and takes n log² n swaps at most.
func mergeSort(n int, less func(i, j int) bool, swap func(i, j int)) {
	for i := 1; i < n; i++ {
		for j := i; j%shortRun > 0 && less(j, j-1); j-- {
			swap(j, j-1)
		}
	}
	if n <= shortRun {
		return
	}
	var later [40]neighbours // each is at least as long as all that are merged before it
	for width := shortRun; width < n; width *= 2 {
		for start := 0; start+width < n; start += 2 * width {
			later[0] = neighbours{start, start + width, min(start+2*width, n)}
			for count := 1; count > 0; {
				count--
				if m := later[count]; m.start < m.middle && m.middle < m.end && less(m.middle, m.middle-1) {
					later[count], later[count+1] = divide(m, less, swap)
					count += 2
				}
			}
		}
	}
}

// neighbours are two sorted runs that meet in the middle.
type neighbours struct{ start, middle, end int }

// divide halves the longer run, and moves the elements that belong before the cut in front of all others.
// That leaves two smaller merges.
func divide(m neighbours, less func(i, j int) bool, swap func(i, j int)) (longer, shorter neighbours) {
	var left, right int // the cuts
	if m.middle-m.start >= m.end-m.middle {
		left = (m.start + m.middle) / 2
		right = m.middle + SortSearch(m.end-m.middle, func(i int) bool { return !less(m.middle+i, left) })
	} else {
		right = (m.middle + m.end) / 2
		left = m.start + SortSearch(m.middle-m.start, func(i int) bool { return less(right, m.start+i) })
	}
	reverse(left, m.middle, swap)
	reverse(m.middle, right, swap)
	reverse(left, right, swap)
	cut := left + right - m.middle
	before, after := neighbours{m.start, left, cut}, neighbours{cut, right, m.end}
	if cut-m.start > m.end-cut {
		return before, after
	}
	return after, before
}

func reverse(from, to int, swap func(i, j int)) {
	for to--; from < to; from, to = from+1, to-1 {
		swap(from, to)
	}
}
