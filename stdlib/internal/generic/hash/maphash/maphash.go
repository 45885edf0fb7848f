// Package maphash is the generic layer of the standard package.
package maphash

import (
	"hash/maphash"

	"github.com/gpurepl/gpurepl/internal/script/layercore"
)

// Comparable returns the hash of v.
func Comparable[T comparable](seed maphash.Seed, v T) uint64 {
	var h maphash.Hash
	h.SetSeed(seed)
	WriteComparable(&h, v)
	return h.Sum64()
}

// WriteComparable adds x to what h has hashed.
func WriteComparable[T comparable](h *maphash.Hash, x T) { layercore.WriteHash(h, x) }
