// Package weak is the generic layer of the standard package.
package weak

import (
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/script/layercore"
)

// A Pointer is a *T that does not keep its target alive.
type Pointer[T any] struct{ target layercore.Weak }

// Make returns a weak pointer to *ptr.
func Make[T any](ptr *T) Pointer[T] { return Pointer[T]{layercore.MakeWeak(unsafe.Pointer(ptr))} }

// Value returns the pointer, or nil once its target has been collected.
func (p Pointer[T]) Value() *T { return (*T)(p.target.Value()) }
