// Package algo has parallel algorithms for arrays on a device: reductions, scans, filters, sorts,
// histograms and matrix products.
//
//	dot := algo.Sum(a.Len(), func(i int) float32 { return a.At(i) * b.At(i) })
//	algo.Sort(a)
//
// Function arguments are compiled into the kernels, and may be closures. They see only real elements,
// the identity and the results of op. Empty inputs work, and returned arrays are new. Reduce, Sum,
// Filter, Where and ReduceByKey wait for the device, and the other calls only queue their work.
// Misuse and a lack of memory panic with a *gpu.Error before any input has changed.
//
// The kernels are ordinary Go, and are meant to be read.
package algo

// A fault ends one thread and the others run on. So no kernel that calls a function of the user's
// waits for another block, which might then never answer: only the radix sort does.
//
// Scripts run all of this package from its source, without its initializer, so it has no variables.
