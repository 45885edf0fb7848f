package abi

// returnAddress returns that of the caller of CallerPC.
func returnAddress() uintptr
