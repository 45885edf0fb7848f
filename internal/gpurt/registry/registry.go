// Package registry holds what the packages of a compiled program have said about themselves:
//
//	gpurepl build, gpurepl generate -> code in each package -> registry -> internal/gpurt/compiled
//
// Any package may come to import it, so it imports only the standard library.
package registry

import (
	"io/fs"
	"path"
	"reflect"
	"runtime"
	"slices"
	"sync"
)

// A Part describes one file of a package, or all of them. Its type is declared in that package.
//
// It is an interface so that Go does not see the registration depend on the package's variables,
// and wait for their initializers.
type Part interface{ GPUREPLContents() Contents }

// Contents is what kernels may need of a package. Committed files name its fields.
type Contents struct {
	// Files has every Go file of the package's directory, whether or not it was compiled.
	Files fs.FS
	// Variables has addresses by name. One of the standard library's is named as in "io.EOF".
	Variables map[string]any
	// Instances has the instances of generic functions that are used as values.
	Instances []Instance

	// The rest is for gpurepl build, which describes one file at a time.
	Name, Text string            // Text is empty if the source comes with package stdlib, or is not for kernels
	Variant    map[string]string // by name, the files in Go that stand in for the package's assembly
	GoVersion  string
	Probed     []string // the generic functions and methods that answer Ask, as all literals do
}

// An Instance is a generic function with its type arguments, which are given as nil pointers.
type Instance struct {
	Func  any
	Types []any
}

// A Package is what has been registered under one import path.
type Package struct {
	Path  string // as package reflect has it: "main" for a program
	Dir   string // as stack traces have it
	Parts []Part
}

var (
	mu       sync.Mutex
	packages []Package
)

// Add registers parts of the package of the function that is skip frames above the caller.
func Add(skip int, parts []Part) {
	_, file, _, _ := runtime.Caller(skip + 1)
	pkgPath := reflect.TypeOf(parts[0]).PkgPath()
	mu.Lock()
	defer mu.Unlock()
	if i := slices.IndexFunc(packages, func(p Package) bool { return p.Path == pkgPath }); i >= 0 {
		packages[i].Parts = append(packages[i].Parts, parts...)
		return
	}
	packages = append(packages, Package{pkgPath, path.Dir(file), parts})
}

// Packages returns those that have been initialized so far.
func Packages() []Package {
	mu.Lock()
	defer mu.Unlock()
	return slices.Clone(packages)
}
