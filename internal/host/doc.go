// Package host runs a script's host code:
//
//	Go source -> go/types -> go/ssa -> (this package) <-> lower -> yaegi
//
// It is to scripts what the runtime is to compiled Go: goroutines, calls, panics, and an Op for each
// instruction that needs more than arithmetic. A function is lowered when it is first called.
//
// Values lie in memory as compiled Go lays them out and have real runtime types (packages typemap
// and abi), so they pass to compiled code and to kernels as they are.
//
// The files fall into three groups:
//
//   - the Machine: machine.go, host.go, link.go, linker.go, initorder.go, intercept.go, errors.go
//   - ops: op.go, and op_*.go with one family of instructions each
//   - running: function.go, foreign.go, thread.go, panic.go, deadlock.go, callers.go
package host
