// Package kernelgen tests the kernel compiler against the Go toolchain on random kernels:
//
//	seed -> Go source -+-> go run                            what must happen
//	                   +-> compile -> the simulator, a GPU   with the passes on and off
//
// Results, the first fault with its line, and the number of faults must all agree. The IR is verified
// after every pass. A second family works on a graph of host data, with nil, aliasing, interfaces and atomics,
// and goes through the whole runtime. GPUREPL_FULL=1 runs many more seeds. A machine without Go can use the
// toolchain's answers from the directory GPUREPL_KERNELGEN_ANSWERS, which a run with Go fills.
package kernelgen
