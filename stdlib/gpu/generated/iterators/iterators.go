// Package iterators is for the code from "gpurepl build", and not for code written by hand.
// It stands in for the functions of package slices that return closures. The standard library
// gets no probes, so its own closures could not go to a launch.
package iterators

import (
	"iter"
	"slices"
)

// All is slices.All.
func All[Slice ~[]E, E any](s Slice) iter.Seq2[int, E] {
	return func(yield func(int, E) bool) { slices.All(s)(yield) }
}

// Backward is slices.Backward.
func Backward[Slice ~[]E, E any](s Slice) iter.Seq2[int, E] {
	return func(yield func(int, E) bool) { slices.Backward(s)(yield) }
}

// Values is slices.Values.
func Values[Slice ~[]E, E any](s Slice) iter.Seq[E] {
	return func(yield func(E) bool) { slices.Values(s)(yield) }
}

// Chunk is slices.Chunk.
func Chunk[Slice ~[]E, E any](s Slice, n int) iter.Seq[Slice] {
	if n < 1 {
		panic("cannot be less than 1")
	}
	return func(yield func(Slice) bool) { slices.Chunk(s, n)(yield) }
}
