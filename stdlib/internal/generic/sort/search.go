// Package sort is the layer of the standard package. It has no generic code, but from source the
// function that Search is given can be inlined, as it is in compiled Go.
package sort

// Search returns the least index below n for which found is true, or n.
func Search(n int, found func(int) bool) int {
	low, high := 0, n
	for low < high {
		if middle := low + (high-low)>>1; found(middle) {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return low
}
