package stdlib

import (
	"maps"
	"slices"
)

// The canonical paths of this module and of the packages that the kernel compiler knows by name.
const (
	Module    = "github.com/gpurepl/gpurepl"
	GPU       = Module + "/stdlib/gpu"
	Libdevice = GPU + "/libdevice"
	Algo      = GPU + "/algo"
	Tiles     = GPU + "/tiles"
)

// own maps the short import path of each of this module's packages to its canonical path.
// After a change, run go generate.
var own = map[string]string{
	"gpu":           GPU,
	"gpu/algo":      Algo,
	"gpu/cu":        GPU + "/cu",
	"gpu/images":    GPU + "/images",
	"gpu/libdevice": Libdevice,
	"gpu/tiles":     Tiles,
	"hsa":           Module + "/stdlib/hsa",
	"hsa/rt":        Module + "/stdlib/hsa/rt",
	"npy":           Module + "/stdlib/npy",
	"plot":          Module + "/stdlib/plot",
	"ptx":           Module + "/ptx",
}

// Interpreted reports whether scripts run all of a package of this module from its source. Its
// functions are kernels or parts of them, which compiled ones could not be.
func Interpreted(path string) bool { return path == Algo || path == Tiles }

// Own returns the short import paths of this module's packages, sorted.
func Own() []string { return slices.Sorted(maps.Keys(own)) }

// Standard returns the standard library's packages that scripts can import, sorted.
func Standard() []string { return slices.Clone(standard) }

// Resolve returns the canonical path for an import path, and whether scripts can import it.
func Resolve(path string) (canonical string, ok bool) {
	for short, full := range own {
		if path == short || path == full {
			return full, true
		}
	}
	_, ok = slices.BinarySearch(standard, path)
	return path, ok
}
