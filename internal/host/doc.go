// Package host runs a script's host code:
//
//	Go source -> go/types -> go/ssa -> (this package) <-> lower -> yaegi
//	                                                  <-> native -> machine code
//
// It is to scripts what the runtime is to compiled Go: goroutines, calls, panics, and an Op for each
// instruction that needs more than arithmetic. A function is lowered when it is first called, and
// compiled when it turns out hot.
//
// Values lie in memory as compiled Go lays them out and have real runtime types (packages typemap
// and abi), so they pass to compiled code and to kernels as they are.
//
// The files fall into four groups:
//
//   - the Machine: machine.go, host.go, link.go, linker.go, initorder.go, intercept.go, redefine.go,
//     outdated.go, errors.go
//   - ops: op.go, and op_*.go with one family of instructions each
//   - running: function.go, gate.go, method.go, foreign.go, thread.go, panic.go, deadlock.go,
//     callers.go, stack.go
//   - native code: tier.go, segment.go, byaddress.go, unwind.go, collect.go
package host
