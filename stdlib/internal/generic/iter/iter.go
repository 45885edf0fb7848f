// Package iter is the generic layer of the standard package.
package iter

import "github.com/gpurepl/gpurepl/internal/script/layercore"

// Seq is an iterator over values.
type Seq[V any] func(yield func(V) bool)

// Seq2 is an iterator over pairs.
type Seq2[K, V any] func(yield func(K, V) bool)

// Pull turns seq into a function that returns its next value and one that ends it.
func Pull[V any](seq Seq[V]) (next func() (V, bool), stop func()) {
	pair, stop := Pull2(func(yield func(V, bool) bool) {
		seq(func(v V) bool { return yield(v, true) })
	})
	return func() (V, bool) {
		v, _, ok := pair()
		return v, ok
	}, stop
}

// Pull2 is Pull for pairs.
func Pull2[K, V any](seq Seq2[K, V]) (next func() (K, V, bool), stop func()) {
	type pair struct {
		key   K
		value V
	}
	var current pair
	resume, stop := layercore.Pull(func(pause func() bool) {
		seq(func(key K, value V) bool {
			current = pair{key, value}
			return pause()
		})
	})
	return func() (key K, value V, ok bool) {
		if ok = resume(); ok {
			key, value = current.key, current.value
		}
		current = pair{}
		return key, value, ok
	}, stop
}
