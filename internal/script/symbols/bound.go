package symbols

import (
	_ "unsafe" // for go:linkname

	"github.com/gpurepl/gpurepl/internal/driver/platform"
	"github.com/gpurepl/gpurepl/internal/gpurt"
)

// GPUFunctions returns, by name, the functions of package gpu that depend on a runtime.
//
//go:linkname GPUFunctions github.com/gpurepl/gpurepl/stdlib/gpu.functionsFor
func GPUFunctions(*gpurt.Runtime) map[string]any

// CUFunctions returns the functions of package cu, by name, working on a platform.
//
//go:linkname CUFunctions github.com/gpurepl/gpurepl/stdlib/gpu/cu.functionsFor
func CUFunctions(*platform.Platform) map[string]any
