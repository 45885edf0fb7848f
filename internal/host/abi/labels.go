package abi

import "unsafe"

// A goroutine's profiler labels are the only state that Go hands on to the goroutines it starts.
// The runtime keeps these two functions open to other packages.

// Labels returns the calling goroutine's.
//
//go:linkname Labels runtime/pprof.runtime_getProfLabel
func Labels() unsafe.Pointer

// SetLabels gives the calling goroutine what Labels has returned.
//
//go:linkname SetLabels runtime/pprof.runtime_setProfLabel
func SetLabels(unsafe.Pointer)
