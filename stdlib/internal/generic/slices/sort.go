package slices

import (
	"cmp"
	"iter"
	"sort"

	"github.com/gpurepl/gpurepl/internal/script/layercore"
)

// Sort sorts x in ascending order, with NaNs first.
func Sort[S ~[]E, E cmp.Ordered](x S) {
	if !layercore.Sort([]E(x)) {
		sort.Slice([]E(x), func(i, j int) bool { return cmp.Less(x[i], x[j]) })
	}
}

// SortFunc sorts x by order. Package sort has the same algorithm, so equal elements end where
// compiled code would leave them.
func SortFunc[S ~[]E, E any](x S, order func(a, b E) int) {
	sort.Slice([]E(x), func(i, j int) bool { return order(x[i], x[j]) < 0 })
}

// SortStableFunc sorts x by order and keeps equal elements as they were.
func SortStableFunc[S ~[]E, E any](x S, order func(a, b E) int) {
	sort.SliceStable([]E(x), func(i, j int) bool { return order(x[i], x[j]) < 0 })
}

// IsSorted reports whether x ascends.
func IsSorted[S ~[]E, E cmp.Ordered](x S) bool { return IsSortedFunc(x, cmp.Compare[E]) }

// IsSortedFunc reports whether x ascends by order.
func IsSortedFunc[S ~[]E, E any](x S, order func(a, b E) int) bool {
	end := len(x)
	for end > 1 && order(x[end-1], x[end-2]) >= 0 {
		end--
	}
	return end <= 1
}

// Sorted returns the values of seq, sorted.
func Sorted[E cmp.Ordered](seq iter.Seq[E]) []E {
	values := Collect(seq)
	Sort(values)
	return values
}

// SortedFunc returns the values of seq, sorted by order.
func SortedFunc[E any](seq iter.Seq[E], order func(E, E) int) []E {
	values := Collect(seq)
	SortFunc(values, order)
	return values
}

// SortedStableFunc is SortedFunc that keeps equal values as they came.
func SortedStableFunc[E any](seq iter.Seq[E], order func(E, E) int) []E {
	values := Collect(seq)
	SortStableFunc(values, order)
	return values
}
