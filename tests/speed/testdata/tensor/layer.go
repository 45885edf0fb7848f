// Times the kernel of scripts/matmul, with its other files and timing.go.
package main

import (
	"fmt"
	"gpu"
	"time"
)

func main() {
	const n = 4096
	out, x, w := gpu.NewTensor[half](n, n), normal(1, toBFloat, n, n), normal(2, toBFloat, n, n)
	bias := normal(3, func(x float32) float32 { return x }, n).Array()
	gpu.Sync()
	start := time.Now()
	launch(out, x, w, bias)
	gpu.Sync()
	fmt.Println("edit", time.Since(start).Microseconds())

	report("layer", 21, func() { launch(out, x, w, bias) })
	mustBeRight("layer", countWrong(out, x, w, bias))
}
