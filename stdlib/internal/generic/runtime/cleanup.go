// Package runtime is the generic layer of the standard package.
package runtime

import (
	"runtime"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/script/layercore"
)

// AddCleanup calls cleanup(arg) some time after *ptr becomes unreachable.
func AddCleanup[T, S any](ptr *T, cleanup func(S), arg S) runtime.Cleanup {
	return layercore.AddCleanup(unsafe.Pointer(ptr), bind(cleanup, arg))
}

// bind is a function of its own because an interpreted closure may keep its whole frame, and so ptr, alive.
func bind[S any](f func(S), arg S) func() { return func() { f(arg) } }
