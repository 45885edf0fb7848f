// Times the kernel of scripts/attention, with its other files and timing.go.
package main

import "gpu"

func main() {
	shape := []int{4 * 16, 4096, width}
	q, k, v := normal(1, toBFloat, shape...), normal(2, toBFloat, shape...), normal(3, toBFloat, shape...)
	out := gpu.NewTensor[half](shape...)
	report("attention", 5, func() { launch(out, q, k, v, false) })
	mustBeRight("attention", countWrong(out, q, k, v, false))
	report("causal", 10, func() { launch(out, q, k, v, true) })
	mustBeRight("causal", countWrong(out, q, k, v, true))
}
