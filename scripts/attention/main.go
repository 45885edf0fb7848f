// Attention computes softmax(q*k'/sqrt(d))*v on the tensor cores, causal or not, in one kernel that never
// stores the scores. Its arguments are the number of heads and the length. Try 64 4096 on a GPU.
package main

import (
	"fmt"
	"os"
	"strconv"

	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

func main() {
	heads, length := 1, 150
	if len(os.Args) > 2 {
		heads, _ = strconv.Atoi(os.Args[1])
		length, _ = strconv.Atoi(os.Args[2])
	}
	q, k, v := random(1, heads, length), random(2, heads, length), random(3, heads, length)
	out := gpu.NewTensor[half](heads, length, width)
	for _, causal := range []bool{false, true} {
		launch(out, q, k, v, causal)
		fmt.Printf("causal %v: differences from a plain loop: %d\n", causal, countWrong(out, q, k, v, causal))
		if len(os.Args) > 2 {
			work := 4e-12 * float64(q.Len()*length)
			if causal {
				work /= 2
			}
			fmt.Printf("%.0f TFLOP/s\n", work/gpu.Time(func() { launch(out, q, k, v, causal) }).Seconds())
		}
	}
}
