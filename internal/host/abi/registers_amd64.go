package abi

// The numbers of the registers that carry arguments and results.
const (
	IntRegisters   = 9
	FloatRegisters = 15
)
