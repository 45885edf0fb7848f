// Package generated is what the code from "gpurepl generate" and "gpurepl build" calls. It is not for
// code written by hand. Files that any release has generated keep working with it.
package generated

import (
	"github.com/gpurepl/gpurepl/internal/gpurt/registry"
	"github.com/gpurepl/gpurepl/internal/host/abi"
)

type (
	// Contents is what kernels may need of a package.
	Contents = registry.Contents
	// An Instance is a generic function with its type arguments.
	Instance = registry.Instance
)

// Register makes the calling package's functions launchable.
//
//go:noinline
func Register(parts ...registry.Part) struct{} {
	registry.Add(1, parts)
	return struct{}{}
}

// Asked reports whether some goroutine is asking a function what it captures.
func Asked() bool { return registry.Asking.Load() != 0 }

// Answer says what the calling function captures, if it is the one being asked, and then does not return.
//
//go:noinline
func Answer(file registry.Part, line, nth int, names string, values ...any) {
	registry.Answer(registry.Site{File: file, Line: line, Nth: nth}, names, values)
}

// Bound returns f, a method value of a type parameter, and notes what it was made of.
func Bound[F any](f F, file registry.Part, receiver any, method string) F {
	registry.Bind(abi.Unpack(f).Data, &registry.Binding{File: file, Receiver: receiver, Method: method})
	return f
}
