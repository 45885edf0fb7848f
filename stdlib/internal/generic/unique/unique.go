// Package unique is the generic layer of the standard package.
package unique

import "github.com/gpurepl/gpurepl/internal/script/layercore"

// A Handle stands for a value; handles are equal when their values are.
type Handle[T comparable] struct{ handle layercore.Handle }

// Make returns the handle of value.
func Make[T comparable](value T) Handle[T] { return Handle[T]{layercore.Intern(value)} }

// Value returns the value that h stands for.
func (h Handle[T]) Value() T {
	value, _ := h.handle.Value().(T) // not ok only for a nil interface
	return value
}
