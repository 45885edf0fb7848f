package abi

// CallerPC returns the return address of the function that calls it, as runtime.Callers gives it.
// That function must not be inlined. Each launch of a compiled program asks, and runtime.Callers
// would cost a tenth of the whole, so on amd64 frame pointers are read instead.
//
//go:noinline
func CallerPC() uintptr { return returnAddress() }
